package record

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
)

// Details are the counts of one of Langfuse's observations, which its spans carry too. Langfuse means them not
// to overlap, but their keys and their overlaps are each integration's own, so the total has the last word.
type Details struct {
	Input, Read, write, short, long, moreInput Count
	Output, reasoning, moreOutput              Count
	Total                                      Count
	// reasoningInside is a part of the output.
	reasoningInside Count
	// The audio is a part of moreInput and moreOutput.
	audioInput, audioOutput Count
	tierInput, tierOutput   Count
	tier                    string
}

// UnmarshalJSONFrom reads the counts by what their keys say.
func (d *Details) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '{' {
		return json.UnmarshalDecode(decoder, new(struct{})) // which takes null, and refuses the rest
	}
	return members(decoder, '{', func(key []byte) error {
		name := strings.ToLower(string(key))
		field, adds := d.field(name)
		if field == nil {
			return passValue(decoder)
		}
		var count Count
		err := json.UnmarshalDecode(decoder, &count)
		for _, tier := range [...]string{"priority", "flex"} {
			if strings.HasPrefix(name, "input_"+tier) {
				d.tier = tier
			}
		}
		if strings.Contains(name, "audio") && field == &d.moreInput {
			d.audioInput = count
		} else if strings.Contains(name, "audio") && field == &d.moreOutput {
			d.audioOutput = count
		}
		if adds {
			*field = cmp.Or(count.Plus(*field), *field)
		} else if count.Or(-1) > field.Or(-1) {
			*field = count
		}
		return err
	})
}

// field gives the count that a key stands for, or nil. Several keys may add to one.
func (d *Details) field(key string) (field *Count, adds bool) {
	has := func(word string) bool { return strings.Contains(key, word) }
	switch {
	case key == "input" || key == "input_tokens" || key == "prompt_tokens":
		return &d.Input, false
	case key == "output" || key == "output_tokens" || key == "completion_tokens":
		return &d.Output, false
	case key == "total" || key == "total_tokens":
		return &d.Total, false
	case key == "input_priority" || key == "input_flex":
		return &d.tierInput, false
	case key == "output_priority" || key == "output_flex":
		return &d.tierOutput, false
	case has("1h"):
		return &d.long, false
	case has("5m"):
		return &d.short, false
	case has("cache") && (has("creation") || has("write")):
		return &d.write, false
	case has("cache") && !has("uncached") && !has("miss"):
		return &d.Read, false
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

// Fill gives a call the counts and the service tier that the details have.
func (d *Details) Fill(r *Reader, c *model.Call) {
	u := Usage{
		Input: d.Input, Read: d.Read, Write: d.write, Long: d.long, Output: d.Output,
		Reasoning: cmp.Or(d.reasoning, d.reasoningInside),
		Total:     d.Total, ReasoningApart: d.reasoning.Known(),
	}
	if split := d.short.Or(0) + d.long.Or(0); split > d.write.Or(0) {
		u.Write = CountOf(split)
	}
	// LangChain lists the main counts again under the tier that served them, audio included. Other
	// parts, such as audio, are apart from the main counts unless the total has no room for them.
	room := d.Total.Or(0) == 0 || d.Total.Or(0) >= d.Input.Or(0)+d.Output.Or(0)+d.moreInput.Or(0)+d.moreOutput.Or(0)
	if d.tierInput.Known() {
		u.Input, u.Output = d.tierInput, cmp.Or(d.tierOutput, d.Output)
	} else if room {
		u.Input, u.Output = u.Input.Plus(d.moreInput), u.Output.Plus(d.moreOutput)
	}
	r.Fill(c, u)
	c.ServiceTier = cmp.Or(d.tier, c.ServiceTier)
	AddAudio(c, d.audioInput, d.audioOutput)
}
