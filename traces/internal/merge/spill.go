package merge

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// buckets is the number of ranges into which hashes are divided.
const buckets = 1 << bucketBits

const (
	bucketBits = 8
	frameSize  = 12 // a record's hash and length

	// maxGroup is the most bytes that the records of one hash may take.
	maxGroup = 256 << 20
)

// errLargeGroup refuses a hash with more records than memory should hold.
var errLargeGroup = fmt.Errorf("its rows take more than the limit of %d MiB", maxGroup>>20)

// A spill groups records by a hash, in bounded memory: what does not fit goes to a temporary
// file. Its methods may be called from several goroutines, but no record may be added while it is being scanned.
type spill struct {
	budget int // bytes to hold in memory, while adding and again in each scan
	depth  int // leading bits of the hashes that are all the same

	mu      sync.Mutex
	buckets [buckets]bucket
	file    *os.File
	end     int64
}

type bucket struct {
	extents []extent // earlier records, in the file
	tail    []byte   // later ones
	size    int64
	hash    uint64 // of the first record
	mixed   bool   // some record has another hash
}

type extent struct {
	offset int64
	length int
}

// newSpill gives an empty Spill that keeps about budget bytes in memory.
func newSpill(budget int) *spill { return &spill{budget: budget} }

// Add stores a copy of a record.
func (s *spill) Add(hash uint64, data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := &s.buckets[hash<<s.depth>>(64-bucketBits)]
	if b.size == 0 {
		b.hash = hash
	}
	b.mixed = b.mixed || hash != b.hash
	if b.size += int64(frameSize + len(data)); !b.mixed && b.size > maxGroup {
		return errLargeGroup
	}
	if need := len(b.tail) + frameSize + len(data); need > cap(b.tail) {
		// Append's small steps would leave four times the budget behind as garbage.
		b.tail = append(make([]byte, 0, max(need, min(4*cap(b.tail), s.budget/buckets*9/8))), b.tail...)
	}
	b.tail = binary.LittleEndian.AppendUint64(b.tail, hash)
	b.tail = binary.LittleEndian.AppendUint32(b.tail, uint32(len(data)))
	if b.tail = append(b.tail, data...); len(b.tail) < s.budget/buckets {
		return nil
	}
	if err := s.flush(b); err != nil {
		return fmt.Errorf("writing a temporary file: %w; free some space there, or point TMPDIR at another folder", err)
	}
	return nil
}

func (s *spill) flush(b *bucket) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "replay-spill-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // where an open file can be removed, not even a crash leaves it behind
	}
	if _, err := s.file.WriteAt(b.tail, s.end); err != nil {
		return err
	}
	b.extents = append(b.extents, extent{s.end, len(b.tail)})
	s.end += int64(len(b.tail))
	if b.tail = b.tail[:0]; cap(b.tail) > 2*s.budget/buckets {
		b.tail = nil
	}
	return nil
}

// Close removes the temporary file.
func (s *spill) Close() error {
	if s.file == nil {
		return nil
	}
	file := s.file
	s.file = nil
	closed := file.Close()
	if err := os.Remove(file.Name()); !errors.Is(err, os.ErrNotExist) {
		return errors.Join(closed, err)
	}
	return closed
}

// A spillScanner holds the memory that one goroutine reuses from scan to scan.
type spillScanner struct {
	data  []byte
	runs  []run
	group [][]byte
}

// A run is neighbouring records with one hash, still in their frames.
type run struct {
	hash   uint64
	index  int // in the order in which they were added
	frames []byte
}

// Scan calls visit for each hash of a bucket, in order, with its records in the
// order in which they were added. Buckets are in order of hash too.
func (sc *spillScanner) Scan(s *spill, index int, visit func(hash uint64, records [][]byte) error) error {
	b := &s.buckets[index]
	if b.mixed && b.size > int64(s.budget) {
		return sc.split(s, b, visit)
	}
	sc.data, sc.runs = slices.Grow(sc.data[:0], int(b.size)), sc.runs[:0]
	for _, e := range b.extents {
		if err := sc.read(s, e); err != nil {
			return err
		}
	}
	sc.index(sc.data)
	sc.index(b.tail)
	slices.SortFunc(sc.runs, func(a, b run) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return a.index - b.index
	})
	for rest := sc.runs; len(rest) > 0; {
		hash := rest[0].hash
		for sc.group = sc.group[:0]; len(rest) > 0 && rest[0].hash == hash; rest = rest[1:] {
			sc.group = appendRecords(sc.group, rest[0].frames)
		}
		if err := visit(hash, sc.group); err != nil {
			return err
		}
	}
	return nil
}

// split scans a bucket that is too large, by dividing it on the next bits.
func (sc *spillScanner) split(s *spill, b *bucket, visit func(uint64, [][]byte) error) error {
	finer := &spill{budget: s.budget, depth: s.depth + bucketBits}
	defer finer.Close()
	for i := range len(b.extents) + 1 {
		sc.data, sc.runs = sc.data[:0], sc.runs[:0]
		if i == len(b.extents) {
			sc.index(b.tail)
		} else if err := sc.read(s, b.extents[i]); err != nil {
			return err
		}
		sc.index(sc.data)
		for _, e := range sc.runs {
			sc.group = appendRecords(sc.group[:0], e.frames)
			for _, data := range sc.group {
				if err := finer.Add(e.hash, data); err != nil {
					return err
				}
			}
		}
	}
	for i := range buckets {
		if err := sc.Scan(finer, i, visit); err != nil {
			return err
		}
	}
	return nil
}

func (sc *spillScanner) read(s *spill, e extent) error {
	held := len(sc.data)
	sc.data = slices.Grow(sc.data, e.length)[:held+e.length]
	if _, err := s.file.ReadAt(sc.data[held:], e.offset); err != nil {
		return fmt.Errorf("reading a temporary file: %w", err)
	}
	return nil
}

func (sc *spillScanner) index(frames []byte) {
	for len(frames) > 0 {
		hash, end := binary.LittleEndian.Uint64(frames), frameEnd(frames)
		for end < len(frames) && binary.LittleEndian.Uint64(frames[end:]) == hash {
			end += frameEnd(frames[end:])
		}
		sc.runs, frames = append(sc.runs, run{hash, len(sc.runs), frames[:end]}), frames[end:]
	}
}

func frameEnd(frames []byte) int { return frameSize + int(binary.LittleEndian.Uint32(frames[8:])) }

func appendRecords(records [][]byte, frames []byte) [][]byte {
	for len(frames) > 0 {
		end := frameEnd(frames)
		records, frames = append(records, frames[frameSize:end]), frames[end:]
	}
	return records
}
