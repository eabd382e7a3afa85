package table

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LocateJSON words an error from decoding data for the person who must mend the file: by
// line, by path, and by the "id" of the enclosing object if that came first. An error with
// no place is returned as it is.
func LocateJSON(data []byte, err error) error {
	var offset int64
	var fault string
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, fault = e.ByteOffset+1, wrongValue(e)
	} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, fault = e.ByteOffset+1, fmt.Sprintf("not valid JSON: %v", e.Err)
	} else if e, ok := errors.AsType[*stdjson.UnmarshalTypeError](err); ok {
		offset, fault = e.Offset, fmt.Sprintf("the %.60s is not a value that can stand here", e.Value)
	} else if e, ok := errors.AsType[*stdjson.SyntaxError](err); ok {
		offset, fault = e.Offset, fmt.Sprintf("not valid JSON: %v", e)
	} else {
		return err
	}
	offset = min(offset, int64(len(data)))
	if rest := data[max(0, offset-1):]; bytes.HasPrefix(rest, []byte("NaN")) || bytes.HasPrefix(rest, []byte("Infinity")) {
		fault = "not a finite number"
	}
	return fmt.Errorf("line %d%s: %s", 1+bytes.Count(data[:offset], []byte("\n")), pathTo(data, offset), fault)
}

func wrongValue(e *json.SemanticError) string {
	switch {
	case errors.Is(e.Err, json.ErrUnknownName):
		return "no such key is known"
	case errors.Is(e.Err, strconv.ErrRange):
		return fmt.Sprintf("%.40s is too large to be taken as a finite number", e.JSONValue)
	case errors.Is(e.Err, strconv.ErrSyntax):
		return fmt.Sprintf("%.40s is not a whole number in plain digits", e.JSONValue)
	case e.Err != nil:
		return fmt.Sprintf("%.200s", e.Err)
	}
	kinds := map[jsontext.Kind]string{'"': "text", '0': "a number", '{': "an object", '[': "a list", 't': "true", 'f': "false"}
	return kinds[e.JSONKind] + " cannot stand here"
}

// pathTo describes the token that holds the byte before offset.
func pathTo(data []byte, offset int64) (path string) {
	d := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true))
	var id string
	idDepth, isID := 0, false
	for d.InputOffset() < offset {
		t, err := d.ReadToken()
		if err != nil {
			break
		}
		if d.StackDepth() < idDepth {
			id, idDepth = "", 0
		}
		if isID && t.Kind() == '"' {
			id, idDepth = t.String(), d.StackDepth()
		}
		kind, n := d.StackIndex(d.StackDepth())
		isID = kind == '{' && n%2 == 1 && t.Kind() == '"' && t.String() == "id"
	}
	if pointer := strings.TrimPrefix(string(d.StackPointer()), "/"); pointer != "" {
		path = fmt.Sprintf(", %.200s", pointer)
	}
	if id != "" {
		path += fmt.Sprintf(" (id %.80s)", id)
	}
	return path
}
