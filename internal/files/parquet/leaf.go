package parquet

import (
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/int128"
	"mrq/internal/data/julian"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// leaf is how the values of one of a file's columns are stored, and what they mean.
type leaf struct {
	physical format.Type
	width    int // in bytes, if that is fixed
	logical  types.Type
	// convert makes logical values of stored ones: in place if their layouts are the same, and else
	// in out, which has as many rows. It is nil if there is nothing to do.
	convert  func(stored, out *vector.Vector) error
	asStored uint64 // integers from zero to below this are as convert would leave them
	// hasNanos reports whether convert will cut any stored value to microseconds. It is nil where it can't.
	hasNanos  func(stored *vector.Vector) bool
	unsigned  bool
	isBytes   bool // it holds text or other bytes, and no number
	mayBeText bool // they are not annotated
	isInstant bool // it is a TIMESTAMP in UTC, and not on some unknown clock
	untyped   bool // its writer had only NULLs, and so no type to give it
	unsorted  bool // its statistics are not in the order of its logical values
}

// stored is the type of the vector that a page is decoded into.
func (l *leaf) stored() types.Type {
	t := types.Text
	switch l.physical {
	case format.Boolean, format.Int32, format.Int64:
		t = types.BigInt
	case format.Float, format.Double:
		t = types.Double
	}
	if t.Layout() == l.logical.Layout() && !l.unsorted {
		return l.logical
	}
	return t
}

var physicalWidths = map[format.Type]int{format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4,
	format.Double: 8}

// annotation returns e's logical type, from its older converted type if need be; nil for none.
func annotation(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch e.ConvertedType.V {
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.UTF8, deprecated.Enum:
		return &format.StringType{}
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis, IsAdjustedToUTC: true}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	}
	return nil
}

// leafOf returns what e holds, or why it can't be read.
func leafOf(e *format.SchemaElement, dates calendar) (l leaf, refusal string) {
	l = leaf{physical: e.Type.V, width: physicalWidths[e.Type.V], logical: types.Text}
	switch l.physical {
	case format.Boolean:
		l.logical = types.Boolean
	case format.Float:
		l.logical = types.Float
	case format.Double:
		l.logical = types.Double
	case format.Int96:
		l.logical, l.unsorted, l.hasNanos = types.Timestamp, true, int96HasNanos
		l.isInstant = true
		l.convert = fromInt96(dates.rebaserIf(dates.hybridInt96))
	case format.Int32, format.Int64:
		refusal = l.annotateInteger(annotation(e), dates)
	case format.FixedLenByteArray:
		if l.width = int(e.TypeLength.V); l.width <= 0 {
			return l, "its values have no length"
		}
		fallthrough
	case format.ByteArray:
		refusal = l.annotateBytes(annotation(e))
	default:
		refusal = "its type is unknown"
	}
	_, l.untyped = e.LogicalType.Value.(*format.NullType)
	if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval {
		if l.physical != format.FixedLenByteArray || l.width != 12 {
			return l, "its INTERVAL is not of twelve bytes"
		}
		l.logical, l.convert, l.unsorted, l.isBytes, l.mayBeText = types.CalendarInterval, fromInterval, true, false, false
	}
	return l, refusal
}

func (l *leaf) annotateInteger(annotation format.LogicalTypeValue, dates calendar) (refusal string) {
	switch l.logical = types.BigInt; a := annotation.(type) {
	case *format.IntType:
		if l.unsigned = !a.IsSigned; l.unsigned && l.physical == format.Int64 {
			l.logical, l.convert = types.Decimal(20, 0), fromUint64
		} else if l.unsigned {
			l.convert = eachInt(func(n int64) (int64, bool) { return int64(uint32(n)), true })
		}
	case *format.DecimalType:
		return l.annotateDecimal(a, func(stored *vector.Vector, row int) (int128.Int, bool) {
			return int128.From(stored.Ints[row]), true
		})
	case *format.DateType:
		l.logical, l.asStored = types.Date, uint64(lexical.MaxDate)
		l.convert = eachInt(func(days int64) (int64, bool) {
			if dates.hybridDates {
				days = julian.FromHybrid(days)
			}
			return days, lexical.MinDate <= days && days <= lexical.MaxDate
		})
	case *format.TimestampType:
		if a.Unit.Value == nil {
			return "its unit of time is unknown"
		}
		unit := a.Unit.Value.Duration()
		// Spark rebases only instants, and never a timestamp that has no zone.
		rebase := dates.rebaserIf(dates.hybridTimestamps && a.IsAdjustedToUTC)
		l.logical, l.convert = types.Timestamp, eachInt(toMicros(unit, rebase))
		l.isInstant = a.IsAdjustedToUTC
		switch unit {
		case time.Microsecond:
			l.asStored = uint64(lexical.MaxDate) * lexical.MicrosPerDay
		case time.Nanosecond:
			l.hasNanos = int64HasNanos
		}
	case *format.TimeType:
		if a.Unit.Value == nil {
			return "its unit of time is unknown"
		}
		unit := a.Unit.Value.Duration()
		l.spell(func(dst []byte, stored *vector.Vector, row int) []byte {
			return time.Time{}.Add(time.Duration(stored.Ints[row])*unit).AppendFormat(dst, "15:04:05.999999999")
		})
	}
	return ""
}

func (l *leaf) annotateBytes(annotation format.LogicalTypeValue) (refusal string) {
	l.convert, l.isBytes = checkText, true
	switch a := annotation.(type) {
	case nil:
		l.mayBeText = true
	case *format.JsonType:
		l.logical = types.JSON
	case *format.DecimalType:
		l.isBytes = false
		return l.annotateDecimal(a, bigEndian)
	case *format.Float16Type:
		if l.width == 2 {
			l.logical, l.convert, l.unsorted, l.isBytes = types.Float, fromFloat16, true, false
		}
	case *format.UUIDType:
		if l.width == 16 {
			l.spell(func(dst []byte, stored *vector.Vector, row int) []byte {
				id := stored.Text(row)
				return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
			})
		}
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		l.logical, l.convert = types.Blob, nil
	}
	return ""
}

// spell makes l TEXT, for a type that mrq has no counterpart of.
func (l *leaf) spell(appendValue func(dst []byte, stored *vector.Vector, row int) []byte) {
	l.logical, l.unsorted = types.Text, true
	l.convert = func(stored, out *vector.Vector) error {
		var text []byte
		for row := range stored.Len() {
			text = appendValue(text[:0], stored, row)
			out.SetText(row, text)
		}
		return nil
	}
}

func (l *leaf) annotateDecimal(
	a *format.DecimalType, unscaled func(*vector.Vector, int) (int128.Int, bool),
) (refusal string) {
	if a.Precision < 1 || a.Precision > types.MaxPrecision || a.Scale < 0 || a.Scale > a.Precision {
		l.logical = types.Text
		return fmt.Sprintf("its type is %s, and mrq's have up to %d digits", a, types.MaxPrecision)
	}
	l.logical = types.Decimal(int(a.Precision), int(a.Scale))
	l.convert = func(stored, out *vector.Vector) error {
		for row := range stored.Len() {
			n, ok := unscaled(stored, row)
			if !ok || !n.Fits(int(a.Precision)) {
				return fmt.Errorf("a value has more digits than its type, %s", a)
			}
			out.SetUnscaled(row, n)
		}
		return nil
	}
	if l.logical.Layout() == types.Ints && l.stored() == l.logical {
		limit, digits := int64(int128.Pow10[a.Precision].Lo), l.convert
		l.asStored = uint64(limit)
		l.convert = func(stored, out *vector.Vector) error {
			for _, n := range stored.Ints {
				if n >= limit || n <= -limit {
					return digits(stored, out)
				}
			}
			return nil
		}
	}
	return ""
}
