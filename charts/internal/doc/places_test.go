package doc

import "testing"

func TestCommentNamesNoPlace(t *testing.T) {
	t.Setenv("HOME", "/srv/carol")
	for text, want := range map[string]string{
		"/home/ann/logs/a.jsonl:3: the line is cut short":     "…/a.jsonl:3: the line is cut short",
		`in C:\Users\Ann Lee\logs\a.jsonl and /tmp/b.csv`:     "in …/a.jsonl and …/b.csv",
		"(12 in /var/my logs/a.jsonl and 2 more files)":       "(12 in …/a.jsonl and 2 more files)",
		"projects/-Users-ann-shop/a.jsonl":                    "projects/~-shop/a.jsonl",
		"backup/home/ann/a.csv":                               "backup/~/a.csv",
		"carol/a.csv":                                         "…/a.csv",
		"logs/a.csv, input/output, $3 / 1M, pick with /model": "logs/a.csv, input/output, $3 / 1M, pick with /model",
		"https://example.com/a/b":                             "https://example.com/a/b",
	} {
		if got := withoutPlaces(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestALineToPasteKeepsTheFileThatItGoesIn(t *testing.T) {
	got := markdownSteps(Steps{{Text: "Compact.", Lines: []Line{
		{Words: "Codex, in ~/.codex/config.toml:", Code: "a = 1"}, {Words: "Also pick /home/ann/model"},
	}}})
	if want := "1. Compact.\n    - Codex, in \\~/.codex/config.toml: ` a = 1 `\n    - Also pick …/model"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
