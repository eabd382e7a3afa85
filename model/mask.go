package model

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// keyForms are the credentials that are masked: how each begins, and a pattern for the rest.
var keyForms = []struct{ start, rest string }{
	{"sk-", `[\w-]{4,}`}, {"sk_", `\w{12,}`}, {"rk_live_", `\w{8,}`}, {"rk_test_", `\w{8,}`},
	{"AIza", `[\w-]{16,}`}, {"ya29.", `[\w.-]{16,}`},
	{"gh", `[pousr]_\w{16,}`}, {"github_pat_", `\w{16,}`}, {"glpat-", `[\w-]{16,}`}, {"npm_", `\w{32,}`},
	{"AKIA", `[A-Z0-9]{16}`}, {"ASIA", `[A-Z0-9]{16}`}, {"ABSK", `[\w+/=]{32,}`},
	{"xox", `[a-z]-[\w-]{10,}`}, {"xai-", `\w{20,}`}, {"gsk_", `\w{20,}`}, {"hf_", `\w{20,}`}, {"pplx-", `\w{20,}`},
	{"dapi", `[0-9a-f]{32}`}, {"eyJ", `[\w-]{8,}\.[\w-]{8,}\.[\w-]*`}, {"Bearer ", `[\w.~+/=-]{12,}`},
}

const (
	inAddress = `[^\s@/\\:;,<>()"'=]+`
	// An address may be escaped as in a URL, and a password may stand before it.
	address = `(?:` + inAddress + `:)?` + inAddress + `(?:@|%40)` + inAddress + `\.\pL{2,}`
)

// secret matches an e-mail address or a key. A key is a word of its own, so "task-1234" is none.
var secret = func() *regexp.Regexp {
	keys := make([]string, len(keyForms))
	for i, form := range keyForms {
		keys[i] = regexp.QuoteMeta(form.start) + form.rest
	}
	return regexp.MustCompile(`(` + address + `)|(?:^|[^A-Za-z0-9])(` + strings.Join(keys, "|") + `)`)
}()

// telltales marks the first two bytes of each form of key, and the pairs that every address has.
var telltales = func() (seconds [256][256]bool) {
	for _, form := range keyForms {
		seconds[form.start[0]][form.start[1]] = true
	}
	seconds['%']['4'] = true
	for other := range seconds {
		seconds[other]['@'] = true
	}
	return seconds
}()

// mayHoldSecret spares nearly every text the pattern, which is slow.
func mayHoldSecret(text string) bool {
	for i := 1; i < len(text); i++ {
		if !telltales[text[i-1]][text[i]] {
			continue
		}
		if text[i] == '@' || text[i-1] == '%' {
			return true
		}
		for _, form := range keyForms {
			if strings.HasPrefix(text[i-1:], form.start) {
				return true
			}
		}
	}
	return false
}

// Mask gives the text with a digest in the place of each e-mail address and each key. Equal
// secrets get equal digests, so calls can still be grouped by them.
func Mask(text string) string {
	if !mayHoldSecret(text) {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, match := range secret.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(match[2], match[4]), match[1]
		masked.WriteString(text[done:start] + Digest(text[start:end]))
		done = end
	}
	return masked.String() + text[done:]
}

// Digest gives a short name to something that has none but its content. Imports store these
// names, so the rule must not change.
func Digest(content ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, content...))
	return fmt.Sprintf("%x", sum[:12])
}

// StoredForms gives the forms in which traces may hold a label's value: as it stands or, if it is
// private, as an address is, with a digest in the place of some or all of it.
func StoredForms(value string) []string { return []string{value, Mask(value), Digest(value)} }
