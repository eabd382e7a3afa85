// Package doc is the document that stands between a record and its formats.
//
// A page says what to show, as blocks of plain text; a writer for each format says how.
// Text holds no markup and is never trusted. Each writer escapes all of it for its own
// medium, so a page needs no escaping and cannot forget any.
package doc

import (
	"slices"

	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/model/report"
)

// A Document is one record, laid out.
type Document struct {
	// Kind and Title name the sort of report, for programs and for people.
	Kind, Title string
	// Blocks come in order of importance, since a page that would be too large
	// loses its last ones.
	Blocks []Block
	Sheet  Sheet // what CSV holds
}

// Add appends blocks.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// A Block is one of the types below. One that is nil or holds nothing is left out,
// so a page need not ask whether it has something to show.
type Block interface{ block() }

// A Tone says whether something is good news.
type Tone string

// The tones. The zero value is neutral.
const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Caution Tone = "caution"
	Quiet   Tone = "quiet" // an aside
)

// A Headline is the verdict, in one plain sentence.
type Headline struct {
	Text string
	Tone Tone
}

// A Paragraph is running text. With a tone other than Quiet it stands out.
type Paragraph struct {
	Text string
	Tone Tone
}

// Textf makes a paragraph, formatted by report.Sprintf.
func Textf(format string, args ...any) Paragraph {
	return Paragraph{Text: report.Sprintf(format, args...)}
}

// Asidef makes a quiet paragraph, formatted by report.Sprintf.
func Asidef(format string, args ...any) Paragraph {
	return Paragraph{Text: report.Sprintf(format, args...), Tone: Quiet}
}

// A List is a few short points.
type List []string

// Notes are a record's caveats. The lines of a note after its first are shown as
// they stand, to be copied.
type Notes []report.Note

// Warnings shows those of a record's notes that the user can act on. It ends a first screen, where
// it takes a few lines at most. Elsewhere it is whole.
type Warnings []report.Note

// Remarks gives the notes that Warnings leaves out.
func Remarks(notes []report.Note) Notes {
	return slices.DeleteFunc(slices.Clone(notes), func(n report.Note) bool { return n.Warning })
}

// Charts stand side by side where there is room. Only HTML draws them, so what
// they show should also be in some table.
type Charts []*plot.Chart

// A Group is blocks that belong together. Make one with Section, Fold or Only.
type Group struct {
	Title  string
	Folded bool
	Media  Medium
	Blocks []Block
}

// A Medium is a set of the formats that show blocks.
type Medium uint8

// The media.
const (
	FirstScreen Medium = 1 << iota // a terminal, by default
	Detailed                       // a terminal, with --details
	Markdown
	HTML
	Terminal   = FirstScreen | Detailed
	Everywhere = Terminal | Markdown | HTML
)

// Details are all that follows a page's first screen. A terminal shows them only on request.
func Details(blocks ...Block) Group { return Only(Everywhere&^FirstScreen, blocks...) }

// Section puts blocks under a heading.
func Section(title string, blocks ...Block) Group {
	return Group{Title: title, Media: Everywhere, Blocks: blocks}
}

// Fold hides blocks until the reader opens them. A terminal leaves them out.
func Fold(title string, blocks ...Block) Group {
	return Group{Title: title, Folded: true, Media: Markdown | HTML, Blocks: blocks}
}

// Only shows blocks in some media alone. With Everywhere, it joins them into one.
func Only(media Medium, blocks ...Block) Group { return Group{Media: media, Blocks: blocks} }

func (Headline) block()  {}
func (Paragraph) block() {}
func (List) block()      {}
func (Notes) block()     {}
func (Warnings) block()  {}
func (Charts) block()    {}
func (Group) block()     {}
func (*Table) block()    {}
