package record

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStringEndsAtItsOwnQuote(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `\`, `a`, `#`, `]`, "\u00a2", strings.Repeat("b", 150)})
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			quoted, _ := json.Marshal(strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "text"), ""))
			s := scanner{line: append(quoted, rapid.SampledFrom([]string{``, `,"next":"value"}`}).Draw(t, "rest")...)}
			if s.skipString(); s.at != len(quoted) || s.syntax != nil {
				t.Fatalf("%s ended at %d: %v", s.line, s.at, s.syntax)
			}
			cut := scanner{line: quoted[:len(quoted)-1]}
			if cut.skipString(); cut.syntax == nil {
				t.Fatalf("%s has an end", cut.line)
			}
		}
	})
}
