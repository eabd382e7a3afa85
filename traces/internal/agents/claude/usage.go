package claude

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

type usage struct {
	tokens
	speed, serviceTier string
	region             string
	webSearches        model.Count
	iterations         []iteration
}

// An iteration is one pass of a model in answer to a request.
type iteration struct {
	tokens
	index      int
	typ, model string
	replaced   bool // a fallback took over from it
}

type tokens struct{ input, read, write, long, output model.Count }

func decodeUsage(d *record.Decoder) *usage {
	var u *usage
	for key := range d.Fields() {
		if u == nil {
			u = new(usage)
		}
		switch string(key) {
		case "speed":
			u.speed = record.ServiceTier(d.Name())
		case "service_tier":
			u.serviceTier = record.ServiceTier(d.Name())
		case "inference_geo":
			u.region = record.Region(d.Name())
		case "server_tool_use":
			u.webSearches = countIn(d, "web_search_requests")
		case "iterations":
			for i := range d.Items() {
				u.iterations = append(u.iterations, decodeIteration(d, i))
			}
		default:
			u.decodeField(key, d)
		}
	}
	return u
}

func decodeIteration(d *record.Decoder, index int) iteration {
	it := iteration{index: index}
	for key := range d.Fields() {
		switch string(key) {
		case "type":
			it.typ = d.Name()
		case "model":
			it.model = d.Name()
		default:
			it.decodeField(key, d)
		}
	}
	return it
}

func (t *tokens) decodeField(key []byte, d *record.Decoder) {
	switch string(key) {
	case "input_tokens":
		t.input = d.Count()
	case "cache_read_input_tokens":
		t.read = d.Count()
	case "cache_creation_input_tokens":
		t.write = d.Count()
	case "cache_creation":
		t.long = countIn(d, "ephemeral_1h_input_tokens")
	case "output_tokens":
		t.output = d.Count()
	}
}

// countIn takes an object, and gives one of its counts.
func countIn(d *record.Decoder, name string) (count model.Count) {
	for key := range d.Fields() {
		if string(key) == name {
			count = d.Count()
		}
	}
	return count
}

func (t *tokens) prompt() int64 { return t.input.Or(0) + t.read.Or(0) + t.write.Or(0) }
func (t *tokens) sum() int64    { return t.prompt() + t.output.Or(0) }

// fill gives a call its counts. No prompt is empty, so one of zero is unknown: a
// proxy that reports no usage writes zeros.
func (t tokens) fill(c *model.Call) {
	if t.sum() == 0 {
		t = tokens{}
	} else if t.prompt() == 0 {
		t = tokens{output: t.output}
	}
	c.Uncached, c.CacheRead, c.CacheWrite, c.Output = t.input, t.read, t.write, t.output
	c.CacheWriteLong = model.Count{}
	if t.write.Known() && t.long.Known() {
		c.CacheWriteLong = model.CountOf(min(t.long.Or(0), t.write.Or(0)))
	}
}

// extras lists the iterations that the top level leaves out. It holds only those
// that wrote the answer, and after a fallback only those of the model that took
// over. An extra's model is left empty where nothing says which it was.
func (u *usage) extras(served, advisor string) []iteration {
	var extras []iteration
	room, answered, fellBack := u.sum(), false, false
	for _, it := range slices.Backward(u.iterations) {
		switch it.typ {
		case "message", "fallback_message", "":
			replaced := answered && (fellBack || it.model != "" && it.model != served)
			answered, fellBack = true, fellBack || it.typ == "fallback_message"
			if !replaced || it.sum() <= room {
				room -= it.sum()
				continue
			}
			it.replaced = true
		case "advisor_message":
			it.model = cmp.Or(it.model, advisor)
		case "compaction":
			it.model = cmp.Or(it.model, served)
		}
		extras = append(extras, it)
	}
	slices.Reverse(extras)
	return extras
}
