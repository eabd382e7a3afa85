package traces

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

func labelled(pairs ...string) (opts Options) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		opts.Labels = append(opts.Labels, model.Label{Name: name, Value: value})
	}
	return opts
}

// wantLabels checks how many calls have each value of a label.
func wantLabels(t *testing.T, name string, want map[string]int, paths ...string) {
	t.Helper()
	got := map[string]int{}
	for _, s := range read(t, paths...) {
		for _, c := range s.Calls {
			got[c.Labels.Get(name)]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got the values %v of %s, want %v", got, name, want)
	}
}

func TestCallsKeepTheLabelOfTheirImport(t *testing.T) {
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			dir := t.TempDir()
			ann := save(t, t.TempDir(), "a"+w.extension, w.text(conversation("ann", 4, 7)))
			bob := save(t, t.TempDir(), "b"+w.extension, w.text(conversation("bob", 3, 11)[1:]))
			must(Import(t.Context(), dir, []string{ann}, labelled("Developer=ann")))
			must(Import(t.Context(), dir, []string{bob}, labelled("developer=007")))
			wantLabels(t, "developer", map[string]int{"ann": 4, "007": 2}, dir, ann)
			if done := importPaths(t, dir, ann, bob); done.Added+done.Updated+done.Removed != 0 {
				t.Errorf("the same files with no label gave %+v", done)
			}
			wantLabels(t, "developer", map[string]int{"ann": 4, "007": 2}, dir)
			must(Import(t.Context(), dir, []string{ann}, labelled("developer=cy")))
			importPaths(t, dir, ann)
			wantLabels(t, "developer", map[string]int{"cy": 4, "007": 2}, dir)
		})
	}
}

func TestGivenLabelOutlastsTheFilesOwn(t *testing.T) {
	in, dir := t.TempDir(), t.TempDir()
	table := save(t, in, "a.csv", "team,note,site,"+header+"search,words,oslo,"+oneRow)
	must(Import(t.Context(), dir, []string{table}, labelled("team=ads", "note=trial")))
	importPaths(t, dir, save(t, in, "a.csv", "team,note,site,"+header+"search,words,rome,"+oneRow))
	for name, value := range map[string]string{"team": "ads", "note": "trial", "site": "rome"} {
		wantLabels(t, name, map[string]int{value: 1}, dir)
	}
}

func TestWhatATotalLeavesKeepsTheLabel(t *testing.T) {
	in, dir := t.TempDir(), t.TempDir()
	log := func(input int) string {
		total := fmt.Sprintf(`{"type":"cost-state","sessionId":"s","modelUsage":{"claude-opus-4-6":{"inputTokens":%d}}}`, input)
		return save(t, in, "s.jsonl", answer("s", "a", 1, 5)+total)
	}
	must(Import(t.Context(), dir, []string{log(150_000)}, labelled("developer=ann")))
	importPaths(t, dir, log(250_000))
	wantLabels(t, "developer", map[string]int{"ann": 4}, dir) // the call, and three pieces of 100,000 tokens at most
}

func TestGivenLabelsAreMaskedOrRefused(t *testing.T) {
	table, dir := save(t, t.TempDir(), "a.csv", header+oneRow), t.TempDir()
	must(Import(t.Context(), dir, []string{table}, labelled("developer=ann@example.com", "password=hunter2")))
	wantLabels(t, "developer", map[string]int{model.Digest("ann@example.com"): 1}, dir)
	for path, data := range snapshot(dir) {
		if strings.Contains(data, "example.com") || strings.Contains(data, "hunter2") {
			t.Errorf("%s holds a secret", path)
		}
	}
	for pairs, want := range map[string]string{
		"developer": "a name and a value", "=ann": "a name and a value", "Model=x": `own "model"`, "agent=x": `own "agent"`,
		"a=1,A=2": "two values", "a=x\ny": "one line", "ann@example.com=1": "cannot name",
	} {
		_, err := Import(t.Context(), dir, []string{table}, labelled(strings.Split(pairs, ",")...))
		wantError(t, err, want)
	}
}
