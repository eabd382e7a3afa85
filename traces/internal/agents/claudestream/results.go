package claudestream

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

type modelUsage struct {
	Input    record.Count `json:"inputTokens"`
	Read     record.Count `json:"cacheReadInputTokens"`
	Write    record.Count `json:"cacheCreationInputTokens"`
	Long     record.Count `json:"cacheCreationEphemeral1hInputTokens"`
	Output   record.Count `json:"outputTokens"`
	Searches record.Count `json:"webSearchRequests"`
	Model    record.Name  `json:"canonicalModel"`
}

// A result is the totals that one result row states.
type result struct {
	id     string
	models []model.Call // the usage of each
	own    int64        // the prompt tokens that are known to be of the row's own turn
	file   *record.File
}

func (r *result) add(reader *record.Reader, name record.Name, u modelUsage) {
	c := model.Call{WebSearches: u.Searches.Count}
	c.Model, _, _ = strings.Cut(string(cmp.Or(u.Model, name)), "[") // a context size follows
	usage := record.Usage{Input: u.Input, Read: u.Read, Write: u.Write, Long: u.Long, Output: u.Output}
	if reader.Fill(&c, usage); usage.Given() {
		r.models = append(r.models, c)
	}
}

func (r *result) sum() (s record.Sum) {
	for i := range r.models {
		s.Add(&r.models[i])
	}
	return s
}

// covers reports whether every call is of a model that has a total. If one is not,
// its tokens stand in a total under another name, and would be counted twice.
func (r *result) covers(calls []model.Call) bool {
	known := map[string]bool{}
	for _, total := range r.models {
		known[record.ModelKey(total.Model)] = true
	}
	return !slices.ContainsFunc(calls, func(c model.Call) bool { return !known[record.ModelKey(c.Model)] })
}

// hold keeps each model's total, as a call at the given place.
func (r *result) hold(reader *record.Reader, session string, place model.Call) {
	for _, c := range r.models {
		c.Time, c.Undated, c.Turn, c.Labels = place.Time, place.Undated, place.Turn, place.Labels
		reader.Hold(session, record.Part{ID: r.id, Name: strconv.FormatInt(r.own, 10), Call: &c})
	}
}

// settle books the totals of a session. Some versions count on when a session is
// resumed, and others start from zero. A result continues another if it has room for
// the whole of it beside its own turn; results that no other continues are added up.
func settle(session string, parts []record.Part) error {
	var last []*result
	for _, r := range resultsOf(parts) {
		sum := r.sum()
		if n := len(last); n > 0 {
			if before := last[n-1].sum(); sum.Prompt()-r.own >= before.Prompt() && sum.Output() >= before.Output() {
				last = last[:n-1]
			}
		}
		last = append(last, r)
	}
	sums, places := map[string]record.Sum{}, map[string]model.Call{}
	for _, r := range last {
		for _, c := range r.models {
			key := record.ModelKey(c.Model)
			sum := sums[key]
			sum.Add(&c)
			sums[key], places[key] = sum, c
		}
	}
	for key, sum := range sums {
		if err := record.Add(last[len(last)-1].file, session, record.Total(session, places[key], sum)); err != nil {
			return err
		}
	}
	return nil
}

// resultsOf gives each result once, however many files hold it, the smallest first.
func resultsOf(parts []record.Part) []*result {
	slices.SortStableFunc(parts, func(a, b record.Part) int {
		return cmp.Or(cmp.Compare(a.Call.Time, b.Call.Time), strings.Compare(a.File.Path, b.File.Path))
	})
	byID := map[string]*result{}
	for _, p := range parts {
		r := byID[p.ID]
		if r == nil {
			r = &result{id: p.ID, file: p.File}
			r.own, _ = strconv.ParseInt(p.Name, 10, 64)
			byID[p.ID] = r
		}
		if r.file == p.File && !slices.ContainsFunc(r.models,
			func(c model.Call) bool { return c.Model == p.Call.Model && c.Output == p.Call.Output }) {
			r.models = append(r.models, *p.Call)
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *result) int {
		x, y := a.sum(), b.sum()
		return cmp.Or(cmp.Compare(x.Prompt(), y.Prompt()), strings.Compare(a.id, b.id))
	})
}
