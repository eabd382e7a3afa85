package traces

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const lockName = ".replay.lock"

// The names of an import's files, and of those that are still being written.
var (
	storedName = regexp.MustCompile(`^calls-[0-9a-f]{12}-\d{4}\.parquet$`)
	draftName  = regexp.MustCompile(`^\.(calls-[0-9a-f]{12}-\d{4}\.parquet|\.replay\.(memo|last))\.tmp$`)
)

// A folder is where imports are stored, locked against other imports.
//
// New files are written under hidden names, renamed once all are whole, and only
// then are the old ones removed. A crash between those steps leaves both, which
// merge to the same calls.
type folder struct {
	dir    string
	made   bool        // by this import
	mode   fs.FileMode // of its files
	lock   *flock.Flock
	drafts []draft
}

// A draft is a new file, and the name that it will have.
type draft struct {
	*os.File
	name string
}

func (d draft) discard() {
	d.Close()
	os.Remove(d.Name())
}

// lockFolder waits until no other import holds the folder.
func lockFolder(ctx context.Context, dir string) (*folder, error) {
	_, err := os.Stat(dir)
	f := &folder{dir: dir, made: err != nil, mode: 0o600,
		lock: flock.New(filepath.Join(dir, lockName), flock.SetPermissions(0o666))}
	for {
		locked, err := f.tryLock()
		if err != nil {
			return nil, fmt.Errorf("cannot store traces in %s: %w; name a folder that may be written", dir, err)
		}
		if locked {
			return f, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// tryLock allows for a holder that removes the lock file as it leaves: a lock on
// a file that no longer has the name holds nobody off.
func (f *folder) tryLock() (bool, error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return false, err
	}
	if locked, err := f.lock.TryLock(); !locked {
		return false, err
	}
	held, _ := f.lock.Stat()
	if named, _ := os.Stat(f.lock.Path()); os.SameFile(held, named) {
		return true, nil
	}
	return false, f.lock.Unlock()
}

// unlock removes all that the import made and did not commit.
func (f *folder) unlock() {
	for _, draft := range f.drafts {
		draft.discard()
	}
	if os.Remove(f.lock.Path()); f.made {
		os.Remove(f.dir) // only if it is empty
	}
	f.lock.Close()
}

// find adds the files of earlier imports to what was found, and gives them. It
// clears away the drafts of an import that was killed.
func (f *folder) find(found *finder) (held []*input, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(f.dir, entry.Name())
		if draftName.MatchString(entry.Name()) {
			os.Remove(path)
		}
		if !storedName.MatchString(entry.Name()) {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		f.mode = info.Mode().Perm()
		in := found.name(path, info)
		in.path, in.held, held = path, true, append(held, in)
	}
	return held, nil
}

// create begins a file that will have the given name.
func (f *folder) create(name string) (io.Writer, error) {
	file, err := os.OpenFile(f.draftPath(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	f.drafts = append(f.drafts, draft{file, name})
	_ = file.Chmod(f.mode) // unlike a mode given at creation, it is not narrowed by the umask; some file systems have no modes
	return file, nil
}

func (f *folder) draftPath(name string) string { return filepath.Join(f.dir, "."+name+".tmp") }

// sameAsDraft reports whether a file holds just what its draft does.
func (f *folder) sameAsDraft(name string) bool {
	return digestFiles(f.draftPath(name)) == digestFiles(filepath.Join(f.dir, name))
}

// drop gives up the draft of a file.
func (f *folder) drop(name string) {
	i := slices.IndexFunc(f.drafts, func(d draft) bool { return d.name == name })
	f.drafts[i].discard()
	f.drafts = slices.Delete(f.drafts, i, i+1)
}

// digestFiles gives a digest of what some files hold. One that is absent counts as empty, and one
// that cannot be read as ending there.
func digestFiles(paths ...string) string {
	hash := sha256.New()
	for _, path := range paths {
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(hash, file)
			file.Close()
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// stored lists the files of calls that the folder holds.
func (f *folder) stored() (paths []string) {
	entries, _ := os.ReadDir(f.dir) // find has reported any fault
	for _, entry := range entries {
		if storedName.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(f.dir, entry.Name()))
		}
	}
	return paths
}

// commit puts the new files in the place of the old. Once it has begun to rename
// them it can no longer be cancelled.
func (f *folder) commit(ctx context.Context, old []*input) error {
	for _, draft := range f.drafts {
		if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	var names []string
	for _, draft := range f.drafts {
		names = append(names, draft.name)
		if err := os.Rename(draft.Name(), filepath.Join(f.dir, draft.name)); err != nil {
			return err
		}
	}
	f.drafts = nil
	if dir, err := os.Open(f.dir); err == nil {
		_ = dir.Sync() // the new names must outlast a power cut; not every system can promise that
		dir.Close()
	}
	for _, in := range old {
		if slices.Contains(names, filepath.Base(in.path)) {
			continue
		}
		if err := os.Remove(in.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
