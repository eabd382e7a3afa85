// Package shard carries a job's sums from the process that replayed some of its sessions to
// the one that reports on all of them.
package shard

import (
	"encoding/json"
	"errors"

	"github.com/replay/replay/replay"
)

// A share is the engine's totals, with the job's own tally.
type share[T any] struct {
	Totals json.RawMessage
	Tally  *T
}

// Pack gives a share in the form that Merge takes.
func Pack[T any](totals *replay.Totals, tally *T) ([]byte, error) {
	exported, err := totals.Export()
	if err != nil {
		return nil, err
	}
	return json.Marshal(share[T]{exported, tally})
}

// Merge adds each share to totals and hands its tally to add, once fits has accepted its shape.
func Merge[T any](shares [][]byte, totals *replay.Totals, fits func(*T) bool, add func(*T)) error {
	for _, data := range shares {
		var s share[T]
		if err := json.Unmarshal(data, &s); err != nil {
			return err
		}
		if s.Tally == nil || !fits(s.Tally) {
			return errors.New("a shard was made with other options")
		}
		if err := totals.Merge(s.Totals); err != nil {
			return err
		}
		add(s.Tally)
	}
	return nil
}
