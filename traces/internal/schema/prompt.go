package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

// Most exports count the whole prompt, cache included. A table may have that count
// in the place of the uncached part, and may then leave out the writes, which many
// providers do not report. Beside the uncached part, it is a label like any other.
const (
	promptColumn   = "prompt_tokens"
	uncachedColumn = "uncached_tokens"
	writeColumn    = "cache_write_tokens"
)

// PromptIndex gives the position of the column that counts whole prompts, or -1.
func PromptIndex(names []string) int {
	if slices.Contains(names, uncachedColumn) {
		return -1
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.ReplaceAll(name, "_", "") == "prompttokens" })
}

// PromptReplaces reports whether a table that counts whole prompts can do without a required column.
func PromptReplaces(name string) bool { return name == uncachedColumn || name == writeColumn }

// wholePrompt reads the count into Uncached, from which withoutCache then takes the rest.
var wholePrompt = Column{Name: promptColumn, field: func(c *model.Call) any { return &c.Uncached }}

func withoutCache(c *model.Call) error {
	if !c.Uncached.Known() {
		return nil
	}
	cached := c.CacheRead.Or(0) + c.CacheWrite.Or(0)
	if cached > c.Uncached.Or(0) {
		return fmt.Errorf("%s is less than the %d tokens read from and written to the cache; if the column leaves those out, name it %s",
			c.Uncached, cached, uncachedColumn)
	}
	c.Uncached = model.CountOf(c.Uncached.Or(0) - cached)
	return nil
}
