package merge

import (
	"errors"
	"fmt"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
	"github.com/replay/replay/traces/internal/tables"
)

// Given are the labels that the user gave to whole imports, as against those that files hold.
// No file can take such a label from a call, or change it. Only a later import that gives
// another value can.
type Given struct {
	Now     model.Labels
	Earlier map[string][]string // the values, by name
}

// GivenLabels checks the labels that a user typed, and gives them as they are stored.
func GivenLabels(typed []model.Label) (labels model.Labels, err error) {
	var cleaner Cleaner
	for _, l := range typed {
		name, value := tables.Name(l.Name), tables.Label(tables.Clean(l.Value))
		_, isColumn := tables.Lookup(name)
		switch {
		case name == "" || value == "":
			return nil, errors.New("a label needs a name and a value, as in developer=ann")
		case looksLikeText(name, longestLabel) || model.Mask(l.Name) != l.Name:
			return nil, fmt.Errorf("%.80q cannot name a label; choose a word such as developer", model.Mask(l.Name))
		case isColumn || name == "agent" || name == record.SharedOutputLabel || name == model.InferredLabel:
			return nil, fmt.Errorf("the calls have their own %q, so it cannot name a label; choose another name", name)
		case looksLikeText(value, longestLabel):
			return nil, fmt.Errorf("the value of the label %s is not one line of up to %d bytes; shorten it",
				name, longestLabel)
		}
		if value = cleaner.label(model.Label{Name: name, Value: value}); labels.Get(name) != "" && labels.Get(name) != value {
			return nil, fmt.Errorf("the label %s has two values; give one, or import the two sets of logs apart", name)
		}
		labels = labels.With(name, value)
	}
	return labels, nil
}

// rank is higher for the label that wins over another of its name, and zero for one that was never given.
func (g *Given) rank(l model.Label) int {
	switch {
	case slices.Contains(g.Now, l):
		return 2
	case slices.Contains(g.Earlier[l.Name], l.Value):
		return 1
	}
	return 0
}

// inherit gives the labels of a call, with those that were given to a copy of it.
func (g *Given) inherit(labels, fromCopy model.Labels) model.Labels {
	for _, l := range fromCopy {
		if rank := g.rank(l); rank > 0 && rank > g.rank(model.Label{Name: l.Name, Value: labels.Get(l.Name)}) {
			own := slices.DeleteFunc(slices.Clone(labels), func(own model.Label) bool { return own.Name == l.Name })
			labels = own.With(l.Name, l.Value)
		}
	}
	return labels
}

// shareAmongTotals serves the totals of a session, whose ids change as they grow and are divided.
func (g *Given) shareAmongTotals(calls []model.Call) {
	if len(g.Now)+len(g.Earlier) == 0 {
		return
	}
	var given model.Labels
	var totals []*model.Call
	for i := range calls {
		if c := &calls[i]; record.IsTotal(c) {
			given, totals = g.inherit(given, c.Labels), append(totals, c)
		}
	}
	for _, c := range totals {
		c.Labels = g.inherit(c.Labels, given)
	}
}
