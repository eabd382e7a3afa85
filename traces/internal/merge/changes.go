package merge

import (
	"hash"

	"github.com/replay/replay/model"
)

// Rows counts the rows that were added to the session, copies included.
func (s *Session) Rows() int { return s.added }

// Changes counts the calls that no held row stands for, those that differ from
// theirs, and the held rows that stand for no call.
func (s *Session) Changes() (added, updated, removed int) {
	held := map[string][]*model.Call{}
	key := func(c *model.Call) string {
		if c.ID == "" {
			return content(c)
		}
		return c.ID
	}
	for i := range s.rows {
		if r := &s.rows[i]; r.Held {
			k := key(&r.Call)
			held[k] = append(held[k], &r.Call)
		}
	}
	if len(held) == 0 {
		return len(s.Calls), 0, 0
	}
	for i := range s.Calls {
		c := &s.Calls[i]
		k := key(c)
		if len(held[k]) == 0 {
			added++
			continue
		}
		if c.ID != "" && content(c) != content(held[k][0]) {
			updated++
		}
		held[k] = held[k][1:]
	}
	for _, left := range held {
		removed += len(left)
	}
	return added, updated, removed
}

// Digest writes all that the session holds to h.
func (s *Session) Digest(h hash.Hash) {
	var e encoder
	e.texts(s.ID)
	e.calls(s.Calls)
	h.Write(e)
}
