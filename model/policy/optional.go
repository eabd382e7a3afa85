package policy

import (
	"maps"
	"slices"
	"strings"
)

// off is the value of an optional key that changes nothing.
const off = "off"

// optional makes a key that may be left out. At its zero value it is off, and no list of
// settings has it.
func optional[T comparable](p *T, plain func(*T) value) value {
	v := plain(p)
	var zero T
	return value{
		unset: off,
		get: func() string {
			if *p == zero {
				return off
			}
			return v.get()
		},
		set: func(text string) error {
			if strings.EqualFold(text, off) || strings.EqualFold(text, "recorded") {
				*p = zero
				return nil
			}
			return v.set(text)
		},
	}
}

// then gives a value that does something more once it has been set.
func (v value) then(after func()) value {
	set := v.set
	v.set = func(text string) error {
		err := set(text)
		if err == nil {
			after()
		}
		return err
	}
	return v
}

// byName makes an open key, whose members are the entries of a map.
func byName[T comparable](m *map[string]T, plain func(*T) value) value {
	return value{members: slices.Sorted(maps.Keys(*m)), member: func(name string) (value, bool) {
		entry := (*m)[name]
		return optional(&entry, plain).then(func() { put(m, name, entry) }), word(new(string)).set(name) == nil
	}}
}

// put sets an entry of a map, or removes it if it is zero. It changes a copy, since copies
// of a policy share their maps.
func put[T comparable](m *map[string]T, name string, entry T) {
	changed := map[string]T{name: entry}
	for other, v := range *m {
		if other != name {
			changed[other] = v
		}
	}
	if entry == *new(T) {
		delete(changed, name)
	}
	*m = changed
}

// prefix gives the part of an open key's name that comes before its placeholder.
func (k *key) prefix() string { return k.name[:strings.IndexFunc(k.name, isUpper)] }

func isUpper(r rune) bool { return 'A' <= r && r <= 'Z' }
