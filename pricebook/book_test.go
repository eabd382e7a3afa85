package pricebook_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
)

func facts(s *model.Spec) string {
	return fmt.Sprintf("%s %v/%v window %d, tokenizer %v, %v-%v, in band %t, %v", s.Provider.Name,
		s.Provider.ShortLifetime.Minutes(), s.Provider.LongLifetime.Hours(),
		s.Window, s.Tokenizer, s.Efforts.Lowest, s.Efforts.Highest, s.InBandEffort, s.Services)
}

func TestBuiltinFacts(t *testing.T) {
	const claude, gpt, usual = "anthropic 5/1 window ", "openai 30/12 window ", "map[batch:0.5 fast:2 flex:0.5 priority:2"
	for name, want := range map[string]string{
		"claude-haiku-4-5":  claude + "200000, tokenizer 1.2, -, in band false, map[batch:0.5]",
		"claude-sonnet-4-5": claude + "1000000, tokenizer 1.2, -, in band false, map[batch:0.5]",
		"claude-opus-4-5":   claude + "200000, tokenizer 1.2, low-max, in band false, map[batch:0.5]",
		"claude-sonnet-4-6": claude + "1000000, tokenizer 1.2, low-max, in band false, map[batch:0.5]",
		"claude-opus-4-8":   claude + "1000000, tokenizer 1.56, low-max, in band false, map[batch:0.5 fast:2]",
		"claude-sonnet-5":   claude + "1000000, tokenizer 1.56, low-max, in band false, map[batch:0.5]",
		"claude-opus-5-6":   claude + "1000000, tokenizer 1.56, low-max, in band true, map[batch:0.5]",
		"gpt-5-mini":        gpt + "272000, tokenizer 1, low-xhigh, in band false, map[batch:0.5 fast:1.8 flex:0.5 priority:1.8]",
		"gpt-5.4-nano":      gpt + "272000, tokenizer 1, low-xhigh, in band false, " + usual + "]",
		"gpt-5.5":           gpt + "922000, tokenizer 1, low-xhigh, in band false, map[batch:0.5 fast:2.5 flex:0.5 priority:2.5]",
		"gpt-5.6":           gpt + "922000, tokenizer 1, low-max, in band false, " + usual + "]",
		"gpt-6-astra":       gpt + "922000, tokenizer 1, low-max, in band true, " + usual + " ultrafast:6]",
	} {
		if got := facts(pricebook.Builtin().Lookup(name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestLookupNeverGoesByResemblance(t *testing.T) {
	book := pricebook.Builtin()
	if spec := book.Lookup("claude-haiku-4-5"); spec == nil || spec != book.Lookup("us.anthropic.claude-haiku-4-5-20251001-v1:0") {
		t.Error("two names of Haiku 4.5 give different specs")
	}
	for _, name := range []string{"", "gpt-5.5-nano", "claude-opus", "claude-opus-4-6-slow", "codex-auto-review"} {
		if spec := book.Lookup(name); spec != nil {
			t.Errorf("%q is taken for %s", name, spec.Name)
		}
	}
	if err := book.Unknown("claude-opsu-5"); !strings.Contains(err.Error(), `did you mean "claude-opus-5"`) {
		t.Error(err)
	}
}

func TestANameMayAskForFastMode(t *testing.T) {
	book, _ := overlay(t, pricebook.Builtin(), "model,input,output,services\n"+
		"gpt-5.4-fast,9,9,\ngrok-4,3,15,\ngrok-4-fast,0.2,0.5,\nacme,1,2,fast=3\n")
	for _, c := range []struct{ name, recorded, model, tier string }{
		{"gpt-5.5-fast", "", "gpt-5.5", "fast"},
		{"gpt-5.5-fast", "default", "gpt-5.5", "default"},
		{"gpt-5.5", "flex", "gpt-5.5", "flex"},
		{"gpt-5.5", "", "gpt-5.5", ""},
		{" GPT-5.6-Fast ", "", "gpt-5.6-sol", "fast"},
		{"claude-opus-4-8-fast[1m]", "", "claude-opus-4-8", "fast"},
		{"anthropic/claude-4.6-opus-fast-20260407", "", "claude-opus-4-6", "fast"},
		{"claude-opus-4-8-20260528-fast", "", "claude-opus-4-8", "fast"},
		{"acme-fast", "", "acme", "fast"},
		{"gpt-5.4-fast", "", "gpt-5.4-fast", ""},
		{"grok-4-fast", "", "grok-4-fast", ""},
		{"grok-code-fast-1", "", "grok-code-fast-1", ""},
		{"grok-4.5-fast", "", "unlisted", ""},
		{"glm-5.2-fast", "", "unlisted", ""},
		{"gpt-9-fast", "", "unlisted", ""},
		{"gpt-5.5-fast-fast", "", "unlisted", ""},
	} {
		got := "unlisted"
		if spec := book.Lookup(c.name); spec != nil {
			got = spec.Name
		}
		if tier := book.ServiceTier(c.name, c.recorded); got != c.model || tier != c.tier {
			t.Errorf("%q, recorded at %q, is %s at %q; want %s at %q", c.name, c.recorded, got, tier, c.model, c.tier)
		}
	}
	doubled, err := book.Scale("gpt-5.5-fast", decimal.NewFromInt(2))
	if err != nil || ratesOf(doubled, "gpt-5.5") != "10 1 - - 60" {
		t.Errorf("scaling by that name does not reach the model: %v", err)
	}
}

func TestScale(t *testing.T) {
	book := pricebook.Builtin()
	half, err := book.Scale("GPT-5.4", decimal.New(5, -1))
	if err != nil {
		t.Fatal(err)
	}
	price := half.Lookup("gpt-5.4").Prices[0]
	if got := show(price.Rates) + ", " + show(price.LongRates) + ", " + price.Source; got != "1.25 0.125 - - 7.5, 2.5 0.25 - - 11.25, built-in x 0.5" {
		t.Error(got)
	}
	if ratesOf(book, "gpt-5.4") != "2.5 0.25 - - 15" || half.Lookup("gpt-5.5") != book.Lookup("gpt-5.5") {
		t.Error("more than the copy's one model changed")
	}
	if _, err := book.Scale("gpt-5.4", decimal.NewFromInt(-1)); err == nil {
		t.Error("a negative factor is taken")
	}
	if _, err := book.Scale("gpt-9", decimal.NewFromInt(1)); !errors.As(err, new(*model.UnknownNameError)) {
		t.Errorf("an unlisted model gives %v", err)
	}
}

func TestWrittenBookLoadsBack(t *testing.T) {
	table := written(t, pricebook.Builtin())
	if again, warnings := overlay(t, pricebook.Builtin(), table); written(t, again) != table || len(warnings) > 0 {
		t.Errorf("the book changed, or warns %q", warnings)
	}
}

func TestFirstFormatLoadsWhole(t *testing.T) {
	file := readFile(t, "../testdata/formats/prices-v1.csv")
	book, warnings := overlay(t, pricebook.Builtin(), file)
	if got := written(t, book, "acme-large", "acme-small"); got != file || len(warnings) > 0 {
		t.Errorf("got\n%s%q", got, warnings)
	}
}

func TestMissingLineLoadsOnlyOnceFilledIn(t *testing.T) {
	line := pricebook.MissingLine("=odd, name")
	if _, _, err := pricebook.Builtin().Overlay(strings.NewReader(line), "file"); err == nil {
		t.Error("the placeholders pass for rates")
	}
	book, _ := overlay(t, pricebook.Builtin(), strings.ReplaceAll(line, "?", "2"))
	if got := ratesOf(book, "=odd, name"); got != "2 2 2 2 2" {
		t.Error(got)
	}
}

func TestSpecsFromJSONStandInForTheListedOnes(t *testing.T) {
	builtin := pricebook.Builtin()
	var stored []*model.Spec
	for _, name := range builtin.Names() {
		text, err := json.Marshal(builtin.Lookup(name))
		spec := new(model.Spec)
		if err := errors.Join(err, json.Unmarshal(text, spec)); err != nil {
			t.Fatal(err)
		}
		stored = append(stored, spec)
	}
	if written(t, builtin.With(stored...)) != written(t, builtin) {
		t.Error("a spec lost something in JSON")
	}
	opus, hosted := &model.Spec{Name: "claude-opus-4-6"}, &model.Spec{Name: "azure/gpt-5"}
	book := builtin.With(opus, hosted)
	if book.Lookup("claude-opus-4.6[1m]") != opus || book.Lookup("azure/gpt-5") != hosted {
		t.Error("a spec is not found under its name")
	}
	if builtin.Lookup(opus.Name) == opus || book.Lookup("gpt-5") != builtin.Lookup("gpt-5") {
		t.Error("more than the copy's named models changed")
	}
}
