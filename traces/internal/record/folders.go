package record

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Within gives the paths below a folder that match a pattern, for an agent that keeps
// its logs among other things. The folder's own name may hold any character.
func Within(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern) // its one error is for a bad pattern
	for i, path := range paths {
		paths[i] = filepath.Join(folder, path)
	}
	return paths
}
