// Package formats tells the kinds of price file apart, and reads them. The larger readers are in the
// folders below.
package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/formats/genai"
	"github.com/replay/replay/pricebook/internal/formats/litellm"
	"github.com/replay/replay/pricebook/internal/formats/pricecsv"
	"github.com/replay/replay/pricebook/internal/listing"
)

const (
	maxFileBytes = 32 << 20
	knownFormats = "give a CSV table, the price file of LiteLLM, genai-prices or the router, " +
		"a Databricks endpoint-rates reply or ucode's price cache"
)

// jsonFormats are the formats whose document is an object. They are tried in order.
var jsonFormats = []struct {
	recognises func(listing.Object) bool
	read       func(document listing.Object, file string) (listing.File, error)
}{
	{isDatabricks, readDatabricks},
	{isUcode, readUcode},
	{litellm.Recognises, litellm.Read},
	{isRouterTable, readRouterTable},
}

// jsonStart matches the start of a JSON object, or of a list of objects.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{`)

// Read reads a price file of any format.
func Read(r io.Reader, file string) (listing.File, error) {
	text, err := io.ReadAll(io.LimitReader(table.Decode(r), maxFileBytes+1))
	if err != nil {
		return listing.File{}, fmt.Errorf("%s: %w", file, err)
	}
	if len(text) > maxFileBytes {
		return listing.File{}, fmt.Errorf("%s: a price file may hold up to %d MiB; keep only the models that you use",
			file, maxFileBytes>>20)
	}
	if jsonStart.Match(text) {
		return readJSON(text, file)
	}
	f, err := pricecsv.Read(text, file)
	if errors.As(err, new(*table.MissingColumnsError)) && bytes.Contains(text, []byte(`":`)) {
		return readJSON(text, file) // no table after all, and JSON's message will say what is wrong
	}
	return f, err
}

func readJSON(text []byte, file string) (listing.File, error) {
	var document listing.Object
	var list []jsontext.Value
	var whole any = &document
	if jsontext.Value(text).Kind() == '[' {
		whole = &list
	}
	var syntax *jsontext.SyntacticError
	if err := listing.Unmarshal(text, whole); errors.As(err, &syntax) {
		line := 1 + bytes.Count(text[:min(syntax.ByteOffset, int64(len(text)))], []byte("\n"))
		return listing.File{}, fmt.Errorf("%s, line %d: not valid JSON (%w); mend it, or save the file again",
			file, line, syntax.Err)
	}
	if genai.Recognises(list) {
		return genai.Read(list, file)
	}
	for _, format := range jsonFormats {
		if format.recognises(document) {
			return format.read(document, file)
		}
	}
	return listing.File{}, fmt.Errorf("%s: this JSON is no price file of a known kind; %s", file, knownFormats)
}
