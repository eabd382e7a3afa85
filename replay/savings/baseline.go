package savings

import (
	"sort"

	"github.com/replay/replay/model"
)

// baselines appends the baseline model of each of a session's calls. It is empty
// for a subagent's call where there is no main thread to measure it against.
func baselines(list []string, calls []model.Call, opts *Options) []string {
	var main []*model.Call // the steps that show which model the main thread was on
	for i := range calls {
		if c := &calls[i]; c.Thread == model.MainThread && c.Kind != model.Verify && c.Model != "" {
			main = append(main, c)
		}
	}
	var userSwitch *model.Call
	if opts.SessionStart {
		userSwitch = firstUserSwitch(main, opts)
	}
	switched := false // among the main thread's calls, whose times may tie
	for i := range calls {
		c := &calls[i]
		baseline, afterSwitch := c.Model, switched || c == userSwitch
		if c.Thread == model.MainThread {
			switched = afterSwitch
		} else {
			baseline, afterSwitch = modelAt(main, c.Time), userSwitch != nil && c.Time >= userSwitch.Time
		}
		if opts.SessionStart && !afterSwitch {
			baseline = opts.StartModel
		}
		list = append(list, baseline)
	}
	return list
}

// modelAt gives the model that the main thread was on at a time. Before its first
// call it was on the model of that call.
func modelAt(main []*model.Call, t model.Time) string {
	if len(main) == 0 {
		return ""
	}
	begun := sort.Search(len(main), func(i int) bool { return main[i].Time > t })
	return main[max(0, begun-1)].Model
}

// firstUserSwitch gives the first call that the user sent to a model: by an
// override, or by a change of model that Jev had no part in.
func firstUserSwitch(main []*model.Call, opts *Options) *model.Call {
	for i, c := range main {
		was := main[max(0, i-1)].Model
		if c.Override != model.NoTier || c.Jev == nil && c.Model != was && opts.name(c.Model) != opts.name(was) {
			return c
		}
	}
	return nil
}

// name gives the one name that stands for all of a model's.
func (o *Options) name(spelling string) string {
	if spec := o.Book.Lookup(spelling); spec != nil {
		return spec.Name
	}
	return spelling
}
