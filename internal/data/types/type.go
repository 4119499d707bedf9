// Package types defines SQL's types, how each is laid out in memory, and single typed values.
package types

// Kind is a type without its parameters.
type Kind uint8

// The kinds. KindNull is the type of a bare NULL, which converts to any other.
const (
	KindNull Kind = iota
	KindBoolean
	KindBigInt
	KindDouble
	KindDecimal
	KindText
	KindDate
	KindTimestamp
	KindInterval
	KindArray
	KindFloat
	KindStruct
	KindMap
	KindJSON
	KindBlob
	KindTime
	KindTimestampTZ
	KindCalendarInterval
)

// MaxPrecision is the most digits that a DECIMAL holds; up to NarrowPrecision fit an int64.
const (
	MaxPrecision    = 38
	NarrowPrecision = 18
)

// Type is a SQL type. It is two words, and compares with ==, nested types included.
type Type struct {
	Kind             Kind
	Precision, Scale uint8 // of a DECIMAL

	depth       uint8
	descendants uint32
	children    list[Child] // of JSON, its Shape; of a TIMESTAMPTZ, its zone
}

// The types that have no parameters.
var (
	Null      = Type{Kind: KindNull}
	Boolean   = Type{Kind: KindBoolean}
	BigInt    = Type{Kind: KindBigInt}
	Double    = Type{Kind: KindDouble}
	Float     = Type{Kind: KindFloat} // 32 bits, held as the float64 of exactly that value
	Text      = Type{Kind: KindText}
	Date      = Type{Kind: KindDate}      // days since 1970-01-01
	Timestamp = Type{Kind: KindTimestamp} // microseconds since 1970-01-01 00:00:00
	Interval  = Type{Kind: KindInterval}  // microseconds
	Blob      = Type{Kind: KindBlob}      // any bytes
	Time      = Type{Kind: KindTime}      // microseconds since midnight
	// TimestampTZ is microseconds since 1970 in UTC. In another zone it is another type, so test for KindTimestampTZ.
	TimestampTZ = Type{Kind: KindTimestampTZ}
	// CalendarInterval is the form of INTERVAL that may have months: a packed lexical.Interval. SQL has one name for
	// both forms, and Interval is that of the values which are known to have none.
	CalendarInterval = Type{Kind: KindCalendarInterval}
	// JSON is the text of one value. Text that a file declares as JSON is not checked until it is used.
	// JSON with a Shape is another type, so test for KindJSON.
	JSON = Type{Kind: KindJSON}
)

// Column is a named, typed column of a table or a result.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Width is set only in a table that Hive's DDL declared.
	Width Width `json:"width,omitzero"`
	// HiveName is a second name, such as _c1, for a column that a query in Hive's dialect computes and gives no alias.
	HiveName string `json:"-"`
}

// Of lists the types of columns.
func Of(columns []Column) []Type {
	list := make([]Type, len(columns))
	for i, c := range columns {
		list[i] = c.Type
	}
	return list
}

// Names lists the names of columns.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// Decimal returns DECIMAL(precision, scale), with the precision capped at MaxPrecision.
func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: uint8(min(max(precision, scale, 1), MaxPrecision)), Scale: uint8(scale)}
}

// IsNumber reports whether t is BIGINT, DOUBLE, FLOAT or a DECIMAL.
func (t Type) IsNumber() bool {
	return t.Kind == KindBigInt || t.IsFloating() || t.Kind == KindDecimal
}

// IsFloating reports whether t is DOUBLE or FLOAT.
func (t Type) IsFloating() bool { return t.Kind == KindDouble || t.Kind == KindFloat }

// IsTime reports whether t is DATE or TIMESTAMP.
func (t Type) IsTime() bool { return t.Kind == KindDate || t.Kind == KindTimestamp }

// HasDate reports whether t is DATE, TIMESTAMP or TIMESTAMPTZ.
func (t Type) HasDate() bool { return t.IsTime() || t.Kind == KindTimestampTZ }

// IsInterval reports whether t is either form of INTERVAL.
func (t Type) IsInterval() bool { return t.Kind == KindInterval || t.Kind == KindCalendarInterval }

// IsTemporal reports whether t is a date, a time or an interval of any kind.
func (t Type) IsTemporal() bool { return t.HasDate() || t.Kind == KindTime || t.IsInterval() }

// Layout is how values are held in memory. Many types share one, and so share kernels.
// The exhaustive linter makes every switch on a Layout name them all, so it lists the places that a new one must reach.
type Layout uint8

// The layouts.
const (
	Ints   Layout = iota // int64: BOOLEAN as 0 or 1, BIGINT, dates and times, an Interval, a narrow DECIMAL unscaled
	Floats               // float64
	Wides                // int128: a DECIMAL past NarrowPrecision, unscaled; a CalendarInterval
	Bytes                // spans of shared bytes: TEXT, JSON, BLOB
	Lists                // spans of the rows of child vectors: an array's elements, a map's entries, a struct's one row
)

// Layout returns the layout of t's values.
func (t Type) Layout() Layout {
	if t.Precision > NarrowPrecision {
		return Wides
	}
	return layouts[t.Kind]
}

var layouts = [256]Layout{
	KindDouble: Floats, KindFloat: Floats, KindCalendarInterval: Wides,
	KindText: Bytes, KindJSON: Bytes, KindBlob: Bytes,
	KindArray: Lists, KindStruct: Lists, KindMap: Lists,
}

// HasFixedWidth reports whether all values of the type take the same memory.
func (t Type) HasFixedWidth() bool { return t.Layout() != Bytes && t.Layout() != Lists }
