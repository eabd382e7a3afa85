package scenarios

import "time"

// An agent is a coding agent on one provider. The spreads, in tokens, and the
// rates of misses are rounded from 48,355 calls in public transcripts.
type agent struct {
	provider string

	// main serves the user, helper the subagents and checks, and small the titles.
	// older takes no in-band effort updates.
	main, helper, small, older string

	firstPrompt, sharedPrefix distribution
	output, toolResult        distribution
	reasoningPct              int64 // of output; 0 if the provider does not report it

	lifetime     time.Duration
	longLifetime time.Duration // 0 if the agent never asks for it
	block        int64         // the cache holds whole blocks of so many tokens
	missPerMille int64         // calls that find the cache empty for no visible reason

	compactAbove int64
	compacted    distribution // the prompt after a compaction
}

var agents = []*agent{
	{
		provider: "anthropic",
		main:     "claude-opus-5-5", helper: "claude-sonnet-5-5", small: "claude-haiku-5-5", older: "claude-opus-4-8",

		firstPrompt:  distribution{16200, 23200, 27200, 33600, 42400, 44200, 60000},
		sharedPrefix: distribution{10000, 12000, 15000, 18000, 20000, 24000, 28000},
		output:       distribution{65, 114, 154, 332, 772, 1700, 5800},
		toolResult:   distribution{10, 29, 66, 198, 632, 1700, 9300},

		lifetime: 5 * time.Minute, longLifetime: time.Hour, block: 1, missPerMille: 5,

		compactAbove: 163_000,
		compacted:    distribution{31400, 35300, 45000, 51700, 59000, 73400, 80000},
	},
	{
		provider: "openai",
		main:     "gpt-6.1-sol", helper: "gpt-6.1-terra", small: "gpt-6-luna", older: "gpt-5.6-sol",

		firstPrompt:  distribution{5000, 7200, 12000, 16000, 20400, 25600, 40000},
		sharedPrefix: distribution{2000, 2400, 3100, 3600, 9600, 15700, 23400},
		output:       distribution{31, 57, 98, 208, 389, 701, 2170},
		toolResult:   distribution{10, 44, 61, 235, 1470, 4430, 14500},
		reasoningPct: 36,

		lifetime: 30 * time.Minute, block: 128, missPerMille: 24,

		compactAbove: 228_000,
		compacted:    distribution{16600, 17800, 20000, 22900, 25900, 27300, 30200},
	},
}

// Times and sizes that do not depend on the agent. The pause is measured; the rest
// are chosen so that the gap between calls comes out near the measured one.
var (
	pauseSeconds  = distribution{3, 15, 37, 113, 332, 1340, 14400}
	toolMS        = distribution{50, 150, 400, 1000, 3500, 15000, 120000}
	firstOutputMS = distribution{500, 800, 1100, 1600, 2400, 3800, 9000}
	jevMS         = distribution{90, 130, 170, 230, 320, 480, 1400}
	userMessage   = distribution{5, 15, 30, 70, 200, 600, 3000}
	subagentCalls = distribution{1, 3, 5, 10, 14, 20, 49}
)

const msPerOutputToken = 13

var projects = []string{"billing", "mobile-app", "search", "storefront"}

// gatewayProject sends its calls through a gateway that charges for each.
const gatewayProject = "billing"
