package types

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var kindNames = [...]string{
	KindNull: "NULL", KindBoolean: "BOOLEAN", KindBigInt: "BIGINT", KindDouble: "DOUBLE", KindFloat: "FLOAT",
	KindText: "TEXT", KindDate: "DATE", KindTimestamp: "TIMESTAMP", KindInterval: "INTERVAL",
	KindDecimal: "DECIMAL", KindArray: "ARRAY", KindStruct: "STRUCT", KindMap: "MAP", KindJSON: "JSON",
	KindBlob: "BLOB", KindTime: "TIME", KindTimestampTZ: "TIMESTAMPTZ", KindCalendarInterval: "INTERVAL",
}

// fixedIntervalName tells Interval from CalendarInterval in a plan.
const fixedIntervalName = "FIXED INTERVAL"

// String spells t as the standard dialect does.
func (t Type) String() string { return Width{}.Spell(t) }

// Describe is String, with the members of any shape: JSON(login TEXT, id BIGINT).
func (t Type) Describe() string {
	shape, ok := t.Shape()
	if !ok {
		return t.spell(func(_ int, child Type) string { return child.Describe() })
	}
	var parts []string
	for _, member := range shape.Members {
		name := QuoteName(member.Name)
		if member.Name == OtherMembers {
			name = "..."
		}
		parts = append(parts, name+" "+member.Type.Describe())
	}
	return "JSON(" + strings.Join(parts, ", ") + ")"
}

// spell writes t, given how to write its children.
func (t Type) spell(spellChild func(position int, child Type) string) string {
	switch {
	case t.Kind == KindDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case t.Kind == KindArray:
		return spellChild(0, t.Elem()) + "[]"
	case !t.IsNested():
		return kindNames[t.Kind]
	}
	var parts []string
	for i, child := range t.Fields() {
		part := spellChild(i, child.Type)
		if t.Kind == KindStruct {
			part = QuoteName(child.Name) + " " + part
		}
		parts = append(parts, part)
	}
	return kindNames[t.Kind] + "(" + strings.Join(parts, ", ") + ")"
}

// SpellForHive writes t, declared with this width, as Hive's catalog does. The type of NULL becomes string.
func (w Width) SpellForHive(t Type) string {
	var parts []string
	for i, child := range t.Fields() {
		part := w.Child(t, i).SpellForHive(child.Type)
		if t.Kind == KindStruct {
			part = QuoteForHive(child.Name) + ":" + part
		}
		parts = append(parts, part)
	}
	switch {
	case t.IsNested():
		return strings.ToLower(kindNames[t.Kind]) + "<" + strings.Join(parts, ",") + ">"
	case t == Null || t == Text && w.Chars == 0:
		return "string"
	case t == Blob:
		return "binary"
	}
	return strings.ToLower(w.Spell(t))
}

// IsUnknownToHive reports whether t has an INTERVAL, a TIME or a TIMESTAMPTZ in it, which Hive's tables can't hold.
func (t Type) IsUnknownToHive() bool {
	return slices.ContainsFunc([]Kind{KindInterval, KindCalendarInterval, KindTime, KindTimestampTZ}, t.Contains)
}

// QuoteForHive is QuoteName with backticks.
func QuoteForHive(name string) string {
	if QuoteName(name) == name {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// QuoteName returns name as an identifier: in double quotes unless it is one word.
func QuoteName(name string) string {
	plain := name != ""
	for i, r := range name {
		plain = plain && (r == '_' || unicode.IsLetter(r) || i > 0 && unicode.In(r, unicode.Digit, unicode.Mark))
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// WithArticle spells t for a sentence: a DATE, an INTERVAL.
func (t Type) WithArticle() string {
	if t.Innermost().IsInterval() {
		return "an " + t.String()
	}
	return "a " + t.String()
}

// Named resolves a spelling of a type, with the numbers in brackets after it.
func Named(name string, args ...int) (Type, error) {
	if subtype, ok := Subtypes[strings.ToUpper(name)]; ok {
		return subtype.Held, nil
	}
	switch strings.ToUpper(name) {
	case "BOOLEAN", "BOOL":
		return Boolean, nil
	case "BIGINT", "INT", "INTEGER", "SMALLINT", "TINYINT", "LONG", "SHORT", "SIGNED",
		"INT1", "INT2", "INT4", "INT8", "INT16", "INT32", "INT64":
		return BigInt, nil
	case "DOUBLE", "DOUBLE PRECISION", "FLOAT", "REAL", "FLOAT4", "FLOAT8":
		return Double, nil
	case "TEXT", "STRING", "VARCHAR", "CHAR", "CHARACTER", "CHARACTER VARYING", "NVARCHAR":
		return Text, nil
	case "JSON":
		return JSON, nil
	case "BLOB", "BINARY", "VARBINARY", "BYTEA":
		return Blob, nil
	case "DATE":
		return Date, nil
	case "TIMESTAMP", "DATETIME":
		return Timestamp, nil
	case "TIMESTAMPTZ":
		return TimestampTZ, nil
	case "TIME":
		return Time, nil
	case "INTERVAL":
		return CalendarInterval, nil
	case "HUGEINT":
		return Decimal(MaxPrecision, 0), nil
	case "DECIMAL", "NUMERIC", "DEC":
		return namedDecimal(args)
	}
	return Null, fmt.Errorf("unknown type %s; the types are BOOLEAN, BIGINT, DOUBLE, DECIMAL(p, s), "+
		"TEXT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL, BLOB, JSON, STRUCT(name type, ...), MAP(key, value) "+
		"and arrays", name)
}

func namedDecimal(args []int) (Type, error) {
	if len(args) == 0 {
		return Decimal(NarrowPrecision, 3), nil
	}
	precision, scale := args[0], 0
	if len(args) > 1 {
		scale = args[1]
	}
	if len(args) > 2 || precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		return Null, fmt.Errorf("DECIMAL(p, s) needs p from 1 to %d, and s from 0 to p", MaxPrecision)
	}
	return Decimal(precision, scale), nil
}

// ParseName reads the spelling of a type that has no struct or map in it, such as DECIMAL(9, 2)[].
func ParseName(text string) (Type, error) {
	text = strings.TrimSpace(text)
	if elem, ok := strings.CutSuffix(text, "[]"); ok {
		t, err := ParseName(elem)
		return ArrayOf(t), err
	}
	name, rest, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	var args []int
	for _, arg := range strings.FieldsFunc(rest, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(arg)
		if err != nil {
			return Null, fmt.Errorf("unknown type %s", text)
		}
		args = append(args, n)
	}
	return Named(strings.TrimSpace(name), args...)
}

// nestedJSON is the form of a type that has children, a shape or a zone. Any other is written as its name.
type nestedJSON struct {
	Kind     string      `json:"kind"`
	Children list[Child] `json:"children"`
}

// MarshalJSON writes all of t.
func (t Type) MarshalJSON() ([]byte, error) {
	if t == Interval {
		return json.Marshal(fixedIntervalName)
	}
	if t.children.isEmpty() {
		return json.Marshal(t.String())
	}
	return json.Marshal(nestedJSON{kindNames[t.Kind], t.children})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (t *Type) UnmarshalJSON(data []byte) (err error) {
	var name string
	if json.Unmarshal(data, &name) != nil {
		return t.unmarshalNested(data)
	}
	// SQL has no name for the first two of these, and its FLOAT is a DOUBLE.
	if unnamed, ok := map[string]Type{"NULL": Null, fixedIntervalName: Interval, "FLOAT": Float}[name]; ok {
		*t = unnamed
		return nil
	}
	*t, err = ParseName(name)
	return err
}

func (t *Type) unmarshalNested(data []byte) error {
	var wire nestedJSON
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	switch kind := Kind(slices.Index(kindNames[:], wire.Kind)); {
	case wire.Children.isEmpty():
	case kind == KindJSON, kind == KindTimestampTZ:
		*t = Type{Kind: kind, children: wire.Children}
		return nil
	case layouts[kind] == Lists:
		*t = nested(kind, slices.Collect(wire.Children.all)...)
		return nil
	}
	return fmt.Errorf("unknown type %s", data)
}
