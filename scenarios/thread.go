package scenarios

import "github.com/replay/replay/model"

// A thread is a growing prompt, and what the provider's cache holds of it.
type thread struct {
	name, model, turn string

	prompt    int64
	compacted bool // since the last call

	shared  int64 // the system prompt and tools
	cached  int64
	expires model.Time
	long    bool // writes are made at the long lifetime
}

func (r *recorder) begin(name, modelName string, prompt int64) *thread {
	th := &thread{name: name, model: modelName, prompt: prompt}
	th.long = r.agent.longLifetime > 0 && r.chance(750)
	th.shared = min(r.draw(r.agent.sharedPrefix), prompt*4/5)
	th.shared -= th.shared % r.agent.block
	return th
}

// send makes a call on the thread's prompt, which reads what the cache still holds
// and writes nearly all the rest.
func (r *recorder) send(th *thread, kind model.Kind, output int64) *model.Call {
	missed := !r.scenario.shape && r.chance(r.agent.missPerMille)
	if missed || r.now > th.expires {
		th.cached = 0
	}
	read := th.cached
	if r.cache == Warm {
		read = max(read, th.shared)
	}
	extent := th.prompt - r.between(1, 8)
	extent = max(read, extent-extent%r.agent.block)

	c := r.add(th, kind)
	c.Uncached, c.CacheRead, c.CacheWrite = model.CountOf(th.prompt-extent), model.CountOf(read), model.CountOf(extent-read)
	th.cached, th.expires, c.CacheWriteLong = extent, r.now.Add(r.agent.lifetime), model.CountOf(0)
	if th.long {
		th.expires, c.CacheWriteLong = r.now.Add(r.agent.longLifetime), c.CacheWrite
	}
	r.respond(c, output)
	return c
}
