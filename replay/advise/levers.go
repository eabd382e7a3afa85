package advise

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
)

// A lever is a change that is on offer. Choosing fills in its title and settings from one of
// its options, and measuring fills in the rest.
type lever struct {
	report.Lever
	options []option
	// Levers that have the same subject are rivals: a user would pull only one of them.
	subject string
}

// An option is one setting of a lever.
type option struct {
	title    string
	settings map[string]string
	turnOn   []report.AgentSetting
}

// newLever gives nil if there is no option.
func newLever(name, subject string, evidence report.Evidence, options ...option) *lever {
	if len(options) == 0 {
		return nil
	}
	return &lever{Lever: report.Lever{Name: name, Evidence: evidence}, options: options, subject: subject}
}

// levers lists those that could apply to the surveyed sessions, in order of preference. Those
// that risk least come first, and one that needs a proxy follows its rivals.
func (j *job) levers() []*lever {
	models := j.catalogue()
	in := agentsOf(models.providers())
	all := j.serviceTiers(in)
	for _, provider := range models.providers() {
		all = append(all, j.lifetimes(provider, ofProvider(provider.Name, models.ran))...)
	}
	all = slices.Concat(all, []*lever{keepAlive(in)}, models.calibrated(j.Calibration),
		[]*lever{models.newer(), models.smaller(), j.routing(in), j.compactEarlier(in)})
	for _, provider := range models.providers() {
		all = append(all, models.forSubagents(provider.Name))
	}
	// A move that the user ran live may be the very one that a later lever offers.
	var distinct []*lever
	for _, l := range all {
		if l != nil && !slices.ContainsFunc(distinct, l.offersTheSameAs) {
			distinct = append(distinct, l)
		}
	}
	return distinct
}

func (l *lever) offersTheSameAs(other *lever) bool {
	return slices.EqualFunc(l.options, other.options, func(a, b option) bool { return maps.Equal(a.settings, b.settings) })
}

// lifetimes offers a provider's long lifetime, and its short one if any of the models that the
// user ran there wrote at the long one. It offers neither if the costliest of those models has
// no rate for a long write, since a replay would give it the long lifetime for nothing.
func (j *job) lifetimes(p *model.Provider, ran []*model.Spec) []*lever {
	sellsLong := slices.ContainsFunc(ran[0].Prices, func(price model.Price) bool { return price.Rates[model.CacheWriteLong].Valid })
	if p.LongLifetime == p.ShortLifetime || !sellsLong {
		return nil
	}
	offer := func(value string, lifetime time.Duration, claudeCode string) *lever {
		key := "lifetime." + p.Name
		return newLever(value+"-lifetime."+p.Name, key, report.SameWork, option{
			title:    fmt.Sprintf("Cache %s prompts for %s", providerTitle(p.Name), inWords(lifetime)),
			settings: map[string]string{key: value},
			turnOn:   agents{p.Name}.set(claudeCode, report.NeedsProxy),
		})
	}
	levers := []*lever{offer("long", p.LongLifetime, "ENABLE_PROMPT_CACHING_1H=1")}
	if slices.ContainsFunc(ran, func(m *model.Spec) bool { return j.survey.byModel.byValue[m.Name].wroteLong }) {
		levers = append(levers, offer("short", p.ShortLifetime, "FORCE_PROMPT_CACHING_5M=1"))
	}
	return levers
}

func keepAlive(in agents) *lever {
	var options []option
	for _, minutes := range []int{10, 20, 30, 60, 120} {
		options = append(options, option{
			title:    "Ping an idle cache for " + inWords(time.Duration(minutes)*time.Minute),
			settings: map[string]string{"keep_alive": fmt.Sprintf("%dm", minutes)},
			turnOn:   in.set(report.NeedsProxy, report.NeedsProxy),
		})
	}
	return newLever("keep-alive", "keep_alive", report.SameWork, options...)
}

func inWords(d time.Duration) string {
	switch {
	case d == time.Hour:
		return "an hour"
	case d%time.Hour == 0:
		return fmt.Sprintf("%d hours", d/time.Hour)
	}
	return fmt.Sprintf("%g minutes", d.Minutes())
}

// leastRoom is how far a prompt must be able to grow between compactions.
const leastRoom = 20_000

// compactEarlier offers no threshold below 100k, the least that Claude Code takes.
func (j *job) compactEarlier(in agents) *lever {
	sizes, own := j.compactionSizes()
	var options []option
	for _, thousands := range []int64{100, 120, 150, 200, 300, 500} {
		threshold := 1000 * thousands
		if threshold < max(sizes.RestartAnthropic, sizes.RestartOpenAI)+leastRoom {
			continue
		}
		settings := maps.Clone(own)
		settings["compact_above"] = strconv.FormatInt(threshold, 10)
		options = append(options, option{
			title: fmt.Sprintf("Compact above %dk tokens", thousands), settings: settings,
			turnOn: in.set(fmt.Sprintf("CLAUDE_CODE_AUTO_COMPACT_WINDOW=%d", threshold), fmt.Sprintf("model_auto_compact_token_limit = %d", threshold)),
		})
	}
	return newLever("compact-earlier", "compact_above", report.NeedsLiveRuns, options...)
}

// compactionSizes gives the sizes that compactions are taken to have, and the keys of those
// that come from the user's own. An assumption that the user changed is left as it is.
func (j *job) compactionSizes() (sizes policy.Compaction, own map[string]string) {
	sizes, own = j.Assumptions.Compaction, map[string]string{}
	usual, measured := policy.DefaultAssumptions().Compaction, j.survey.compactions.Medians()
	adopt := func(key string, size *int64, usual, measured int64) {
		if measured > 0 && *size == usual {
			*size, own[key] = measured, strconv.FormatInt(measured, 10)
		}
	}
	adopt("compaction.summary_tokens", &sizes.Summary, usual.Summary, measured.Summary)
	adopt("compaction.restart_tokens.anthropic", &sizes.RestartAnthropic, usual.RestartAnthropic, measured.RestartAnthropic)
	adopt("compaction.restart_tokens.openai", &sizes.RestartOpenAI, usual.RestartOpenAI, measured.RestartOpenAI)
	return sizes, own
}

// carefulRouter is the built-in gate that never serves a turn below a confident signal. The
// others save more only by taking that risk.
const carefulRouter = "v2"

const routingLever = "routing"

func (j *job) routing(in agents) *lever {
	router, err := policy.Builtin(carefulRouter)
	laddered := slices.DeleteFunc(slices.Clone(in), func(provider string) bool { return !slices.Contains(router.Ladders(), provider) })
	if err != nil || len(laddered) == 0 {
		return nil
	}
	return newLever(routingLever, mainModel, report.NeedsLiveRuns, option{
		title:    "Route each turn with policy " + carefulRouter,
		settings: policy.Map(policy.Changes(j.base.Settings(), router.Settings())),
		turnOn:   laddered.set(report.NeedsProxy, report.NeedsProxy),
	})
}

func (j *job) serviceTiers(in agents) (levers []*lever) {
	offer := func(tier, title, claudeCode, codex string) {
		levers = append(levers, newLever(tier+"-tier", "service_tier", report.SameWork, option{
			title: title, settings: map[string]string{"service_tier": tier}, turnOn: in.set(claudeCode, codex),
		}))
	}
	if j.survey.whole.causes[speedSurcharge].Sign() > 0 {
		offer("standard", "Stop paying for speed", "CLAUDE_CODE_DISABLE_FAST_MODE=1", "remove service_tier")
	}
	if j.SlowTiers {
		offer("flex", "Use the flex tier, which is slower", report.NeedsProxy, `service_tier = "flex"`)
		offer("batch", "Use the batch tier, which may take a day", report.NeedsProxy, report.NeedsProxy)
	}
	return levers
}
