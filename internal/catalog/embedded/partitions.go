package embedded

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"mrq/internal/catalog/store"
	"mrq/internal/files/partition"
	"mrq/internal/files/storage"
)

// partitionRecord overrules the folders that have its name. Once one has had a Location it always keeps one, since
// the files there may be inside the table's folder, and a table with no records is read as all of that.
type partitionRecord struct {
	store.Partition
	Dropped bool `json:"dropped,omitempty"`
}

// ListsPartitions implements store.Transactional.
func (s *Store) ListsPartitions(ctx context.Context, name store.Name) (bool, error) {
	record, err := s.existing(ctx, name)
	return err == nil && len(record.Partitions) > 0, err
}

// partitionsOf returns a table's partitions by name. A name has several if its folder is spelled in several ways.
func partitionsOf(ctx context.Context, record *tableRecord) (map[string][]store.Partition, error) {
	var keys []string
	for _, key := range record.PartitionKeys {
		keys = append(keys, key.Name)
	}
	all := map[string][]store.Partition{}
	if keys == nil {
		return all, nil
	}
	root := rootOf(ctx, record.Table)
	paths, err := partition.Folders(ctx, root, keys)
	for _, path := range paths {
		name := partition.NameOf(path)
		all[name] = append(all[name], store.Partition{Name: name, Location: storage.Within(root, path)})
	}
	for _, recorded := range record.Partitions {
		folders := all[recorded.Name]
		switch {
		case recorded.Dropped:
			delete(all, recorded.Name)
		case recorded.Location != "" || folders == nil:
			recorded.Location = cmp.Or(recorded.Location, storage.Within(root, recorded.Name))
			all[recorded.Name] = []store.Partition{recorded.Partition}
		default:
			for i := range folders {
				folders[i].Format = recorded.Format
			}
		}
	}
	return all, err
}

func rootOf(ctx context.Context, table *store.Table) string {
	root, _, _ := storage.Search(ctx, table.Session.Dirs, table.Location) // listing it reports any failure
	return root
}

func (s *Store) partitions(ctx context.Context, name store.Name) (map[string][]store.Partition, error) {
	return view(ctx, s, func() (map[string][]store.Partition, error) {
		record, err := s.existing(ctx, name)
		if err != nil {
			return nil, err
		}
		return partitionsOf(ctx, record)
	})
}

// PartitionNames implements store.Reader.
func (s *Store) PartitionNames(ctx context.Context, table *store.Table) ([]string, error) {
	all, err := s.partitions(ctx, table.Name)
	return slices.Sorted(maps.Keys(all)), err
}

// Partitions implements store.Reader.
func (s *Store) Partitions(ctx context.Context, table *store.Table, names []string) (found []store.Partition, _ error) {
	all, err := s.partitions(ctx, table.Name)
	for _, name := range names {
		found = append(found, all[name]...)
	}
	return found, err
}

// editPartitions calls edit with a table's partition records by name, and keeps what it leaves.
func (s *Store) editPartitions(
	ctx context.Context, name store.Name, edit func(*tableRecord, map[string]partitionRecord) error,
) error {
	record, err := s.existing(ctx, name)
	if err != nil {
		return err
	}
	records := record.partitionsByName()
	if err := edit(record, records); err != nil {
		return err
	}
	record.setPartitions(records)
	return s.put(record)
}

func (r *tableRecord) partitionsByName() map[string]partitionRecord {
	records := map[string]partitionRecord{}
	for _, recorded := range r.Partitions {
		records[recorded.Name] = recorded
	}
	return records
}

func (r *tableRecord) setPartitions(records map[string]partitionRecord) {
	byName := func(a, b partitionRecord) int { return strings.Compare(a.Name, b.Name) }
	r.Partitions = slices.SortedFunc(maps.Values(records), byName)
}

// PutPartitions implements store.Writer.
func (s *Store) PutPartitions(ctx context.Context, table *store.Table, partitions []store.Partition) error {
	root := rootOf(ctx, table)
	return s.editPartitions(ctx, table.Name, func(_ *tableRecord, records map[string]partitionRecord) error {
		var folders []string
		for _, p := range partitions {
			folder := cmp.Or(p.Location, storage.Within(root, p.Name))
			folders = append(folders, folder)
			switch {
			case records[p.Name].Location != "":
				p.Location = folder
			case isFolderOf(root, folder, p.Name):
				p.Location = ""
			}
			// On S3 an empty folder is nothing, so only a record can show an empty partition.
			isShown := storage.HasFolders(folder)
			if !isShown && p.Location == "" {
				kind, err := storage.Stat(ctx, folder)
				if err != nil {
					return err
				}
				isShown = kind == storage.AFolder
			}
			records[p.Name] = partitionRecord{Partition: p}
			if p.Location == "" && p.Format == nil && isShown {
				delete(records, p.Name)
			}
		}
		return s.files.MakeFolders(slices.Compact(slices.Sorted(slices.Values(folders)))...)
	})
}

// isFolderOf reports whether a location is one that a listing of root takes for the named partition.
func isFolderOf(root, location, name string) bool {
	path, isInside := storage.Inside(root, location)
	return isInside && strings.Count(path, "=") > strings.Count(path, "/") && partition.NameOf(path) == name
}

// DropPartitions implements store.Writer. It deletes only folders that are inside that of the table.
func (s *Store) DropPartitions(ctx context.Context, table *store.Table, names []string, purge bool) error {
	return s.editPartitions(ctx, table.Name, func(record *tableRecord, records map[string]partitionRecord) error {
		all, err := partitionsOf(ctx, record)
		if err != nil {
			return err
		}
		root := rootOf(ctx, table)
		var doomed []string
		for _, name := range names {
			dropped := store.Partition{Name: name, Location: records[name].Location}
			leavesFiles := dropped.Location != ""
			for _, p := range all[name] {
				if table.OwnsFiles() && isFolderOf(root, p.Location, name) {
					doomed = append(doomed, p.Location)
				} else {
					leavesFiles = true
				}
			}
			delete(records, name)
			if leavesFiles {
				records[name] = partitionRecord{Partition: dropped, Dropped: true}
			}
		}
		s.removeEmptyParents(root, doomed...)
		return s.remove(purge, doomed...)
	})
}

func (s *Store) removeEmptyParents(root string, folders ...string) {
	for _, folder := range folders {
		path, _ := storage.Inside(root, folder)
		for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			s.files.RemoveIfEmpty(storage.Within(root, path[:end]))
		}
	}
}

// RenamePartition implements store.Writer.
func (s *Store) RenamePartition(ctx context.Context, table *store.Table, from, to string) error {
	found, err := s.Partitions(ctx, table, []string{from})
	if len(found) != 1 {
		return cmp.Or(err, fmt.Errorf("partition %s is in %d folders; overwrite it first, to make one of them", from,
			len(found)))
	}
	root, renamed := rootOf(ctx, table), found[0]
	renamed.Name = to
	if table.Kind != store.Managed || !isFolderOf(root, renamed.Location, from) || !storage.HasFolders(root) {
		return s.editPartitions(ctx, table.Name, func(_ *tableRecord, records map[string]partitionRecord) error {
			records[from] = partitionRecord{Partition: store.Partition{Name: from}, Dropped: true}
			records[to] = partitionRecord{Partition: renamed}
			return nil
		})
	}
	if err := s.files.Move(renamed.Location, storage.Within(root, to)); err != nil {
		return err
	}
	s.removeEmptyParents(root, renamed.Location)
	renamed.Location = ""
	if err := s.DropPartitions(ctx, table, []string{from}, false); err != nil {
		return err
	}
	return s.PutPartitions(ctx, table, []store.Partition{renamed})
}

// pinPartitions records the location and the format of each partition, which it keeps when the table's change.
func (s *Store) pinPartitions(ctx context.Context, record *tableRecord, altered *store.Table) error {
	all, err := partitionsOf(ctx, record)
	if err != nil {
		return err
	}
	records, root := record.partitionsByName(), rootOf(ctx, altered)
	for name, folders := range all {
		p := folders[0]
		if p.Format = cmp.Or(p.Format, record.Format); sameFormat(p.Format, altered.Format) {
			p.Format = nil
		}
		switch {
		case isFolderOf(root, p.Location, name):
			p.Location = ""
		case len(folders) > 1:
			return fmt.Errorf("partition %s is in %d folders; overwrite it first, to make one of them", name,
				len(folders))
		}
		records[name] = partitionRecord{Partition: p}
	}
	record.setPartitions(records)
	return nil
}

func sameFormat(a, b *store.Format) bool { return reflect.DeepEqual(a, b) }
