package report

import (
	"bytes"
	"encoding/json"
	"maps"
)

// canonical rewrites JSON with its keys sorted and its empty values left out.
func canonical(data []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	prune(tree)
	return json.Marshal(tree)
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
	}
	return v == nil || v == false || v == "" || v == "0" || v == json.Number("0")
}
