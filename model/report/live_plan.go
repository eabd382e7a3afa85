package report

import (
	"fmt"
	"slices"
)

// A Plan is a live experiment, fixed before its first run: what is run in which
// order, and what must not change meanwhile.
type Plan struct {
	Header
	Preset  string   `json:"preset"`
	Subject string   `json:"subject"` // the arm that is on trial
	Arms    []string `json:"arms"`
	// Baselines are the arms that the subject is judged against. A plan of release
	// 1.0.0 has none, and leaves them to the verdict.
	Baselines []string `json:"baselines,omitempty"`
	Repeats   int      `json:"repeats"`
	Caches    []string `json:"caches"` // cold, warm or both

	// MarginPP is the difference in acceptance, in points, that the subject must be
	// shown to stay above. It is never positive.
	MarginPP float64 `json:"margin_pp"`
	// TasksNeeded is about how many tasks it takes to show that of an arm as good as
	// its baseline, if the two disagree on DisagreePct of pairs. It is null for a
	// margin of zero, which no number of tasks can show of such an arm.
	TasksNeeded *int    `json:"tasks_needed"`
	DisagreePct float64 `json:"disagree_pct"`
	// Frozen holds what only the experimenter knows, such as the revision. An empty
	// value was not stated.
	Frozen map[string]string `json:"frozen"`

	Tasks      []Task     `json:"tasks"`
	Schedule   []Slot     `json:"schedule"` // in the order in which to run it
	Notes      []Note     `json:"notes"`
	Provenance Provenance `json:"provenance"`
}

func (*Plan) kind() string { return "live-plan" }

// A Task is one piece of work that every arm is given.
type Task struct {
	ID         string `json:"task"`
	Title      string `json:"title,omitempty"`
	Accept     string `json:"accept,omitempty"` // when a run of it has succeeded
	Source     string `json:"source,omitempty"` // synthetic or benchmark
	Difficulty string `json:"difficulty,omitempty"`
	// Critical is set if any loss on this task rules out a claim; null is not stated.
	Critical *bool `json:"critical"`
}

// A Slot names one run of an experiment.
type Slot struct {
	Task   string `json:"task"`
	Arm    string `json:"arm"`
	Repeat int64  `json:"repeat"`
	Cache  string `json:"cache"`
}

func (s Slot) String() string {
	text := fmt.Sprintf("task %.80q, arm %.80q, repeat %d", s.Task, s.Arm, s.Repeat)
	if s.Cache != "" {
		text += ", " + s.Cache
	}
	return text
}

func (p *Plan) check(f *faults) {
	distinct := map[Slot]bool{}
	for _, slot := range p.Schedule {
		distinct[slot] = true
	}
	want := len(p.Tasks) * len(p.Arms) * p.Repeats * len(p.Caches)
	equal(f, "the number of runs", len(p.Schedule), want)
	equal(f, "the number of distinct runs", len(distinct), want)
	for _, baseline := range p.Baselines {
		if !slices.Contains(p.Arms, baseline) {
			f.add("baseline %.80q is not among the arms", baseline)
		}
	}
	p.Provenance.check(f)
}
