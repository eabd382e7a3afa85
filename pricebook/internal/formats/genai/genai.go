// Package genai reads the data.json of pydantic's genai-prices.
//
// The file lists providers, each with its models, and picks a model by a matcher
// such as "contains claude-opus-5". Such a matcher would also price every later
// model whose name it fits, so only a model's id and the names that its matcher
// spells in full are priced.
package genai

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
	"github.com/replay/replay/pricebook/internal/names"
)

// makers are the providers that sell their own models. The others are hosts, whose
// prices hold only for names that begin with the host's id and a slash.
var makers = []string{
	"anthropic", "cohere", "deepseek", "google", "minimax", "mistral", "moonshotai", "openai", "perplexity", "x-ai", "zai",
}

type provider struct {
	ID     string           `json:"id"`
	Models []jsontext.Value `json:"models"`
}

type entry struct {
	ID     string         `json:"id"`
	Match  matcher        `json:"match"`
	Window jsontext.Value `json:"context_window"`
	Prices jsontext.Value `json:"prices"`
}

type matcher struct {
	Equals string    `json:"equals"`
	Or     []matcher `json:"or"`
}

// appendNames appends the names that the matcher spells in full.
func (m *matcher) appendNames(list []string) []string {
	if m.Equals != "" {
		list = append(list, m.Equals)
	}
	for i := range m.Or {
		list = m.Or[i].appendNames(list)
	}
	return list
}

// A row is a model's listing, or the reason why it has none.
type row struct {
	listing.Listing
	err error
}

// Recognises reports whether a JSON list is such a file.
func Recognises(providers []jsontext.Value) bool {
	return slices.ContainsFunc(providers, func(p jsontext.Value) bool { return bytes.Contains(p, []byte(`"models"`)) })
}

// Read gives the rates of the providers' models.
func Read(providers []jsontext.Value, file string) (listing.File, error) {
	c := collector{file: file, rows: map[string]row{}, taken: map[string]string{}}
	for i, value := range providers {
		var p provider
		if listing.Unmarshal(value, &p) != nil || p.ID == "" || p.Models == nil {
			return listing.File{}, fmt.Errorf(`%s, provider %d: it must be an object with an "id" and a list of "models"; `+
				`save genai-prices' data.json unchanged`, file, i+1)
		}
		for j, value := range p.Models {
			if c.add(p.ID, j+1, value); len(c.rows) > listing.MaxRows {
				return listing.File{}, fmt.Errorf("%s: %w", file, listing.ErrTooManyRows)
			}
		}
	}
	f, err := listing.Collect(file, c.rows, func(_ string, r row) (listing.Listing, error) { return r.Listing, r.err })
	if len(c.approximate) > 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: for %s, %s", file, listing.Some(c.approximate), unevenHours))
	}
	return f, err
}

// A collector gathers the file's rows by name.
type collector struct {
	file        string
	rows        map[string]row
	taken       map[string]string // those names, by their spellings
	approximate []string          // the models whose hours are not priced exactly
}

// add takes a provider's model, which stands at a place in its list.
func (c *collector) add(provider string, place int, value jsontext.Value) {
	var e entry
	if listing.Unmarshal(value, &e) != nil || e.ID == "" {
		c.put(fmt.Sprintf("%s, model %d", provider, place), row{err: errNoEntry})
		return
	}
	var r row
	window, _ := table.ParseCount(listing.Text(e.Window)) // a hint may be junk
	r.Hints = listing.Facts{Provider: listing.ProviderName(provider), Window: window}
	r.Prices, r.err = readPrices(e.Prices, c.file)
	if slices.ContainsFunc(r.Prices, func(p model.Price) bool { return p.Note == unevenHours }) {
		c.approximate = append(c.approximate, e.ID)
	}

	// Google also sells Claude, as a host.
	own := slices.Contains(makers, provider) && (provider == "anthropic" || !strings.Contains(e.ID, "claude"))
	var prefix string
	if !own {
		prefix = provider + "/"
	}
	if r.err != nil {
		c.put(prefix+e.ID, r)
		return
	}
	for _, name := range e.Match.appendNames([]string{e.ID}) {
		r.Hosted, r.LastResort = !own || names.Hosted(name), false
		c.put(prefix+name, r)
		if provider == "openrouter" && strings.Contains(name, "/") {
			r.LastResort = true // OpenRouter's own exports have no prefix
			c.put(name, r)
		}
	}
}

// put keeps the first row of each name, which is the one that genai-prices picks.
// A last resort gives way to any other.
func (c *collector) put(name string, r row) {
	spelling := names.Spelling(name)
	if earlier, taken := c.taken[spelling]; taken {
		if r.LastResort || !c.rows[earlier].LastResort {
			return
		}
		delete(c.rows, earlier)
	}
	c.taken[spelling], c.rows[name] = name, r
}
