package langfuse

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/feed"
)

// details are an observation's counts. Langfuse means them not to overlap, but their
// keys and their overlaps are each integration's own, so the total has the last word.
type details struct {
	input, read, write, short, long, moreInput feed.Count
	output, reasoning, moreOutput              feed.Count
	total                                      feed.Count
	// reasoningInside is a part of the output.
	reasoningInside feed.Count
}

// UnmarshalJSONFrom reads the counts by what their keys say.
func (d *details) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, new(struct{})) // which takes null, and refuses the rest
	}
	return feed.Members(decoder, '{', func(key []byte) error {
		field, adds := d.field(strings.ToLower(string(key)))
		if field == nil {
			return feed.Pass(decoder)
		}
		var count feed.Count
		err := json.UnmarshalDecode(decoder, &count)
		if adds {
			*field = cmp.Or(count.Plus(*field), *field)
		} else if count.Or(-1) > field.Or(-1) {
			*field = count
		}
		return err
	})
}

// field gives the count that a key stands for, or nil. Several keys may add to one.
func (d *details) field(key string) (field *feed.Count, adds bool) {
	has := func(word string) bool { return strings.Contains(key, word) }
	switch {
	case key == "input" || key == "input_tokens" || key == "prompt_tokens":
		return &d.input, false
	case key == "output" || key == "output_tokens" || key == "completion_tokens":
		return &d.output, false
	case key == "total" || key == "total_tokens":
		return &d.total, false
	case has("1h"):
		return &d.long, false
	case has("5m"):
		return &d.short, false
	case has("cache") && (has("creation") || has("write")):
		return &d.write, false
	case has("cache") && !has("uncached") && !has("miss"):
		return &d.read, false
	case has("reasoning") && has("details"):
		return &d.reasoningInside, false
	case has("reasoning") || has("thought"):
		return &d.reasoning, false
	case strings.HasPrefix(key, "input_"):
		return &d.moreInput, true
	case strings.HasPrefix(key, "output_"):
		return &d.moreOutput, true
	}
	return nil, false
}

// fill takes the reading of the counts that adds up to their total.
func (d *details) fill(r *feed.Reader, c *model.Call) {
	u := feed.Usage{Input: d.input, Read: d.read, Write: d.write, Long: d.long, Output: d.output, Reasoning: cmp.Or(d.reasoning, d.reasoningInside)}
	if split := d.short.Or(0) + d.long.Or(0); split > d.write.Or(0) {
		u.Write = feed.CountOf(split)
	}
	cached := u.Read.Or(0) + u.Write.Or(0)
	inputApart, outputApart := cached+d.moreInput.Or(0), d.reasoning.Or(0)+d.moreOutput.Or(0)
	// What the total leaves for the parts that are listed apart.
	room := d.total.Or(0) - d.input.Or(0) - d.output.Or(0)
	if d.total.Or(0) == 0 {
		room = inputApart + outputApart
	}
	inputInside := room < inputApart+outputApart && room != inputApart && cached <= d.input.Or(0)
	if inputInside {
		u.Input, inputApart = feed.CountOf(d.input.Or(0)-cached), 0
	} else {
		u.Input = u.Input.Plus(d.moreInput)
	}
	// A total that leaves out the cache is Anthropic's input and output alone.
	switch rest := room - inputApart; {
	case rest > outputApart && u.Input.Known() && u.Output.Known():
		r.Note("a total in Langfuse exceeds its parts; the rest is taken to be reasoning that the integration does not list, and is priced as output")
		u.Output = u.Output.Plus(feed.CountOf(rest))
	case rest >= outputApart || d.reasoning.Or(0) > d.output.Or(0):
		u.Output = u.Output.Plus(feed.CountOf(outputApart))
	case room < 0:
		r.Note("a total in Langfuse is less than its parts, which were counted as they stand")
	}
	u.Exclusive(c)
}
