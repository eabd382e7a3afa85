package charts_test

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/replay/replay/charts"
)

// echarts gives the script that REPLAY_ECHARTS names: dist/echarts.min.js of the npm package.
func echarts(t *testing.T) []byte {
	t.Helper()
	path := os.Getenv("REPLAY_ECHARTS")
	if path == "" {
		t.Skip("REPLAY_ECHARTS is not set")
	}
	return readFile(t, path)
}

func TestLinkedScriptHasATrueDigest(t *testing.T) {
	script := echarts(t)
	sum := sha512.Sum384(script)
	link := regexp.MustCompile(`/echarts@([\d.]+)/dist/echarts.min.js" data-integrity="sha384-(\S+)"`).FindStringSubmatch(draw(t, fixture(t, "run"), charts.HTML, charts.Options{}))
	if link == nil || html.UnescapeString(link[2]) != base64.StdEncoding.EncodeToString(sum[:]) || !strings.Contains(string(script), `version="`+link[1]+`"`) {
		t.Errorf("the page links to %q, which is not the script in REPLAY_ECHARTS", link)
	}
}

func TestPageAsksForNothingUntilItsReaderDoes(t *testing.T) {
	browser := openBrowser(t)
	visit(browser, t, draw(t, fixture(t, "run"), charts.HTML, charts.Options{}), 1400)
	const fetching = `document.querySelectorAll("[src], link:not([href^=data])").length`
	for want, script := range []string{fetching, `document.getElementById("interactive").click(), ` + fetching} {
		if got, err := chromedp.Run(browser, chromedp.Evaluate[int](script)); err != nil || got != want {
			t.Errorf("%s gave %d, %v; want %d", script, got, err, want)
		}
	}
}

func TestBrowser(t *testing.T) {
	browser := openBrowser(t)
	for _, interactive := range []bool{false, true} {
		t.Run(fmt.Sprint("interactive=", interactive), func(t *testing.T) {
			// An empty script stands in for the link, so that the browser asks for nothing.
			options := charts.Options{ECharts: []byte(";")}
			if interactive {
				options.ECharts = echarts(t)
			}
			for label, width := range map[string]int64{"</script><img src=x onerror=alert(1)>": 360, "__f__1__f__{a}{b|c}": 1400} {
				for _, name := range fixtureNames(t) {
					seen := inspect(browser, t, draw(t, labelled(t, name, label), charts.HTML, options), width, interactive)
					for _, fault := range seen.Faults {
						t.Errorf("%s at %d pixels: %s", name, width, fault)
					}
					if !strings.Contains(seen.Text, label) {
						t.Errorf("%s: %q is not shown as text", name, label)
					}
					// Cost, break-even, switches, reasons, the cumulative saving, and causes twice.
					if name == "run" && (seen.Figures != 7 || !strings.Contains(seen.Tips, label)) {
						t.Errorf("run: %d figures, want 7, with %q among their tips:\n%s", seen.Figures, label, seen.Tips)
					}
				}
			}
		})
	}
}

func openBrowser(t *testing.T) context.Context {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("REPLAY_ECHARTS") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// visit shows a page in a window of some width.
func visit(browser context.Context, t *testing.T, page string, width int64) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := chromedp.Do(browser, chromedp.EmulateViewport(width, 900), chromedp.Navigate("file://"+file)); err != nil {
		t.Fatal(err)
	}
}

// A sight is what inspect.js finds in a page.
type sight struct {
	Figures int      `json:"figures"`
	Faults  []string `json:"faults"`
	Text    string   `json:"text"`
	Tips    string   `json:"tips"`
}

// inspect opens a page. Whatever reaches the console is a fault, and an alert would
// hold the page until the time runs out.
func inspect(browser context.Context, t *testing.T, page string, width int64, interactive bool) sight {
	t.Helper()
	ctx, cancel := context.WithTimeout(browser, 2*time.Minute)
	defer cancel()
	console := chromedp.Console(ctx)
	visit(ctx, t, page, width)
	const last = "inspected"
	script := fmt.Sprintf("(%s)(%v).finally(() => console.log(%q))", readFile(t, filepath.Join(fixtures, "inspect.js")), interactive, last)
	seen, err := chromedp.Run(ctx, chromedp.Evaluate[sight](script, chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	for message, err := range console {
		if err != nil {
			t.Fatal(err)
		}
		if message.Text == last {
			break
		}
		seen.Faults = append(seen.Faults, "console: "+message.Text)
	}
	return seen
}
