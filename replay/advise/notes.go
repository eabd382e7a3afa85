package advise

import (
	"slices"
	"strings"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/internal/evidence"
	"github.com/replay/replay/replay/internal/thread"
)

// trustedSessions is the number of sessions from which an interval is known to hold the truth
// nine times in ten.
const trustedSessions = 30

// aboutRouters are the codes of the engine's notes that say nothing of the recorded bill.
var aboutRouters = []string{"quality", "unrouted", "inverted-ladder", "unreleased-model", "no-turns", "standard-rate"}

// notes gives the caveats, the most important first.
func (j *job) notes(a *report.Advice, found *evidence.Evidence) []report.Note {
	var n report.Notes
	n.Add("api-prices", "All figures are API prices. A flat subscription is not modelled.")
	switch held := a.HeldOutSessions; {
	case held == 0:
		n.Add("few-sessions", "It takes %d sessions to hold some out, and these traces have %d. "+
			"The settings were chosen on the very sessions that they are reported on, which flatters them, "+
			"so none is recommended.", sampleSessions, a.Traces.Sessions)
	case held < trustedSessions:
		n.Add("few-sessions", "With only %d held-out sessions, a 95%% interval may hold the truth less than 90%% of the time.",
			held)
	}
	if p := j.period; p.olderSessions > 0 {
		n.Add("older-sessions",
			"Advice is about the calls from %s on, which leaves out %d older sessions. --since sets another period.",
			thread.DayOf(p.since, j.Zone), p.olderSessions)
	}
	if p := j.period; p.undatedCalls > 0 {
		n.Warn("undated",
			"%d calls have no date, so they belong to no period and are left out. For advice on them, name their files alone.",
			p.undatedCalls)
	}
	j.noteCompactions(&n, found.Providers())
	for _, l := range a.Levers {
		if l.Sessions < a.Traces.Sessions {
			n.Add("left-out",
				"%d sessions are left out of the saving of %s, because some of their calls could not be priced alike.",
				a.Traces.Sessions-l.Sessions, l.Name)
		}
	}
	for _, g := range []struct {
		label string
		*groups
	}{{"project", &j.survey.byProject}, {"model", &j.survey.byModel}, {"the label of --by", &j.survey.byLabel}} {
		if g.tooMany {
			n.Warn("too-many-values", "The bill is not broken down by %s, which has more than %d values.",
				g.label, thread.MaxGroups)
		}
	}
	return slices.Concat(n, found.CalibrationNotes(), billNotes(found))
}

func (j *job) noteCompactions(n *report.Notes, providers []string) {
	sizes, own := j.compactionSizes()
	size := func(key string, tokens int64) string {
		if own["compaction."+key] == "" {
			return report.Sprintf("%d (assumed)", tokens)
		}
		return report.Sprintf("%d (from your own compactions)", tokens)
	}
	var restarts []string
	if slices.ContainsFunc(providers, func(p string) bool { return p != "openai" && p != "unlisted" }) {
		restarts = append(restarts, "at "+size("restart_tokens.anthropic", sizes.RestartAnthropic))
	}
	if slices.Contains(providers, "openai") {
		restarts = append(restarts, "on OpenAI at "+size("restart_tokens.openai", sizes.RestartOpenAI))
	}
	if len(restarts) > 0 {
		n.Add("compaction", "In tokens, a compaction's summary is %s, and the prompt restarts %s.",
			size("summary_tokens", sizes.Summary), strings.Join(restarts, ", or "))
	}
}

// billNotes gives the engine's caveats on the recorded bill and on the input. It tells of UNKNOWN
// costs for each arm, and that of recorded comes first and is enough.
func billNotes(found *evidence.Evidence) (notes []report.Note) {
	told := false
	for _, note := range found.Notes(recorded) {
		if !slices.Contains(aboutRouters, note.Code) && (note.Code != "unknown" || !told) {
			notes = append(notes, note)
		}
		told = told || note.Code == "unknown"
	}
	return notes
}
