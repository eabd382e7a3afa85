package doc

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/replay/replay/charts/internal/show"
)

// The release of ECharts that a page can fetch, and the digest of its dist/echarts.min.js.
const (
	echartsURL       = "https://cdn.jsdelivr.net/npm/echarts@5.6.0/dist/echarts.min.js"
	echartsIntegrity = "sha384-pPi0zxBAoDu6+JXW/C68UZLvBUUtU+7zonhif43rqj7pxsGyqyqzcian2Rj37Rss"
)

// htmlLimit keeps a page under 2 MB, even with that script's 1,034,102 bytes inside it.
const htmlLimit = 950_000

//go:embed page.html page.css page.js
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"kind":  func(b Block) string { return strings.TrimLeft(fmt.Sprintf("%T", b), "*") },
	"long":  func(cell string) bool { return len(cell) > 40 },
	"lines": func(text string) []string { return strings.SplitN(text, "\n", 2) },
}).ParseFS(files, "*"))

// scriptEnd matches what would end a script element early, or keep it from ending.
var scriptEnd = regexp.MustCompile(`(?i)<(/script|!--)`)

// WriteHTML writes a page that is whole without scripts. With ECharts, which is the text of
// that library, its charts are interactive. Without, the page fetches it when its reader asks.
func (d *Document) WriteHTML(w io.Writer, echarts []byte) error {
	body, err := fit(d, HTML, htmlLimit-frameSize, func(blocks []Block) (string, error) {
		var body strings.Builder
		err := templates.ExecuteTemplate(&body, "blocks", blocks)
		return body.String(), err
	})
	if err != nil {
		return err
	}
	return templates.ExecuteTemplate(w, "page.html", map[string]any{
		"Title": show.Clean(d.Title, 200), "Body": template.HTML(body),
		"URL": echartsURL, "Integrity": echartsIntegrity,
		"ECharts": template.JS(scriptEnd.ReplaceAll(echarts, []byte(`\x3c$1`))),
	})
}

// frameSize is ample for what surrounds the body: the head, the styles and our script.
const frameSize = 20_000
