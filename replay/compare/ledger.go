package compare

import "github.com/replay/replay/model"

// wantsRows reports whether anyone is to be given the ledger's rows.
func (o *Options) wantsRows() bool { return o.Rows != nil || o.Ledger != nil }

// A sessionLedger passes the engine's rows on: to Options.Rows as they come, and to
// Options.Ledger a whole session at a time. Either may be nil.
type sessionLedger struct {
	stream func(worker int, rows []model.LedgerRow) error
	write  func(rows []model.LedgerRow) error
	held   []model.LedgerRow
}

func (l *sessionLedger) add(worker int, rows []model.LedgerRow) error {
	if l.write != nil {
		l.held = append(l.held, rows...)
	}
	if l.stream == nil {
		return nil
	}
	return l.stream(worker, rows)
}

func (l *sessionLedger) endSession() error {
	if l.write == nil {
		return nil
	}
	rows := l.held
	l.held = l.held[:0]
	return l.write(rows)
}
