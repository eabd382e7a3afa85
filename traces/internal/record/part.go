package record

import "github.com/replay/replay/model"

// A Part is a record whose meaning depends on others, which may stand anywhere in
// any file: a span, for one, is no call if a span inside it reports the same usage.
// A format hands its parts to File.Hold, and gets them back group by group in
// Format.Settle. The loader keeps the fields, and only the format reads them.
type Part struct {
	// File is the file that held the part. It is set for Settle, which may use its
	// Add and its Note.
	File *File

	ID, Parent string
	Session    string
	Role, Name string
	Call       *model.Call // may be nil
	// Writer names the program that wrote a call whose prompt was taken to include its cache.
	// If CacheApart is set on any part of that writer, its counts could not be read so, and the
	// loader gives the others back what was taken from them.
	Writer     string
	CacheApart bool
}
