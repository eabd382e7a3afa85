package traces

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/traces/internal/tables"
)

// searchSize is how much of a file of no known format is searched for usage.
const searchSize = 1 << 20

var (
	packedName = regexp.MustCompile(`\.(jsonl|ndjson|csv|tsv|parquet)\.(xz|bz2|lz4|lzma|br|sz|7z|zip)$`)
	// tokenCount matches the end of a count's key in JSON, in any vendor's spelling,
	// and what follows it. The JSON may itself be quoted in a string.
	tokenCount = regexp.MustCompile(
		`(?i)["._](input|output|prompt|completion|candidates)_?(tokens|token_?count)\\?"\s*(:\s*\\?"?\d|,\s*"value")`)
	// notUsage matches the start of this program's own reports and recordings.
	notUsage = regexp.MustCompile(`^\s*\{\s*"format":\s*\d`)
)

// noteIfUsage has a warning name a file that was refused, if it looks like usage all the same.
func (in *input) noteIfUsage() {
	switch {
	case errors.Is(in.refusal, tables.ErrOtherUsage):
		in.uncounted = "it is a table of tokens without the columns of a trace; name the file to see which it lacks"
	case packedName.MatchString(strings.ToLower(in.name)):
		in.uncounted = "only gzip and zstd are read; unpack it"
	default:
		text := in.start()
		if isArchive(text) && (bytes.Contains(text, []byte(".jsonl")) || bytes.Contains(text, []byte(".parquet"))) {
			in.uncounted = "it is an archive; unpack it"
		} else if in.mayBeJSON(text) && hasTokenCount(text) {
			in.uncounted = "it holds counts of tokens in a format that is not read; convert it to a trace"
		}
	}
}

// start gives as much of the first searchSize bytes of text as can be read.
func (in *input) start() (opening []byte) {
	_ = in.withText(in.bytes(), func(text io.Reader) (err error) {
		opening, err = io.ReadAll(io.LimitReader(text, searchSize))
		return err
	})
	return opening
}

func isArchive(text []byte) bool {
	const tarMagicAt = 257
	return bytes.HasPrefix(text, []byte("PK\x03\x04")) || len(text) > tarMagicAt &&
		bytes.HasPrefix(text[tarMagicAt:], []byte("ustar"))
}

// mayBeJSON tells data from source code and notes, which may quote it.
func (in *input) mayBeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	if notUsage.Match(text) {
		return false
	}
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("[")) ||
		slices.Contains([]string{".json", ".jsonl", ".ndjson", ".log"}, in.extension())
}

// hasTokenCount tries the slow pattern only around each "oken". The limits that
// settings and price lists give, such as max_output_tokens, are no counts.
func hasTokenCount(text []byte) bool {
	const reach = 40
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], []byte("oken"))
		if i < 0 {
			return false
		}
		at += i
		near := text[max(at-reach, 0):min(at+reach, len(text))]
		if !bytes.Contains(near, []byte("max")) && tokenCount.Match(near) {
			return true
		}
	}
}

// uncountedWarnings takes the reasons by path, and gives a warning for each reason.
func uncountedWarnings(uncounted map[string]string) (warnings []string) {
	const named = 20
	byReason := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(uncounted)) {
		byReason[uncounted[path]] = append(byReason[uncounted[path]], path)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		paths := byReason[reason]
		list := strings.Join(paths[:min(len(paths), named)], "\n")
		if len(paths) > named {
			list += report.Sprintf("\nand %d more", len(paths)-named)
		}
		if len(paths) == 1 {
			warnings = append(warnings, fmt.Sprintf("%s looks like usage and was not counted: %s", list, reason))
		} else {
			warnings = append(warnings,
				fmt.Sprintf("these files look like usage and were not counted (for each, %s):\n%s", reason, list))
		}
	}
	return warnings
}

// holds reports whether a path lies at or below the root, as both are written.
func (r root) holds(path string) bool {
	relative, err := filepath.Rel(storedPath(r.path), path)
	return err == nil && filepath.IsLocal(relative)
}
