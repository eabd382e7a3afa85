package tally

import (
	"cmp"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// AddEach adds each count of from to the one at the same index of to.
func AddEach(to, from []int64) {
	for i, n := range from {
		to[i] += n
	}
}

// ByNumber holds counts by index, and grows as needed.
type ByNumber []int64

// Count adds n to one count.
func (c *ByNumber) Count(i int, n int64) {
	if i >= len(*c) {
		*c = append(*c, make(ByNumber, i+1-len(*c))...)
	}
	(*c)[i] += n
}

// Add adds all the counts of from.
func (c *ByNumber) Add(from ByNumber) {
	for i, n := range slices.Backward(from) {
		c.Count(i, n)
	}
}

// ByName holds counts by name.
type ByName map[string]int64

// Count adds n to one count.
func (m *ByName) Count(name string, n int64) {
	if *m == nil {
		*m = ByName{}
	}
	(*m)[name] += n
}

// Add adds all the counts of from.
func (m *ByName) Add(from ByName) {
	for name, n := range from {
		m.Count(name, n)
	}
}

// A Histogram counts values by their first three digits.
type Histogram struct{ Counts ByNumber }

const bucketsPerDecade = 900

// Observe counts a value, if it is known.
func (h *Histogram) Observe(value model.Count) {
	if !value.Known() {
		return
	}
	n, decade := value.Or(0), 0
	for ; n >= 1000; n /= 10 {
		decade++
	}
	h.Counts.Count(decade*bucketsPerDecade+int(n), 1)
}

// Add adds the values of other.
func (h *Histogram) Add(other *Histogram) { h.Counts.Add(other.Counts) }

// Latency gives the median and the 95th percentile, or nil if there is no value.
func (h *Histogram) Latency() *report.Latency {
	var total int64
	for _, n := range h.Counts {
		total += n
	}
	if total == 0 {
		return nil
	}
	return &report.Latency{Count: total, P50: h.rank((total + 1) / 2), P95: h.rank((total*95 + 99) / 100)}
}

// rank gives the value that is rank places from the least.
func (h *Histogram) rank(rank int64) int64 {
	bucket := 0
	for ; rank > h.Counts[bucket]; bucket++ {
		rank -= h.Counts[bucket]
	}
	unit := int64(1)
	for ; bucket >= 1000; bucket -= bucketsPerDecade {
		unit *= 10
	}
	return int64(bucket) * unit
}

// A SwitchSample keeps the switches with the lowest hashes, which is a fair sample in
// whatever order they come.
type SwitchSample struct {
	Switches []SampledSwitch
	Above    uint64 // if it is not zero, no hash above this can be among the lowest
}

// A SampledSwitch is a move to a lower tier, with the hash of where it was made.
type SampledSwitch struct {
	Hash uint64
	report.Switch
}

const sampleSize = 400

func (s *SwitchSample) add(sampled SampledSwitch) {
	if s.Above != 0 && sampled.Hash > s.Above {
		return
	}
	s.Switches = append(s.Switches, sampled)
	if len(s.Switches) == 2*sampleSize {
		s.Switches = s.Lowest()
		s.Above = s.Switches[sampleSize-1].Hash
	}
}

// Lowest gives the sample.
func (s *SwitchSample) Lowest() []SampledSwitch {
	slices.SortFunc(s.Switches, func(a, b SampledSwitch) int { return cmp.Compare(a.Hash, b.Hash) })
	return s.Switches[:min(sampleSize, len(s.Switches))]
}
