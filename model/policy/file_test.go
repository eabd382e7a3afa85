package policy_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/replay/replay/model/policy"
)

func TestAFileChangesWhatItExtends(t *testing.T) {
	base := builtinGate(t, "v1.0")
	want := map[string]string{"tiers.openai.fast": "mini", "cooldown_turns": "4", "max_switches": "4", "effort_bands": "[0.1, 0.2, 0.3, 0.4]"}
	const plain = "extends: v1.0\ntiers.openai.fast: mini\ncooldown_turns: 4\nmax_switches: 4\neffort_bands: [0.1, 0.2, 0.3, 0.4]\n"
	for form, text := range map[string]string{
		"plain":        plain,
		"from Windows": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"as UTF-16":    "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"with markers": "%YAML 1.2\n---\n# mine\n" + plain + "...\n",
		"nested, with an alias, and extends last": "tiers:\n  openai:\n    fast: 'mini' # cheap\ncooldown_turns: &n 4\nmax_switches: *n\n" +
			"effort_bands:\n  - 0.1\n  - 0.2\n  - 0.3\n  - 0.4\nextends: v1.0",
		"as JSON": `{"extends": "v1.0", "tiers": {"openai": {"fast": "mini"}}, "cooldown_turns": 4, "max_switches": "4", "effort_bands": [0.1, 0.2, 0.3, 0.4]}`,
	} {
		p, err := policy.Read(strings.NewReader(text), "policies/v1.2.YAML")
		if got := policy.Map(policy.Changes(base.Settings(), p.Settings())); err != nil || p.Name != "v1.2" || !maps.Equal(got, want) {
			t.Errorf("%s: got %q with %v, %v", form, p.Name, got, err)
		}
	}
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	const head = "extends: v1.1\n"
	for text, want := range map[string]string{
		"":                 `p.yaml: key "tiers.anthropic.fast" is not set; set every key, or inherit the rest with a line "extends: NAME"`,
		"upgrade: always":  "is not set",
		"\nextends: v1.11": `p.yaml:2: extends: unknown policy "v1.11"; did you mean "v1.1"?`,
		"extends:v1.1":     "p.yaml:1: not a list of keys",
		"- a\n- b":         "p.yaml:1: not a list of keys",

		head + "\ncooldown_turn: 2":                                       `p.yaml:3: unknown policy key "cooldown_turn"; did you mean "cooldown_turns"?`,
		head + "tiers:\n  openai:\n    fats: x":                           `p.yaml:4: unknown policy key "tiers.openai.fats"; did you mean "tiers.openai.fast"?`,
		head + "upgrade: sometimes":                                       `p.yaml:2: upgrade: unknown value "sometimes"`,
		head + "start_tier:":                                              "p.yaml:2: start_tier: the value is empty",
		head + "effort: off\neffort: turn":                                `p.yaml:3: mapping key "effort" already defined`,
		head + "tiers.openai.fast: a\ntiers: {openai: {fast: b}}":         `p.yaml:3: key "tiers.openai.fast" was already set on line 2`,
		head + "---\n" + head:                                             `p.yaml:3: key "extends" was already set on line 1`,
		head + "tiers:\n\topenai: x":                                      "indented with spaces",
		head + "effort_bands: [0.1, 0.2":                                  "p.yaml:2: ",
		head + "effort_bands: [[0.1]]":                                    `p.yaml:2: key "effort_bands" needs one value or a short list`,
		head + "upgrade: *nothing":                                        `p.yaml:2: key "upgrade" needs one value`,
		head + "a: &a [x, x]\nb: &b [*a, *a]\nc: [*b, *b]":                "an alias may stand only for one value",
		head + "effort_bands: [" + strings.Repeat("0, ", 100) + "0]":      "a short list",
		head + "a: &a x\nb: [" + strings.Repeat("*a, ", 100) + "*a]":      "p.yaml:3: more than 100 aliases",
		head + "a: " + strings.Repeat("[", 30_000):                        "p.yaml:2: nested more than 16 deep",
		head + "a: " + strings.Repeat("{a: ", 10_000):                     "p.yaml:2: nested more than 16 deep",
		head + "a:\n" + strings.Repeat("- ", 10_000):                      "p.yaml:3: nested more than 16 deep",
		head + staircase(200):                                             "nested more than 16 deep",
		head + "#" + strings.Repeat("x", 64<<10-len(head)-len("#")) + "x": "p.yaml: larger than 64 KB",
	} {
		_, err := policy.Read(strings.NewReader(text), "p.yaml")
		wantRefusal(t, text, err, want)
	}
	if _, err := policy.Read(strings.NewReader(head+strings.Repeat("#", 64<<10-len(head))), "p.yaml"); err != nil {
		t.Errorf("a file of exactly 64 KB: %v", err)
	}
}

// staircase nests keys by indentation alone.
func staircase(depth int) string {
	var b strings.Builder
	for i := range depth {
		fmt.Fprintf(&b, "%*sa:\n", i, "")
	}
	return b.String()
}

func wantRoundTrip(t *testing.T, p policy.Policy) {
	t.Helper()
	var file bytes.Buffer
	if err := policy.WriteYAML(&file, p.Settings()); err != nil {
		t.Fatal(err)
	}
	again, err := policy.Read(&file, "again.yaml")
	if err != nil || again.Rules != p.Rules || !slices.Equal(again.Settings(), p.Settings()) {
		t.Errorf("got %v and %q\nfrom %+v", err, policy.Changes(p.Settings(), again.Settings()), p)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, name := range policy.Names() {
		wantRoundTrip(t, builtinGate(t, name))
	}
	for _, name := range []string{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "opus[1m]", "a: b # c", `"quoted" \ name`, "*star", "null", "NULL", "007", "modèle"} {
		p := builtinGate(t, "v1.1")
		if err := p.Set("tiers.openai.fast", name); err != nil {
			t.Fatal(err)
		}
		wantRoundTrip(t, p)
	}
}

func FuzzPolicyFile(f *testing.F) {
	whole, err := os.ReadFile("../../testdata/formats/policy-v1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole)
	f.Add([]byte("extends: v1.1\ntiers.openai.fast: \"a b\"\ncooldown_turns: &n 4\nmax_switches: *n\nidle_reset: 1.5h\n"))
	f.Add([]byte("%YAML 1.2\n---\n? extends\n: !!str v2\neffort_bands:\n- 0\n- |\n  1\n<<: {a: ~}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := policy.Read(bytes.NewReader(data), "p.yaml"); err == nil {
			wantRoundTrip(t, p)
		} else if !strings.HasPrefix(err.Error(), "p.yaml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
