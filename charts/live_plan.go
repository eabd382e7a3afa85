package charts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

func planPage(p *report.Plan) *doc.Document {
	arms := policyList(p.Provenance.Policies)
	d := &doc.Document{Kind: "live-plan", Title: "Live experiment on " + arms.name(p.Subject), Sheet: scheduleSheet(p)}
	terms := planTerms(p, arms)
	next := "Keep the JSON as the frozen plan (-o plan.json), and fill in the CSV as the runs are made (-o runs.csv)."
	if p.Preset == "calibration" {
		d.Title, terms = "Live runs for a calibration", nil
		next = `Fill in accepted and session in the CSV (-o runs.csv) as the runs are made, ` +
			`and give it to "replay live calibrate" with the same policy flags.`
	}
	d.Add(
		doc.Headline{Text: report.Sprintf("%s: %s, %s, %s, %s.", show.Count(len(p.Schedule), "run"),
			show.Count(len(p.Tasks), "task"),
			show.Count(len(p.Arms), "arm"), show.Count(p.Repeats, "repeat"), show.List(p.Caches))},
		doc.Asidef("%s%s", next, changes(&p.Provenance)),
		doc.Section("Models", fixedModels(p)),
		doc.Section("Frozen", terms),
		doc.Section("Tasks", taskTable(p.Tasks)),
		doc.Section("Notes", doc.Notes(p.Notes)),
		doc.Section("Schedule", scheduleTable(p)),
		provenance(&p.Header, &p.Provenance),
	)
	return d
}

// scheduleSheet is the table that a verdict reads, with its results left to fill in.
func scheduleSheet(p *report.Plan) doc.Sheet {
	tasks := map[string]report.Task{}
	for _, task := range p.Tasks {
		tasks[task.ID] = task
	}
	type row struct {
		report.Slot
		order int
	}
	var rows []row
	for i, slot := range p.Schedule {
		rows = append(rows, row{slot, i + 1})
	}
	return doc.SheetOf(slices.Values(rows), func(r row) []doc.Cell {
		task := tasks[r.Task]
		cells := []doc.Cell{
			doc.Exact("order", r.order),
			doc.Exact("task", r.Task),
			doc.Exact("arm", r.Arm),
			doc.Exact("repeat", r.Repeat),
			doc.Exact("cache", r.Cache),
			doc.Exact("source", task.Source),
			doc.Exact("difficulty", task.Difficulty),
			doc.Exact("critical", task.Critical),
		}
		for _, result := range []string{"accepted", "cost_usd", "session", "hidden_tests", "review", "retries",
			"rework", "takeovers", "latency_ms"} {
			cells = append(cells, doc.Exact(result, nil))
		}
		return cells
	})
}

func planTerms(p *report.Plan, arms policyList) *doc.Table {
	t := newFacts("Term")
	t.add("arm on trial", arms.name(p.Subject))
	t.add("other arms", strings.Join(slices.DeleteFunc(slices.Clone(p.Arms),
		func(arm string) bool { return arm == p.Subject }), ", "))
	if len(p.Baselines) > 0 {
		t.add("baselines", strings.Join(p.Baselines, ", "))
	}
	t.add("margin", report.Sprintf("%v points of acceptance", p.MarginPP))
	if p.TasksNeeded != nil {
		t.add("tasks needed", report.Sprintf("about %d, if %v%% of pairs disagree", *p.TasksNeeded, p.DisagreePct))
	}
	t.add("prices", "as of "+p.Provenance.PricesAt)
	t.add("seed", report.Sprintf("%d", p.Provenance.Seed))
	for _, key := range slices.Sorted(maps.Keys(p.Frozen)) {
		if row := t.add(key, cmp.Or(p.Frozen[key], "not stated")); p.Frozen[key] == "" {
			row.Tone = doc.Caution
		}
	}
	return t.Table
}

// fixedModels says what each fixed arm is to be run on, by the first policy's ladders.
func fixedModels(p *report.Plan) *doc.Table {
	if len(p.Provenance.Policies) == 0 {
		return nil
	}
	keys := p.Provenance.Policies[0].Keys
	tiers := map[string]model.Tier{report.FixedStrong: model.Strong, report.FixedBalanced: model.Balanced,
		report.FixedCheap: model.Fast}
	t := doc.NewTable()
	for _, arm := range p.Arms {
		var models []string
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if tier, fixed := tiers[arm]; fixed && keys[key] != "" && strings.HasPrefix(key, "tiers.") &&
				strings.HasSuffix(key, "."+tier.String()) {
				provider := strings.TrimSuffix(strings.TrimPrefix(key, "tiers."), "."+tier.String())
				models = append(models, provider+": "+keys[key])
			}
		}
		if len(models) > 0 {
			t.Add(
				doc.Text("Arm", arm),
				doc.Text("Effort", keys["base_effort"]),
				doc.Text("Model, by provider", strings.Join(models, "; ")),
			)
		}
	}
	return t
}

func taskTable(tasks []report.Task) *doc.Table {
	t := doc.NewTable()
	t.Most = 50
	for _, task := range tasks {
		t.Add(
			doc.Text("Task", task.ID),
			doc.Text("Work", task.Title),
			doc.Text("Accept if", task.Accept),
			doc.Text("Source", task.Source),
			doc.Text("Difficulty", task.Difficulty),
			doc.Text("Critical", show.If(task.Critical != nil && *task.Critical, "yes")),
		)
	}
	return t
}

// scheduleTable gives a row to the arms of each repeat, in their order.
func scheduleTable(p *report.Plan) *doc.Table {
	t := doc.NewTable()
	t.Most = 50
	for block := range slices.Chunk(p.Schedule, max(1, len(p.Arms))) {
		var order []string
		for _, slot := range block {
			order = append(order, slot.Arm)
		}
		t.Add(
			doc.Text("Task", block[0].Task),
			doc.Int("Repeat", block[0].Repeat),
			doc.Text("Cache", block[0].Cache),
			doc.Text("Order of arms", strings.Join(order, ", ")),
		)
	}
	return t
}
