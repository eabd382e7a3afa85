// Package names says when two spellings name the same model.
package names

import (
	"regexp"
	"strings"
)

var aliases = map[string]string{
	"claude-sonnet-4": "claude-sonnet-4-0",
	"claude-opus-4":   "claude-opus-4-0",
	"gpt-5-6":         "gpt-5-6-sol",
	"jev-latest":      "jev-1-13-0",
}

var (
	gateway  = regexp.MustCompile(`^anthropic-aigw-[0-9a-f]{8}-`)
	bedrock  = regexp.MustCompile(`^(?:(us|us-gov|eu|apac|au|jp|ca|global)\.)?anthropic\.`)
	snapshot = regexp.MustCompile(`-20\d\d(?:\d{4}|-\d\d-\d\d)$`)
)

// Spelling gives a name with only what never matters evened out: padding, case,
// dots for dashes, and aliases.
func Spelling(name string) string {
	name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), ".", "-")
	if full, ok := aliases[name]; ok {
		return full
	}
	return name
}

// Normal gives a name's normal form: its spelling with no date, and with nothing
// that a host or a client added.
func Normal(name string) string {
	return Spelling(snapshot.ReplaceAllString(unhosted(name), ""))
}

// Hosted reports whether a name carries a host's marks, such as azure/ or
// us.anthropic.
func Hosted(name string) bool { return Spelling(unhosted(name)) != Spelling(name) }

// Region gives the region of the Bedrock inference profile in a name or an ARN,
// such as "us" or "global". It is empty if the name holds no profile.
func Region(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if match := bedrock.FindStringSubmatch(name[strings.LastIndexByte(name, '/')+1:]); match != nil {
		return match[1]
	}
	return ""
}

func unhosted(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	if open := strings.LastIndexByte(name, '['); open >= 0 && strings.HasSuffix(name, "]") {
		name = name[:open]
	}
	name = gateway.ReplaceAllString(name, "")
	name = name[strings.LastIndexByte(name, '/')+1:]
	name = strings.TrimPrefix(strings.TrimPrefix(name, "databricks-"), "system.ai.")
	name = bedrock.ReplaceAllString(name, "")
	name, _, _ = strings.Cut(name, "@")
	name, _, _ = strings.Cut(name, "-colo-on-")
	return strings.TrimSuffix(strings.TrimSuffix(name, "-v1:0"), "-v1")
}
