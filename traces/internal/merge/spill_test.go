package merge

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRecordsComeBackGrouped(t *testing.T) {
	for name, c := range map[string]struct {
		budget int
		shift  uint
	}{"in memory": {1 << 30, 0}, "on disk": {64 << 10, 0}, "all in one bucket": {1 << 10, 20}} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Setenv("TMPDIR", dir)
			s, want := newSpill(c.budget), map[uint64][]byte{}
			for i := range 5000 {
				hash, data := rand.New(rand.NewPCG(uint64(i%700), 1)).Uint64()>>c.shift, fmt.Append(nil, i, ";")
				if want[hash] = append(want[hash], data...); s.Add(hash, data) != nil {
					t.Fatal("cannot add")
				}
			}
			var scanner spillScanner
			var last uint64
			for i := range buckets {
				err := scanner.Scan(s, i, func(hash uint64, records [][]byte) error {
					if got := bytes.Join(records, nil); hash < last || !bytes.Equal(got, want[hash]) {
						return fmt.Errorf("hash %x after %x: got %s, want %s", hash, last, got, want[hash])
					}
					last = hash
					delete(want, hash)
					return nil
				})
				if err != nil {
					t.Fatal(err)
				}
			}
			err := s.Close()
			if left, _ := os.ReadDir(dir); err != nil || len(want) > 0 || len(left) > 0 {
				t.Errorf("got %v, with %d hashes unseen and the files %v left", err, len(want), left)
			}
		})
	}
}

func TestNoRoomForTheFile(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	if err := newSpill(1).Add(1, []byte("record")); err == nil || !strings.Contains(err.Error(), "point TMPDIR at another folder") {
		t.Errorf("got %v", err)
	}
}
