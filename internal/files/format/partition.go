package format

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/files/partition"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/report/display"
)

// folderColumn is a column whose value is in the name of a key=value folder.
type folderColumn struct {
	types.Column          // of type Null until inferred
	values       []string // for each file, as its folder has it
}

type partitions []folderColumn

// findPartitions reads the key=value folders of t's files, and returns too the declared columns that
// are left for the files to hold. Declared partition columns come last, as in Hive.
func findPartitions(
	t *source.Table, entries []storage.Entry, def source.Definition,
) (partitions, []types.Column, error) {
	declared := def.Columns
	keyed := make([]map[string]string, len(entries))
	keys := slices.Clone(t.Options.PartitionBy)
	for i, entry := range entries {
		folders := entry.Folders
		if def.Partitions == nil {
			folders = keyedFolders(t, entry)
		}
		for _, folder := range folders {
			key, value, ok := partition.Split(folder)
			if !ok {
				continue
			}
			if keyed[i] == nil {
				keyed[i] = map[string]string{}
			}
			keyed[i][strings.ToLower(key)] = value
			if t.Options.PartitionBy == nil && indexFold(keys, key) < 0 {
				keys = append(keys, key)
			}
		}
	}
	var parts partitions
	for len(declared) > 1 && indexFold(keys, declared[len(declared)-1].Name) >= 0 {
		last := len(declared) - 1
		parts, declared = slices.Insert(parts, 0, folderColumn{Column: declared[last]}), declared[:last]
	}
	for _, key := range keys {
		if (declared == nil || t.Options.PartitionBy != nil) &&
			!slices.ContainsFunc(parts, func(p folderColumn) bool { return strings.EqualFold(p.Name, key) }) {
			parts = append(parts, folderColumn{Column: types.Column{Name: key}})
		}
	}
	for i := range parts {
		for file, values := range keyed {
			value, ok := values[strings.ToLower(parts[i].Name)]
			if !ok {
				return nil, nil, fmt.Errorf("%s is in no %s=... folder, though %s is partitioned by that column",
					entries[file].Path, parts[i].Name, t.Name)
			}
			parts[i].values = append(parts[i].values, value)
		}
	}
	return parts, declared, nil
}

// keyedFolders returns the folders of a file's path in which partition values are looked for.
func keyedFolders(t *source.Table, entry storage.Entry) []string {
	if t.Options.PartitionBy == nil && !t.Options.KeysInPath {
		return entry.Folders
	}
	all := strings.Split(filepath.ToSlash(filepath.Dir(entry.Path)), "/")
	if t.Serde == nil {
		return all
	}
	// A table of Hive's DDL begins at its location, though that may itself be one of its partitions.
	first := max(len(all)-len(entry.Folders), 0)
	for first > 0 && strings.Contains(all[first-1], "=") {
		first--
	}
	return all[first:]
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// addColumns appends the partition columns to t. Where its files have a column of the same name, that keeps its
// place; it has the folder's value if partitions were asked for, and else the file's, with a notice.
func (parts partitions) addColumns(t *source.Table, notify func(string)) error {
	wasAsked := t.Options.PartitionBy != nil || t.Options.KeysInPath
	t.Options.PartitionBy = nil
	for _, p := range parts {
		stored := indexFold(types.Names(t.Columns[:t.Stored()]), p.Name)
		if stored >= 0 && !wasAsked {
			reading := &t.ColumnFormats[stored]
			reading.Notice = strings.TrimPrefix(fmt.Sprintf("%s; column %s is the files' own, and hides the value of their "+
				"%[2]s=... folders; partition_by = '%[2]s' reads that instead", reading.Notice, p.Name), "; ")
			continue
		}
		if t.Serde != nil && !wasAsked && p.Type != types.Null {
			notify(fmt.Sprintf("%s: column %s is read from the %[2]s=... folders, where Hive would read it from the files; "+
				"PARTITIONED BY says that it is the folders'", t.Name, p.Name))
		}
		values, err := p.typedValues(t, notify)
		if err != nil {
			return err
		}
		if stored >= 0 {
			override(t, stored, p.Type, values)
			continue
		}
		t.Columns, t.Options.PartitionBy = append(t.Columns, p.Column), append(t.Options.PartitionBy, p.Name)
		for i, value := range values {
			t.Files[i].Constants = append(t.Files[i].Constants, value)
		}
	}
	return nil
}

// override has a stored column read as each file's partition value.
func override(t *source.Table, column int, as types.Type, values []types.Value) {
	// The reading is an inferred one, so that no reader checks the values that are overridden.
	t.Columns[column].Type, t.ColumnFormats[column] = as, source.ColumnFormat{Inferred: true,
		Key: t.ColumnFormats[column].Key}
	for i, value := range values {
		if t.Files[i].Overrides == nil {
			t.Files[i].Overrides = map[int]types.Value{}
		}
		t.Files[i].Overrides[column] = value
	}
}

// typedValues settles p's type, and returns its value for each file of t.
func (p *folderColumn) typedValues(t *source.Table, notify func(string)) ([]types.Value, error) {
	style := partition.Lossless
	if p.Type.Kind == types.KindTimestampTZ {
		return nil, fmt.Errorf("partition column %s can't be a TIMESTAMPTZ, since a folder's name would depend on the zone; "+
			"use a TIMESTAMP or a DATE", p.Name)
	}
	if p.Type == types.Null {
		p.Type = p.infer()
	} else if t.Serde != nil {
		style = partition.Hive
	}
	values, hasFault := make([]types.Value, len(p.values)), false
	for i, text := range p.values {
		var ok bool
		if values[i], ok = style.Parse(text, p.Column); ok {
			continue
		}
		fault := fmt.Sprintf("%s: partition %s is %s, which is not %s",
			t.Files[i].Path, p.Name, display.Excerpt([]byte(text)), p.Type.WithArticle())
		if t.Options.OnError != source.SetNull {
			return nil, errors.New(fault)
		}
		if !hasFault {
			notify(fault + "; such values are read as NULL")
		}
		values[i], hasFault = types.NullOf(p.Type), true
	}
	return values, nil
}

// infer returns the type in which every value is spelled again just as its folder has it.
func (p *folderColumn) infer() types.Type {
	isNull := func(text string) bool { return partition.Lossless.IsNull(text, types.Text) }
	values := slices.DeleteFunc(slices.Compact(slices.Clone(p.values)), isNull)
	for _, t := range []types.Type{types.BigInt, types.Date, types.Timestamp, types.Boolean} {
		if len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool {
			text = partition.Unescape(text)
			value, ok := types.Parse(t, []byte(text))
			return !ok || value.String() != text
		}) {
			return t
		}
	}
	return types.Text
}

// transactionFolder matches the folders in which Hive keeps the versions of a transactional table.
var transactionFolder = regexp.MustCompile(`^(base_-?\d{7,}|(delete_)?delta_\d{7,}_\d{7,})(_v?\d+)*$`)

// refuseTransactional fails for a table of Hive's DDL that has such folders: to read them all would bring back
// deleted rows, and double the others.
func refuseTransactional(t *source.Table, entries []storage.Entry) error {
	for _, entry := range entries {
		if i := slices.IndexFunc(entry.Folders, transactionFolder.MatchString); i >= 0 && t.Serde != nil {
			return fmt.Errorf("%s has the folder %s, so it is a transactional table, which is not supported; "+
				"export the table from Hive", t.Name, entry.Folders[i])
		}
	}
	return nil
}
