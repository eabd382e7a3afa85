package traces

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// tableLogs are the signs of a table that keeps removed and replaced files beside the others, and
// says only in a log of its own which ones count.
var tableLogs = []struct{ pattern, kind string }{
	{"_delta_log", "a Delta"},
	{".hoodie", "a Hudi"},
	{"metadata/*.metadata.json", "an Iceberg"},
}

// refuseLoggedTables refuses calls that were found in the folder of such a table. A file that the
// user named is read wherever it lies.
func refuseLoggedTables(inputs []*input) error {
	checked := map[string]bool{}
	for _, in := range inputs {
		if in.named || !in.onDisk || in.given == 0 {
			continue
		}
		for dir := realPath(filepath.Dir(in.path)); !checked[dir]; dir = filepath.Dir(dir) {
			checked[dir] = true
			for _, log := range tableLogs {
				if found, _ := fs.Glob(os.DirFS(dir), log.pattern); len(found) > 0 { // its one error is for a bad pattern
					return fmt.Errorf("%s is in %s table, whose folder also holds rows that were removed or replaced; "+
						"export the table as plain Parquet, and name that", in.path, log.kind)
				}
			}
		}
	}
	return nil
}
