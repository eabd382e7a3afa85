package record

import (
	"fmt"
	"strings"

	"github.com/replay/replay/model"
)

// A Usage is the counts of a call as a format gives them. Long is a part of Write.
//
// Writers disagree on whether Input includes the cache, and Output the reasoning, even within one
// format. So an importer only says what is usual, and Total has the last word.
type Usage struct {
	Input, Read, Write, Long, Output, Reasoning Count
	// Total is the record's own sum of its tokens. Zero is none.
	Total Count
	// CacheInside is set if Input is usually the whole prompt, and ReasoningApart if Output
	// usually leaves out the reasoning.
	CacheInside, ReasoningApart bool
}

// Given reports whether any tokens are counted. A provider bills every answer for
// some, so nothing but zeros means that the counts were lost.
func (u Usage) Given() bool { return u.Input.Or(0)+u.Read.Or(0)+u.Write.Or(0)+u.Output.Or(0) > 0 }

// Key spells the counts out, for an id. Imports store such ids, so the spelling must not change.
func (u Usage) Key() string {
	return fmt.Sprintf("{%s %s %s %s %s %s}", u.Input, u.Read, u.Write, u.Long, u.Output, u.Reasoning)
}

// A Reading is one way to understand a Usage: which parts its counts leave out.
type Reading struct {
	ReadApart, WriteApart, ReasoningApart bool
	// Unlisted counts the tokens that the total has beyond all the parts.
	Unlisted int64
}

// prompt gives the whole prompt under a reading.
func (u Usage) prompt(r Reading) int64 {
	prompt := u.Input.Or(0)
	if r.ReadApart {
		prompt += u.Read.Or(0)
	}
	if r.WriteApart {
		prompt += u.Write.Or(0)
	}
	return prompt
}

func (u Usage) output(r Reading) int64 {
	if r.ReasoningApart {
		return u.Output.Or(0) + u.Reasoning.Or(0)
	}
	return u.Output.Or(0)
}

// Reading gives the one that adds up to the total. Failing that it gives the usual one, unless
// a count is smaller than the parts that it would then hold.
func (u Usage) Reading() Reading {
	apart := !u.CacheInside
	var possible []Reading // the likeliest first
	for _, cache := range [...][2]bool{{apart, apart}, {!apart, !apart}, {true, false}, {false, true}} {
		for _, reasoningApart := range [...]bool{u.ReasoningApart, !u.ReasoningApart} {
			r := Reading{ReadApart: cache[0], WriteApart: cache[1], ReasoningApart: reasoningApart}
			if u.prompt(r) < u.Read.Or(0)+u.Write.Or(0) || u.output(r) < u.Reasoning.Or(0) {
				continue
			}
			if u.Total.Or(0) == 0 || !u.Input.Known() || !u.Output.Known() || u.prompt(r)+u.output(r) == u.Total.Or(0) {
				return r
			}
			possible = append(possible, r)
		}
	}
	likeliest := possible[0]
	allListed := likeliest
	allListed.ReasoningApart = true
	// A total beyond the parts shows tokens that the writer does not list, unless it might be
	// counting twice what they already hold.
	if rest := u.Total.Or(0) - u.prompt(likeliest) - u.output(allListed); rest > 0 &&
		(u.Reasoning.Or(0) == 0 || likeliest.ReasoningApart) {
		likeliest.Unlisted = rest
	}
	return likeliest
}

// Fill gives a call, whose model is set, the counts under their reading, and gives that reading.
func (r *Reader) Fill(c *model.Call, u Usage) Reading {
	if !u.Given() {
		u = Usage{}
	}
	reading := u.Reading()
	uncached, output := u.prompt(reading)-u.Read.Or(0)-u.Write.Or(0), u.output(reading)
	switch {
	case reading.Unlisted == 0:
	case !strings.Contains(strings.ToLower(c.Model), "claude"):
		r.Note("a record's total exceeds its parts; " +
			"the rest is taken to be reasoning that it does not list, and is priced as output")
		output += reading.Unlisted
	case u.Read.Known() && !u.Write.Known(): // Claude's output always holds its reasoning, so the rest is prompt
		u.Write = CountOf(reading.Unlisted)
	default:
		uncached, u.Read = uncached+reading.Unlisted+u.Read.Or(0), Count{}
	}
	c.Uncached, c.CacheRead, c.CacheWrite, c.Output = model.Count{}, u.Read.Count, u.Write.Count, model.Count{}
	if u.Input.Known() {
		c.Uncached = CountOf(uncached).Count
	}
	if u.Output.Known() {
		c.Output, c.Reasoning = CountOf(output).Count, u.Reasoning.Count
	}
	if u.Long.Known() && u.Write.Known() {
		c.CacheWriteLong = model.CountOf(min(u.Long.Or(0), u.Write.Or(0)))
	}
	return reading
}

// AddAudio notes the parts of a call's uncached input and of its output that were sound.
func AddAudio(c *model.Call, input, output Count) {
	in, out := min(input.Or(0), c.Uncached.Or(0)), min(output.Or(0), c.Output.Or(0))
	if in+out > 0 {
		c.Audio = &model.Audio{Input: model.CountOf(in), Output: model.CountOf(out)}
	}
}
