package tally

import "github.com/replay/replay/model"

// A Receipt holds the brief figures of one pass over a thread, so that they can be posted
// to every arm that would make the same choices.
type Receipt struct {
	books Books
	bills []sliceBill
	total model.USD
	// Most of the sums' counts are zero, so posting adds only these.
	counts, reasons, gaps sparseCounts
}

type sliceBill struct {
	slice int32
	bill  BriefBill
}

// Open empties the receipt, and gives the books that a collector fills it through.
func (r *Receipt) Open() *Books {
	r.bills, r.books.Bills, r.books.Pairs, r.books.Sums.BriefSums = r.bills[:0], r, r.books.Pairs[:0], BriefSums{}
	return &r.books
}

// Add keeps the brief part of a bill.
func (r *Receipt) Add(slice int32, b *Bill) { r.AddBrief(slice, &b.BriefBill) }

// AddBrief keeps a bill.
func (r *Receipt) AddBrief(slice int32, b *BriefBill) {
	r.bills = append(r.bills, sliceBill{slice, *b})
}

// Close readies the receipt for posting, once its pass is over.
func (r *Receipt) Close() {
	sums := &r.books.Sums
	r.total = sums.Known()
	r.counts.set(sums.Count[:])
	r.reasons.set(sums.Reasons[:])
	r.gaps.set(sums.Gaps[:])
}

// Post charges a closed receipt to the books.
func (b *Books) Post(r *Receipt) {
	for i := range r.bills {
		b.Bills.AddBrief(r.bills[i].slice, &r.bills[i].bill)
	}
	if len(r.books.Pairs) > 0 {
		b.Pairs = append(b.Pairs, r.books.Pairs...)
	}
	b.Sums.Posted = b.Sums.Posted.Add(r.total)
	b.Sums.Tokens.Add(&r.books.Sums.Tokens)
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
