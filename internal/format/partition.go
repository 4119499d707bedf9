package format

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/storage"
	"mrq/internal/types"
)

// partition is a column whose value is in the name of a key=value folder.
type partition struct {
	types.Column          // of type Null until inferred
	values       []string // for each file, as its folder has it
}

type partitions []partition

// findPartitions reads the key=value folders of t's files, and returns too the declared columns that
// are left for the files to hold. Declared partition columns come last, as in Hive.
func findPartitions(t *source.Table, entries []storage.Entry, declared []types.Column) (partitions, []types.Column, error) {
	keyed := make([]map[string]string, len(entries))
	keys := slices.Clone(t.Options.PartitionBy)
	for i, entry := range entries {
		folders := entry.Folders
		if t.Options.PartitionBy != nil {
			folders = strings.Split(filepath.ToSlash(filepath.Dir(entry.Path)), "/")
		}
		for _, folder := range folders {
			key, value, ok := strings.Cut(folder, "=")
			if key = unescapeFolder(key); !ok || key == "" {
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
		parts, declared = slices.Insert(parts, 0, partition{Column: declared[last]}), declared[:last]
	}
	for _, key := range keys {
		if (declared == nil || t.Options.PartitionBy != nil) &&
			!slices.ContainsFunc(parts, func(p partition) bool { return strings.EqualFold(p.Name, key) }) {
			parts = append(parts, partition{Column: types.Column{Name: key}})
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

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// unescapeFolder undoes Hive's %2F. A name that was never escaped, such as 50%, stays as it is.
func unescapeFolder(name string) string {
	if plain, err := url.PathUnescape(name); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return strings.ToValidUTF8(name, "\uFFFD")
}

// isNullFolder knows Hive's spelling, and DuckDB's.
func isNullFolder(value string) bool { return value == source.NullPartition || value == "NULL" }

// addColumns appends the partition columns to t, but for any that its files hold as well.
func (parts partitions) addColumns(t *source.Table) error {
	t.Options.PartitionBy = nil
	for _, p := range parts {
		if _, found := scan.Match(t.Columns, []string{p.Name}); found > 0 {
			continue
		}
		if p.Type == types.Null {
			p.Type = p.infer()
		}
		t.Columns, t.Options.PartitionBy = append(t.Columns, p.Column), append(t.Options.PartitionBy, p.Name)
		for i, text := range p.values {
			value, ok := types.Parse(p.Type, []byte(unescapeFolder(text)))
			if isNullFolder(text) || !ok && t.Options.OnError == source.SetNull {
				value = types.NullOf(p.Type)
			} else if !ok {
				return fmt.Errorf("%s: partition %s is %s, which is not %s", t.Files[i].Path, p.Name, scan.Excerpt([]byte(text)), p.Type.WithArticle())
			}
			t.Files[i].Constants = append(t.Files[i].Constants, value)
		}
	}
	return nil
}

// infer returns the type in which every value is spelled again just as its folder has it.
func (p *partition) infer() types.Type {
	values := slices.DeleteFunc(slices.Compact(slices.Clone(p.values)), isNullFolder)
	for _, t := range []types.Type{types.BigInt, types.Date, types.Timestamp, types.Boolean} {
		if len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool {
			text = unescapeFolder(text)
			value, ok := types.Parse(t, []byte(text))
			return !ok || value.String() != text
		}) {
			return t
		}
	}
	return types.Text
}
