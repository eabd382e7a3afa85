package replay

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
)

// A receipt is what one walk of a track was charged, in the figures that a Brief arm keeps.
type receipt struct {
	bills []sliceBill
	sums  sums
	trail []footprint // of a gate, one for each leg
	// Most of the sums' counts are zero, so posting adds only these.
	counts, reasons, gaps sparse
}

// sparse holds the counts of an array that are not zero.
type sparse []indexedCount

type indexedCount struct {
	index int
	n     int64
}

func (s *sparse) set(counts []int64) {
	*s = (*s)[:0]
	for i, n := range counts {
		if n != 0 {
			*s = append(*s, indexedCount{i, n})
		}
	}
}

func (s sparse) addTo(counts []int64) {
	for _, c := range s {
		counts[c.index] += c.n
	}
}

type sliceBill struct {
	slice *Slice
	bill  Bill
}

// A footprint is what a gate decided on one leg, and what it was then told.
type footprint struct {
	decision gate.Decision
	response gate.Response
}

func (r *receipt) reset() *receipt {
	r.bills, r.sums.briefSums, r.trail = r.bills[:0], briefSums{}, r.trail[:0]
	return r
}

// account is valid until the next is asked for.
func (r *receipt) account(s *Slice) account {
	if n := len(r.bills); n == 0 || r.bills[n-1].slice != s {
		r.bills = append(r.bills, sliceBill{slice: s})
	}
	return account{&r.bills[len(r.bills)-1].bill, &r.sums}
}

func (r *receipt) known() (total model.USD) {
	for i := range r.bills {
		total = total.Add(r.bills[i].bill.Known)
	}
	return total
}

// close readies a receipt for posting, once its walk is done.
func (r *receipt) close() {
	r.counts.set(r.sums.Count[:])
	r.reasons.set(r.sums.Reasons[:])
	r.gaps.set(r.sums.Gaps[:])
}

// post charges a closed receipt to an arm.
func (w *worker) post(r *receipt, arm int) {
	for i := range r.bills {
		r.bills[i].slice.Bills[arm].addBrief(&r.bills[i].bill)
	}
	to := &w.sums.Arms[arm]
	to.addCharges(&r.sums.briefSums)
	r.counts.addTo(to.Count[:])
	r.reasons.addTo(to.Reasons[:])
	r.gaps.addTo(to.Gaps[:])
}
