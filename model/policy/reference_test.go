package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/policies.md")
	if err != nil {
		t.Fatal(err)
	}
	p := builtinGate(t, "v1.1")
	var table strings.Builder
	table.WriteString("| Key | In v1.1 | Meaning |\n|---|---|---|\n")
	for _, s := range p.Settings() {
		fmt.Fprintf(&table, "| `%s` | `%s` | %s |\n", s.Key, s.Value, s.Help)
	}
	if _, after, found := strings.Cut(string(page), table.String()); !found || strings.HasPrefix(after, "|") {
		t.Errorf("docs/policies.md should hold this table:\n%s", &table)
	}
}
