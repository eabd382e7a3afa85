package merge

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/tables"
)

// This file keeps prompts, keys and addresses out of what is stored and shown.

// longestLabel is the length in bytes past which a label is taken for free text, and
// longestName that past which an id is.
const longestLabel, longestName = 120, 512

var (
	// freeTextName matches the names of columns that hold what was said, such as user_prompt, but
	// not those that only tell of it, such as prompt_id.
	freeTextName = regexp.MustCompile(`(^|_)(prompts?|messages?|msg|contents?|text|body|responses?|completions?|` +
		`reply|answer|question|query|inputs?|outputs?|instructions?|summary|title|description|comments?|notes?|` +
		`transcript|conversation|request|reasoning|thinking|arguments|command|diff|patch|preview|snippet|excerpt|payload)$`)
	// secretName matches those of columns whose values are masked, whatever they look like.
	secretName = regexp.MustCompile(`(^|_)(password|passwd|secret|api_?key|(access|secret|private)_key|` +
		`(access|auth|api|bearer)_token|authorization|cookie|credentials?|e_?mail)$`)
	digest = regexp.MustCompile(`^[0-9a-f]{24}$`)
)

// IsFreeText reports whether a column's name says that it holds free text.
func IsFreeText(column string) bool { return freeTextName.MatchString(column) }

// DroppedNote gives the warning about a column of free text.
func DroppedNote(column string) string {
	return fmt.Sprintf("the column %.80q holds free text, so it was dropped; pass --keep-column to keep it", model.Mask(column))
}

func looksLikeText(value string, longest int) bool {
	return len(value) > longest || strings.IndexByte(value, '\n') >= 0 || strings.IndexByte(value, '\r') >= 0
}

// CleanName gives an id or a name as it may be kept. Teams name users and sessions by addresses and
// keys, and a digest groups the calls just as well.
func CleanName(name string) string {
	if name != "" && (looksLikeText(name, longestName) || !utf8.ValidString(name) || model.Mask(name) != name) {
		return model.Digest(name)
	}
	return name
}

// A Cleaner cleans the sessions of one file.
type Cleaner struct {
	// Keep names the columns that the user asked for, which stay even if they hold free text.
	Keep []string
	// Drop is told once of each column of free text. If it is nil, such values become digests.
	Drop func(column string)

	columns map[string]*column
	// Neighbouring calls nearly always share these, so each is cleaned once.
	thread, turn, model, tier, region lastValue
	raw, labels                       model.Labels
}

type column struct{ kept, dropped, secret bool }

type lastValue struct{ raw, clean string }

func (v *lastValue) cleanWith(clean func(string) string, value *string) {
	if *value != v.raw {
		v.raw, v.clean = *value, clean(*value)
	}
	*value = v.clean
}

// Clean changes the session's name and its calls.
func (c *Cleaner) Clean(s *model.Session) {
	s.ID = CleanName(s.ID)
	for i := range s.Calls {
		c.cleanCall(&s.Calls[i])
	}
}

func (c *Cleaner) cleanCall(call *model.Call) {
	call.ID = CleanName(call.ID)
	c.thread.cleanWith(CleanName, &call.Thread)
	c.turn.cleanWith(CleanName, &call.Turn)
	c.model.cleanWith(modelName, &call.Model)
	c.tier.cleanWith(CleanName, &call.ServiceTier)
	c.region.cleanWith(CleanName, &call.Region)
	if !slices.Equal(call.Labels, c.raw) {
		c.raw, c.labels = call.Labels, nil
		for _, l := range call.Labels {
			c.labels = c.labels.With(l.Name, c.label(l))
		}
	}
	call.Labels = c.labels
}

// modelName keeps what it can of a name, which may still say what the model costs.
func modelName(name string) string {
	if looksLikeText(name, longestName) {
		return model.Digest(name)
	}
	return model.Mask(name)
}

// label gives the value that is kept, which is empty if the label is dropped.
func (c *Cleaner) label(l model.Label) string {
	col := c.columns[l.Name]
	isText := looksLikeText(l.Value, longestLabel)
	if col == nil {
		if c.columns == nil {
			c.columns = map[string]*column{}
		}
		col = &column{kept: slices.Contains(c.Keep, l.Name), secret: secretName.MatchString(l.Name)}
		c.columns[l.Name] = col
		isText = isText || c.Drop != nil && (IsFreeText(l.Name) || model.Mask(l.Name) != l.Name)
	}
	if isText && c.Drop != nil && !col.kept && !col.dropped {
		col.dropped = true
		c.Drop(l.Name)
	}
	_, notIP := netip.ParseAddr(l.Value)
	switch {
	case col.dropped:
		return ""
	case col.secret && !digest.MatchString(l.Value), notIP == nil, len(l.Value) > tables.MaxText, isText && !col.kept:
		return model.Digest(l.Value)
	case col.kept:
		return model.Mask(l.Value)
	}
	return CleanName(l.Value)
}
