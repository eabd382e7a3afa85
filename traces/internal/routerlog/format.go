package routerlog

import (
	"context"

	"github.com/replay/replay/traces/internal/importer"
)

// Format is the router's decision log. It holds no calls.
var Format = &importer.Format{
	Recognize: func(head importer.Head) bool { return Recognize(head.Text) },
	Read: func(_ context.Context, f *importer.File) (err error) {
		f.Decisions, f.Skipped, err = Read(f.Path, f.Text)
		if len(f.Decisions) > 0 {
			f.Began = f.Decisions[0].Time
		}
		return err
	},
}
