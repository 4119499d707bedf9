package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"mrq/internal/files/storage/internal/remote"
)

// Merging says what becomes of the files that are already where new ones go.
type Merging uint8

// The ways to merge.
const (
	AddFiles      Merging = iota // they stay
	ReplaceFiles                 // they are a table's, and go from each partition that is written
	ReplaceOutput                // they all go, if their names show that a job wrote them
	ReplaceTable                 // they all go, if they are in nothing but key=value folders
)

func (m Merging) whole() bool { return m == ReplaceOutput || m == ReplaceTable }

var (
	bookkeeping = regexp.MustCompile(`^(_|\..*\.crc$|\.DS_Store$)`)
	outputName  = regexp.MustCompile(`^(part-|\d{6}_\d)`)
	// jobFolder matches the folders that a job leaves among its files: drafts, and the branches of a UNION.
	jobFolder = regexp.MustCompile(
		`^(_temporary$|\.hive-staging|\.spark-staging|_tmp\.|HIVE_UNION_SUBDIR_\d+$|-ext-\d+$)`)
)

// removes reports whether m may remove something from a folder that it replaces.
func (m Merging) removes(c Child) bool {
	if isDraftName(c.Name) {
		return true
	}
	if c.Folder {
		return jobFolder.MatchString(c.Name) || m == ReplaceTable && strings.Contains(c.Name, "=")
	}
	return m == ReplaceFiles || bookkeeping.MatchString(c.Name) || m == ReplaceOutput && outputName.MatchString(c.Name)
}

// successName is the empty file by which Hadoop's tools know a folder to be complete.
const successName = "_SUCCESS"

// draft is a store's way to keep a folder's new files out of sight. Names have slashes, and that of
// a partition is "" or ends in one.
type draft interface {
	// mixes reports whether new files will at some time lie among old ones, and so need other names.
	mixes() bool
	create(name string) (Output, error)
	// stage prepares for other processes' files, whose names will have tag, and adopt takes one of them in.
	stage(tag string) (place string, err error)
	adopt(Staged) error
	publish(changes []Partition) error
	abort()
}

// folderDraft is a draft that is a hidden folder, and is published by renames.
type folderDraft interface {
	draft
	// place is the location of the folder.
	place() string
	// link adds a file without copying it, and reports whether it could. The original may be gone after a commit.
	link(name, path string) bool
	// publishIn is publish by renames that a Change can take back.
	publishIn(c *Change, changes []Partition) error
}

// Folder is a change to a table's folder, of which nothing shows until Commit. Unless it replaces
// the whole, it touches only the partitions that it writes, so others may be writing the rest.
type Folder struct {
	ctx        context.Context
	store      store
	draft      draft
	path, tag  string
	merging    Merging
	partitions []string
}

// CreateFolder begins a change to the folder at path, which need not exist. Its files are created
// one at a time, but may be written at once. Writes to a remote one end with ctx.
func CreateFolder(ctx context.Context, path string, merging Merging) (_ *Folder, err error) {
	f := &Folder{ctx: ctx, path: path, merging: merging}
	if f.store, err = storeOf(ctx, "write", path); err != nil {
		return nil, err
	}
	if f.draft, err = f.store.draft(ctx, path, merging); err != nil {
		return nil, err
	}
	if merging.whole() {
		if err := f.checkReplaceable(ctx, ""); err != nil {
			f.Abort()
			return nil, err
		}
	}
	if f.draft.mixes() {
		f.tag = newTag()
	}
	return f, nil
}

func newTag() string { return "-" + strings.ToLower(rand.Text()[:8]) }

func tagged(name, tag string) string {
	partition, base := path.Split(name)
	stem, _, _ := strings.Cut(base, ".")
	return partition + stem + tag + base[len(stem):]
}

func (f *Folder) checkReplaceable(ctx context.Context, partition string) error {
	folder := Within(f.path, partition)
	old, err := f.store.children(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return describe("write", folder, err)
	}
	switch i := slices.IndexFunc(old, func(c Child) bool { return !f.merging.removes(c) }); {
	case i < 0:
		return nil
	case f.merging == ReplaceTable:
		return fmt.Errorf("cannot overwrite %s: it holds %s, so it is not only a partitioned table",
			folder, old[i].Name)
	default:
		return fmt.Errorf("cannot overwrite %s: it holds %s, which no job wrote; move that, or name another folder",
			folder, old[i].Name)
	}
}

// Create begins a file at a relative path, with slashes, inside f. Its name may get a tag before the extension.
func (f *Folder) Create(name string) (Output, error) {
	partition, _ := path.Split(name)
	f.partitions = append(f.partitions, partition)
	return f.draft.create(tagged(name, f.tag))
}

// Partition is a folder that a change writes. Its path is relative, and is "" or ends in a slash.
type Partition struct {
	Path string
	// Supersedes lists the paths of other folders that hold rows of the same partition, and go when it is replaced.
	Supersedes []string
}

// touchedPaths lists the folders that changes write or remove.
func touchedPaths(changes []Partition) (paths []string) {
	for _, partition := range changes {
		paths = append(append(paths, partition.Path), partition.Supersedes...)
	}
	return paths
}

// Written lists, in order, the paths of the partitions that have got files.
func (f *Folder) Written() []string {
	return slices.Compact(slices.Sorted(slices.Values(f.partitions)))
}

// Commit puts the new files in place. The partitions that it names count even if they got no file;
// the path "" is that of a table with no others.
func (f *Folder) Commit(named ...Partition) error {
	defer f.Abort()
	changes, err := f.checkedChanges(named)
	if err != nil {
		return err
	}
	return f.draft.publish(changes)
}

// checkedChanges lists the partitions that a commit writes, once it is sure that what they replace may go.
func (f *Folder) checkedChanges(named []Partition) ([]Partition, error) {
	changes := []Partition{{}}
	if !f.merging.whole() {
		changes = f.changes(named)
	}
	if f.merging == AddFiles {
		return changes, nil
	}
	return changes, remote.Each(f.ctx, touchedPaths(changes), f.checkReplaceable)
}

// changes lists the named partitions and those that have got files, each once and in order.
func (f *Folder) changes(named []Partition) []Partition {
	changes := slices.Clone(named)
	for _, path := range f.Written() {
		changes = append(changes, Partition{Path: path})
	}
	slices.SortStableFunc(changes, func(a, b Partition) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(changes, func(a, b Partition) bool { return a.Path == b.Path })
}

// Abort discards what was written. After Commit it does nothing, so it can be deferred.
func (f *Folder) Abort() { f.draft.abort() }
