package compaction

import (
	"context"
	"maps"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/caching"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// following is the number of calls after a restart that the longer trial adds.
const following = 20

// trials are those of the restart alone, and of the restart with the calls that follow.
type trials [2]report.Accuracy

var events = [...]string{"restart", "restart-and-20"}

func (t *trials) add(u *trials) {
	for i := range t {
		to, from := &t[i], &u[i]
		to.Calls, to.ErrorUSD = to.Calls+from.Calls, to.ErrorUSD.Add(from.ErrorUSD)
		to.ActualUSD, to.PredictedUSD = to.ActualUSD.Add(from.ActualUSD), to.PredictedUSD.Add(from.PredictedUSD)
	}
}

// Backtest predicts the prompts that follow each recorded compaction as a replay would, blind
// to the size at which they really restarted. The options must have their defaults.
func Backtest(ctx context.Context, source model.Source, opts replay.Options) ([]report.Accuracy, error) {
	tried, err := evidence.Scan(ctx, source, opts, func() trialsByProvider { return trialsByProvider{} })
	return accuracies(tried), err
}

type trialsByProvider map[string]*trials

func (p trialsByProvider) AddThread(t *thread.Thread) {
	for restart := range restarts(t) {
		p.add(t.Provider.Name, try(t, restart))
	}
}

func (trialsByProvider) EndSession(*model.Session) {}

func (p trialsByProvider) Merge(other trialsByProvider) {
	for provider, tried := range other {
		p.add(provider, tried)
	}
}

func (p trialsByProvider) add(provider string, tried *trials) {
	if tried[0].Calls == 0 {
		return
	}
	if p[provider] == nil {
		p[provider] = new(trials)
	}
	p[provider].add(tried)
}

// try predicts one compaction. The prompt restarts at the assumed size, reads only the shared
// prefix, and then grows as recorded. It stops at the next compaction, or at a missing price.
func try(t *thread.Thread, restart *thread.Call) *trials {
	var tried trials
	stretch := &tried[1]
	excess := t.Assumptions.Compaction.Restart(t.Provider.Name) - restart.Tokens.Prompt()
	for _, step := range t.Steps[restart.StepIndex:] {
		if step != restart && step.AfterCompaction || stretch.Calls > following || step.Slice == thread.Uncounted {
			break
		}
		if !step.Sized {
			continue
		}
		actual := step.Tokens
		actual[model.Output] = 0
		step.Cache.Shape(&actual)
		predicted := predict(t, step, actual, excess, step == restart)
		tariff := step.Origin.Repriced.Tariff.At(step.Time)
		was, said := tariff.Card(actual.Prompt()), tariff.Card(predicted.Prompt())
		if was.Gaps(&actual)|said.Gaps(&predicted) != 0 {
			break
		}
		stretch.Calls++
		stretch.ActualUSD = stretch.ActualUSD.Add(was.Cost(&actual))
		stretch.PredictedUSD = stretch.PredictedUSD.Add(said.Cost(&predicted))
		miss := stretch.PredictedUSD.Sub(stretch.ActualUSD)
		stretch.ErrorUSD = miss.Times(int64(miss.Sign()))
		if step == restart {
			tried[0] = *stretch
		}
	}
	return &tried
}

// predict gives a step's prompt if the restart had been larger by an excess, which may be negative.
func predict(t *thread.Thread, step *thread.Call, tokens model.Tokens, excess int64, restart bool) model.Tokens {
	prefix, read := t.SharedPrefix(step.Origin.Model), tokens[model.CacheRead]
	if excess < 0 {
		caching.Shorten(&tokens, &step.Cache, -excess, prefix)
	} else {
		// The excess follows the shared prefix, so only a call that read past that reads it too.
		tokens[model.CacheRead] += excess
		if read <= prefix {
			step.Cache.Reread(&tokens, read)
		}
	}
	if restart {
		step.Cache.Reread(&tokens, prefix)
	}
	return tokens
}

// accuracies gives each provider's rows, and then those of all.
func accuracies(byProvider trialsByProvider) (rows []report.Accuracy) {
	var all trials
	add := func(provider string, tried *trials) {
		for i, row := range tried {
			actual := row.ActualUSD.Float()
			row.Provider, row.Event = provider, events[i]
			row.BiasPct = report.Percent(row.PredictedUSD.Sub(row.ActualUSD).Float(), actual)
			row.ErrorPct = report.Percent(row.ErrorUSD.Float(), actual)
			rows = append(rows, row)
		}
	}
	for _, provider := range slices.Sorted(maps.Keys(byProvider)) {
		add(provider, byProvider[provider])
		all.add(byProvider[provider])
	}
	if len(rows) > 0 {
		add("all", &all)
	}
	return rows
}
