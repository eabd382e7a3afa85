package charts_test

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model/report"
)

// evaluate runs the body of an async function in the page that the browser shows.
func evaluate[T any](browser context.Context, t *testing.T, body string) T {
	t.Helper()
	result, err := chromedp.Run(browser, chromedp.Evaluate[T]("(async () => {"+body+"})()", chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func interactivePage(t *testing.T, r report.Record) string {
	t.Helper()
	return draw(t, r, charts.HTML, charts.Options{ECharts: echarts(t)})
}

// Whatever falls off the edge of the paper, or stays in a closed fold, is missing from the PDF's text.
func TestPrintingKeepsEveryChartAndTableWhole(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip(err)
	}
	browser := openBrowser(t)
	for _, name := range []string{"run", "sweep-two-keys", "explain"} {
		visit(browser, t, interactivePage(t, fixture(t, name)), 1400)
		want := evaluate[[]string](browser, t, `return [...document.querySelectorAll("td, .words b, .static :not(.wide) > text:not(.wide)")].map(e => e.textContent)`)
		pdf, err := chromedp.Run(browser, chromedp.PrintToPDF())
		if err != nil {
			t.Fatal(err)
		}
		extract := exec.CommandContext(t.Context(), "pdftotext", "-raw", "-", "-")
		extract.Stdin = bytes.NewReader(pdf)
		text, err := extract.Output()
		if err != nil {
			t.Fatal(err)
		}
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		printed, times := squeeze(string(text)), map[string]int{}
		for _, words := range want {
			if times[words]++; words != "" && strings.Count(printed, squeeze(words)) < times[words] {
				t.Errorf("%s: %q is missing from the paper", name, words)
			}
		}
		if open := evaluate[int](browser, t, `return document.querySelectorAll("details[open]").length`); open > 0 || len(want) < 20 {
			t.Errorf("%s: %d folds are left open, and %d texts were looked for", name, open, len(want))
		}
	}
}

func TestScattersZoom(t *testing.T) {
	browser := openBrowser(t)
	for _, name := range []string{"run", "sweep-one-key"} {
		visit(browser, t, interactivePage(t, fixture(t, name)), 1400)
		ticks := evaluate[[]string](browser, t, `
			const figure = document.querySelector("figure:has(.zoom)"), seen = [];
			const look = async () => {
				await new Promise(done => setTimeout(done, 200));
				seen.push([...figure.querySelectorAll(".drawing text")].map(tick => tick.textContent).sort().join(" "));
			};
			await look();
			for (const label of ["Zoom in", "Reset the zoom"]) {
				figure.querySelector("[aria-label='" + label + "']").click();
				await look();
			}
			const {x, y, width, height} = figure.querySelector(".drawing").getBoundingClientRect();
			for (const ctrlKey of [false, true]) {
				const wheel = new WheelEvent("mousewheel", {clientX: x + width / 2, clientY: y + height / 2, wheelDeltaY: 480, deltaY: -480, ctrlKey, bubbles: true, cancelable: true});
				figure.querySelector(".drawing svg").dispatchEvent(wheel);
				await look();
			}
			return seen`)
		whole, zoomed, reset, scrolled, pinched := ticks[0], ticks[1], ticks[2], ticks[3], ticks[4]
		if zoomed == whole || len(strings.Fields(zoomed)) < 4 || reset != whole || scrolled != whole || pinched == whole {
			t.Errorf("%s: the ticks at first, zoomed in, reset, after the wheel, and after the wheel with Ctrl:\n%s", name, strings.Join(ticks, "\n"))
		}
	}
}

func TestDarkThemeCanBeRead(t *testing.T) {
	browser := openBrowser(t)
	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(browser, emulation.SetEmulatedMedia, dark); err != nil {
		t.Fatal(err)
	}
	for _, script := range [][]byte{[]byte(";"), echarts(t)} {
		for _, name := range []string{"run", "sweep-two-keys"} {
			visit(browser, t, draw(t, fixture(t, name), charts.HTML, charts.Options{ECharts: script}), 1400)
			faults := evaluate[[]string](browser, t, `
				const luminance = color => color.match(/[\d.]+/g).slice(0, 3).reduce((sum, part, i) => sum + [0.2126, 0.7152, 0.0722][i] * (part / 255) ** 2.2, 0);
				const paper = luminance(getComputedStyle(document.body).backgroundColor), faults = paper > 0.05 ? ["the page is light"] : [];
				const check = (selector, property, least) => document.querySelectorAll(selector).forEach(e => {
					const color = getComputedStyle(e)[property];
					if (color.startsWith("rgb(") && (luminance(color) + 0.05) / (paper + 0.05) < least) faults.push(e.outerHTML.slice(0, 120));
				});
				check("h1, p, td, th, strong, figcaption", "color", 4.5);
				check(".plot text", "fill", 4.5);
				check(".legend i", "color", 3);
				check(".lines .static circle, .lines .drawing path[transform]:not([fill-opacity='0'])", "fill", 3);
				return faults`)
			for _, fault := range faults {
				t.Errorf("%s: too little contrast: %s", name, fault)
			}
		}
	}
}

func TestLongNamesOnAPhone(t *testing.T) {
	browser := openBrowser(t)
	r := labelled(t, "run", "/home/someone/work/the-platform-team/services/")
	seen := inspect(browser, t, interactivePage(t, r), 320, true)
	for _, fault := range seen.Faults {
		t.Error(fault)
	}
	overlaps := evaluate[[]string](browser, t, `return [...document.querySelectorAll(".words p")]
		.filter(row => row.firstChild.getBoundingClientRect().height > row.clientHeight - 14).map(row => row.textContent)`)
	if len(overlaps) > 0 {
		t.Errorf("these words run into the bar above: %q", overlaps)
	}
}
