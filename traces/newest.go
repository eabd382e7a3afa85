package traces

import (
	"context"

	"github.com/replay/replay/model"
)

// Newest gives the time of the newest call, or zero if none has a date. It is that of all the
// parts, so that every shard counts the same period.
func (s *Set) Newest(ctx context.Context) (model.Time, error) {
	part, parts := s.opts.Part, s.opts.Parts
	s.opts.Part, s.opts.Parts = 0, 0
	defer func() { s.opts.Part, s.opts.Parts = part, parts }()
	return model.Newest(ctx, struct{ model.Source }{s})
}
