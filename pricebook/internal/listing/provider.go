package listing

import (
	"cmp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// A Provider is what a file says of one provider's rules. Zero is not given.
type Provider struct {
	Name string
	Line int // of the first row that speaks of it

	ShortLifetime, LongLifetime            time.Duration
	ReadRenews, BillsWrites, ImplicitCache *bool
	MinCached                              model.Count
	Services, Regions                      map[string]decimal.Decimal // added to those known
	WebSearch                              *model.USD
	Note                                   string
}

// providerAliases gives the book's name for the names that other files use.
var providerAliases = map[string]string{
	"alibaba":     "qwen",
	"ant_ling":    "inclusionai",
	"dashscope":   "qwen",
	"gemini":      "google",
	"mistralai":   "mistral",
	"moonshotai":  "moonshot",
	"x_ai":        "xai",
	"xiaomi_mimo": "xiaomi",
	"z_ai":        "zai",
}

// ProviderName gives the book's name for a provider.
func ProviderName(text string) string {
	name := table.ColumnName(strings.ToLower(text))
	return cmp.Or(providerAliases[name], name)
}
