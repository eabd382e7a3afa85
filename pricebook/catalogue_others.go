package pricebook

import "github.com/replay/replay/model"

// The coding models of the other providers, in the catalogue's notation. These
// rates come from published price files and from quotations of the vendors' pages.
// None was checked against a bill.

func geminiModels() []*model.Spec {
	pro25 := google.window(1_048_576).selling(multipliers{"batch": half, "flex": half})
	flash25 := pro25
	flash25.OwnMinCached = 1024
	// Gemini 2.5 bills a prompt that searches, however often it does, so a search has no fee of its own there.
	pro := google.window(1_048_576).effortsUpTo(model.High).searchingFor("0.014")
	flash := pro
	flash.OwnMinCached = flash25.OwnMinCached
	v4 := pro.selling(multipliers{"batch": half})

	pro3 := costs("2 0.2 - - 12").above(200_000, "4 0.4 - - 18").audioAsText()
	lite31 := costs("0.25 0.025 - - 1.5").audio("0.5")
	flashList := costs("1.5 0.15 - - 7.5").audioAsText()
	flashOffer := costs("0.75 0.075 - - 3.75").audioAsText().through("2026-12-31").doubt(introductory)
	flashLater := flashList.from("2027-01-01")
	const secondHand = "from other programs' price tables; the window and service tiers are assumed, " +
		"and the rates for audio and searches are listed for Argon only"
	v4Small := costs("1.5 0.075 - - 7.5").audioAsText()
	v4Offer := costs("2 0.1 - - 10").audioAsText().through("2026-11-30").doubt(introductory + ", " + secondHand)
	v4Later := costs("4 0.2 - - 20").audioAsText().from("2026-12-01").doubt(secondHand)

	return []*model.Spec{
		flash25.model("gemini-2.5-flash-lite", costs("0.1 0.01 - - 0.4").audio("0.3")),
		flash25.model("gemini-2.5-flash", costs("0.3 0.03 - - 2.5").audio("1")),
		pro25.model("gemini-2.5-pro", costs("1.25 0.125 - - 10").above(200_000, "2.5 0.25 - - 15").audioAsText()),

		flash.model("gemini-3.1-flash-lite", lite31),
		flash.model("gemini-3.1-flash-lite-preview", lite31),
		flash.model("gemini-3.5-flash-lite", costs("0.3 0.03 - - 2.5").audioAsText()),
		flash.model("gemini-3-flash-preview", costs("0.5 0.05 - - 3").audio("1")),
		flash.model("gemini-3.5-flash", costs("1.5 0.15 - - 9").audioAsText()),
		flash.model("gemini-3.6-flash",
			flashList.through("2026-08-12").doubt("the price fell on a day between 8 and 21 August, and the 13th is assumed"),
			flashOffer.from("2026-08-13"), flashLater),
		flash.model("gemini-3.7-flash", flashOffer, flashLater),
		flash.model("gemini-3.8-flash", flashOffer.from("2026-09-02"), flashLater),
		pro.model("gemini-3-pro-preview", pro3),
		pro.model("gemini-3.1-pro-preview", pro3),
		pro.model("gemini-3.1-pro-preview-customtools", pro3),

		v4.model("gemini-4-hydrogen", v4Small.doubt(secondHand)),
		v4.model("gemini-4-neon", costs("3 0.15 - - 15").audioAsText().doubt(secondHand)),
		v4.model("gemini-4-argon", v4Offer, v4Later),
		v4.model("gemini-4-carbon", v4Offer, v4Later),
		pro.effortsUpTo(model.XHigh).model("gemini-helium", v4Small.from("2026-12-18").
			doubt("from resellers' price tables; the batch tier and the rates for audio and searches are assumed")),
	}
}

const introductory = "an introductory price"

func deepSeekModels() []*model.Spec {
	v4 := deepSeek.window(1_000_000)
	const daily, weekdays = "01:00-04:00=2 06:00-10:00=2", "mon-fri 01:00-04:00=2 mon-fri 06:00-10:00=2"
	const changedAt16 = "the price rose at 16:00 UTC on the last day"

	// aroundHolidays prices the days from the first on. Chinese holidays have no peak hours.
	aroundHolidays := func(p period, first string) []period {
		peak := p.hours(weekdays)
		return []period{
			peak.from(first).through("2026-09-24"),
			p.from("2026-09-25").through("2026-09-27").doubt("the Mid-Autumn holiday"),
			peak.from("2026-09-28").through("2026-09-30"),
			p.from("2026-10-01").through("2026-10-07").doubt("the National Day holiday"),
			peak.from("2026-10-08").doubt("Chinese holidays have no peak hours, and those from 2027 on are not listed"),
		}
	}
	pro, flash := costs("0.66 0.022 - - 1.98"), costs("0.22 0.007 - - 0.66")
	flash41 := aroundHolidays(costs("0.15 0.003 - - 0.6"), "2026-09-10")

	return []*model.Spec{
		v4.model("deepseek-v4-pro", append([]period{
			costs("0.435 0.003625 - - 0.87").through("2026-08-16").doubt(changedAt16),
			pro.hours(daily).from("2026-08-17").through("2026-08-22"),
		}, aroundHolidays(pro, "2026-08-23")...)...),
		// From 10 September this name is served by V4.1 Flash, at that model's rates.
		v4.model("deepseek-v4-flash", append([]period{
			costs("0.14 0.0028 - - 0.28").through("2026-08-16").doubt(changedAt16),
			flash.hours(daily).from("2026-08-17").through("2026-08-22"),
			flash.hours(weekdays).from("2026-08-23").through("2026-09-09").
				doubt("these rates held until 04:00 UTC on the next day"),
		}, flash41...)...),
		v4.model("deepseek-flash", flash41...),
	}
}

func glmModels() []*model.Spec {
	v4, v52 := zai.window(200_000), zai.window(1_000_000)
	glm46, glm51 := costs("0.6 0.11 - - 2.2"), costs("1.4 0.26 - - 4.4")
	return []*model.Spec{
		v4.model("glm-4.6", glm46),
		v4.model("glm-4.7", glm46),
		v4.model("glm-5", costs("1 0.2 - - 3.2")),
		v4.model("glm-5-code", costs("1.2 0.3 - - 5").doubt(oneSource)),
		v4.model("glm-5v-turbo", costs("1.2 0.24 - - 4").doubt(oneSource)),
		v4.model("glm-5.1", glm51),
		v52.model("glm-5.2", glm51),
		v52.model("glm-5.3", glm51),
		v52.model("glm-5.3-flash",
			costs("0.075 0.015 - - 0.25").through("2026-09-09").doubt(introductory),
			costs("0.15 0.03 - - 0.5").from("2026-09-10")),
		v52.model("glm-5.4", glm51.doubt(oneSource)),
	}
}

const oneSource = "no second source confirms these rates"

func kimiModels() []*model.Spec {
	k2, k3 := moonshot.window(262_144), moonshot.window(1_048_576)
	const likeK3 = "a long write is assumed to cost twice the input, as on K3"
	return []*model.Spec{
		k2.model("kimi-k2-thinking", costs("0.6 0.15 - - 2.5")),
		k2.model("kimi-k2.5", costs("0.6 0.1 - - 3")),
		k2.model("kimi-k2.6", costs("0.95 0.16 - - 4")),
		k2.model("kimi-k2.7-code", costs("0.95 0.19 - - 4")),
		k2.model("kimi-k2.7-code-highspeed", costs("1.9 0.38 - - 8")),
		k3.model("kimi-k3", costs("3 0.3 3 6 15")),
		k3.model("kimi-k3.1-pro", costs("2 0.2 2 4 10").doubt(likeK3)),
		k3.model("kimi-k3.1-pro-highspeed", costs("4 0.2 4 8 20").doubt(likeK3)),
	}
}

func qwenModels() []*model.Spec {
	v3, v37 := qwen.window(997_952), qwen.window(991_808)
	const usualReads = "reads are taken at the implicit cache's usual 0.2 times input; price files give other rates or none"
	return []*model.Spec{
		v3.model("qwen3-coder-flash", costs("0.3 0.06 - - 1.5").
			above(32_000, "0.5 0.1 - - 2.5").above(128_000, "0.8 0.16 - - 4").
			above(256_000, "1.6 0.32 - - 9.6").doubt(usualReads)),
		v3.model("qwen3-coder-plus", costs("1 0.2 - - 5").
			above(32_000, "1.8 0.36 - - 9").above(128_000, "3 0.6 - - 15").above(256_000, "6 1.2 - - 60").doubt(usualReads)),
		qwen.window(258_048).model("qwen3-max", costs("1.2 0.24 - - 6").
			above(32_000, "2.4 0.48 - - 12").above(128_000, "3 0.6 - - 15").doubt(usualReads)),
		v37.model("qwen3.5-plus", costs("0.4 0.08 - - 2.4").above(256_000, "0.5 0.1 - - 3").doubt(usualReads)),
		v37.model("qwen3.7-plus", costs("0.4 0.08 - - 1.6").above(256_000, "1.2 0.24 - - 4.8")),
		v37.model("qwen3.7-max", costs("2.5 0.5 - - 7.5")),
		v37.model("qwen3.8-flash", costs("0.15 0.016 - - 0.47")),
		v37.model("qwen3.8-omni-flash", costs("0.15 0.016 - - 0.47").doubt(oneSource+", and the window is assumed")),
		v37.model("qwen3.8-max", costs("2 0.25 - - 6")),
		v37.model("qwen4-max", costs("1.5 0.075 - - 4.5").doubt(oneSource)),
	}
}

func grokModels() []*model.Spec {
	const long = 200_000 - 1 // a prompt of exactly 200k tokens pays the higher rates
	early := xai.window(256_000)
	v45 := xai.window(500_000).effortsUpTo(model.High)
	v46 := v45.effortsUpTo(model.XHigh)
	grok46 := costs("2 0.5 - - 6").above(long, "4 1 - - 12")
	return []*model.Spec{
		early.model("grok-code-fast-1", costs("0.2 0.02 - - 1.5")),
		early.model("grok-build-0.1", costs("1 0.2 - - 2").above(long, "2 0.4 - - 4").doubt("the window is assumed")),
		v45.window(1_000_000).model("grok-4.3", costs("1.25 0.2 - - 2.5").above(long, "2.5 0.4 - - 5")),
		v45.model("grok-4.5", costs("2 0.3 - - 6").above(long, "4 0.6 - - 12").
			doubt("price files from its first weeks have reads at 0.5, which may have been charged then")),
		v46.model("grok-4.6", grok46.from("2026-08-12")),
		v46.model("grok-4.7", grok46.doubt("the higher rates from 200k tokens are assumed to be those of Grok 4.6")),
	}
}

func miniMaxModels() []*model.Spec {
	m2, m3 := miniMax.window(204_800), miniMax.window(1_000_000)
	m2.Provider.WritesAsInput = false // These have an explicit cache, which coding agents ask for.
	m21 := costs("0.3 0.03 0.375 - 1.2")
	return []*model.Spec{
		m2.model("minimax-m2", m21),
		m2.model("minimax-m2.1", m21),
		m2.model("minimax-m2.5", m21),
		m2.model("minimax-m2.5-highspeed", costs("0.6 0.03 0.375 - 2.4")),
		m2.model("minimax-m2.7", costs("0.3 0.06 0.375 - 1.2")),
		m2.model("minimax-m2.7-highspeed", costs("0.6 0.06 0.375 - 2.4")),
		m3.model("minimax-m3", costs("0.3 0.06 - - 1.2").above(512_000, "0.6 0.12 - - 2.4")),
		m3.effortsUpTo(model.Max).model("minimax-m3.1-flash", costs("0.15 0.015 - - 0.6")),
		m3.model("minimax-m4", costs("0.8 0.05 - - 3.1").doubt(oneSource)),
		m3.model("minimax-m4-highspeed", costs("1.6 0.1 - - 6.2").doubt(oneSource)),
	}
}

// Mistral moves a name that ends in -latest from one model to the next, so such a
// name has periods of its own.
func mistralModels() []*model.Spec {
	usual, wide := mistral.window(262_144), mistral.window(1_048_576)
	medium3, medium35 := costs("0.4 0.04 - - 2"), costs("1.5 0.15 - - 7.5")
	codestral, devstral := costs("0.3 0.03 - - 0.9"), costs("0.4 0.04 - - 2")
	small4 := costs("0.15 0.015 - - 0.6").from("2026-03-16")
	const usualReads = "reads are taken at Mistral's usual 0.1 times input"
	devstralSmall := costs("0.1 0.01 - - 0.3").doubt(usualReads)
	return []*model.Spec{
		mistral.window(256_000).model("codestral-2508", codestral),
		mistral.window(256_000).model("codestral-latest", codestral),
		mistral.window(128_000).model("devstral-small-2507", devstralSmall),
		mistral.window(256_000).model("devstral-small-latest", devstralSmall),
		mistral.window(128_000).model("devstral-medium-2507", devstral.doubt(usualReads)),
		usual.model("devstral-2512", devstral),
		usual.model("devstral-latest", devstral.doubt(usualReads)),
		usual.model("devstral-medium-latest", devstral.doubt(usualReads)),

		usual.model("mistral-small-2603", small4),
		usual.model("mistral-small-latest", small4.doubt("the name is assumed to have moved to Small 4 at its release")),
		mistral.window(131_072).model("mistral-medium-2508", medium3),
		usual.model("mistral-medium-3.5", medium35),
		usual.model("mistral-medium-latest", medium3.through("2026-06-15"), medium35.from("2026-06-16")),
		usual.model("mistral-large-2512", costs("0.5 0.05 - - 1.5")),
		wide.model("mistral-large-4",
			costs("0.68 0.07 - - 2.09").from("2026-10-06").through("2026-10-19").doubt(introductory),
			costs("1.36 0.14 - - 4.18").from("2026-10-20").through("2026-10-26"),
			costs("0.7 0.07 - - 2.1").from("2026-12-18").
				doubt("the price fell on an unknown day after 26 October, so the days between have none")),
		wide.model("mistral-5-nano", costs("0.105 0.0125 - - 0.3").doubt(oneSource)),
		wide.model("mistral-5-flash", costs("0.21 0.025 - - 0.6").doubt(oneSource)),
	}
}

func museModels() []*model.Spec {
	muse := meta.window(1_048_576)
	spark := costs("1.25 0.15 - - 4.25")
	return []*model.Spec{
		muse.model("muse-spark-1.1", spark),
		muse.model("muse-spark-1.2", spark),
		muse.effortsUpTo(model.Max).model("muse-spark-1.3", spark),
		muse.model("muse-wonder-1.0", costs("4 0.2 - - 20")),
	}
}

func mimoModels() []*model.Spec {
	mimo := xiaomi.window(1_048_576)
	return []*model.Spec{
		mimo.model("mimo-v2.6-flash", costs("0.14 0.0028 - - 0.28")),
		mimo.model("mimo-v2.6-pro", costs("0.435 0.0036 - - 0.87")),
		mimo.model("mimo-v2.6-pro-ultraspeed", costs("4.35 0.036 - - 8.7")),
	}
}

func lingModels() []*model.Spec {
	return []*model.Spec{
		inclusionAI.window(1_000_000).model("ling-3.1-flash",
			costs("0.3 0.06 - - 0.9").doubt("some resellers charge a quarter of these rates")),
	}
}
