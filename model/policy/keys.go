package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

// A Setting is one key with its value, as a file, a flag or a report spells it.
type Setting struct {
	Key, Value string
	Help       string
}

// A key ties a name to one field of a policy. Each sort of policy lists its keys
// once, in a method named keys; files, flags, sweeps and the reference all read
// that list.
type key struct {
	name, help string
	value
}

// A value reads and writes a field as text.
type value struct {
	get func() string
	set func(text string) error
	// setItems is for a key whose value, in a file, is a list of mappings.
	setItems func(items [][]entry) error
	// unset is the value at which an optional key changes nothing. It is empty for the others.
	unset string

	// An open key, such as replace.MODEL, has only these. It stands for a key for each name
	// that member accepts, and members lists those that may be set.
	member  func(name string) (v value, ok bool)
	members []string
}

type keys []key

// find gives the value of the key with a name.
func (ks keys) find(what, name string) (value, error) {
	for i := range ks {
		k := &ks[i]
		if k.member == nil && k.name == name {
			return k.value, nil
		}
		if k.member != nil && strings.HasPrefix(name, k.prefix()) {
			if v, ok := k.member(name[len(k.prefix()):]); ok {
				return v, nil
			}
		}
	}
	unknown := &model.UnknownNameError{What: what, Name: name}
	for _, k := range ks {
		unknown.Valid = append(unknown.Valid, k.name)
		for _, member := range k.members {
			unknown.Valid = append(unknown.Valid, k.prefix()+member)
		}
	}
	return value{}, unknown
}

func (ks keys) set(what, name, text string) error {
	return ks.setEntry(what, entry{key: name, value: text})
}

func (ks keys) setEntry(what string, e entry) error {
	v, err := ks.find(what, e.key)
	if err != nil {
		return err
	}
	if e.items != nil && v.setItems != nil {
		return v.setItems(e.items)
	}
	if err := v.set(strings.TrimSpace(e.value)); err != nil {
		return fmt.Errorf("%s: %w", e.key, err)
	}
	return nil
}

// change sets a policy key, and adds it to changed if that altered its value.
func (ks keys) change(changed *[]Setting, name, text string) error {
	v, err := ks.find("policy key", name)
	if err != nil {
		return err
	}
	before := v.get()
	if err := v.set(strings.TrimSpace(text)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if v.get() != before {
		*changed = append(slices.Clip(*changed), Setting{Key: name, Value: v.get()})
	}
	return nil
}

func (ks keys) settings() (all []Setting) {
	add := func(name, help string, v value) {
		if text := v.get(); v.unset == "" || text != v.unset {
			all = append(all, Setting{Key: name, Value: text, Help: help})
		}
	}
	for _, k := range ks {
		if k.member == nil {
			add(k.name, k.help, k.value)
		}
		for _, name := range k.members {
			v, _ := k.member(name)
			add(k.prefix()+name, k.help, v)
		}
	}
	return all
}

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

// byName makes an open key, whose members are the entries of a map. Each must be optional.
func byName[T comparable](m *map[string]T, member func(*T) value) value {
	return value{members: slices.Sorted(maps.Keys(*m)), member: func(name string) (value, bool) {
		entry := (*m)[name]
		return member(&entry).then(func() { put(m, name, entry) }), word(new(string)).set(name) == nil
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
