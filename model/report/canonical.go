package report

import (
	"bytes"
	"encoding/json"
	"hash"
	"maps"
	"slices"
)

// canonical gives a value's JSON as a tree of maps and slices, with the empty members of its
// objects left out.
func canonical(v any) (tree any, err error) {
	if r, ok := v.(*Run); ok && r != nil && r.By != nil {
		tree, err = outline(r)
	} else if b, ok := v.(*Bill); ok && b != nil {
		tree, err = outlineBill(*b)
	} else {
		tree, err = treeOf(v)
	}
	prune(tree)
	return tree, err
}

func treeOf(v any) (tree any, err error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// A longList stands in a tree for an array that would take too much memory there. Its items are
// made canonical one at a time, as they are written.
type longList struct {
	length int
	item   func(i int) any
}

func longListOf[T any](items []T) longList {
	return longList{len(items), func(i int) any { return &items[i] }}
}

// outline gives the tree of a run with a breakdown, whose groups and strata may be very many.
func outline(r *Run) (any, error) {
	short, by := *r, *r.By
	short.By, by.Groups, short.Comparisons = &by, nil, slices.Clone(r.Comparisons)
	for i := range short.Comparisons {
		short.Comparisons[i].Strata = nil
	}
	tree, err := treeOf(short)
	if err != nil {
		return nil, err
	}
	type object = map[string]any
	tree.(object)["by"].(object)["groups"] = longListOf(r.By.Groups)
	for i := range r.Comparisons {
		tree.(object)["comparisons"].([]any)[i].(object)["strata"] = longListOf(r.Comparisons[i].Strata)
	}
	return tree, nil
}

// outlineBill is outline for a bill, whose rows may be very many.
func outlineBill(b Bill) (any, error) {
	rows := b.Rows
	b.Rows = nil
	tree, err := treeOf(b)
	if err == nil {
		tree.(map[string]any)["rows"] = longListOf(rows)
	}
	return tree, err
}

// prune drops the empty members of the objects in v, and reports whether v is
// itself empty.
func prune(v any) (empty bool) {
	switch v := v.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(_ string, member any) bool { return prune(member) })
		return len(v) == 0
	case []any:
		for _, item := range v {
			prune(item)
		}
		return len(v) == 0
	case longList:
		return v.length == 0
	}
	return v == nil || v == false || v == "" || v == "0" || v == json.Number("0")
}

// A treeWriter writes a tree to a digest as compact JSON with sorted keys. It keeps its first error.
type treeWriter struct {
	digest hash.Hash
	err    error
}

func (w *treeWriter) write(tree any) {
	switch v := tree.(type) {
	case map[string]any:
		keys := slices.Sorted(maps.Keys(v))
		w.list("{}", len(keys), func(i int) {
			w.whole(keys[i], nil)
			w.digest.Write([]byte{':'})
			w.write(v[keys[i]])
		})
	case []any:
		w.list("[]", len(v), func(i int) { w.write(v[i]) })
	case longList:
		w.list("[]", v.length, func(i int) { w.whole(canonical(v.item(i))) })
	default:
		w.whole(v, nil)
	}
}

// list writes so many items between a pair of brackets.
func (w *treeWriter) list(brackets string, items int, writeItem func(i int)) {
	w.digest.Write([]byte{brackets[0]})
	for i := range items {
		if i > 0 {
			w.digest.Write([]byte{','})
		}
		writeItem(i)
	}
	w.digest.Write([]byte{brackets[1]})
}

// whole writes a tree that holds no longList, unless making it gave an error.
func (w *treeWriter) whole(tree any, err error) {
	var data []byte
	if err == nil {
		data, err = json.Marshal(tree)
	}
	if w.digest.Write(data); w.err == nil {
		w.err = err
	}
}
