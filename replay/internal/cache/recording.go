// Package cache models a provider's prompt cache for one thread.
//
// It uses the recording wherever that is evidence, and simulates only where an
// arm leaves it. An arm that matches the recording therefore costs exactly what
// the recording does, and a provider's unexplained misses fall on all arms.
//
// A Recording turns each recorded step or retry into a Call, once for all arms.
// Each arm then keeps its own Store, and asks it what every Call reads.
package cache

import (
	"math/bits"
	"time"

	"github.com/replay/replay/model"
)

// A Key names a cache entry: calls with the same key can read each other's writes.
type Key int32

// KeyOf gives the key of a model, by any numbering of models, at an effort. Pass
// model.NoEffort where a change of effort keeps the cache.
func KeyOf(modelNumber int, effort model.Effort) Key { return Key(modelNumber<<3 | int(effort)) }

// sameModel reports whether two keys differ at most in effort.
func (k Key) sameModel(other Key) bool { return k>>3 == other>>3 }

// Usage is what was recorded of a call whose prompt size is known.
type Usage struct {
	Time   model.Time
	Key    Key
	Tokens *model.Tokens
	// WritesUnseen is set if the model bills no writes or the count is empty. The
	// whole prompt is then taken to be cached.
	WritesUnseen bool
	Compacted    bool
}

// A Call is what the recording shows about one call, whichever arm serves it.
type Call struct {
	Key     Key
	Time    model.Time
	Expires model.Time // when what an arm caches at this call is gone
	Long    bool       // arms write at the long lifetime

	first    bool // of the thread
	changed  bool // the recording's key is not that of the call before
	edited   bool // the history is not an extension of the call before
	expired  bool // the recording's own entry had outlived its lifetime
	otherAge bool // the arm's entry had not, or the other way round
	unseen   bool // Usage.WritesUnseen
	imposed  bool // the lifetime is not the recording's to choose
}

// Steady reports whether every arm that keeps its key reads what was recorded.
func (c *Call) Steady() bool { return !c.first && !c.changed && !c.edited && !c.otherAge }

// Lifetime gives the time for which what the call caches is kept.
func (c *Call) Lifetime() time.Duration { return c.Expires.Sub(c.Time) }

// Impose makes the call write all that it caches at the long lifetime, or all at the short one.
func (c *Call) Impose(long bool) { c.Long, c.imposed = long, true }

// Lapse says whether an arm's last entry has expired by the time of the call. Where the
// recording's own entry fared otherwise, what it read is no evidence for that arm.
func (c *Call) Lapse(expired bool) { c.otherAge = c.expired != expired }

// Restart makes the call the first after a compaction that the recording did not make.
func (c *Call) Restart() { c.first, c.edited, c.otherAge = false, true, true }

// Shape turns a call's recorded tokens, in any model's count, into those of an
// arm that reads what was recorded.
func (c *Call) Shape(t *model.Tokens) {
	if c.unseen {
		c.write(t, t.Written()+t[model.Uncached])
		t[model.Uncached] = 0
	} else if c.imposed {
		c.write(t, t.Written())
	}
}

// Reread changes shaped tokens to read so many, at most the call's extent, and
// to write the rest. A write recorded at both lifetimes keeps its split.
func (c *Call) Reread(t *model.Tokens, read int64) {
	short, long := t[model.CacheWrite], t[model.CacheWriteLong]
	extent := Extent(t)
	t[model.CacheRead] = min(read, extent)
	written := extent - t[model.CacheRead]
	if short == 0 || long == 0 {
		c.write(t, written)
		return
	}
	hi, lo := bits.Mul64(uint64(written), uint64(long))
	share, _ := bits.Div64(hi, lo, uint64(short+long))
	t[model.CacheWrite], t[model.CacheWriteLong] = written-int64(share), int64(share)
}

func (c *Call) write(t *model.Tokens, n int64) {
	if c.Long {
		t[model.CacheWrite], t[model.CacheWriteLong] = 0, n
	} else {
		t[model.CacheWrite], t[model.CacheWriteLong] = n, 0
	}
}

// Extent gives the part of a shaped prompt that the cache holds after the call.
func Extent(t *model.Tokens) int64 { return t[model.CacheRead] + t.Written() }

// A Recording follows one thread as it was recorded. Set its exported fields,
// then call Next for each call in order. They may change with the provider.
type Recording struct {
	Short, Long time.Duration // the provider's lifetimes
	// Imposed, if it is Short or Long, is the lifetime of every arm's writes.
	Imposed time.Duration

	begun          bool
	key            Key
	prompt, extent int64
	long           bool
	// The last call's entry expires at these times, as recorded and under the imposed lifetime.
	recordedExpiry, armsExpiry model.Time
}

// Next describes the thread's next call in c.
func (r *Recording) Next(u *Usage, c *Call) {
	prompt, read := u.Tokens.Prompt(), u.Tokens[model.CacheRead]
	*c = Call{}
	c.Key, c.Time, c.first, c.unseen, c.imposed = u.Key, u.Time, !r.begun, u.WritesUnseen, r.Imposed != 0
	if r.begun {
		c.changed, c.expired = u.Key != r.key, u.Time > r.recordedExpiry
		c.otherAge = c.expired != (u.Time > r.armsExpiry)
		// Across models a smaller prompt may be only another tokenizer.
		shrank := u.Key.sameModel(r.key) && prompt < r.prompt
		missed := !c.changed && !c.expired && 2*read < r.extent
		c.edited = u.Compacted || shrank || missed
	}

	r.begun, r.key, r.prompt, r.extent = true, u.Key, prompt, prompt
	if !u.WritesUnseen {
		r.extent = Extent(u.Tokens)
	}
	if u.Tokens.Written() > 0 {
		r.long = u.Tokens[model.CacheWriteLong] > 0
	}
	if c.imposed {
		c.Long, c.Expires = r.Imposed == r.Long && r.Long != r.Short, u.Time.Add(r.Imposed)
	} else {
		c.Long, c.Expires = r.long, u.Time.Add(r.lifetime())
	}
	r.recordedExpiry, r.armsExpiry = u.Time.Add(r.lifetime()), c.Expires
}

func (r *Recording) lifetime() time.Duration {
	if r.long {
		return r.Long
	}
	return r.Short
}
