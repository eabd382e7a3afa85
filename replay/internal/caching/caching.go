// Package caching is the stage that says what a request reads from the prompt cache, and
// what it writes.
//
// Package cache holds the rules for a thread that stays with one provider and is sent
// as it was recorded. This package applies them to a plan, which may also move a call to
// another provider, shorten its prompt, change its lifetime, or add a request.
package caching

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/internal/cache"
	"github.com/replay/replay/replay/internal/lookup"
	"github.com/replay/replay/replay/internal/strategy"
	"github.com/replay/replay/replay/internal/thread"
)

// A Read says where the cached part of a prompt came from.
type Read struct {
	Source cache.Source
	// If the read was simulated, Prompt is the call's prompt, and Shift is what the
	// simulation added to each class.
	Prompt, Shift model.Tokens
}

// Simulated reports whether the read is the cache model's, and not the recording's.
func (r *Read) Simulated() bool { return r.Source != cache.Recorded }

// change makes the tokens read so many, and notes what that shifted.
func (r *Read) change(source cache.Source, seen *cache.Call, tokens *model.Tokens, read int64) {
	before := *tokens
	seen.Reread(tokens, read)
	r.note(source, &before, tokens)
}

func (r *Read) note(source cache.Source, before, after *model.Tokens) {
	if !r.Simulated() {
		r.Shift = model.Tokens{}
	}
	r.Source = source
	for class := range model.Output {
		r.Prompt[class] = after[class]
		r.Shift[class] += after[class] - before[class]
	}
}

// Consult asks the store what the plan's step reads, and changes its tokens to that. They
// come in as those of a call that reads what was recorded.
func (r *Read) Consult(pass *strategy.Pass, p *strategy.Plan, seen *cache.Call, store *cache.Store, tokens *model.Tokens) {
	key := seen.Key
	if p.Moved() {
		key = p.Target.Keys[p.Effort]
	}
	source, read := store.Lookup(seen, key)
	switch source {
	case cache.Recorded:
		read = tokens[model.CacheRead]
	case cache.SharedPrefix:
		read = pass.SharedPrefix(p.Target.Model)
	}
	pass.LeftRecording = pass.LeftRecording || !p.Target.Is(p.Call.Origin.Model)
	keptWarmByOthers := source == cache.SharedPrefix || source == cache.Recorded && pass.IsFirstSized(p.Call)
	if keptWarmByOthers && read > 0 && pass.LeftRecording {
		pass.WarmStart = true
		if pass.ColdStart {
			source, read = cache.SharedPrefix, 0
		}
	}
	r.Source = cache.Recorded
	if source != cache.Recorded {
		r.change(source, seen, tokens, read)
	}
}

// Convert gives the tokens of a call on a target at an effort, if it reads what was recorded.
// A call of unknown size keeps its recorded counts.
func Convert(call *thread.Call, on *lookup.Target, effort model.Effort, tokens *model.Tokens) {
	if on.Scale == nil || !call.Sized {
		*tokens = call.Tokens
		return
	}
	on.Scale.Convert(&call.Tokens, tokens)
	tokens[model.Output] = on.Scale.Output(call.Tokens[model.Output], effort)
}

// A Usage is what one request used.
type Usage struct {
	Tokens model.Tokens
	Read   Read
	// Uncut is what a call whose prompt was shortened would otherwise have used.
	Uncut model.Tokens
	// Long is set if the request cached its prompt for the long lifetime.
	Long bool
}

// Serve works out what a plan's request uses, and updates the store.
func (u *Usage) Serve(pass *strategy.Pass, p *strategy.Plan, store *cache.Store) {
	u.Read.Source = cache.Recorded
	if p.Extra.Kind == strategy.Ping {
		u.ping(p, store)
		return
	}
	Convert(p.Call, p.Target, p.Effort, &u.Tokens)
	switch {
	case p.Unsent:
		u.Tokens = model.Tokens{}
	case !p.Call.Sized:
	case p.Call.IsStep:
		u.step(pass, p, store)
	default:
		u.aside(p)
	}
}

// aside serves a call that is no part of the conversation, and so leaves the store alone.
func (u *Usage) aside(p *strategy.Plan) {
	seen := cache.Call{Long: u.Tokens[model.CacheWriteLong] > 0}
	if p.Lifetime != policy.LifetimeRecorded {
		seen.Impose(p.Lifetime == policy.LifetimeLong)
		seen.Shape(&u.Tokens)
	}
	if p.Removed > 0 {
		u.Uncut = u.Tokens
		Shorten(&u.Tokens, &seen, p.Call.Origin.Model.Recount(p.Removed, p.Target.Model), 0)
	}
}

func (u *Usage) ping(p *strategy.Plan, store *cache.Store) {
	held, _ := store.Entry()
	lifetime, _ := p.CacheLifetime()
	u.Tokens = model.Tokens{model.CacheRead: held}
	store.Keep(&cache.Call{Expires: p.Extra.Time.Add(lifetime)}, held, 0)
}

func (u *Usage) step(pass *strategy.Pass, p *strategy.Plan, store *cache.Store) {
	recorded := p.Call.Origin.Model.Spec
	abroad := p.Moved() && recorded != nil && p.Target.Spec.Provider.Name != recorded.Provider.Name
	seen := adapt(p, abroad, store)
	seen.Shape(&u.Tokens)
	if p.Removed > 0 {
		u.Uncut = u.Tokens
		Shorten(&u.Tokens, &seen, p.Call.Origin.Model.Recount(p.Removed, p.Target.Model), pass.SharedPrefix(p.Target.Model))
	}
	u.Read.Consult(pass, p, &seen, store, &u.Tokens)
	if abroad {
		u.followProvider(pass, p.Target.Spec, &seen, store)
	}
	u.Long = seen.Long
	if p.Extra.Kind == strategy.Summary {
		read := u.Tokens[model.CacheRead]
		u.Tokens = model.Tokens{model.Uncached: u.Tokens.Prompt() - read, model.CacheRead: read, model.Output: p.Extra.Output}
		return
	}
	store.Keep(&seen, cache.Extent(&u.Tokens), 1)
	if !u.Read.Simulated() && p.Removed == 0 && p.Lifetime == policy.LifetimeRecorded && p.OnOwnModel() {
		// Nothing has changed the prompt, so it is billed just as it was recorded.
		copy(u.Tokens[:model.Output], p.Call.Tokens[:])
	}
}

// adapt gives what the recording shows of a step, as it bears on the plan. A recorded hit or
// expiry is evidence only if the arm's own entry would have been alive or dead alike.
func adapt(p *strategy.Plan, abroad bool, store *cache.Store) cache.Call {
	seen := *p.Seen()
	if abroad || p.Lifetime != policy.LifetimeRecorded || p.Tier == model.NoTier && !p.OnOwnModel() {
		lifetime, long := p.CacheLifetime()
		seen.Expires = seen.Time.Add(lifetime)
		if p.Lifetime != policy.LifetimeRecorded || long != seen.Long {
			seen.Impose(long)
		}
	}
	_, expires := store.Entry()
	seen.Lapse(seen.Time > expires)
	if p.Restart {
		seen.Restart()
	}
	return seen
}

// Shorten takes tokens out of a prompt. They are those that follow the shared prefix.
func Shorten(tokens *model.Tokens, seen *cache.Call, removed, prefix int64) {
	read, extent := tokens[model.CacheRead], cache.Extent(tokens)
	tokens[model.Uncached] = max(0, tokens[model.Uncached]-max(0, removed-extent))
	// Reread keeps the sum of reads and writes, so that is shortened first.
	tokens[model.CacheRead] -= min(removed, extent)
	seen.Reread(tokens, min(read, max(prefix, read-removed)))
}

// followProvider applies the rules of a provider on which the call was not recorded.
func (u *Usage) followProvider(pass *strategy.Pass, spec *model.Spec, seen *cache.Call, store *cache.Store) {
	tokens := &u.Tokens
	if extent := cache.Extent(tokens); extent > 0 && extent < spec.MinCached() {
		before := *tokens
		*tokens = model.Tokens{model.Uncached: tokens.Prompt(), model.Output: tokens[model.Output]}
		u.Read.note(cache.Missed, &before, tokens)
	}
	if read := tokens[model.CacheRead]; read > 0 && read < spec.MinCached() {
		u.Read.change(cache.Missed, seen, tokens, 0)
	}
	read := tokens[model.CacheRead]
	if read > 0 && spec.Provider.ImplicitCache {
		pass.Unpromised = true
		if hits := int64(float64(read) * pass.HitShare); hits < read {
			u.Read.change(cache.Missed, seen, tokens, hits)
		}
	}
	if _, expires := store.Entry(); read > 0 && spec.Provider.FixedExpiry && seen.Time <= expires {
		seen.Expires = expires
	}
}
