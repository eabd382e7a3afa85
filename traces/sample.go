package traces

import (
	"embed"
	"io/fs"
)

//go:generate go run ../cmd/replay generate -o sample/sessions.parquet

//go:embed sample/sessions.parquet
var sample embed.FS

// Sample gives a small set of synthetic traces, for OpenFS. Every cost in it is
// known, and it draws from v1.1 every reason that v1.1 can give.
func Sample() fs.FS { return sample }
