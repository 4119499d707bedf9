package format

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mrq/internal/files/codec"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/report/fault"
	"mrq/internal/report/suggest"

	"golang.org/x/sync/errgroup"
)

// ErrNotFound is the error of a bare name that no file or folder answers to.
var ErrNotFound = errors.New("no such table")

func searchPath(dirs []string) []string {
	if len(dirs) == 0 {
		return []string{"."}
	}
	return dirs
}

// locateAll returns the files that a definition means, in the order of its locations.
func locateAll(ctx context.Context, def source.Definition, notify func(string)) (all []storage.Entry, _ error) {
	if def.Partitions != nil {
		entries, err := locatePartitions(ctx, def.Partitions)
		return lzoDataFiles(def, entries, notify), err
	}
	for _, location := range def.Locations() {
		def.Location = location
		entries, err := locate(ctx, def, notify)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return lzoDataFiles(def, all, notify), nil
}

// locatePartitions gives each file the folders of its partition's name, after any that it is really in, so that
// those count. As in Hive, a partition whose folder is not there is empty.
func locatePartitions(ctx context.Context, partitions []source.Partition) ([]storage.Entry, error) {
	const parallelListings = 32 // since on S3 each is mostly a wait
	listings := make([][]storage.Entry, len(partitions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelListings)
	for i, p := range partitions {
		group.Go(func() (err error) {
			defer fault.Catch(&err)
			listings[i], err = storage.Find(ctx, "", p.Location)
			for j, entry := range listings[i] {
				listings[i][j].Folders = slices.Concat(entry.Folders, strings.Split(p.Name, "/"))
			}
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(listings...), err
}

// lzoDataFiles leaves out the indexes that Hadoop keeps beside lzop files. As LzoText does, it also leaves out
// every other file of such a table that is not named .lzo.
func lzoDataFiles(def source.Definition, entries []storage.Entry, notify func(string)) []storage.Entry {
	entries = slices.DeleteFunc(entries, func(e storage.Entry) bool { return strings.HasSuffix(e.Path, ".lzo.index") })
	isOther := func(e storage.Entry) bool { return !strings.HasSuffix(e.Path, ".lzo") }
	if def.Serde == nil || def.Serde.Container != source.LzoText {
		return entries
	}
	if i := slices.IndexFunc(entries, isOther); i >= 0 {
		notify(fmt.Sprintf("%s: %s reads only the files named .lzo, and so not %s",
			def.Name, source.LzoText, entries[i].Path))
	}
	return slices.DeleteFunc(entries, isOther)
}

func locate(ctx context.Context, def source.Definition, notify func(string)) ([]storage.Entry, error) {
	if err := storage.Check(def.Location); err != nil {
		return nil, err
	}
	if def.Bare && strings.EqualFold(def.Location, storage.Stdin) || def.Location == "-" ||
		def.Location == "/dev/stdin" {
		return storage.FindStdin(ctx)
	}
	if def.Location == "" {
		return nil, errors.New("the location of a table can't be empty")
	}
	for _, dir := range searchPath(def.Dirs) {
		location := def.Location
		if def.Bare {
			switch names := answering(dir, location); len(names) {
			case 0:
				continue
			case 1:
				location = names[0]
			default:
				return nil, fmt.Errorf("table %s could be %s; name the file, as in FROM '%s'", location,
					strings.Join(names, " or "), names[0])
			}
		}
		if entries, err := storage.Find(ctx, dir, location); !errors.Is(err, fs.ErrNotExist) {
			return entries, err
		}
		if storage.IsRemote(location) { // which is the same from every folder
			break
		}
	}
	if def.MayBeEmpty {
		notify(fmt.Sprintf("table %s is empty: there is nothing at %s", def.Name, def.Location))
		return nil, nil
	}
	if def.Bare {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, def.Location)
	}
	return nil, notFound(def)
}

func notFound(def source.Definition) error {
	if strings.ContainsAny(def.Location, "*?[") {
		return fmt.Errorf("no files match %s", def.Location)
	}
	if !storage.HasFolders(def.Location) {
		return fmt.Errorf("%s not found: no key has that name, or begins with it and a slash", def.Location)
	}
	if storage.IsRemote(def.Location) {
		return fmt.Errorf("%s not found", def.Location)
	}
	folder, name := filepath.Split(def.Location)
	var near []string
	for _, dir := range searchPath(def.Dirs) {
		for _, child := range storage.List(storage.Resolve(dir, folder+".")) {
			near = append(near, child.Name)
		}
	}
	return fmt.Errorf("file %s not found%s", def.Location, suggest.Hint(name, near))
}

// tableName is the bare name that finds a file or folder, or "" if none does.
func tableName(child storage.Child) string {
	if child.Folder {
		return child.Name
	}
	if formatOfPath(child.Name) == nil && !slices.Contains(plainExtensions, codec.Extension(child.Name)) {
		return ""
	}
	_, name := codec.OfPath(child.Name)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// answering lists what a bare name could mean in dir: files before folders, and its own letter case
// before others.
func answering(dir, name string) (best []string) {
	bestRank := 0
	for _, child := range storage.List(dir) {
		table, rank := tableName(child), 1
		if !strings.EqualFold(table, name) && !strings.EqualFold(child.Name, name) || table == "" {
			continue
		}
		if !child.Folder {
			rank += 2
		}
		if table == name || child.Name == name {
			rank++
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, child.Name)
		}
	}
	return best
}

// Names lists the bare table names that some folders offer.
func Names(dirs []string) (names []string) {
	for _, dir := range searchPath(dirs) {
		for _, child := range storage.List(dir) {
			if name := tableName(child); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
