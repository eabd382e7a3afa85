// Package tables defines the columns of a trace, and turns the cells of any
// file format into calls. Every format passes through the same conversions and
// checks, so the same table gives the same calls however it was saved.
package tables

import (
	"slices"

	"github.com/replay/replay/model"
)

// Limits on a trace. Each is far above real use.
const (
	MaxColumns      = 1000
	MaxText         = 4096 // bytes in one cell
	MaxSessionCalls = 1_000_000
)

// Version is the version of the schema that is written, and the newest that is read.
const Version = 1

// VersionKey names the version in the metadata of a Parquet or Arrow file.
const VersionKey = "replay.version"

// A Column is one column of a trace.
type Column struct {
	Name     string
	Required bool
	// Rare is set if the column is stored only where some call has a value in it.
	Rare bool

	part  part                  // the struct that holds the field
	field func(*model.Call) any // a pointer to the field; nil for the session and for labels
}

// A part is a call itself, or a struct that it may point to.
type part uint8

const (
	callPart part = iota
	jevPart
	replyPart
	audioPart
)

// Session is the name of the column that holds a session's id.
const Session = "session"

// ID is the name of the column that holds a call's id.
const ID = "id"

// ReadFrom is the name of the column that says which format a call was imported from.
const ReadFrom = "read_from"

// Columns lists the schema's columns in the order in which they are stored.
var Columns = []Column{
	{Name: Session, Required: true},
	{Name: "thread", field: func(c *model.Call) any { return &c.Thread }},
	{Name: timeColumn, Required: true, field: func(c *model.Call) any { return &c.Time }},
	{Name: ID, field: func(c *model.Call) any { return &c.ID }},
	{Name: "turn", field: func(c *model.Call) any { return &c.Turn }},
	{Name: "kind", field: func(c *model.Call) any { return &c.Kind }},
	{Name: "status", field: func(c *model.Call) any { return &c.Status }},
	{Name: "model", Required: true, field: func(c *model.Call) any { return &c.Model }},
	{Name: "effort", field: func(c *model.Call) any { return &c.Effort }},
	{Name: "service_tier", field: func(c *model.Call) any { return &c.ServiceTier }},
	{Name: "uncached_tokens", Required: true, field: func(c *model.Call) any { return &c.Uncached }},
	{Name: "cache_read_tokens", Required: true, field: func(c *model.Call) any { return &c.CacheRead }},
	{Name: "cache_write_tokens", Required: true, field: func(c *model.Call) any { return &c.CacheWrite }},
	{Name: longWrite, field: func(c *model.Call) any { return &c.CacheWriteLong }},
	{Name: "output_tokens", Required: true, field: func(c *model.Call) any { return &c.Output }},
	{Name: "reasoning_tokens", field: func(c *model.Call) any { return &c.Reasoning }},
	{Name: "output_partial", field: func(c *model.Call) any { return &c.OutputPartial }},
	{Name: "compacted", field: func(c *model.Call) any { return &c.Compacted }},
	{Name: "web_searches", field: func(c *model.Call) any { return &c.WebSearches }},
	{Name: "edge_usd", field: func(c *model.Call) any { return &c.Edge }},
	{Name: "latency_ms", field: func(c *model.Call) any { return &c.LatencyMS }},
	{Name: "first_output_ms", field: func(c *model.Call) any { return &c.FirstOutputMS }},
	{Name: "override", field: func(c *model.Call) any { return &c.Override }},
	{Name: "jev_tier", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Tier }},
	{Name: "jev_confidence", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Confidence }},
	{Name: "jev_complexity", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Complexity }},
	{Name: "jev_reasoning", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Reasoning }},
	{Name: "jev_tokens", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Tokens }},
	{Name: "jev_latency_ms", part: jevPart, field: func(c *model.Call) any { return &c.Jev.LatencyMS }},
	{Name: "jev_failed", part: jevPart, field: func(c *model.Call) any { return &c.Jev.Failed }},
	{Name: "inference_region", Rare: true, field: func(c *model.Call) any { return &c.Region }},
	{Name: "reply_text_bytes", Rare: true, part: replyPart, field: func(c *model.Call) any { return &c.Reply.TextBytes }},
	{Name: "reply_tool_input_bytes", Rare: true, part: replyPart,
		field: func(c *model.Call) any { return &c.Reply.ToolInputBytes }},
	{Name: "reply_signature_bytes", Rare: true, part: replyPart,
		field: func(c *model.Call) any { return &c.Reply.SignatureBytes }},
	{Name: "reply_tools", Rare: true, part: replyPart, field: func(c *model.Call) any { return &c.Reply.Tools }},
	{Name: "audio_input_tokens", Rare: true, part: audioPart, field: func(c *model.Call) any { return &c.Audio.Input }},
	{Name: "audio_output_tokens", Rare: true, part: audioPart, field: func(c *model.Call) any { return &c.Audio.Output }},
	{Name: "explicit_cache", Rare: true, field: func(c *model.Call) any { return &c.ExplicitCache }},
	{Name: "undated", Rare: true, field: func(c *model.Call) any { return &c.Undated }},
	{Name: "logged_usd", Rare: true, field: func(c *model.Call) any { return &c.Logged }},
	{Name: ReadFrom, Rare: true, field: func(c *model.Call) any { return &c.ReadFrom }},
}

const timeColumn, longWrite = "time", "cache_write_long_tokens"

// Lookup gives the schema's column of that name, or else a label's column.
func Lookup(name string) (column Column, known bool) {
	if i := slices.IndexFunc(Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return Columns[i], true
	}
	return Column{Name: name}, false
}

// Names gives the names of the required columns and of the others.
func Names() (required, optional []string) {
	for _, c := range Columns {
		if c.Required {
			required = append(required, c.Name)
		} else {
			optional = append(optional, c.Name)
		}
	}
	return required, optional
}

// Kind gives the kind of cell that the column is stored as.
func (c Column) Kind() Kind {
	if c.field == nil {
		return Text
	}
	switch c.field(&model.Call{Jev: new(model.Signal), Reply: new(model.Reply), Audio: new(model.Audio)}).(type) {
	case *model.Count:
		return Int
	case *model.Score:
		return Float
	case *model.Time:
		return Time
	case *bool:
		return Bool
	case **model.USD:
		return Money
	}
	return Text
}

// Get gives a call's cell in this column, which is not the session's.
func (c *Column) Get(call *model.Call) Cell {
	if c.field == nil {
		return TextCell(call.Labels.Get(c.Name))
	}
	if c.part == jevPart && call.Jev == nil || c.part == replyPart && call.Reply == nil || c.part == audioPart &&
		call.Audio == nil {
		return Cell{}
	}
	return load(c.field(call))
}

// Filled reports whether a call has a value in this column. False is none.
func (c *Column) Filled(call *model.Call) bool {
	cell := c.Get(call)
	return cell.Kind != Empty && cell != BoolCell(false)
}
