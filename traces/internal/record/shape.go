package record

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Shape lists what an object must have. An entry is a path of keys joined by
// slashes, in which lists do not count, such as "data/spans/spanID". It may end in
// "=" and the string that must be there, or the start of that and "*".
type Shape []string

// Recognize gives the Recognize of a format whose files have, among their first
// objects, one of any of the shapes.
func Recognize(shapes ...Shape) func(Head) bool {
	return func(head Head) bool {
		for _, s := range shapes {
			if s.mayBeIn(head.Text) && s.isIn(head.Text) {
				return true
			}
		}
		return false
	}
}

// mayBeIn spares most files a parse.
func (s Shape) mayBeIn(text []byte) bool {
	for _, entry := range s {
		path, _, _ := strings.Cut(entry, "=")
		if !bytes.Contains(text, []byte(path[strings.LastIndexByte(path, '/')+1:]+`"`)) {
			return false
		}
	}
	return true
}

// isIn gives up on a text that has more than a few lines of something else before
// the object: that is a program or a note which quotes the format.
func (s Shape) isIn(text []byte) bool {
	if spansLines(text) {
		return s.isInValues(text)
	}
	const mostStrays = 2
	strays := 0
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '{' && line[0] != '[' {
			strays++
		}
		if strays > mostStrays {
			return false
		}
		if s.mayBeIn(line) && s.isInValues(line) {
			return true
		}
	}
	return false
}

// isInValues looks at each object at the top of a text, as far as it can be read.
// It passes over the rows of a trace table, whose labels may have any name.
func (s Shape) isInValues(text []byte) bool {
	const deepest = 4
	d := jsontext.NewDecoder(bytes.NewBuffer(text), lenient)
	var keys []string // one for each object that is open
	found := map[string]bool{}
	matched := func() bool { return len(found) == len(s) && !found[""] }
	for {
		kind, length := d.StackIndex(d.StackDepth())
		isKey := kind == '{' && length%2 == 0
		token, err := d.ReadToken()
		if err != nil {
			return matched()
		}
		switch {
		case token.Kind() == '{':
			keys = append(keys, "")
		case token.Kind() == '}':
			if keys = keys[:len(keys)-1]; len(keys) == 0 {
				if matched() {
					return true
				}
				clear(found)
			}
		case token.Kind() != '"' || len(keys) == 0 || len(keys) > deepest:
		case isKey:
			keys[len(keys)-1] = token.String()
			if len(keys) == 1 && slices.Contains(traceColumns, keys[0]) {
				found[""] = true
			}
			s.mark(found, strings.Join(keys, "/"))
		default:
			s.mark(found, strings.Join(keys, "/")+"="+token.String())
		}
	}
}

func (s Shape) mark(found map[string]bool, seen string) {
	for _, entry := range s {
		if start, open := strings.CutSuffix(entry, "*"); entry == seen || open && strings.HasPrefix(seen, start) {
			found[entry] = true
		}
	}
}

// Keys maps the top-level keys of a line to the openings of their values, where
// those are strings.
type Keys map[string]string

// Has reports whether all of the keys are present.
func (k Keys) Has(keys ...string) bool {
	for _, key := range keys {
		if _, ok := k[key]; !ok {
			return false
		}
	}
	return true
}

// PeekKeys yields the Keys of each line of head, as far as the line can be read: it
// may be damaged or cut short. It passes over the rows of a trace table, whose
// labels may have any name, and gives up on text that merely quotes a log.
func PeekKeys(head []byte) iter.Seq[Keys] {
	return func(yield func(Keys) bool) {
		const mostStrays = 2
		var d Decoder
		strays := 0
		for line := range bytes.Lines(head) {
			if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '{' {
				strays++
			}
			if strays > mostStrays {
				return
			}
			d.reset(line)
			keys := Keys{}
			for key := range d.Fields() {
				keys[string(key)] = string(d.Opening())
			}
			if !keys.Has("uncached_tokens") && !yield(keys) {
				return
			}
		}
	}
}
