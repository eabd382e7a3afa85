package pricebook

import (
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// The vendors' list prices, in USD per million tokens. Rates stand in this order:
//
//	input, cache read, cache write, long cache write, output
//
// When a price changes, end its period and add another: old traces pay the old one.

// checkedOn is the day on which the catalogue was last held against the vendors' pages.
const checkedOn = "2026-12-25"

func claudeModels() []*model.Spec {
	early := anthropic.window(200_000)
	early.Tokenizer = oldClaudeTokens
	before45 := early.withoutRegionalPremium()
	v45 := early.effortsUpTo(model.Max)
	v46 := v45.window(1_000_000)
	v47 := v46
	v47.Tokenizer = claudeTokens
	inBand := v47
	inBand.InBandEffort = true // assumed for 5.6
	fastMode := anthropic.Provider.Services
	firstFastMode := multipliers{"fast": decimal.NewFromInt(6)}

	sonnet3 := costs("3 0.3 3.75 6 15")
	sonnet3Tiered := sonnet3.above(200_000, "6 0.6 7.5 12 22.5")
	sonnet5 := costs("2 0.2 2.5 4 10")
	sonnet55 := costs("2 0.1 2.5 4 10")
	opus4 := costs("15 1.5 18.75 30 75")
	opus45 := costs("5 0.5 6.25 10 25")
	opus55 := costs("4 0.2 5 8 20")
	fable5 := costs("10 1 12.5 20 50")
	fable51 := costs("10 0.25 12.5 20 50")
	fable52 := costs("8 0.2 10 16 40")
	const tierUnconfirmed = "no second source confirms the rates above 200k tokens"
	const tierWasBeta = "prompts above 200k tokens were a beta, and Anthropic no longer lists their rates"

	return []*model.Spec{
		before45.model("claude-3-5-haiku", costs("0.8 0.08 1 1.6 4")),
		early.model("claude-haiku-4-5", costs("1 0.1 1.25 2 5")),
		inBand.model("claude-haiku-5-5",
			costs("0.1 0.01 0.125 0.2 0.5").above(100_000, "0.5 0.05 0.625 1 2.5").from("2026-10-07")),

		before45.model("claude-3-5-sonnet", sonnet3),
		before45.model("claude-3-7-sonnet", sonnet3),
		before45.window(1_000_000).model("claude-sonnet-4-0", sonnet3Tiered.doubt(tierWasBeta)),
		early.window(1_000_000).model("claude-sonnet-4-5", sonnet3Tiered.doubt(tierWasBeta)),
		v46.model("claude-sonnet-4-6",
			sonnet3Tiered.through("2026-03-12").doubt(tierUnconfirmed),
			sonnet3.from("2026-03-13")),
		v47.model("claude-sonnet-5", sonnet5),
		inBand.model("claude-sonnet-5-5",
			sonnet5.through("2026-10-06"),
			sonnet55.from("2026-10-07").doubt("no second source confirms the day on which reads became cheaper")),
		inBand.model("claude-sonnet-5-6",
			sonnet55.from("2026-12-21").doubt("reads and writes are assumed to cost what they do on Sonnet 5.5")),

		before45.model("claude-opus-4-0", opus4),
		before45.model("claude-opus-4-1", opus4),
		v45.model("claude-opus-4-5", opus45),
		v46.model("claude-opus-4-6",
			opus45.above(200_000, "10 1 12.5 20 37.5").selling(firstFastMode).through("2026-03-12").doubt(tierUnconfirmed),
			opus45.selling(firstFastMode).from("2026-03-13").through("2026-06-28"),
			opus45.from("2026-06-29")),
		v47.model("claude-opus-4-7",
			opus45.selling(firstFastMode).through("2026-07-24"),
			opus45.from("2026-07-25")),
		v47.selling(fastMode).model("claude-opus-4-8", opus45),
		inBand.selling(fastMode).model("claude-opus-5", opus45),
		inBand.selling(fastMode).model("claude-opus-5-5", opus55.from("2026-09-22")),
		inBand.model("claude-opus-5-6", opus55.from("2026-12-21")),

		v47.model("claude-fable-5", fable5),
		inBand.model("claude-fable-5-1", fable51),
		inBand.selling(fastMode).model("claude-fable-5-2", fable52),
		v47.model("claude-mythos-5", fable5),
		inBand.model("claude-mythos-5-1", fable51),
		inBand.model("claude-mythos-5-2", fable52),
	}
}

func openAIModels() []*model.Spec {
	const long = 272_000 // the window of small and early models, and where the others charge more
	small54 := openAI.window(long).effortsUpTo(model.XHigh)
	v5 := small54.withoutRegionalPremium()
	v54 := small54.window(922_000)
	v56 := v54.effortsUpTo(model.Max)
	v6 := v56
	v6.InBandEffort = true
	ultrafast := v6.selling(openAI.Provider.Services)

	gpt5 := costs("1.25 0.125 - - 10")
	mini5 := costs("0.25 0.025 - - 2")
	gpt52 := costs("1.75 0.175 - - 14")
	pro54 := costs("30 - - - 180").above(long, "60 - - - 270")
	astra62 := costs("8 0.4 10 20 40").above(long, "16 0.8 20 40 60")
	sol61 := costs("2 0.1 2.5 5 10").above(long, "4 0.2 5 10 15")

	return []*model.Spec{
		v5.model("codex-mini-latest", costs("1.5 0.375 - - 6")),
		v5.model("gpt-5", gpt5),
		v5.model("gpt-5-codex", gpt5),
		v5.selling(openAIServices("1.8", "")).model("gpt-5-mini", mini5),
		v5.model("gpt-5-nano", costs("0.05 0.005 - - 0.4")),
		v5.model("gpt-5-pro", costs("15 - - - 120")),
		v5.model("gpt-5.1", gpt5),
		v5.model("gpt-5.1-codex", gpt5),
		v5.model("gpt-5.1-codex-max", gpt5),
		v5.model("gpt-5.1-codex-mini", mini5),
		v5.model("gpt-5.2", gpt52),
		v5.model("gpt-5.2-codex", gpt52),
		v5.model("gpt-5.2-pro", costs("21 - - - 168")),
		v5.model("gpt-5.3-codex", gpt52),

		v54.model("gpt-5.4", costs("2.5 0.25 - - 15").above(long, "5 0.5 - - 22.5")),
		small54.model("gpt-5.4-mini", costs("0.75 0.075 - - 4.5")),
		small54.model("gpt-5.4-nano", costs("0.2 0.02 - - 1.25")),
		v54.model("gpt-5.4-pro", pro54),
		v54.selling(openAIServices("2.5", "")).model("gpt-5.5", costs("5 0.5 - - 30").above(long, "10 1 - - 45")),
		v54.model("gpt-5.5-pro", pro54),

		v56.model("gpt-5.6-luna",
			costs("1 0.1 1.25 - 6").above(long, "2 0.2 2.5 - 9").through("2026-07-29"),
			costs("0.2 0.02 0.25 0.5 1.2").above(long, "0.4 0.04 0.5 1 1.8").from("2026-07-30")),
		v56.model("gpt-5.6-terra",
			costs("2.5 0.25 3.125 - 15").above(long, "5 0.5 6.25 - 22.5").through("2026-07-29"),
			costs("2 0.2 2.5 5 12").above(long, "4 0.4 5 10 18").from("2026-07-30")),
		v56.model("gpt-5.6-sol",
			costs("5 0.5 6.25 - 30").above(long, "10 1 12.5 - 45").through("2026-08-20"),
			costs("4 0.4 5 10 20").above(long, "8 0.8 10 20 30").from("2026-08-21").through("2026-11-30").
				doubt("a discount for a limited time"),
			costs("5 0.5 6.25 12.5 30").above(long, "10 1 12.5 25 45").from("2026-12-01").
				doubt("as resellers list it after the discount; the long write is assumed to be twice the short one")),

		v6.model("gpt-6-luna", costs("0.1 0.01 0.125 0.25 0.5").above(long, "0.2 0.02 0.25 0.5 0.75").from("2026-09-22")),
		v6.model("gpt-6.1-terra", costs("1 0.05 1.25 2.5 5").above(long, "2 0.1 2.5 5 7.5").from("2026-10-26")),
		v6.model("gpt-6-sol", costs("2 0.2 2.5 5 10").above(long, "4 0.4 5 10 15").from("2026-09-22")),
		ultrafast.model("gpt-6.1-sol", sol61.from("2026-09-29")),
		v6.model("gpt-6.2-sol", sol61),
		ultrafast.model("gpt-6-astra", costs("10 1 12.5 25 50").above(long, "20 2 25 50 75").from("2026-09-03")),
		v6.model("gpt-6.2-astra", astra62),
		v6.model("gpt-6.3-astra",
			astra62.doubt("from pi's price table; the long write is assumed to be twice the short one")),
	}
}

func classifiers() []*model.Spec {
	return []*model.Spec{unknownProvider("typesafe").model(model.JevModel, costs("0.042 - - - 0").from("2026-09-15"))}
}
