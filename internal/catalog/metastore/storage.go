package metastore

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mrq/internal/catalog/store"
	"mrq/internal/data/types"
)

// The delimiter of an array's elements has one name in Hive 3 and 4, and another in Hive 2 and Spark.
const (
	collectionDelimiter      = "collection.delim"
	hive2CollectionDelimiter = "colelction.delim"
)

// withOneSpelling returns a copy of stored properties in which the collection delimiter has only its right name.
func withOneSpelling(stored store.Properties) store.Properties {
	properties := patched(stored, nil, nil)
	if _, ok := properties[collectionDelimiter]; !ok {
		if delimiter, ok := properties[hive2CollectionDelimiter]; ok {
			properties[collectionDelimiter] = delimiter
		}
	}
	delete(properties, hive2CollectionDelimiter)
	return properties
}

// withBothSpellings returns a copy of properties that every version of Hive reads alike. Hive 2's name wins, since
// withOneSpelling never gives it, and so a statement has just set it.
func withBothSpellings(declared store.Properties) store.Properties {
	properties := patched(declared, nil, nil)
	for _, name := range []string{collectionDelimiter, hive2CollectionDelimiter} {
		if delimiter, ok := declared[name]; ok {
			properties[collectionDelimiter], properties[hive2CollectionDelimiter] = delimiter, delimiter
		}
	}
	return properties
}

func (d *storageDescriptor) format() *store.Format {
	properties := withOneSpelling(d.SerDe.Parameters)
	if properties["serialization.format"] == "1" { // the default, which Hive and Spark add to some records only
		delete(properties, "serialization.format")
	}
	return &store.Format{SerDe: d.SerDe.Class, InputFormat: d.InputFormat, OutputFormat: d.OutputFormat,
		Properties: properties}
}

// setFormat changes the format, which was before (nil for none), and keeps the properties that that didn't show.
func (d *storageDescriptor) setFormat(before, after *store.Format) {
	var shown store.Properties
	if before != nil {
		shown = withBothSpellings(before.Properties)
	}
	d.SerDe.Class, d.InputFormat, d.OutputFormat = after.SerDe, after.InputFormat, after.OutputFormat
	d.SerDe.Parameters = patched(d.SerDe.Parameters, shown, withBothSpellings(after.Properties))
}

func sameFormat(a, b *store.Format) bool {
	if a == nil || b == nil {
		return a == b
	}
	return sameClasses(a, b) && maps.Equal(a.Properties, b.Properties)
}

func sameClasses(a, b *store.Format) bool {
	return a.SerDe == b.SerDe && a.InputFormat == b.InputFormat && a.OutputFormat == b.OutputFormat
}

func (d *storageDescriptor) buckets() *store.Buckets {
	if d.BucketCount <= 0 || len(d.BucketKeys) == 0 {
		return nil
	}
	buckets := &store.Buckets{Count: int(d.BucketCount), Keys: d.BucketKeys}
	for _, key := range d.SortKeys {
		buckets.SortedBy = append(buckets.SortedBy, store.SortKey{Column: key.Column, Descending: key.Ascending == 0})
	}
	return buckets
}

func (d *storageDescriptor) setBuckets(buckets *store.Buckets) {
	d.BucketCount, d.BucketKeys, d.SortKeys = -1, []string{}, []sortOrder{}
	if buckets == nil {
		return
	}
	d.BucketCount, d.BucketKeys = int32(buckets.Count), lowerAll(buckets.Keys)
	for _, key := range buckets.SortedBy {
		order := sortOrder{Column: strings.ToLower(key.Column), Ascending: 1}
		if key.Descending {
			order.Ascending = 0
		}
		d.SortKeys = append(d.SortKeys, order)
	}
}

func (d *storageDescriptor) skew() *store.Skew {
	if len(d.Skew.Keys) == 0 {
		return nil
	}
	return &store.Skew{Keys: d.Skew.Keys, Values: d.Skew.Values}
}

func (d *storageDescriptor) setSkew(skew *store.Skew) {
	d.Skew.Keys, d.Skew.Values = []string{}, [][]string{}
	if skew != nil {
		d.Skew.Keys, d.Skew.Values = lowerAll(skew.Keys), append(d.Skew.Values, skew.Values...)
	}
}

func lowerAll(names []string) []string {
	lowered := make([]string, len(names))
	for i, name := range names {
		lowered[i] = strings.ToLower(name)
	}
	return lowered
}

func columnsOf(fields []fieldSchema) (columns []store.Column) {
	for _, field := range fields {
		column := store.Column{Name: field.Name, Type: ddlType(field.Type), Comment: field.Comment}
		if column.Comment == "from deserializer" { // Hive's filler where the SerDe gives the columns
			column.Comment = ""
		}
		columns = append(columns, column)
	}
	return columns
}

// fieldsOf is never nil, since the server takes a missing list for a fault.
func fieldsOf(columns []store.Column) []fieldSchema {
	fields := make([]fieldSchema, len(columns))
	for i, column := range columns {
		fields[i] = fieldSchema{Name: strings.ToLower(column.Name), Type: hiveType(column.Type), Comment: column.Comment}
	}
	return fields
}

func sameFields(a, b []fieldSchema) bool { return slices.Equal(columnsOf(a), columnsOf(b)) }

// hiveType spells a type as Hive's SerDes parse it: in lower case, with no quotes, and no space by its punctuation.
func hiveType(declared string) string {
	return typePunctuation.ReplaceAllString(strings.ReplaceAll(strings.ToLower(declared), "`", ""), "$1")
}

// ddlType quotes those names of a struct's fields that need it, which a metastore doesn't.
func ddlType(stored string) string {
	return bareFieldName.ReplaceAllStringFunc(stored, func(field string) string {
		return field[:1] + types.QuoteForHive(strings.TrimSpace(field[1:len(field)-1])) + ":"
	})
}

var (
	typePunctuation = regexp.MustCompile(`\s*([<>(),:])\s*`)
	bareFieldName   = regexp.MustCompile("[<,][^<>(),:`]+:")
	quotedName      = regexp.MustCompile("`[^`]*(``[^`]*)*`")
	// storableName matches the quoted names that Hive can read in a type once their quotes are gone.
	storableName = sync.OnceValue(func() *regexp.Regexp {
		// Its classes take too long to compile at the start of every run.
		return regexp.MustCompile("^`[\\pL\\pN_.$]+( +[\\pL\\pN_.$]+)*`$")
	})
)

// checkFieldNames refuses a column whose type Hive could not read back.
func checkFieldNames(column store.Column) error {
	for _, name := range quotedName.FindAllString(column.Type, -1) {
		if !storableName().MatchString(name) {
			return fmt.Errorf("column %s has a field %s, and a metastore can't keep such a name", column.Name, name)
		}
	}
	return nil
}
