package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

// The conditions in which a session finds the provider's cache.
const (
	Cold = "cold" // it holds nothing
	Warm = "warm" // other sessions keep the system prompt and tools in it
)

// Options say what to generate. The zero value gives every task and shape on
// each provider, cold and warm.
type Options struct {
	// Scenarios are the IDs of tasks and shapes, in any order. None is all.
	Scenarios []string
	// Sessions are dealt to the scenarios in turn. Zero is four to each.
	Sessions int
	// Cache is Cold or Warm. It changes what calls read and how soon they answer,
	// and none of their work. Empty is each in turn.
	Cache string
	// Provider is anthropic or openai. Empty is each in turn.
	Provider string
	Seed     uint64
}

// Generate gives sessions as a router in shadow mode would have recorded them:
// it asks Jev on every turn and notes overrides, but never changes the model.
//
// The source makes each session as it is visited, in one order and from one
// goroutine, so its memory does not grow with its size. A session depends only
// on what its ID names, and is the same on every platform.
func Generate(opts Options) (model.Source, error) {
	if opts.Sessions < 0 {
		return nil, fmt.Errorf("cannot generate %d sessions; ask for 1 or more", opts.Sessions)
	}
	var g generator
	var errs [3]error
	g.scenarios, errs[0] = choose("scenario", allScenarios(), func(s scenario) string { return s.id }, opts.Scenarios)
	g.caches, errs[1] = choose("cache condition", []string{Warm, Cold}, func(c string) string { return c },
		strings.Fields(opts.Cache))
	g.agents, errs[2] = choose("provider", agents, func(a *agent) string { return a.provider }, strings.Fields(opts.Provider))
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	g.sessions, g.seed = cmp.Or(opts.Sessions, 4*len(g.scenarios)), opts.Seed
	return &g, nil
}

// choose gives the items that are named, whatever the case, or all if none is.
func choose[T any](what string, all []T, nameOf func(T) string, names []string) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	var chosen []T
	var valid []string
	for _, item := range all {
		valid = append(valid, nameOf(item))
		if containsFold(names, nameOf(item)) {
			chosen = append(chosen, item)
		}
	}
	for _, name := range names {
		if !containsFold(valid, name) {
			return nil, &model.UnknownNameError{What: what, Name: name, Valid: valid}
		}
	}
	return chosen, nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// A scenario is a task or a shape.
type scenario struct {
	id     string
	shape  bool
	script func(dice) []turn
}

func allScenarios() []scenario {
	var all []scenario
	for _, task := range Tasks() {
		all = append(all, scenario{id: task.ID, script: task.script})
	}
	for _, shape := range Shapes() {
		all = append(all, scenario{id: shape.ID, shape: true, script: shapeScripts[shape.ID]})
	}
	return all
}

type generator struct {
	scenarios []scenario
	agents    []*agent
	caches    []string
	sessions  int
	seed      uint64
}

func (g *generator) Each(ctx context.Context, workers int, visit func(int, *model.Session) error) error {
	var session model.Session
	for i := range g.sessions {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Each scenario goes through every provider and cache condition, and
		// neighbours start at different ones, so that a small set is mixed too.
		place, round := i%len(g.scenarios), i/len(g.scenarios)
		r := recorder{
			scenario: &g.scenarios[place],
			agent:    g.agents[(place+round)%len(g.agents)],
			cache:    g.caches[(place+round)/len(g.agents)%len(g.caches)],
		}
		r.record(&session, g.seed, round+1)
		if err := visit(i%workers, &session); err != nil {
			return err
		}
	}
	return nil
}
