package replay

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// Everything here adds up exactly, in any order. That is why no result depends on
// the number of workers or shards.

// A counter is one of an arm's plain counts.
type counter uint8

const (
	unknownCalls counter = iota
	switches
	effortUpdates
	jevCalls
	underservedCalls
	routedCalls
	signalledCalls
	upgrades
	downgrades
	neverRepaid
	rebuildTokens
	simulatedCalls
	rateFallbacks
	changesInToolLoop
	changesOnRetry
	staleEfforts
	inexactThreads
	numCounters
)

// The parts of a cost, after the classes of token.
const (
	jevPart = iota + model.Classes
	edgePart
	searchPart
	extraWorkPart
	numParts
)

// maxReasons leaves room for those that the gate may gain.
const maxReasons = 24

// briefSums are the figures that every arm keeps.
type briefSums struct {
	Parts   [numParts]model.USD
	Tokens  model.Tokens
	Count   [numCounters]int64
	Reasons [maxReasons]int64
	Gaps    [numGaps]int64
}

// sums are one arm's figures over all sessions.
type sums struct {
	briefSums
	Simulated                         model.USD
	Efforts                           [model.Max + 1]int64
	Models                            counts // calls, by model number
	Unlisted                          names  // calls, by model name
	CustomReasons                     names
	JevLatency, FirstOutput, EndToEnd histogram
	Sample                            switchSample
}

func (s *briefSums) addCharges(t *briefSums) {
	for i := range t.Parts {
		s.Parts[i] = s.Parts[i].Add(t.Parts[i])
	}
	s.Tokens.Add(&t.Tokens)
}

func (s *sums) add(t *sums) {
	s.addCharges(&t.briefSums)
	addEach(s.Count[:], t.Count[:])
	addEach(s.Reasons[:], t.Reasons[:])
	addEach(s.Gaps[:], t.Gaps[:])
	s.Simulated = s.Simulated.Add(t.Simulated)
	addEach(s.Efforts[:], t.Efforts[:])
	s.Models.merge(t.Models)
	s.Unlisted.merge(t.Unlisted)
	s.CustomReasons.merge(t.CustomReasons)
	s.JevLatency.merge(t.JevLatency.Counts)
	s.FirstOutput.merge(t.FirstOutput.Counts)
	s.EndToEnd.merge(t.EndToEnd.Counts)
	for _, sampled := range t.Sample.Switches {
		s.Sample.add(sampled)
	}
}

func addEach(to, from []int64) {
	for i, n := range from {
		to[i] += n
	}
}

// An account is where an arm's charges for some calls go: the bill of their slice,
// and the arm's sums.
type account struct {
	bill *Bill
	sums *sums
}

// charge adds one part of a cost.
func (a account) charge(part model.Class, amount model.USD) {
	a.sums.Parts[part] = a.sums.Parts[part].Add(amount)
	a.bill.Known = a.bill.Known.Add(amount)
}

// chargeTokens prices tokens, and gives their known cost.
func (a account) chargeTokens(card *model.Card, tokens *model.Tokens) (cost model.USD) {
	for class := range model.Classes {
		if n := tokens[class]; n != 0 {
			amount := card.Price(class, n)
			a.sums.Tokens[class] += n
			a.sums.Parts[class], cost = a.sums.Parts[class].Add(amount), cost.Add(amount)
		}
	}
	a.bill.Known = a.bill.Known.Add(cost)
	return cost
}

func (a account) chargeJev(each model.USD, requests int64) {
	amount := each.Times(requests)
	a.charge(jevPart, amount)
	a.bill.Jev = a.bill.Jev.Add(amount)
	a.sums.Count[jevCalls] += requests
}

// unknown notes the causes of one call's UNKNOWN. The call itself is counted unless
// it has other causes, which were noted elsewhere.
func (a account) unknown(call int, causes, others gaps) {
	if others == 0 {
		a.bill.UnknownCalls++
		a.sums.Count[unknownCalls]++
	}
	if causes&unpriced != 0 {
		a.bill.Unpriced += mix(uint64(call))
	}
	for ; causes != 0; causes &= causes - 1 {
		a.sums.Gaps[bits.TrailingZeros16(uint16(causes))]++
	}
}

// mix scatters the bits of n, with the finalizer of SplitMix64.
func mix(n uint64) uint64 {
	n += 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

// counts are counts by index, and grow as needed.
type counts []int64

func (c *counts) count(i int, n int64) {
	if i >= len(*c) {
		*c = append(*c, make(counts, i+1-len(*c))...)
	}
	(*c)[i] += n
}

func (c *counts) merge(from counts) {
	for i, n := range slices.Backward(from) {
		c.count(i, n)
	}
}

// names are counts by name.
type names map[string]int64

func (m *names) count(name string, n int64) {
	if *m == nil {
		*m = names{}
	}
	(*m)[name] += n
}

func (m *names) merge(from names) {
	for name, n := range from {
		m.count(name, n)
	}
}

// A histogram counts values by their first three digits.
type histogram struct{ Counts counts }

const bucketsPerDecade = 900

func (h *histogram) observe(value model.Count) {
	if !value.Known() {
		return
	}
	n, decade := value.Or(0), 0
	for ; n >= 1000; n /= 10 {
		decade++
	}
	h.Counts.count(decade*bucketsPerDecade+int(n), 1)
}

func (h *histogram) merge(from counts) { h.Counts.merge(from) }

func (h *histogram) latency() *report.Latency {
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
func (h *histogram) rank(rank int64) int64 {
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

// A switchSample keeps the switches with the lowest hashes, which is a fair sample
// whatever order they come in.
type switchSample struct {
	Switches []sampledSwitch
	Above    uint64 // if not zero, no hash above this can be among the lowest
}

type sampledSwitch struct {
	Hash uint64
	report.Switch
}

const sampleSize = 400

func (s *switchSample) add(sampled sampledSwitch) {
	if s.Above != 0 && sampled.Hash > s.Above {
		return
	}
	if s.Switches = append(s.Switches, sampled); len(s.Switches) == 2*sampleSize {
		s.Switches = s.lowest()
		s.Above = s.Switches[sampleSize-1].Hash
	}
}

func (s *switchSample) lowest() []sampledSwitch {
	slices.SortFunc(s.Switches, func(a, b sampledSwitch) int { return cmp.Compare(a.Hash, b.Hash) })
	return s.Switches[:min(sampleSize, len(s.Switches))]
}
