package strategy

import (
	"time"

	"github.com/replay/replay/replay/internal/thread"
)

// A pinger keeps the cache of an idle main thread warm.
type pinger struct {
	Strategy
	*setting
	thread *thread.Thread
}

func pings(inner Strategy, s *setting) wrapper { return &pinger{Strategy: inner, setting: s} }

func (k *pinger) touches(t *thread.Thread) bool { return !t.IsSubagent() }

func (k *pinger) Begin(pass *Pass) error {
	k.thread = pass.Thread
	return k.Strategy.Begin(pass)
}

// Choose plans a ping at every 90% of the lifetime. It looks at the time of the next call
// only to stop when that call arrives, as a live router would.
func (k *pinger) Choose(p *Plan) error {
	err := k.Strategy.Choose(p)
	c, spec := p.Call, p.Target.Spec
	if err != nil || !c.IsStep || !c.Sized || !k.touches(k.thread) || spec == nil || spec.Provider.FixedExpiry {
		return err
	}
	last := c.Time.Add(k.all.KeepAlive)
	for _, next := range k.thread.Steps[c.StepIndex+1:] {
		if next.Sized {
			last = min(last, next.Time-1)
			break
		}
	}
	lifetime, _ := p.CacheLifetime()
	every := max(lifetime/10*9, time.Second)
	for at := c.Time.Add(every); at <= last; at = at.Add(every) {
		p.After = append(p.After, Plan{Call: c, Choice: p.Choice, Extra: Extra{Kind: Ping, Time: at}, Applied: k.mark})
	}
	return nil
}
