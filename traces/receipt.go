package traces

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
)

// An import that changes its folder leaves a receipt there. To do the same import again changes
// nothing, so it is enough to hash the files if all of these are as the receipt has them: the
// program, its options, the paths, every byte of the traces, and every byte of the folder. In any
// other case all the files are read. A receipt holds only digests and counts, and may be deleted.
const receiptName = ".replay.last"

type receipt struct {
	Job     string `json:"job"`
	Folder  string `json:"folder"`
	Content string `json:"content"`
	// Passed are the indexes of the files that were no traces. They may be of any size, and
	// stand in Content with the time of their last change and not with their bytes.
	Passed   []int `json:"passed"`
	Sessions int64 `json:"sessions"`
	Calls    int64 `json:"calls"`
}

// An importJob is what an import was asked to do.
type importJob struct {
	inputs []*input // less those of the folder itself
	digest string   // of all but their content; empty if the program cannot be told from another
	opts   Options
}

func newImportJob(found *finder, opts Options) *importJob {
	job := &importJob{inputs: slices.DeleteFunc(found.sorted(), func(in *input) bool { return in.held }), opts: opts}
	path, _ := os.Executable() // with no path there is no file either
	program, err := os.Stat(path)
	if err != nil {
		return job
	}
	here, _ := os.Getwd() // where that fails, no path is relative
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %d %q %q %q\n", program.Size(), program.ModTime().UnixNano(), here, opts.KeepColumns, opts.Labels)
	for _, root := range found.roots {
		fmt.Fprintf(hash, "%q\n", root.path)
	}
	for _, in := range job.inputs {
		fmt.Fprintf(hash, "%q %q %d\n", in.path, in.realPath, in.size)
	}
	job.digest = hex.EncodeToString(hash.Sum(nil))
	return job
}

// content gives a digest of the files, once all but the passed ones are hashed.
func (job *importJob) content(passed []int) string {
	hash := sha256.New()
	for i, in := range job.inputs {
		if _, isPassed := slices.BinarySearch(passed, i); isPassed {
			fmt.Fprintln(hash, in.modified.UnixNano())
		} else {
			fmt.Fprintf(hash, "%d\n", in.sum)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (f *folder) digest() string {
	return digestFiles(append(f.stored(), filepath.Join(f.dir, memoName))...)
}

// leaveReceipt only saves time later, so its failure is not that of the import.
func (f *folder) leaveReceipt(ctx context.Context, job *importJob, done *Imported) {
	last := receipt{Job: job.digest, Folder: f.digest(), Sessions: done.Sessions, Calls: done.Calls}
	for i, in := range job.inputs {
		if in.format != nil && in.format.Journal != "" {
			return // a database is read by its library, so the bytes that were hashed may not be those that were read
		}
		if in.refusal != nil {
			last.Passed = append(last.Passed, i)
		}
	}
	last.Content = job.content(last.Passed)
	if draft, err := f.create(receiptName); err == nil && json.MarshalWrite(draft, last) == nil {
		_ = f.commit(ctx, nil)
	}
}

// repeatOfLast gives the result of an import that repeats the last one, and nil for any other. A
// fault shows when the files are then read.
func (f *folder) repeatOfLast(ctx context.Context, job *importJob) *Imported {
	var last receipt
	text, _ := os.ReadFile(filepath.Join(f.dir, receiptName))
	if json.Unmarshal(text, &last) != nil || job.digest == "" || last.Job != job.digest || last.Folder != f.digest() {
		return nil
	}
	var size int64
	for _, in := range job.inputs {
		size += in.size
	}
	meter := newMeter(job.opts.Progress, size)
	err := inParallel(ctx, cores(), len(job.inputs), func(ctx context.Context, _, i int) error {
		if _, isPassed := slices.BinarySearch(last.Passed, i); isPassed {
			return nil
		}
		in := job.inputs[i]
		if err := in.open(); err != nil {
			return err
		}
		defer in.close()
		return in.scan(ctx, meter, xxhash.New(), nil)
	})
	if err != nil || job.content(last.Passed) != last.Content {
		return nil
	}
	set, err := Open(ctx, f.stored(), Options{SkipHashes: true}) // for the warnings that the import keeps
	if err != nil {
		return nil
	}
	defer set.Close()
	done := &Imported{Sessions: last.Sessions, Calls: last.Calls, Info: set.info}
	done.Info.Files = nil
	return done
}
