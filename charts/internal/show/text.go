// Package show words figures and names for people.
//
// A figure that is missing is shown as such, never as zero, and one that is too
// small for its places as less than the last of them.
package show

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/replay/replay/model/report"
)

// Clean makes text fit to show on one line: it cuts it to at most limit
// characters, and replaces those that a terminal would obey or that reorder a line.
func Clean(text string, limit int) string {
	var clean []rune
	for _, r := range text {
		if len(clean) == limit {
			clean[limit-1] = '…'
			break
		}
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			r = unicode.ReplacementChar
		}
		clean = append(clean, r)
	}
	return string(clean)
}

// CleanLines is Clean for text of up to so many lines.
func CleanLines(text string, most, limit int) string {
	lines := strings.SplitN(text, "\n", most)
	for i := range lines {
		lines[i] = Clean(lines[i], limit)
	}
	return strings.Join(lines, "\n")
}

// Count gives "1 call" or "1,200 calls".
func Count[T int | int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
		if strings.HasSuffix(noun, "chs") {
			noun = strings.TrimSuffix(noun, "s") + "es"
		}
	}
	return Int(n) + " " + noun
}

// List gives "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Settings gives "a=1, b=2", in order of key.
func Settings(settings map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, key+"="+settings[key])
	}
	return strings.Join(pairs, ", ")
}

// ByCount gives the names, the most frequent first.
func ByCount(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

// Counts gives "a 12, b 3", the most frequent first.
func Counts(counts map[string]int64) string {
	var items []string
	for _, name := range ByCount(counts) {
		items = append(items, report.Sprintf("%s %d", cmp.Or(name, "(none)"), counts[name]))
	}
	return strings.Join(items, ", ")
}

// If gives text if the condition holds, and nothing otherwise.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Shorten cleans names and cuts each to at most limit characters, which must be 12 or more.
// Names that differ stay different, since long ones often share their start or their end.
func Shorten(names []string, limit int) []string {
	short, whole := make([]string, len(names)), make([][]rune, len(names))
	alike := map[string][]int{}
	for i, name := range names {
		whole[i] = []rune(Clean(name, len(name)))
		short[i] = cutMiddle(whole[i], limit)
		alike[short[i]] = append(alike[short[i]], i)
	}
	for _, group := range alike {
		shared := len(whole[group[0]])
		for _, i := range group {
			shared = min(shared, sharedStart(whole[group[0]], whole[i]))
		}
		for _, i := range group {
			if shared < len(whole[group[0]]) || shared < len(whole[i]) {
				short[i] = cutAround(whole[i], shared, limit)
			}
		}
	}
	// Names that still look alike are numbered.
	first, count := map[string]string{}, map[string]int{}
	for i, name := range names {
		text := short[i]
		if count[text]++; count[text] == 1 {
			first[text] = name
		} else if first[text] != name {
			number := " #" + strconv.Itoa(count[text])
			short[i] = Clean(text, limit-len(number)) + number
		}
	}
	return short
}

func cutMiddle(name []rune, limit int) string {
	if len(name) <= limit {
		return string(name)
	}
	head := (limit - 1) / 2
	return string(name[:head]) + "…" + string(name[len(name)-(limit-1-head):])
}

// cutAround keeps a name's start, and the characters from just before a place in it.
func cutAround(name []rune, place, limit int) string {
	head := limit / 4
	from := place - head
	if len(name) <= limit || from <= head {
		return Clean(string(name), limit)
	}
	return string(name[:head]) + "…" + Clean(string(name[from:]), limit-head-1)
}

func sharedStart(a, b []rune) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
