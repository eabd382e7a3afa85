package claude

import (
	"slices"
	"strings"

	"github.com/replay/replay/traces/internal/record"
)

// This file knows the requests that cost nothing although no HTTP error ended them.

// decodeError takes the error of a failed request, or what that wraps.
func (e *entry) decodeError(d *record.Decoder) {
	if !d.Is('{') {
		return // a notice's error is a word
	}
	for key := range d.Fields() {
		switch string(key) {
		case "status":
			e.httpStatus = d.Count()
		case "code":
			e.unsent = e.unsent || neverConnected(string(d.Opening()))
		case "cause", "connection":
			e.decodeError(d)
		}
	}
}

// connectErrors are the codes with which Node and Bun say that no connection was
// made. A reset or a timeout is not among them, since it may come in mid-answer.
var connectErrors = []string{
	"ECONNREFUSED", "ConnectionRefused", "FailedToOpenSocket", "ENOTFOUND", "EAI_AGAIN", "ENETUNREACH", "EHOSTUNREACH",
	"UND_ERR_CONNECT_TIMEOUT", "ERR_TLS_HANDSHAKE_TIMEOUT", "ERR_SSL_WRONG_VERSION_NUMBER", "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
}

func neverConnected(code string) bool {
	return slices.Contains(connectErrors, code) || strings.Contains(code, "CERT")
}

// A category is what a log says of why a model refused. Anthropic bills a refusal
// that comes before any output only in some categories: see
// https://platform.claude.com/docs/en/build-with-claude/refusals-and-fallback/pricing
type category uint8

const (
	unstated category = iota // not logged, or newer than the lists below
	freeCategory
	billedCategory
)

// categoryOf takes a category's name, which is empty if the log has null.
func categoryOf(name string) category {
	switch name {
	case "", "cyber", "cryptanalysis", "general_harms":
		return freeCategory
	case "bio", "frontier_llm", "reasoning_extraction":
		return billedCategory
	}
	return unstated
}

// decodeCategory takes the details of a refusal.
func decodeCategory(d *record.Decoder) (c category) {
	if !d.Is('{') {
		return unstated
	}
	for key := range d.Fields() {
		if string(key) == "category" {
			c = categoryOf(d.Name())
		}
	}
	return c
}

// free reports whether a refusal that used these tokens costs nothing.
func (c category) free(used tokens) bool { return c == freeCategory && used.output.Or(1) == 0 }

// explainRefusal takes the category from the notice that follows a refusal.
func (t *thread) explainRefusal(c category) {
	if len(t.attempts) == 0 {
		return
	}
	if a := t.attempts[len(t.attempts)-1]; a.refused {
		a.refusal = max(a.refusal, c)
	} else if a.inputs == t.inputs {
		a.declined = max(a.declined, c)
	}
}

// unclearRefusals counts the refusals before any output that may have been free.
func (a *attempt) unclearRefusals() (n int) {
	if a.refused && a.refusal == unstated && a.used.output.Or(1) == 0 {
		n++
	}
	for _, x := range a.extras {
		if x.replaced && a.declined == unstated && x.output.Or(1) == 0 {
			n++
		}
	}
	return n
}
