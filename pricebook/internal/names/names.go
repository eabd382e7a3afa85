// Package names says when two spellings name the same model.
package names

import (
	"path"
	"regexp"
	"strings"
)

var aliases = map[string]string{
	"claude-sonnet-4": "claude-sonnet-4-0",
	"claude-opus-4":   "claude-opus-4-0",
	"gpt-5-6":         "gpt-5-6-sol",
	"jev-latest":      "jev-1-13-0",

	"claude-3-5-haiku-latest":  "claude-3-5-haiku",
	"claude-3-5-sonnet-latest": "claude-3-5-sonnet",
	"claude-3-7-sonnet-latest": "claude-3-7-sonnet",
	"deepseek-v4-1-flash":      "deepseek-flash",
	"mistral-medium-2604":      "mistral-medium-3-5",
	"mistral-large-4-0":        "mistral-large-4",
}

var (
	gateway  = regexp.MustCompile(`^anthropic-aigw-[0-9a-f]{8}-`)
	bedrock  = regexp.MustCompile(`^(?:(us|us-gov|eu|apac|au|jp|ca|in|global)\.)?(?:anthropic|openai)\.`)
	snapshot = regexp.MustCompile(`-20\d\d(?:\d{4}|-\d\d-\d\d)$`)
	revision = regexp.MustCompile(`-v(?:1|\d:0)$`)
	// OpenRouter's variants that choose a route or a mode. Those that change the
	// price, such as :free and :online, stay a part of the name.
	variant = regexp.MustCompile(`:(?:beta|thinking|nitro|floor|exacto)$`)

	// OpenCode and OpenRouter write the pro mode of these models into the name. It
	// spends more tokens at the same rates. GPT-5.5 Pro and earlier are other models.
	proMode = regexp.MustCompile(`^(gpt-(?:5-6|6|6-\d)-(?:luna|terra|sol|astra))-pro$`)

	// Anthropic wrote the version first up to Claude 3, and last from Claude 4 on.
	// Hosts write either order for both.
	lateVersionFirst = regexp.MustCompile(`^claude-([4-9](?:-\d)?)-(haiku|sonnet|opus|fable|mythos)\b`)
	earlyVersionLast = regexp.MustCompile(`^claude-(haiku|sonnet|opus)-(3(?:-\d)?)\b`)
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

// Normal gives a name's normal form: its spelling with no date, with nothing that
// a host or a client added, and with its words in the vendor's order.
func Normal(name string) string {
	name = Spelling(snapshot.ReplaceAllString(unhosted(name), ""))
	name = proMode.ReplaceAllString(name, "$1")
	name = lateVersionFirst.ReplaceAllString(name, "claude-$2-$1")
	return Spelling(earlyVersionLast.ReplaceAllString(name, "claude-$2-$1"))
}

// CutFast gives a name without the -fast that ends it, and reports whether it had
// one. A date or a host's mark may follow the -fast.
func CutFast(name string) (base string, found bool) {
	const suffix = "-fast"
	name = strings.ToLower(strings.TrimSpace(name))
	if base, found = strings.CutSuffix(name, suffix); found || !strings.Contains(name, suffix) {
		return base, found
	}
	return strings.CutSuffix(Normal(name), suffix)
}

// Hosted reports whether a name carries a host's marks, such as azure/ or
// us.anthropic.
func Hosted(name string) bool { return Spelling(unhosted(name)) != Spelling(name) }

// InRegion is the region of a Bedrock id with no inference profile. Such a call
// runs in whichever region it is sent to.
const InRegion = "in-region"

// Region gives the region that a Bedrock id or an ARN tells: that of its inference
// profile, such as "us" or "global", or else [InRegion]. It is empty for any other name.
func Region(name string) string {
	host, id := path.Split(strings.ToLower(strings.TrimSpace(name)))
	match := bedrock.FindStringSubmatch(id)
	switch {
	case match == nil || host == "oci/": // Oracle writes its ids as Bedrock does.
		return ""
	case match[1] != "":
		return match[1]
	case strings.Contains(host, "us-gov"):
		return "us-gov"
	}
	return InRegion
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
	return revision.ReplaceAllString(variant.ReplaceAllString(name, ""), "")
}
