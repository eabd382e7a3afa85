package charts_test

import (
	"context"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model/report"
)

// helpers are for the scripts below. A figure is found by the start of its title.
const helpers = `
	const all = (selector, within = document) => [...within.querySelectorAll(selector)];
	const figure = title => all("figure").find(f => f.querySelector("h3").textContent.startsWith(title));
	const drawing = f => f.querySelector(".drawing") ?? f.querySelector(".static");
	const painted = (f, property, color) => all("rect, path, circle, polygon", drawing(f))
		.filter(e => getComputedStyle(e)[property] === color && getComputedStyle(e).fillOpacity > 0);
	const settle = () => new Promise(done => setTimeout(done, 300));
`

// inBothDrawings looks at a record's page with its static charts, and then with interactive ones.
func inBothDrawings(browser context.Context, t *testing.T, r report.Record, width int64, look func(kind string)) {
	t.Helper()
	for kind, script := range map[string][]byte{"static": []byte(";"), "interactive": echarts(t)} {
		visit(browser, t, draw(t, r, charts.HTML, charts.Options{ECharts: script}), width)
		look(kind)
	}
}

func TestAListOnAPhoneKeepsItsTitle(t *testing.T) {
	browser := openBrowser(t)
	visit(browser, t, draw(t, labelled(t, "run", "a-name-as-long-as-a-real-session-has-"), charts.HTML, charts.Options{}), 360)
	titles := evaluate[[]string](browser, t, helpers+`return all(".listed th").filter(th => th.checkVisibility()).map(th => th.textContent)`)
	if !slices.Contains(titles, "Sessions that win most") || !slices.Contains(titles, "Sessions that lose most") || slices.Contains(titles, "Calls") {
		t.Errorf("the lists are headed %q", titles)
	}
}

func TestDarkThemeRecoloursABarWithItsOwnColour(t *testing.T) {
	browser := openBrowser(t)
	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(browser, emulation.SetEmulatedMedia, dark); err != nil {
		t.Fatal(err)
	}
	inBothDrawings(browser, t, fixture(t, "live-verdict"), 1400, func(kind string) {
		// The bar of fixed-strong is #7c3aed by day, and a quarter lighter by night.
		bars := evaluate[[]int](browser, t, helpers+`
			return ["rgb(124, 58, 237)", "rgb(156, 107, 241)"].map(color => painted(figure("Cost per accepted"), "fill", color).length)`)
		if !slices.Equal(bars, []int{0, 1}) {
			t.Errorf("%s: %d bars in the light colour, and %d in the dark", kind, bars[0], bars[1])
		}
	})
}

func TestALineOfOnePointIsDrawn(t *testing.T) {
	browser := openBrowser(t)
	r := fixture(t, "breakeven").(*report.Payback)
	r.Rows = r.Rows[:1]
	inBothDrawings(browser, t, r, 1400, func(kind string) {
		// The dashed line of what repricing claims is the faint one.
		if marks := evaluate[int](browser, t, helpers+`return painted(figure("Saving"), "fill", "rgb(180, 188, 200)").length`); marks != 1 {
			t.Errorf("%s: %d marks, want 1", kind, marks)
		}
	})
}

func TestALegendHidesAllOfASeries(t *testing.T) {
	browser := openBrowser(t)
	visit(browser, t, interactivePage(t, fixture(t, "live-verdict")), 1400)
	shapes := evaluate[[]int](browser, t, helpers+`
		const cross = figure("Acceptance against"), count = () => ["fill", "stroke"].flatMap(p => painted(cross, p, "rgb(124, 58, 237)")).length;
		const before = count();
		cross.querySelector(".legend button").click();
		await settle();
		return [before, count()]`)
	if shapes[0] < 3 || shapes[1] != 0 {
		t.Errorf("the cross has %d shapes, of which %d stay", shapes[0], shapes[1])
	}
}

// chosenPlace finds where the last diamond of the frontier's chart is drawn.
const chosenPlace = helpers + `
	const frontier = figure("The frontier"), chart = echarts.getInstanceByDom(drawing(frontier));
	const chosen = chart.getOption().series.findLast(s => s.symbol === "diamond").data[0];
	const place = () => chart.convertToPixel("grid", chosen.value);
`

func TestZoomingKeepsTheChosenPointInView(t *testing.T) {
	browser := openBrowser(t)
	visit(browser, t, interactivePage(t, fixture(t, "sweep-one-key")), 1400)
	if lost := evaluate[int](browser, t, chosenPlace+`
		for (let clicks = 1; clicks <= 5; clicks++) {
			frontier.querySelector("[aria-label='Zoom in']").click();
			await settle();
			if (!chart.containPixel("grid", place())) return clicks;
		}
		return 0`); lost > 0 {
		t.Errorf("it is out of view after %d clicks", lost)
	}
}

func TestTheLimitLeavesAPointItsTip(t *testing.T) {
	browser := openBrowser(t)
	s := fixture(t, "sweep-one-key").(*report.Sweep)
	s.LimitFromStart, s.Start.UnderservedPct = true, s.Points[s.Recommended.Point].UnderservedPct
	visit(browser, t, interactivePage(t, s), 1400)
	tips := evaluate[[]string](browser, t, chosenPlace+`
		frontier.scrollIntoView();
		const [x, y] = place(), box = drawing(frontier).getBoundingClientRect();
		drawing(frontier).querySelector("svg").dispatchEvent(new MouseEvent("mousemove", {clientX: box.x + x, clientY: box.y + y, bubbles: true}));
		await settle();
		return [frontier.querySelector(".tip")?.textContent ?? "none", chosen.name]`)
	if tips[0] != tips[1] {
		t.Errorf("the tip is %q, want %q", tips[0], tips[1])
	}
}

func TestAHeatMapPrintsItsFiguresWhereTheyFit(t *testing.T) {
	browser := openBrowser(t)
	for width, want := range map[int64]int{1400: 2 * 20, 360: 0} {
		inBothDrawings(browser, t, grid(t, 2, 20), width, func(kind string) {
			seen := evaluate[[]int](browser, t, helpers+`
				const boxes = all("text", drawing(figure("Saving against"))).filter(e => e.textContent.endsWith("%"))
					.map(e => e.getBoundingClientRect()).filter(box => box.width > 0);
				const overlap = (a, b) => a !== b && a.top === b.top && a.left < b.right && b.left < a.right;
				return [boxes.length, boxes.filter(a => boxes.some(b => overlap(a, b))).length]`)
			if seen[0] != want || seen[1] > 0 {
				t.Errorf("%s at %d pixels: %d figures, want %d; %d overlap", kind, width, seen[0], want, seen[1])
			}
		})
	}
}
