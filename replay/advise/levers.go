package advise

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
)

// A lever is a change that is on offer. Choosing gives it one of its options, and measuring its figures.
type lever struct {
	report.Lever
	options []option
	// milder are the options to try in turn if the chosen one is not recommended.
	milder []option
	// Levers that share a subject are rivals: a user would pull only one of them.
	subjects []string
	// cacheOnly is set if it changes only how long a cache lives, and so has no range in the cost model.
	cacheOnly bool
	// worthPulling is set if it is recommended, or is easy to try and lacks nothing but more sessions.
	worthPulling bool
}

// An option is one setting of a lever.
type option struct {
	title    string
	settings map[string]string
	turnOn   []report.AgentSetting
}

// newLever gives nil if there is no option.
func newLever(name, subject string, evidence report.Evidence, risk string, options ...option) *lever {
	if len(options) == 0 {
		return nil
	}
	return &lever{Lever: report.Lever{Name: name, Evidence: evidence, Risk: risk}, options: options, subjects: []string{subject}}
}

func (l *lever) take(o option) { l.Title, l.Settings, l.TurnOn = o.title, o.settings, o.turnOn }

// with gives a copy that has taken an option.
func (l *lever) with(o option) *lever {
	other := *l
	other.take(o)
	return &other
}

func (l *lever) rivals(other *lever) bool {
	return slices.ContainsFunc(l.subjects, func(subject string) bool { return slices.Contains(other.subjects, subject) })
}

func (l *lever) offersTheSameAs(other *lever) bool {
	return slices.EqualFunc(l.options, other.options, func(a, b option) bool { return maps.Equal(a.settings, b.settings) })
}

// levers lists those that could apply to the recent calls, the least risky first.
func (j *job) levers() (distinct []*lever) {
	var lifetimes, subagents []*lever
	for _, provider := range j.recent.providers() {
		lifetimes, subagents = append(lifetimes, j.lifetimes(provider)...), append(subagents, j.subagentModel(provider))
	}
	for _, l := range slices.Concat(
		lifetimes, []*lever{j.keepAlive()}, j.serviceTiers(), []*lever{j.compactEarlier()}, subagents, j.calibratedModels(),
		[]*lever{j.lowerEffort(), j.otherModels("newer", j.models.newer),
			j.otherModels("smaller", j.models.smaller), j.routing()},
	) {
		// A move that the user ran live may be the very one that a later lever offers.
		if l != nil && !slices.ContainsFunc(distinct, l.offersTheSameAs) {
			distinct = append(distinct, l)
		}
	}
	return distinct
}

func newCacheLever(name, subject string, options ...option) *lever {
	l := newLever(name, subject, report.SameWork, "It changes nothing else.", options...)
	l.cacheOnly = true
	return l
}

func sellsLongLifetime(u *use) bool {
	hasRate := func(price model.Price) bool { return price.Rates[model.CacheWriteLong].Valid }
	return u.model.Provider.LongLifetime != u.model.Provider.ShortLifetime && slices.ContainsFunc(u.model.Prices, hasRate)
}

func longLifetimeLever(provider string) string { return "long-lifetime." + provider }

// lifetimes offers a provider's long lifetime, and its short one if any call wrote at the long one.
func (j *job) lifetimes(provider string) []*lever {
	calls, key := j.usage.on(provider).where(sellsLongLifetime), "lifetime."+provider
	if len(calls) == 0 {
		return nil
	}
	rules := &calls[0].model.Provider
	name := cmp.Or(map[string]string{"anthropic": "Anthropic", "openai": "OpenAI"}[provider], provider)
	forAll := func(value string, lifetime time.Duration) option {
		return option{
			fmt.Sprintf("Cache %s prompts for %s", name, inWords(lifetime)), map[string]string{key: value},
			turnOn(cacheFor{provider, value == "long", value == "long"}, calls),
		}
	}
	long := []option{forAll("long", rules.LongLifetime)}
	// Subagents seldom pause, so the dearer writes may be wasted on them.
	mainOnly := turnOn(cacheFor{provider: provider, mainLong: true}, calls)
	if calls.has(inSubagent) && slices.ContainsFunc(mainOnly, report.AgentSetting.Exists) {
		long = append(long, option{
			fmt.Sprintf("Cache %s main threads for %s", name, inWords(rules.LongLifetime)),
			map[string]string{key: "long", "subagent_" + key: "short"}, mainOnly,
		})
	}
	levers := []*lever{newCacheLever(longLifetimeLever(provider), key, long...)}
	if calls.has(func(u *use) bool { return u.WroteLong }) {
		levers = append(levers, newCacheLever("short-lifetime."+provider, key, forAll("short", rules.ShortLifetime)))
	}
	return levers
}

// keepAlive is a rival of every lifetime, since both are ways of outlasting a pause.
func (j *job) keepAlive() *lever {
	var options []option
	for _, minutes := range []int{10, 20, 30, 60, 120} {
		options = append(options, option{
			"Ping an idle cache for " + inWords(time.Duration(minutes)*time.Minute),
			map[string]string{"keep_alive": fmt.Sprintf("%dm", minutes)}, turnOn(useProxy{}, j.usage),
		})
	}
	l := newCacheLever("keep-alive", "keep_alive", options...)
	for _, provider := range j.usage.providers() {
		l.subjects = append(l.subjects, "lifetime."+provider)
	}
	return l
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

func (j *job) serviceTiers() (levers []*lever) {
	offer := func(tier, title, risk string, lines []report.AgentSetting) {
		levers = append(levers, newLever(tier+"-tier", "service_tier", report.SameWork, risk,
			option{title, map[string]string{"service_tier": tier}, lines}))
	}
	if fast := j.usage.where(func(u *use) bool { return u.SpeedSurcharge().Sign() > 0 }); len(fast) > 0 {
		offer("standard", "Stop paying for speed", "Answers will come more slowly.", turnOn(useTier("standard"), fast))
	}
	if j.SlowTiers {
		offer("flex", "Use the flex tier", "Answers will come late, and some requests may be refused.",
			turnOn(useTier("flex"), j.usage))
		offer("batch", "Use the batch tier", "An answer may take a day.", turnOn(useProxy{}, j.usage))
	}
	return levers
}

const compactionLever = "compact-earlier"

// compactEarlier lists its thresholds from the boldest to the mildest.
func (j *job) compactEarlier() *lever {
	const leastRoom = 20_000 // by which a prompt must be able to grow between compactions
	sizes, own := j.compactionSizes()
	var options []option
	for _, thousands := range []int64{100, 120, 150, 200, 300, 500} {
		threshold := 1000 * thousands
		if threshold < max(sizes.RestartAnthropic, sizes.RestartOpenAI)+leastRoom {
			continue
		}
		settings := maps.Clone(own)
		settings["compact_above"] = strconv.FormatInt(threshold, 10)
		calls := j.usage.where(func(u *use) bool { return u.largestPrompt > threshold })
		options = append(options, option{
			fmt.Sprintf("Compact above %dk tokens", thousands), settings, turnOn(compactAbove(threshold), calls),
		})
	}
	return newLever(compactionLever, "compact_above", report.NeedsLiveRuns, "The agent will remember less.", options...)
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

// lowerEffort offers one level below the recorded effort that cost most. Each further level would
// save more, and so always be chosen, at a loss in tasks passed that no replay can weigh.
func (j *job) lowerEffort() *lever {
	recorded := j.recent.where(func(u *use) bool {
		return u.effort != model.NoEffort && u.model.Efforts.Highest != model.NoEffort
	})
	usual := cmp.Or(dearestFirst(recorded, func(u *use) model.Effort { return u.effort })...)
	if usual <= model.Low {
		return nil
	}
	lower, calls := usual-1, recorded.ofAgentsThat(func(u *use) bool { return u.effort >= usual })
	return newLever("lower-effort", "max_effort", report.NeedsLiveRuns,
		effortRisk(usual, lower),
		option{
			fmt.Sprintf("Use %s effort, not %s", lower, usual),
			map[string]string{"max_effort": lower.String(), "max_effort_for": "recorded"},
			turnOn(capEffort(lower), calls),
		})
}

// mainModel is the subject of the levers that choose the main thread's model.
const mainModel = "model"

// otherModels offers to replace each model that makes up a fiftieth of the recent bill or more.
func (j *job) otherModels(adjective string, replacement func(*model.Spec) *model.Spec) *lever {
	moves, settings := replaceModels{}, map[string]string{}
	var targets []*model.Spec
	replaced := map[*model.Spec][]string{}
	for _, from := range j.recent.models() {
		to, cost := replacement(from), j.recent.where(func(u *use) bool { return u.model == from }).cost()
		if to == nil || cost.Times(50).Less(j.recent.cost()) {
			continue
		}
		if replaced[to] == nil {
			targets = append(targets, to)
		}
		moves[from], settings["replace."+from.Name], replaced[to] = to, to.Name, append(replaced[to], from.Name)
	}
	if len(moves) == 0 {
		return nil
	}
	var words []string
	for _, to := range targets {
		words = append(words, strings.Join(replaced[to], " and ")+" to "+to.Name)
	}
	l := newLever(adjective+"-models", mainModel, report.NeedsLiveRuns, modelRisk(moves), option{
		fmt.Sprintf("Use %s models (%s)", adjective, strings.Join(words, ", ")), settings, j.moveAgents(moves),
	})
	// A model is replaced in subagents too.
	for _, provider := range j.recent.providers() {
		if from, to := j.subagentMove(provider); to != nil && moves[from] == to {
			l.Includes = append(l.Includes, "subagent-model."+provider)
		}
	}
	return l
}

// moveAgents gives a line for each agent that ran any of the models that are replaced.
func (j *job) moveAgents(moves replaceModels) []report.AgentSetting {
	return turnOn(moves, j.recent.ofAgentsThat(func(u *use) bool { return moves[u.model] != nil }))
}

func inSubagent(u *use) bool { return u.subagent }

// subagentMove goes one line down from the model that a provider's subagents spent most on, if it can.
func (j *job) subagentMove(provider string) (from, to *model.Spec) {
	if from = cmp.Or(j.recent.on(provider).where(inSubagent).models()...); from != nil {
		to = j.models.smaller(from)
	}
	return from, to
}

func (j *job) subagentModel(provider string) *lever {
	from, to := j.subagentMove(provider)
	if to == nil {
		return nil
	}
	key, calls := "subagent_model."+provider, j.recent.on(provider).where(inSubagent)
	return newLever("subagent-model."+provider, key, report.NeedsLiveRuns, modelRisk(replaceModels{from: to}), option{
		fmt.Sprintf("Run subagents on %s (not %s)", to.Name, from.Name),
		map[string]string{key: to.Name}, turnOn(runSubagentsOn{to}, calls),
	})
}

// calibratedModels offers each move from one model to another that the user has run live.
func (j *job) calibratedModels() (levers []*lever) {
	if j.Calibration == nil {
		return nil
	}
	for _, arm := range j.Calibration.Arms {
		if arm.Served == nil {
			continue
		}
		from, to := j.Book.Lookup(arm.Recorded.Model), j.Book.Lookup(arm.Served.Model)
		if to != nil && to != from && isQuotable(to.Name) && slices.Contains(j.recent.models(), from) {
			levers = append(levers, newLever("calibrated-model."+arm.Name, mainModel, report.NeedsLiveRuns,
				modelRisk(replaceModels{from: to}),
				option{
					"Use " + to.Name + " for " + from.Name, map[string]string{"replace." + from.Name: to.Name},
					j.moveAgents(replaceModels{from: to}),
				}))
		}
	}
	return levers
}

// carefulRouter is the built-in gate that never serves a turn below a confident signal. The
// others save more only by taking that risk.
const carefulRouter = "v2"

const routingLever = "routing"

func (j *job) routing() *lever {
	router, err := policy.Builtin(carefulRouter)
	calls := j.recent.where(func(u *use) bool { return slices.Contains(router.Ladders(), u.model.Provider.Name) })
	if err != nil || len(calls) == 0 {
		return nil
	}
	return newLever(routingLever, mainModel, report.NeedsLiveRuns, "On its smaller models, fewer tasks may pass.", option{
		"Route each turn with policy " + carefulRouter, policy.Map(policy.Changes(j.base.Settings(), router.Settings())),
		turnOn(useProxy{}, calls),
	})
}
