package show

import "strconv"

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
