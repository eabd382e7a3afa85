package codex

// A counter follows a thread's running total. Codex logs the same total again
// whenever its rate limits change, now and then logs an old one, and starts from
// zero again after some resumes.
type counter struct {
	seen    map[size]bool
	latest  size  // as last logged, even if it was an old one
	total   usage // what the calls so far come to
	before  int64 // the tokens of the total before that
	guesses int   // how often a total with no usage beside it stepped back
}

// A reading is what a token_count turned out to be.
type reading int

const (
	newCall  reading = iota
	repeated         // the total that was logged last
	stale            // an earlier total
)

// read takes a token_count's running total and its last usage, either of which
// may be absent, and gives the usage of the call that it reports. Prompted says
// whether a turn has begun since the last call.
func (c *counter) read(total, last *usage, prompted bool) (usage, reading) {
	if total.tokens() == 0 {
		c.total = c.total.plus(1, last)
		return *last, newCall
	}
	now := total.size()
	if now == c.latest {
		return usage{}, repeated
	}
	c.latest = now
	// A counter that has started again may reach a total that it had before.
	restarted := prompted && total.input == last.input
	if restarted {
		clear(c.seen)
	}
	if c.seen[now] {
		return usage{}, stale
	}
	c.seen[now] = true

	used := *last
	if used == (usage{}) {
		switch tokens := total.tokens(); {
		case tokens >= c.total.tokens():
			used = total.plus(-1, &c.total)
		case tokens > c.before && c.before > 0: // it was logged late, and the last step covered it
			c.guesses++
			return usage{}, stale
		default:
			c.guesses++
			used = *total
		}
	}
	c.before, c.total = c.total.tokens(), *total
	return used, newCall
}
