package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/replay/replay/model/policy"
)

func TestTheManualListsEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/policies.md")
	if err != nil {
		t.Fatal(err)
	}
	p := builtinGate(t, "v1.1")
	for heading, settings := range map[string][]policy.Setting{"In v1.1": p.Settings(), "Default": policy.OptionalKeys()} {
		var table strings.Builder
		fmt.Fprintf(&table, "| Key | %s | Meaning |\n|---|---|---|\n", heading)
		for _, s := range settings {
			fmt.Fprintf(&table, "| `%s` | `%s` | %s |\n", s.Key, s.Value, s.Help)
		}
		if _, after, found := strings.Cut(string(page), table.String()); !found || strings.HasPrefix(after, "|") {
			t.Errorf("docs/policies.md should hold this table:\n%s", &table)
		}
	}
}
