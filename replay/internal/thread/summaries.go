package thread

import (
	"slices"

	"github.com/replay/replay/model"
)

// A compaction is a call too: a model reads the conversation and writes a summary. Most agents
// have not always logged it.

// sideCalls holds the times of the side calls of the session in hand.
type sideCalls struct {
	found bool
	times []model.Time // in order
	// lastLarge is the time of the last one that is large enough to be a part of a session's total.
	lastLarge model.Time
	end       model.Time // of the session's last call
}

func (s *sideCalls) find(session *model.Session) {
	const large = 50_000
	s.found, s.times, s.lastLarge, s.end = true, s.times[:0], 0, 0
	for i := range session.Calls {
		c := &session.Calls[i]
		if s.end = max(s.end, c.Time); c.Kind == model.Side {
			if s.times = append(s.times, c.Time); c.Prompt() >= large {
				s.lastLarge = max(s.lastLarge, c.Time)
			}
		}
	}
	slices.Sort(s.times)
}

// checkSummary marks the first step after a compaction, unless a side call stands for the summary:
// one since the step before, in any thread, or the session's own total at its end.
func (t *Thread) checkSummary(step *Call) {
	if !t.sideCalls.found {
		t.sideCalls.find(t.Session)
	}
	since, prompt := model.Time(0), step.Tokens.Prompt()
	for _, before := range slices.Backward(t.Steps) {
		if before.Sized || before.AfterCompaction {
			since, prompt = before.Time, before.Tokens.Prompt()+before.Tokens[model.Output]
			break
		}
	}
	side := &t.sideCalls
	next, _ := slices.BinarySearch(side.times, since)
	between := next < len(side.times) && side.times[next] <= step.Time
	totalled := side.lastLarge >= side.end
	if !between && !totalled {
		step.UnloggedPrompt = max(prompt, 1)
	}
}
