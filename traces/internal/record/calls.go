package record

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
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

// project labels calls with the last part of a folder's path, which may have
// been written on any system. Case does not count on Windows, so a name from
// there is put in lower case.
func project(folder string) model.Labels {
	name := strings.TrimRight(folder, `/\`)
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if windowsPath.MatchString(folder) {
		name = strings.ToLower(name)
	}
	if name == "" {
		return nil
	}
	return model.Labels{{Name: "project", Value: tables.Label(name)}}
}

// windowsPath matches a drive or a share, and the name that Claude Code gives the folder of a drive's project.
var windowsPath = regexp.MustCompile(`^([A-Za-z](:[/\\]|--)|\\\\)`)

// Region gives the region that a call is billed in: nothing if it could run
// anywhere, or if the provider does not say.
func Region(name string) string {
	if name == "global" || name == "not_available" {
		return ""
	}
	return name
}

// ServiceTier gives the first of the names that is not that of the usual tier or speed.
func ServiceTier[Text ~string](names ...Text) string {
	for _, name := range names {
		switch name {
		case "", "standard", "default", "auto", "normal", "on_demand":
		default:
			return string(name)
		}
	}
	return ""
}

// IsRouter reports whether a call's model is the router's own, under its present name or its
// earlier one. The router then chose the real model.
func IsRouter(name string) bool { return name == "jev-auto" || name == "jev-router" }
