package tables

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// A Partition is the columns that a dataset in the Hive layout keeps in the names
// of its folders, as in status=ok/part-0.parquet. Each has one cell for all the
// rows of a file.
type Partition struct {
	Names []string
	Cells []Cell
}

// PartitionOf reads the KEY=VALUE folders directly above a file, up to the first folder of
// another name. It leaves out the columns that the file has itself, and of two folders for one
// column it takes the inner.
func PartitionOf(path string, own []string) (p Partition) {
	for _, folder := range partitionFolders(filepath.Dir(path)) {
		key, value, _ := strings.Cut(folder, "=")
		name := Name(unescape(key))
		if name == "" || slices.Contains(own, name) || slices.Contains(p.Names, name) {
			continue
		}
		if value == "__HIVE_DEFAULT_PARTITION__" || value == "NULL" { // as Spark and DuckDB write an empty cell
			value = ""
		}
		p.Names, p.Cells = append(p.Names, name), append(p.Cells, TextCell(Clean(unescape(value))))
	}
	return p
}

// partitionFolders gives the run of folders that ends in dir, from the inside out. It goes by
// where dir really lies, so that the way in which a path is typed does not count. A link that is
// itself named KEY=VALUE stands for a folder of that name.
func partitionFolders(dir string) (folders []string) {
	seen := map[string]bool{}
	for dir, _ = filepath.Abs(dir); !seen[dir]; {
		seen[dir] = true
		if name := filepath.Base(dir); strings.Contains(name, "=") {
			folders, dir = append(folders, name), filepath.Dir(dir)
		} else if target, err := filepath.EvalSymlinks(dir); err == nil {
			dir = target
		}
	}
	return folders
}

// WithPartition gives a file's own columns, and then those in the folders of its path.
func WithPartition(path string, own []string) []string {
	return slices.Concat(own, PartitionOf(path, own).Names)
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// appendVectors adds a vector of n equal cells for each column.
func (p *Partition) appendVectors(vectors []Vector, n int) []Vector {
	if len(p.Cells) == 0 {
		return vectors
	}
	vectors, zeros := slices.Clip(vectors), make([]int64, n)
	for _, cell := range p.Cells {
		vectors = append(vectors, Vector{Kind: cell.Kind, Values: zeros, Texts: []string{cell.Text}})
	}
	return vectors
}
