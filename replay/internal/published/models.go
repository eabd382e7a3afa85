package published

// A study is the comparisons that were worked out from one public source.
type study struct {
	source      string
	comparisons []comparison
}

// A comparison is the same tasks run on a dearer and a cheaper model, under one harness. Some
// share their runs, so they are not independent.
type comparison struct {
	dearer, cheaper string
	// work is the cheaper model's real cost, over the cost of the dearer one's runs replayed on it.
	work float64
	// acceptance is the change in the share of tasks passed, in percentage points.
	acceptance float64
}

// studies name a pair of models more than once where it ran on several benchmarks or harnesses.
var studies = []study{
	{"OpenHands/openhands-index-results", []comparison{
		{"gpt-5.5", "gpt-5.4", 0.838, -2.6},
		{"gpt-5.5", "gpt-5.4", 1.026, -12.9},
		{"opus-4-5", "sonnet-4-5", 1.068, -2.4},
		{"opus-4-5", "sonnet-4-5", 1.15, -4.7},
		{"opus-4-5", "sonnet-4-5", 1.165, -9.1},
		{"opus-4-6", "sonnet-4-5", 1.02, 0},
		{"opus-4-6", "sonnet-4-5", 1.169, -2},
		{"opus-4-6", "sonnet-4-5", 1.501, -2.1},
		{"opus-4-6", "sonnet-4-5", 1.762, 0},
		{"opus-4-6", "sonnet-4-5", 3.011, -3},
		{"opus-4-6", "sonnet-4-5", 3.225, -14.3},
	}},
	{"the leaderboard of Datacurve's DeepSWE v1.1", []comparison{
		{"fable-5", "opus-4-8", 0.933, -16.8},
		{"fable-5", "opus-5", 1.324, 4.2},
		{"gpt-5.6-sol", "gpt-5.6-luna", 1.121, -25.1},
		{"gpt-5.6-sol", "gpt-5.6-terra", 0.654, -15.6},
		{"gpt-5.6-terra", "gpt-5.6-luna", 1.714, -9.5},
		{"opus-4-8", "sonnet-4-6", 2.794, -21.8},
		{"opus-4-8", "sonnet-5", 2.89, -3.5},
		{"opus-5", "sonnet-5", 2.037, -24.6},
	}},
	{"the VulcanBench leaderboard", []comparison{
		{"gpt-5.6-sol", "gpt-5.6-luna", 2.013, -47.8},
		{"gpt-5.6-sol", "gpt-5.6-terra", 1.099, -39.1},
		{"gpt-5.6-terra", "gpt-5.6-luna", 1.832, -8.7},
		{"gpt-6-astra", "gpt-6.1-sol", 1.218, 0},
		{"gpt-6-sol", "gpt-6-luna", 0.446, -56.5},
		{"gpt-6.1-sol", "gpt-6.1-terra", 0.778, -34.8},
		{"opus-5-5", "sonnet-5-5", 1.182, -13},
	}},
	{"microsoft/BC-Bench", []comparison{
		{"gpt-5.1-codex-max", "gpt-5.1-codex-mini", 1.958, -5},
		{"opus-4-5", "haiku-4-5", 0.74, -25.6},
		{"opus-4-5", "haiku-4-5", 1.63, -14.5},
		{"opus-4-6", "sonnet-4-6", 1.723, 0.8},
	}},
	{"the SWE-bench leaderboard", []comparison{
		{"gpt-5-mini", "gpt-5-nano", 5.365, -25},
		{"gpt-5", "gpt-5-mini", 0.633, -5.2},
		{"opus-4-0", "sonnet-4-0", 1.642, -2.8},
	}},
}
