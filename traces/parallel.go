package traces

import (
	"context"
	"sync"
)

// inParallel does n jobs, starting them in order. Its error is that of the first
// job in that order to fail, so it does not depend on timing.
func inParallel(ctx context.Context, workers, n int, job func(ctx context.Context, worker, i int) error) error {
	var (
		mu      sync.Mutex
		next    int
		fault   error
		running = make([]int, workers) // each worker's job
		cancels = make([]context.CancelFunc, workers)
		group   sync.WaitGroup
	)
	// turn notes how a worker's job ended, and gives it the next.
	turn := func(worker int, err error) (i int, ok bool) {
		mu.Lock()
		defer mu.Unlock()
		if err != nil && running[worker] < n {
			fault, n = err, running[worker]
			for other, i := range running {
				if i > n {
					cancels[other]()
				}
			}
		}
		running[worker], next = next, next+1
		return running[worker], running[worker] < n
	}
	for worker := range workers {
		own, cancel := context.WithCancel(ctx)
		defer cancel()
		cancels[worker] = cancel
		group.Go(func() {
			for i, ok := turn(worker, nil); ok; {
				i, ok = turn(worker, job(own, worker, i))
			}
		})
	}
	if group.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	return fault
}

// A meter adds up the work of several goroutines for Options.Progress.
type meter struct {
	mu          sync.Mutex
	report      func(done, total int64)
	done, total int64
}

func newMeter(report func(done, total int64), total int64) *meter {
	return &meter{report: report, total: total}
}

func (m *meter) add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done = min(m.done+n, m.total)
	m.report(m.done, m.total)
}
