package parquet

import (
	"errors"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// typeMark is how a file's metadata tells a type that its schema doesn't. The key is the prefix and the column's name.
// The value is the unit and, unless the column's first leaf is the only one meant, the numbers of its leaves that are,
// from 0: "microseconds 1 3".
type typeMark struct {
	prefix, unit string
	unmarked     types.Type // what the leaf is read as in anyone else's file
	marked       types.Type
}

// Parquet's own INTERVAL holds only milliseconds, so mrq writes integers, or text where there may be months. The other
// two have Parquet's own types, which are inferred as something else.
var typeMarks = []typeMark{
	{"mrq.interval.", "microseconds", types.BigInt, types.Interval},
	{"mrq.calendar_interval.", "text", types.Text, types.CalendarInterval},
	{"mrq.time.", "microseconds", types.Text, types.Time},
	{"mrq.timestamptz.", "microseconds", types.Timestamp, types.TimestampTZ},
}

// markTypes notes the types of the leaves of one column.
func (p *writer) markTypes(leaves []*chunkEncoder) {
	for _, m := range typeMarks {
		var numbers []string
		for i, leaf := range leaves {
			if leaf.declared.Type.Kind == m.marked.Kind {
				numbers = append(numbers, strconv.Itoa(i))
			}
		}
		if numbers == nil {
			continue
		}
		mark := format.KeyValue{Key: m.prefix + leaves[0].path[0], Value: m.unit}
		if list := strings.Join(numbers, " "); list != "0" {
			mark.Value += " " + list
		}
		p.meta.KeyValueMetadata = append(p.meta.KeyValueMetadata, mark)
	}
}

// apply finds the leaves of a file that have the mark.
func (m typeMark) apply(f *footer) {
	marks := map[string][]string{}
	for _, mark := range f.meta.Marks {
		column, isMarked := strings.CutPrefix(mark.Key, m.prefix)
		if !isMarked {
			continue
		}
		marks[column] = strings.Fields(strings.TrimPrefix(mark.Value, m.unit))
		if len(marks[column]) == 0 {
			marks[column] = []string{"0"}
		}
	}
	for _, column := range f.columns {
		leaves := f.leaves[column.first:column.last]
		for _, number := range marks[column.name] {
			i, err := strconv.Atoi(number)
			if err == nil && 0 <= i && i < len(leaves) && leaves[i].leaf.logical == m.unmarked {
				leaves[i].leaf.mean(m.marked)
			}
		}
	}
}

// mean gives l the type that a mark says it has.
func (l *leaf) mean(t types.Type) {
	switch {
	case t == types.Time && l.physical == format.Int64:
		l.logical, l.unsorted = t, false
		l.convert = eachInt(func(n int64) (int64, bool) { return n, 0 <= n && n <= lexical.MicrosPerDay })
	case t == types.CalendarInterval && l.isBytes:
		l.logical, l.unsorted, l.isBytes, l.mayBeText, l.convert = t, true, false, false, parseIntervals
	case t == types.Interval, t == types.TimestampTZ:
		l.logical = t
	}
}

func parseIntervals(stored, out *vector.Vector) error {
	for row := range stored.Len() {
		n, ok := lexical.ParseCalendarInterval(stored.Text(row))
		if !ok {
			return errors.New("a value is not an INTERVAL")
		}
		out.Wides[row], _ = n.Pack()
	}
	return nil
}
