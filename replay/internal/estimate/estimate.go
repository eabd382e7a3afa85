// Package estimate says how long an output probably was, when a log counted only
// a part of it.
//
// It takes the best evidence that a call has: the lengths of its reply, or else its
// latency, or else the time until the next call. The next prompt holds this call's
// output, so the prompt's growth caps the result. Only the call's own thread is
// read, and so the result does not depend on which sessions are replayed together.
package estimate

import (
	"github.com/replay/replay/model"
)

// Output gives the likely output of call i of one thread, and a ceiling that the
// outputs of a session are unlikely to pass in sum. Both count the recorded model's
// tokens, include what was logged, and equal it if the output was logged whole.
//
// The tokenizer is the recorded model's, as [model.Spec] has it, or 1 if it is unlisted.
func Output(thread []model.Call, i int, tokenizer float64) (likely, ceiling int64) {
	return outputAt(measuredPace, thread, i, tokenizer)
}

// measuredPace is how fast models write, in OpenAI's tokens a second. It is fitted to
// the Claude Code calls whose outputs were logged whole.
const measuredPace = 46

// These round figures come from the same calls.
const (
	startSeconds   = 1   // pass before the first token
	longestSeconds = 300 // a longer time is spent waiting, not writing
	// Where the time is long because a tool or the user was slow, the output is this
	// share of the prompt's growth.
	shareOfGrowth = 0.75
	// With no evidence at all, an output is taken to be this many of OpenAI's tokens.
	usualOutput = 450
	// The ceiling allows for a model that writes this many times as much, as a small
	// one or one in fast mode may in the same time.
	headroom = 3
)

func outputAt(pace float64, thread []model.Call, i int, tokenizer float64) (likely, ceiling int64) {
	call := &thread[i]
	logged := call.Output.Or(0)
	if !call.OutputPartial {
		return logged, logged
	}
	next := successor(thread, i)
	growth, grew := promptGrowth(call, next)

	tokens, share := float64(usualOutput), shareOfGrowth
	switch latency := call.LatencyMS.Or(0); {
	case showsLengths(call.Reply):
		tokens, share = replyTokens(call.Reply), 1
	case latency > 0:
		tokens, share = pace*writingSeconds(float64(latency)/1000), 1
	case next != nil && next.Time > call.Time:
		timed := pace * writingSeconds(float64(next.Time-call.Time)/1e6)
		if grew || timed < tokens { // with no growth to cap it, a long gap says nothing
			tokens = timed
		}
	}
	tokens *= tokenizer
	likely = min(rounded(tokens), rounded(share*growth))
	ceiling = min(max(rounded(headroom*tokens), headroom*logged), rounded(growth))
	return max(likely, logged), max(ceiling, logged)
}

// rounded gives the whole number nearest to x, which must not be negative.
func rounded(x float64) int64 { return int64(x + 0.5) }

func writingSeconds(elapsed float64) float64 {
	switch {
	case elapsed < 2*startSeconds:
		return elapsed / 2
	case elapsed > startSeconds+longestSeconds:
		return longestSeconds
	}
	return elapsed - startSeconds
}

// successor gives the call that carries on the conversation after call i, or nil.
// It looks only a few calls ahead, so that a thread takes linear time.
func successor(thread []model.Call, i int) *model.Call {
	const reach = 8
	converses := func(c *model.Call) bool { return c.Kind == model.Step || c.Kind == model.Retry }
	if !converses(&thread[i]) {
		return nil
	}
	for j := i + 1; j < min(len(thread), i+1+reach); j++ {
		if next := &thread[j]; converses(next) && next.Status == model.OK {
			return next
		}
	}
	return nil
}

// promptGrowth gives the tokens by which the next prompt extends the call's. If it
// does not extend it, or counts with another tokenizer, the growth is no limit.
func promptGrowth(call, next *model.Call) (tokens float64, grew bool) {
	if next == nil || next.Compacted || next.Model != call.Model || !call.Uncached.Known() || !next.Uncached.Known() {
		return model.MaxCount, false
	}
	prompt := func(c *model.Call) int64 { return c.Uncached.Or(0) + c.CacheRead.Or(0) + c.CacheWrite.Or(0) }
	if growth := prompt(next) - prompt(call); growth > 0 {
		return float64(growth), true
	}
	return model.MaxCount, false
}

// showsLengths reports whether a reply's lengths are those of what the model wrote.
// Logs that people share often have their text replaced by a short mark, and their
// tools' inputs emptied.
func showsLengths(r *model.Reply) bool {
	const longestMark = 32
	if r == nil {
		return false
	}
	if tools := r.Tools.Or(0); tools > 0 {
		return r.ToolInputBytes.Or(0) > tools*int64(len("{}"))
	}
	return r.TextBytes.Or(0) > longestMark
}

// replyTokens converts a reply's lengths to OpenAI's tokens. The ratios are the
// usual ones for prose, for JSON and for base64 that wraps the reasoning. They are
// not fitted, since the logs that the rest is measured on have no text.
func replyTokens(r *model.Reply) float64 {
	const textBytes, inputBytes, signatureBytes, perTool = 4.3, 3.7, 6.4, 40
	return float64(r.TextBytes.Or(0))/textBytes + float64(r.ToolInputBytes.Or(0))/inputBytes +
		float64(r.SignatureBytes.Or(0))/signatureBytes + float64(r.Tools.Or(0)*perTool)
}
