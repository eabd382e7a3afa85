package traces

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/merge"
)

// fileCalls is about the most calls in a file of an import, until it has maxFiles.
var fileCalls int64 = 1 << 20

// Imported says what a folder holds after an import, and what changed.
type Imported struct {
	Sessions, Calls int64
	Added, Updated  int64 // calls
	Removed         int64 // stored calls that others supersede, such as copies that were taken for calls
	Info            Info  // with no Files or Fingerprint, since no report names them
}

// Import merges the traces at the paths into the folder dir, which it creates if
// need be. It keeps the calls that dir holds, and touches no file there but those
// of earlier imports. If nothing is new it writes nothing.
//
// An import that fails or is cancelled leaves the traces in dir as they were. One
// that finds another at work there waits for it. Of the options only Progress, KeepColumns
// and Labels apply.
//
// A new folder and its files are private to their owner. Later files get the mode of the earlier ones.
func Import(ctx context.Context, dir string, paths []string, opts Options) (*Imported, error) {
	labels, err := merge.GivenLabels(opts.Labels)
	if err != nil {
		return nil, err
	}
	folder, err := lockFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer folder.unlock()
	found, err := findPaths(ctx, paths)
	if err != nil {
		return nil, err
	}
	held, err := folder.find(found)
	if err != nil {
		return nil, err
	}
	opts = Options{Progress: opts.Progress, KeepColumns: opts.KeepColumns, Labels: labels, SkipHashes: true}
	job := newImportJob(found, opts)
	if done := folder.repeatOfLast(ctx, job); done != nil {
		return done, nil
	}
	draft, err := folder.create(memoName)
	if err != nil {
		return nil, folder.notStored(ctx, err)
	}
	set, err := open(ctx, found, opts, newMemo(dir, draft))
	if err != nil {
		return nil, err
	}
	defer set.Close()
	done, changed, err := set.update(ctx, folder, held)
	if err != nil {
		return nil, err
	}
	if changed {
		folder.leaveReceipt(ctx, job, done)
	}
	return done, nil
}

// update replaces the memo and the held files, as far as they differ from what the set would store.
func (s *Set) update(ctx context.Context, folder *folder, held []*input) (done *Imported, changed bool, err error) {
	// What will be the folder's only file is written while it is measured, and named afterwards.
	var sole *sealedWriter
	if len(held) == 0 && s.sink.Merger.Rows() <= fileCalls {
		if sole, err = s.beginFile(folder, seal{Import: strings.Repeat("0", 12), Files: 1, Notes: s.notes}); err != nil {
			return nil, false, folder.notStored(ctx, err)
		}
	}
	done, digest, err := s.measure(ctx, func(session *model.Session) error {
		if sole == nil {
			return nil
		}
		return folder.notStored(ctx, sole.write(session))
	})
	if err != nil {
		return nil, false, err
	}
	needed, err := s.finishMemo()
	if !needed || folder.sameAsDraft(memoName) {
		folder.drop(memoName)
	}
	files := int(min((done.Calls+fileCalls-1)/fileCalls, maxFiles))
	var replaced []*input
	switch {
	case err != nil:
	case sole != nil && files == 0:
		folder.drop(sole.seal.fileName())
	case sole != nil:
		sole.seal.Import = digest
		folder.drafts[len(folder.drafts)-1].name = sole.seal.fileName()
		err = sole.close()
	case files > 0 && !areImport(held, digest):
		err = s.store(ctx, folder, seal{Import: digest, Files: files, Notes: s.notes})
		// A file that has only the name of ours is the user's.
		replaced = slices.DeleteFunc(held, func(in *input) bool { return in.seal == nil })
	}
	if changed = len(folder.drafts) > 0; err == nil {
		err = folder.commit(ctx, replaced)
	}
	return done, changed, folder.notStored(ctx, err)
}

// areImport reports whether the files are just those of the import with this digest.
func areImport(files []*input, digest string) bool {
	return streams(files) && files[0].seal.Import == digest && files[0].seal.Clean && len(files) == files[0].seal.Files
}

func (s *Set) beginFile(folder *folder, seal seal) (*sealedWriter, error) {
	w, err := folder.create(seal.fileName())
	if err != nil {
		return nil, err
	}
	return newSealedWriter(w, s.info.Labels, s.sink.Merger.Columns(), seal)
}

func (f *folder) notStored(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return fmt.Errorf("storing the traces in %s: %w; "+
		"nothing stored was lost: check that it has space and may be written, and import again", f.dir, err)
}

// measure counts what an import would store, shows it to visit, and gives a digest of it.
func (s *Set) measure(ctx context.Context, visit func(*model.Session) error) (*Imported, string, error) {
	done, hash := &Imported{Info: s.info}, sha256.New()
	done.Info.Files = nil
	if err := json.MarshalEncode(jsontext.NewEncoder(hash, storedJSON), s.notes); err != nil {
		return nil, "", err
	}
	err := s.eachMerged(ctx, 1, func(_ int, session *merge.Session) error {
		added, updated, removed := session.Changes()
		done.Removed += int64(removed)
		done.Sessions, done.Calls = done.Sessions+1, done.Calls+int64(len(session.Calls))
		done.Added, done.Updated = done.Added+int64(added), done.Updated+int64(updated)
		if session.Digest(hash); session.Began != 0 {
			s.memo.began[session.ID] = session.Began
		}
		return visit(&session.Session)
	})
	return done, hex.EncodeToString(hash.Sum(nil)), err
}

// store writes the files of an import, each with an equal range of hashes.
func (s *Set) store(ctx context.Context, folder *folder, next seal) error {
	var out *sealedWriter
	// reach ends files and begins others until the given one is being written.
	reach := func(file int) error {
		for ; next.File <= file; next.File, next.Notes = next.File+1, (notes{}) {
			if out != nil {
				if err := out.close(); err != nil {
					return err
				}
			}
			var err error
			if out, err = s.beginFile(folder, next); err != nil {
				return err
			}
		}
		return nil
	}
	err := s.eachMerged(ctx, 1, func(_ int, session *merge.Session) error {
		if err := reach(shareOf(merge.Hash(session.ID), next.Files)); err != nil {
			return err
		}
		return out.write(&session.Session)
	})
	if err != nil {
		return err
	}
	if err := reach(next.Files - 1); err != nil {
		return err
	}
	return out.close()
}
