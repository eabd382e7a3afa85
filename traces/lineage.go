package traces

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/replay/replay/traces/internal/record"
)

// A lineage knows the logs that each hold one thread, by the id of that thread.
type lineage map[string]*threadLogs

// threadLogs are the files of one thread. It has several if one was copied or compressed.
type threadLogs struct {
	parent string
	inputs []*input

	once    sync.Once
	history record.History
}

func lineageOf(inputs []*input) lineage {
	l := lineage{}
	for _, in := range inputs {
		if in.thread == "" {
			continue
		}
		t := cmp.Or(l[in.thread], &threadLogs{})
		t.parent, t.inputs = cmp.Or(t.parent, in.parent), append(t.inputs, in)
		l[in.thread] = t
	}
	return l
}

// remember adds what an earlier import knew of a thread whose log is not at hand.
func (l lineage) remember(thread, parent string) {
	l[thread] = cmp.Or(l[thread], &threadLogs{})
	l[thread].parent = cmp.Or(l[thread].parent, parent)
}

// root gives the thread from which a thread descends.
func (l lineage) root(thread string) string {
	const deepest = 100 // ends a circle of parents
	for depth := 0; l[thread] != nil && l[thread].parent != "" && depth < deepest; depth++ {
		thread = l[thread].parent
	}
	return thread
}

// history reads a thread's logs once more, the first time that a child asks for them.
func (l lineage) history(ctx context.Context, thread string) record.History {
	t := l[thread]
	if t == nil || len(t.inputs) == 0 {
		return nil
	}
	t.once.Do(func() {
		t.history = record.History{}
		for _, in := range t.inputs {
			in.readHistory(ctx, t.history)
		}
	})
	return t.history
}

// readHistory opens the file anew, since another goroutine may be reading its calls.
// That one also reports any fault.
func (in *input) readHistory(ctx context.Context, history record.History) {
	f, err := in.fsys.Open(in.name)
	if err != nil {
		return
	}
	defer f.Close()
	_ = in.withText(&tap{ctx, io.LimitReader(f, in.size), io.Discard, &meter{}}, func(text io.Reader) error {
		in.format.History(text, history)
		return nil
	})
}
