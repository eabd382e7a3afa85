package strategy

import (
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/thread"
)

// A pinger keeps the cache of an idle main thread warm. It also sends an agent's own pings at
// other times, where a lever has changed the lifetime by which the agent times them.
type pinger struct {
	Strategy
	keepAlive time.Duration // 0 if that lever is not set
	mark      Applied

	thread *thread.Thread
	// retimed is the lifetime of the last step, if the recorded pings that follow it are not to be sent.
	retimed policy.Lifetime
}

func pings(inner Strategy, s *setting) wrapper {
	return &pinger{Strategy: inner, keepAlive: s.all.KeepAlive, mark: s.mark}
}

func (k *pinger) touches(t *thread.Thread) bool { return k.keepAlive > 0 && !t.IsSubagent() }

func (k *pinger) Begin(pass *Pass) error {
	k.thread = pass.Thread
	return k.Strategy.Begin(pass)
}

func (k *pinger) Choose(p *Plan) error {
	err := k.Strategy.Choose(p)
	switch c := p.Call; {
	case c.IsPing && k.retimed != policy.LifetimeRecorded:
		p.Unsent, p.Lifetime, p.Removed = true, k.retimed, 0
	case c.IsStep && c.Sized:
		k.retimed = policy.LifetimeRecorded
		if spec := p.Target.Spec; spec != nil && !spec.Provider.FixedExpiry && (c.LastPing != 0 || k.touches(k.thread)) {
			k.planPings(p)
		}
	}
	return err
}

// planPings plans a ping at every 90% of the lifetime. It looks at the time of the next call
// only to stop when that call arrives, as a live router would.
func (k *pinger) planPings(p *Plan) {
	c, next := p.Call, k.nextStep(p.Call)
	lifetime, _ := p.CacheLifetime()
	from, agentUntil := max(c.Time, c.LastPing), model.Time(0)
	if c.LastPing != 0 && p.Lifetime != policy.LifetimeRecorded && lifetime != c.Cache.Lifetime() {
		// The agent pings for as long as it did, which is up to the next call if it kept the cache for that.
		k.retimed, from, agentUntil = p.Lifetime, c.Time, c.LastPing
		if next <= c.LastPing.Add(c.Cache.Lifetime()) {
			agentUntil = next
		}
	}
	until := agentUntil
	if k.touches(k.thread) {
		until = max(until, c.Time.Add(k.keepAlive))
	}
	every := max(lifetime/10*9, time.Second)
	for at := from.Add(every); at <= until && at < next; at = at.Add(every) {
		ping := Plan{Call: c, Choice: p.Choice, Extra: Extra{Kind: Ping, Time: at}}
		if at > agentUntil {
			ping.Applied = k.mark
		}
		p.After = append(p.After, ping)
	}
}

// nextStep gives the time of the next step of known size, or model.MaxTime.
func (k *pinger) nextStep(c *thread.Call) model.Time {
	for _, next := range k.thread.Steps[c.StepIndex+1:] {
		if next.Sized {
			return next.Time
		}
	}
	return model.MaxTime
}
