package tally

// A Receipt holds the cost of one pass over a thread, so that it can be posted to every arm that
// would make the same choices.
type Receipt struct {
	// Total is the sum of its bills, once it is closed.
	Total Bill

	books Books
	bills []sliceBill
	// Most of the sums' counts are zero, so posting adds only these.
	counts, reasons, gaps sparseCounts
}

type sliceBill struct {
	slice int32
	bill  Bill
}

// NewReceipt makes an empty receipt.
func NewReceipt() *Receipt {
	r := new(Receipt)
	r.books.Take = func(slice int32, b *Bill) { r.bills = append(r.bills, sliceBill{slice, *b}) }
	return r
}

// Open empties the receipt, and gives the books that a collector fills it through.
func (r *Receipt) Open() *Books {
	r.bills, r.books.Moves, r.books.Sums = r.bills[:0], r.books.Moves[:0], Sums{}
	return &r.books
}

// Close readies the receipt for posting, once its pass is over.
func (r *Receipt) Close() {
	r.Total.Clear()
	for i := range r.bills {
		r.Total.Add(&r.bills[i].bill)
	}
	sums := &r.books.Sums
	r.counts.set(sums.Count[:])
	r.reasons.set(sums.Reasons[:])
	r.gaps.set(sums.Gaps[:])
}

// PostBills charges the bills and moves of a closed receipt to the books.
func (b *Books) PostBills(r *Receipt) {
	for i := range r.bills {
		b.Take(r.bills[i].slice, &r.bills[i].bill)
	}
	b.Moves = append(b.Moves, r.books.Moves...)
}

// PostCounts adds the rest of it.
func (b *Books) PostCounts(r *Receipt) {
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
