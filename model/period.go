package model

import (
	"context"
	"runtime"
	"slices"
	"time"
)

// Newest gives the time of a source's newest call, or zero if none has a date. Periods are counted
// back from it, and not from today, so that the same calls give the same report on any day.
func Newest(ctx context.Context, source Source) (Time, error) {
	if knows, ok := source.(interface {
		Newest(context.Context) (Time, error)
	}); ok {
		return knows.Newest(ctx)
	}
	byWorker := make([]Time, runtime.GOMAXPROCS(0))
	err := source.Each(ctx, len(byWorker), func(worker int, s *Session) error {
		byWorker[worker] = max(byWorker[worker], s.Newest())
		return nil
	})
	return slices.Max(byWorker), err
}

// Newest gives the time of the session's newest call, or zero if none has a date.
func (s *Session) Newest() (newest Time) {
	for i := range s.Calls {
		if c := &s.Calls[i]; !c.Undated {
			newest = max(newest, c.Time)
		}
	}
	return newest
}

// LastDays gives the period of so many days of 24 hours that ends with the second of the newest
// call. Until is the first instant after it.
func LastDays(newest Time, days int) (since, until Time) {
	until = TimeOf(newest.UTC().Truncate(time.Second).Add(time.Second))
	// A bound of zero would mean none, and let undated calls count.
	return max(1, until-Time(days)*microsPerDay), until
}
