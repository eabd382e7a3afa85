// Package report holds the results of replay's jobs, as they stand in JSON.
//
// The JSON is the record: every other format is drawn from it alone. Money is an
// exact decimal string, and null where it is UNKNOWN. A key that ends in _pct is
// a percentage rounded to two places, and null where its denominator is zero.
package report

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
)

// Format is the version of the JSON that this package writes.
const Format = 1

// A Record is the result of one job.
type Record interface {
	header() *Header
	kind() string
	// check reports each figure that does not follow from the others.
	check(f *faults)
}

// records makes an empty record of each kind.
func records() map[string]Record {
	all := map[string]Record{}
	for _, r := range []Record{
		new(Run),
		new(Advice),
		new(Bill),
		new(Sweep),
		new(Explanation),
		new(Payback),
		new(Backtest),
		new(Savings),
		new(Plan),
		new(Verdict),
		new(Calibration),
		new(Decisions),
	} {
		all[r.kind()] = r
	}
	return all
}

// A Header opens every record. Seal fills it in.
type Header struct {
	Format  int    `json:"format"`
	Kind    string `json:"kind"`
	Version string `json:"version"` // of the program that made the record
	// SHA256 is the digest of the whole record, with this field empty.
	SHA256 string `json:"sha256"`
}

func (h *Header) header() *Header { return h }

// Seal stamps a finished record with its format, its maker and its digest.
func Seal(r Record, version string) {
	*r.header() = Header{Format: Format, Kind: r.kind(), Version: version}
	r.header().SHA256 = Digest(r)
}

// Verify recomputes a record's sums and digests, and describes each that does
// not hold. It checks consistency, not truth.
func Verify(r Record) []string {
	var f faults
	r.check(&f)
	h := r.header()
	sealed := h.SHA256
	h.SHA256 = ""
	if Digest(r) != sealed {
		f.add("sha256: the report was changed after it was written")
	}
	h.SHA256 = sealed
	return f
}

// Digest gives the SHA-256 of a value's JSON in a canonical form: keys sorted,
// and those whose values are null, false, zero or empty left out. A key that a
// later version adds therefore leaves the digest of an older record alone.
func Digest(v any) string {
	tree, err := canonical(v)
	w := treeWriter{sha256.New(), err}
	if w.write(tree); w.err != nil {
		// Only a number that is not finite can cause this, and no digest matches it.
		return "invalid: " + w.err.Error()
	}
	return hex.EncodeToString(w.digest.Sum(nil))
}

// Percent gives part over whole as a rounded percentage, or nil if whole is zero.
func Percent(part, whole float64) *float64 { return Ratio(100*part, whole) }

// Ratio gives a over b rounded to two places, or nil if b is zero.
func Ratio(a, b float64) *float64 {
	if b == 0 {
		return nil
	}
	rounded := math.Round(a/b*100) / 100
	if rounded == 0 {
		rounded = 0 // not -0
	}
	return &rounded
}
