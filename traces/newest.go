package traces

import (
	"context"

	"github.com/replay/replay/model"
)

// Newest gives the time of the newest call, or zero if none has a date. It is that of all the
// parts, so that every shard counts the same period.
func (s *Set) Newest(ctx context.Context) (model.Time, error) {
	if newest, known := s.sealedNewest(); known {
		return newest, nil
	}
	part, parts := s.opts.Part, s.opts.Parts
	s.opts.Part, s.opts.Parts = 0, 0
	defer func() { s.opts.Part, s.opts.Parts = part, parts }()
	return model.Newest(ctx, struct{ model.Source }{s})
}

// sealedNewest spares a shard the reading of all the traces, where each file says what it holds.
func (s *Set) sealedNewest() (newest model.Time, known bool) {
	if s.sink != nil {
		return 0, false
	}
	for _, in := range s.inputs {
		if in.seal.Newest == 0 && len(in.seal.Groups) > 0 {
			return 0, false
		}
		newest = max(newest, in.seal.Newest)
	}
	return newest, true
}
