package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

func lines(r io.Reader) (got []string, err error) {
	err = Lines(r, func(number int, line []byte, err error) error {
		got = append(got, fmt.Sprintf("%d %.3s %d %t", number, line, len(line), errors.Is(err, errLongLine)))
		return nil
	})
	return got, err
}

func TestLines(t *testing.T) {
	wide, longest := strings.Repeat("w", 3*bufferSize), strings.Repeat("x", MaxRecord)
	for name, c := range map[string]struct {
		in   io.Reader
		want []string
	}{
		"empty":               {strings.NewReader(""), nil},
		"marks and blanks":    {iotest.OneByteReader(strings.NewReader("\uFEFFa\r\n\r\n b \nc")), []string{"1 a 1 false", "3 b 1 false", "4 c 1 false"}},
		"wider than a buffer": {iotest.DataErrReader(strings.NewReader("a\n" + wide + "\nb\n")), []string{"1 a 1 false", "2 www 786432 false", "3 b 1 false"}},
		"at and past the limit": {
			io.MultiReader(strings.NewReader(longest), strings.NewReader("\n"+wide), strings.NewReader(longest), strings.NewReader("\nb")),
			[]string{"1 xxx 67108864 false", "2  0 true", "3 b 1 false"},
		},
	} {
		if got, err := lines(c.in); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestLinesDropsTheLineThatAReadErrorCut(t *testing.T) {
	got, err := lines(io.MultiReader(strings.NewReader("a\nb"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) || !slices.Equal(got, []string{"1 a 1 false"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

// walk takes one value of each sort, and leaves a loop early.
func walk(row *string, d *Decoder) error {
	for key := range d.Fields() {
		switch string(key) {
		case "name":
			*row += d.Name()
		case "count":
			*row += d.Count().String()
		case "time":
			*row += d.Time().String()
		case "flag":
			*row += fmt.Sprint(d.Bool())
		case "list":
			for i := range d.Items() {
				if i == 2 {
					break
				}
				_ = walk(row, d)
			}
		}
	}
	return d.Misfit()
}

func readLine(line []byte) (got string, skipped []Skip) {
	f := &File{Text: bytes.NewReader(line)}
	_ = WalkLines(f, walk, func(_ int, row *string) error {
		got = *row
		return nil
	})
	return got, f.Skipped
}

func TestRows(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	const badCount = "count is not a whole number from 0 to 1000000000"
	for _, c := range []struct{ line, want string }{
		{`{"other":{"name":"no"},"n\u0061me":"a\u003cb","count":1e3}`, "a<b1000"},
		{`{"name":null,"count":null,"list":null}`, ""},
		{`{"list":[{"name":"a"},{"name":"b"},{"name":"c"},4],"name":"d"}`, "abd"},
		{"{\"text\":\"\xff\\ud800\",\"name\":\"a\xff\"}", "a\uFFFD"},
		{`{"time":"2026-01-31T13:00:00+01:00","flag":false}`, "2026-01-31T12:00:00Zfalse true"},
		{nested(maxDepth), ""},
		{nested(maxDepth + 1), "the line is nested deeper than the limit of 10000"},
		{`{"count":1000000000}`, "1000000000"},
		{`{"count":1000000001}`, badCount},
		{`{"count":-1}`, badCount},
		{`{"count":"7"}`, badCount},
		{`{"count":1e999}`, badCount},
		{`{"count":1.5}`, badCount},
		{`{"flag":"yes"}`, "flag is not true or false"},
		{`{"name":7}`, "name is not text"},
		{`{"name":"` + strings.Repeat("n", maxName+1) + `"}`, "name is longer than the limit of 4096 bytes"},
		{`{"time":"2200-01-01T00:00:00Z"}`, "time is not a time from 1970 to 2199"},
		{`{"list":[{"a secret":1},2]}`, "an item of a list is not an object"},
		{`{"count":-1,"text":"a secr`, "the line is cut short"},
		{`{"text":"a secr{"name":"b"}`, "the line is not valid JSON"},
		{`{"name":"a"}{"name":"b"}`, "the line is not valid JSON"},
		{"{\"text\":\"a\x00b\"}", "the line is not valid JSON"},
		{`{"text":"\\\"\\","name":"a", "x" : [ -0.5E+3 , { } , [ ] ] }`, "a"},
		{`{"x":[1,]}`, "the line is not valid JSON"},
		{`{"x":01}`, "the line is not valid JSON"},
		{`{"x":tru`, "the line is cut short"},
		{`null`, "the line is not a JSON object"},
	} {
		got, skipped := readLine([]byte(c.line))
		for _, skip := range skipped {
			got += skip.Reason
		}
		if got != c.want {
			t.Errorf("%.60s: got %q, want %q", c.line, got, c.want)
		}
	}
}

var oddInString = regexp.MustCompile(`[\x01-\x1f]|\\[^"\\/bfnrt]`)

// FuzzRows checks that a walk finds just the damage that a full decoder does,
// but for control characters and unknown escapes.
func FuzzRows(f *testing.F) {
	f.Add([]byte(`{"name":"a\n","list":[{"count":1},{"flag":true},[{}]],"time":"2026-01-31T12:00:00Z","x":{"y":null}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		line, _, _ := bytes.Cut(data, []byte("\n"))
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 || line[0] != '{' {
			return
		}
		_, skipped := readLine(line)
		damaged := len(skipped) == 1 && strings.HasPrefix(skipped[0].Reason, "the line is")
		valid := jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if damaged == valid && (valid || !oddInString.Match(line)) {
			t.Errorf("%q: valid is %t, but skipped %v", line, valid, skipped)
		}
	})
}

func TestStringEndsAtItsOwnQuote(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `\`, `a`, `#`, `]`, "\u00a2", strings.Repeat("b", 150)})
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			quoted, _ := jsontext.AppendQuote(nil, strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "text"), ""))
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

func TestSkippingTextPassesOnlyEscapedQuotes(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `\`, `\"`, `\"`, `a`, "bcdefghijklmn"})
	rapid.Check(t, func(t *rapid.T) {
		line := []byte(`{"` + strings.Join(rapid.SliceOfN(piece, 0, 30).Draw(t, "text"), ""))
		for _, skip := range []func([]byte, int) (int, bool){skipText, skipWords} {
			stop, slashed := skip(line, 2)
			for i := 2; i < stop; i++ {
				if line[i] == '"' && (line[i-1] != '\\' || line[i-2] == '\\') || line[i-1] == '\\' && !slashed {
					t.Fatalf("%s: byte %d was passed on the way to %d", line, i, stop)
				}
			}
			if first := bytes.IndexByte(line[2:], '"'); stop < 2+min(first, len(line)-18, 128) {
				t.Fatalf("%s: it stopped early, at %d", line, stop)
			}
		}
	})
}
