package traces

import (
	"slices"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/columnar"
	"github.com/replay/replay/traces/internal/schema"
)

// A ledgerColumn is a column of the ledger, and the way to fill it from rows.
type ledgerColumn struct {
	schema.Field
	fill func(c *columnar.Column, rows []model.LedgerRow)
}

// ledgerColumns are in the file's order. Programs may read them by position, so another one
// belongs at the end.
var ledgerColumns = []ledgerColumn{
	textColumn("arm", func(r *model.LedgerRow) string { return r.Arm }),
	textColumn("session", func(r *model.LedgerRow) string { return r.Session }),
	textColumn("thread", func(r *model.LedgerRow) string { return r.Thread }),
	numberColumn("time", schema.Time, func(r *model.LedgerRow) int64 { return int64(r.Time) }),
	textColumn("turn", func(r *model.LedgerRow) string { return r.Turn }),
	textColumn("model", func(r *model.LedgerRow) string { return r.Model }),
	textColumn("effort", func(r *model.LedgerRow) string { return r.Effort.String() }),
	textColumn("reason", func(r *model.LedgerRow) string { return r.Reason }),
	numberColumn("uncached_tokens", schema.Int, func(r *model.LedgerRow) int64 { return r.Uncached.Or(schema.Null) }),
	numberColumn("cache_read_tokens", schema.Int, func(r *model.LedgerRow) int64 { return r.CacheRead.Or(schema.Null) }),
	numberColumn("cache_write_tokens", schema.Int, func(r *model.LedgerRow) int64 { return r.CacheWrite.Or(schema.Null) }),
	numberColumn("output_tokens", schema.Int, func(r *model.LedgerRow) int64 { return r.Output.Or(schema.Null) }),
	numberColumn("simulated", schema.Bool, func(r *model.LedgerRow) int64 { return schema.BoolCell(r.Simulated).Value }),
	moneyColumn("usd", func(r *model.LedgerRow) model.Cost { return r.Cost }),
	moneyColumn("known_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Cost.Known} }),

	textColumn("kind", func(r *model.LedgerRow) string { return r.Kind }),
	textColumn("provider", func(r *model.LedgerRow) string { return r.Provider }),
	textColumn("recorded_model", func(r *model.LedgerRow) string { return r.RecordedModel }),
	textColumn("tier", func(r *model.LedgerRow) string { return r.ServedTier.String() }),
	textColumn("signal", func(r *model.LedgerRow) string { return r.SignalTier.String() }),
	numberColumn("underserved", schema.Bool, underservedCell),
	numberColumn("cache_write_long_tokens", schema.Int, func(r *model.LedgerRow) int64 { return r.CacheWriteLong.Or(schema.Null) }),
	tokenCostColumn("uncached_usd", model.Uncached),
	tokenCostColumn("cache_read_usd", model.CacheRead),
	tokenCostColumn("cache_write_usd", model.CacheWrite),
	tokenCostColumn("cache_write_long_usd", model.CacheWriteLong),
	tokenCostColumn("output_usd", model.Output),
	moneyColumn("jev_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Jev} }),
	moneyColumn("edge_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Edge} }),
	moneyColumn("search_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Search} }),
	moneyColumn("extra_work_usd", func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.ExtraWork} }),
}

// underservedCell is empty unless the call was routed and its turn had a signal.
func underservedCell(r *model.LedgerRow) int64 {
	if r.ServedTier == model.NoTier || r.SignalTier == model.NoTier {
		return schema.Null
	}
	return schema.BoolCell(r.ServedTier < r.SignalTier).Value
}

// labelColumns gives a column for each label, under a name that no other column has.
func labelColumns(labels []string) (columns []ledgerColumn) {
	taken := map[string]bool{}
	for _, c := range ledgerColumns {
		taken[c.Name] = true
	}
	for _, label := range labels {
		name := label
		// A label that is itself called label_tier keeps its name, and tier goes further.
		for taken[name] || name != label && slices.Contains(labels, name) {
			name = "label_" + name
		}
		taken[name] = true
		columns = append(columns, textColumn(name, func(r *model.LedgerRow) string {
			if r.Labels == nil {
				return ""
			}
			return r.Labels.Get(label)
		}))
	}
	return columns
}

func textColumn(name string, cell func(*model.LedgerRow) string) ledgerColumn {
	fill := func(c *columnar.Column, rows []model.LedgerRow) { columnar.Append(&c.Texts, rows, cell) }
	return ledgerColumn{schema.Field{Name: name, Kind: schema.Text}, fill}
}

func numberColumn(name string, kind schema.Kind, cell func(*model.LedgerRow) int64) ledgerColumn {
	fill := func(c *columnar.Column, rows []model.LedgerRow) { columnar.Append(&c.Numbers, rows, cell) }
	return ledgerColumn{schema.Field{Name: name, Kind: kind}, fill}
}

func moneyColumn(name string, cell func(*model.LedgerRow) model.Cost) ledgerColumn {
	fill := func(c *columnar.Column, rows []model.LedgerRow) { columnar.Append(&c.Amounts, rows, cell) }
	return ledgerColumn{schema.Field{Name: name, Kind: schema.Money}, fill}
}

func tokenCostColumn(name string, class model.Class) ledgerColumn {
	return moneyColumn(name, func(r *model.LedgerRow) model.Cost { return model.Cost{Known: r.Parts.Tokens[class]} })
}
