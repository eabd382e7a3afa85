package agentlog

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

// ErrNoTime refuses a call that no row of its file can date.
var ErrNoTime = errors.New("the call has no timestamp, and no row near it has one")

// Order puts a session's calls in the order that model.Session asks for. Calls
// that started together keep their order.
func Order(calls []model.Call) {
	rank := func(thread string) string {
		if thread == model.MainThread {
			return ""
		}
		return thread
	}
	slices.SortStableFunc(calls, func(a, b model.Call) int {
		return cmp.Or(strings.Compare(rank(a.Thread), rank(b.Thread)), cmp.Compare(a.Time, b.Time))
	})
}

// Latency gives the milliseconds from start to end, unknown unless that is a
// span that a call can have taken.
func Latency(start, end model.Time) model.Count {
	if ms := end.Sub(start).Milliseconds(); start > 0 && ms > 0 && ms <= model.MaxCount {
		return model.CountOf(ms)
	}
	return model.Count{}
}

// Project labels calls with the last part of a folder's path, which may have
// been written on any system.
func Project(folder string) model.Labels {
	folder = strings.TrimRight(folder, `/\`)
	name := folder[strings.LastIndexAny(folder, `/\`)+1:]
	if name == "" {
		return nil
	}
	return model.Labels{{Name: "project", Value: name}}
}

// ServiceTier gives the tier that a call is billed at: nothing for the usual one.
func ServiceTier(name string) string {
	if name == "standard" || name == "default" || name == "auto" {
		return ""
	}
	return name
}

// Region gives the region that a call is billed in: nothing if it could run
// anywhere, or if the provider does not say.
func Region(name string) string {
	if name == "global" || name == "not_available" {
		return ""
	}
	return name
}
