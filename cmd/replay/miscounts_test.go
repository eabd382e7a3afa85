package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
)

// A miscount is the right result for an input that a cost tool has got wrong.
type miscount struct {
	Why       string          `json:"why"`
	Args      []string        `json:"args"`
	USD       json.RawMessage `json:"usd"` // null for UNKNOWN
	Calls     *int            `json:"calls"`
	OrNote    string          `json:"or_note"` // a note that matches stands in for USD and Calls
	Groups    *int            `json:"groups"`
	TextHas   string          `json:"text_has"`
	TextLacks string          `json:"text_lacks"`
}

type miscountReport struct {
	Arms []struct {
		Name string              `json:"name"`
		USD  decimal.NullDecimal `json:"usd"`
	} `json:"arms"`
	Traces struct{ Calls int }
	By     struct{ Groups []json.RawMessage }
	Notes  []struct{ Text string }
}

func TestMiscounts(t *testing.T) {
	data := os.Getenv("REPLAY_DATA")
	if data == "" {
		t.Skip("REPLAY_DATA is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(data, "*miscounts", "*", "expect.json"))
	if len(paths) == 0 {
		t.Fatal("REPLAY_DATA holds no miscounts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			var want miscount
			text, err := os.ReadFile(path)
			if err != nil || json.Unmarshal(text, &want) != nil {
				t.Fatalf("%s cannot be read: %v", path, err)
			}
			if faults := want.check(t, filepath.Dir(path)); len(faults) > 0 {
				t.Errorf("%s\n%s", strings.Join(faults, "; "), want.Why)
			}
		})
	}
}

func (want *miscount) check(t *testing.T, dir string) []string {
	run := func(format string) []byte {
		cmd := exec.CommandContext(t.Context(), "replay", slices.Concat([]string{"--format", format, "--prices-at", "recorded"}, want.Args, []string{"in"})...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %s", err, &stderr)
		}
		return out
	}
	var got miscountReport
	if err := json.Unmarshal(run("json"), &got); err != nil {
		t.Fatal(err)
	}
	faults := want.checkTotals(t, &got)
	if want.Groups != nil && len(got.By.Groups) != *want.Groups {
		faults = append(faults, fmt.Sprintf("%d groups, want %d", len(got.By.Groups), *want.Groups))
	}
	if want.TextHas+want.TextLacks == "" {
		return faults
	}
	text := strings.Join(strings.Fields(string(run("table"))), " ")
	if !regexp.MustCompile(want.TextHas).MatchString(text) {
		faults = append(faults, "the report lacks "+want.TextHas)
	}
	if want.TextLacks != "" && regexp.MustCompile(want.TextLacks).MatchString(text) {
		faults = append(faults, "the report says "+want.TextLacks)
	}
	return faults
}

func (want *miscount) checkTotals(t *testing.T, got *miscountReport) (faults []string) {
	for _, note := range got.Notes {
		if want.OrNote != "" && regexp.MustCompile("(?i)"+want.OrNote).MatchString(note.Text) {
			return nil
		}
	}
	if want.Calls != nil && got.Traces.Calls != *want.Calls {
		faults = append(faults, fmt.Sprintf("%d calls, want %d", got.Traces.Calls, *want.Calls))
	}
	if want.USD == nil {
		return faults
	}
	var usd decimal.NullDecimal
	if err := json.Unmarshal(want.USD, &usd); err != nil {
		t.Fatal(err)
	}
	costs := map[string]decimal.NullDecimal{}
	for _, arm := range got.Arms {
		costs[arm.Name] = arm.USD
	}
	for _, name := range []string{"recorded", "repriced"} {
		if cost, found := costs[name]; !found || cost.Valid != usd.Valid || !cost.Decimal.Equal(usd.Decimal) {
			faults = append(faults, fmt.Sprintf("%s costs %v, want %s", name, cost, want.USD))
		}
	}
	return faults
}
