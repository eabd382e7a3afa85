// Package compaction learns from the compactions that a recording made itself. It measures
// their sizes, and tests on them the model by which a replay adds others.
package compaction

import (
	"iter"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/thread"
)

// enoughForMedian is the number of compactions from which their median is better than an assumption.
const enoughForMedian = 10

// rereads are the tokens that an agent reads again in the 20 calls after a compaction, as
// medians of 128 real ones. Counts alone cannot tell them from new input.
var rereads = policy.Compaction{RestartAnthropic: 8000, RestartOpenAI: 7000}

// restarts yields each counted step that is the first of known size after a compaction, with
// the last such step before it, which may be nil.
func restarts(t *thread.Thread) iter.Seq2[*thread.Call, *thread.Call] {
	return func(yield func(restart, before *thread.Call) bool) {
		var before *thread.Call
		compacted := false
		for _, step := range t.Steps {
			if compacted = compacted || step.AfterCompaction; !step.Sized {
				continue
			}
			if compacted && t.Provider != nil && step.Slice != thread.Uncounted && !yield(step, before) {
				return
			}
			before, compacted = step, false
		}
	}
}

// Sizes counts the sizes of recorded compactions. It adds up in any order.
type Sizes struct{ summaries, onOpenAI, elsewhere histogram }

// Add counts the compactions of a thread whose calls have their slices.
func (s *Sizes) Add(t *thread.Thread) {
	for restart, before := range restarts(t) {
		if t.Provider.Name == "openai" {
			s.onOpenAI.add(restart.Tokens.Prompt(), 1)
		} else {
			s.elsewhere.add(restart.Tokens.Prompt(), 1)
		}
		if summary := findSummary(t, restart, before); summary != nil {
			s.summaries.add(summary.Tokens[model.Output], 1)
		}
	}
}

// findSummary gives the side call between two steps that read most of the conversation, if
// one was logged whole.
func findSummary(t *thread.Thread, restart, before *thread.Call) *thread.Call {
	if before == nil {
		return nil
	}
	first := t.Calls[0].Index
	for i := before.Index + 1; i < restart.Index; i++ {
		c := &t.Calls[i-first]
		if c.Kind == model.Side && c.Gaps == 0 && c.Partial.Calls == 0 && 2*c.Tokens.Prompt() > before.Tokens.Prompt() {
			return c
		}
	}
	return nil
}

// Merge adds the compactions of another.
func (s *Sizes) Merge(t *Sizes) {
	s.summaries.merge(t.summaries)
	s.onOpenAI.merge(t.onOpenAI)
	s.elsewhere.merge(t.elsewhere)
}

// Medians gives the sizes to assume for further compactions. One is 0 unless enough were seen.
func (s *Sizes) Medians() policy.Compaction {
	return policy.Compaction{
		Summary:          s.summaries.median(0),
		RestartAnthropic: s.elsewhere.median(rereads.RestartAnthropic),
		RestartOpenAI:    s.onOpenAI.median(rereads.RestartOpenAI),
	}
}

// A histogram counts sizes, each rounded to the nearest hundred tokens.
type histogram map[int64]int64

func (h *histogram) add(size, times int64) {
	if *h == nil {
		*h = histogram{}
	}
	(*h)[(size+50)/100*100] += times
}

func (h *histogram) merge(other histogram) {
	for size, times := range other {
		h.add(size, times)
	}
}

// median gives the middle size plus some tokens, or 0 if too few were counted.
func (h *histogram) median(plus int64) int64 {
	var all, seen int64
	for _, times := range *h {
		all += times
	}
	for _, size := range slices.Sorted(maps.Keys(*h)) {
		if seen += (*h)[size]; all >= enoughForMedian && 2*seen > all {
			return min(size+plus, model.MaxCount)
		}
	}
	return 0
}
