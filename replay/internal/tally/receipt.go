package tally

import "github.com/replay/replay/model"

// A Receipt holds the brief figures of one pass over a thread, so that they can be posted
// to every arm that would make the same choices.
type Receipt struct {
	bills  []sliceBill
	sums   Sums
	byPair Pairs
	total  model.USD
	// Most of the sums' counts are zero, so posting adds only these.
	counts, reasons, gaps sparseCounts
}

type sliceBill struct {
	slice int32
	bill  Bill
}

// Reset empties the receipt.
func (r *Receipt) Reset() {
	r.bills, r.byPair, r.sums.BriefSums = r.bills[:0], r.byPair[:0], BriefSums{}
}

func (r *Receipt) pairs() *Pairs { return &r.byPair }

func (r *Receipt) account(slice int32) (*Bill, *Sums) {
	if n := len(r.bills); n == 0 || r.bills[n-1].slice != slice {
		r.bills = append(r.bills, sliceBill{slice: slice})
	}
	return &r.bills[len(r.bills)-1].bill, &r.sums
}

// Close readies the receipt for posting, once its pass is over.
func (r *Receipt) Close() {
	r.total = r.sums.Known()
	r.counts.set(r.sums.Count[:])
	r.reasons.set(r.sums.Reasons[:])
	r.gaps.set(r.sums.Gaps[:])
}

// Post charges a closed receipt to the arm.
func (b *ArmBooks) Post(r *Receipt) {
	for i := range r.bills {
		b.Session.Slices[r.bills[i].slice].Bills[b.Arm].addBrief(&r.bills[i].bill)
	}
	if len(r.byPair) > 0 {
		b.Pairs = append(b.Pairs, r.byPair...)
	}
	b.Sums.Posted = b.Sums.Posted.Add(r.total)
	b.Sums.Tokens.Add(&r.sums.Tokens)
	r.counts.addTo(b.Sums.Count[:])
	r.reasons.addTo(b.Sums.Reasons[:])
	r.gaps.addTo(b.Sums.Gaps[:])
}

// sparseCounts holds the counts of an array that are not zero.
type sparseCounts []indexedCount

type indexedCount struct {
	index int
	n     int64
}

func (s *sparseCounts) set(counts []int64) {
	*s = (*s)[:0]
	for i, n := range counts {
		if n != 0 {
			*s = append(*s, indexedCount{i, n})
		}
	}
}

func (s sparseCounts) addTo(counts []int64) {
	for _, c := range s {
		counts[c.index] += c.n
	}
}
