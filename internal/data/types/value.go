package types

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"mrq/internal/data/datepattern"
	"mrq/internal/data/int128"
	"mrq/internal/data/jsontext"
	"mrq/internal/data/lexical"
)

// Value is one typed value, for literals and other places off the hot path.
// Its type's layout says which field holds it.
type Value struct {
	Type  Type
	Null  bool
	Int   int64
	Float float64
	Wide  int128.Int
	Text  string
	// List has the rows of a nested value's children, one after another: an array's elements, a struct's fields,
	// or a map's first key, its first value, its second key, and so on.
	List []Value
}

// NullOf returns the NULL of type t.
func NullOf(t Type) Value { return Value{Type: t, Null: true} }

// IntValue returns a BIGINT.
func IntValue(n int64) Value { return Value{Type: BigInt, Int: n} }

// FloatValue returns a DOUBLE.
func FloatValue(f float64) Value { return Value{Type: Double, Float: f} }

// TextValue returns a TEXT.
func TextValue(s string) Value { return Value{Type: Text, Text: s} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{Type: Boolean, Int: 1}
	}
	return Value{Type: Boolean}
}

// DecimalValue returns the DECIMAL of type t whose digits, without the point, are unscaled.
func DecimalValue(t Type, unscaled int128.Int) Value {
	if t.Layout() == Wides {
		return Value{Type: t, Wide: unscaled}
	}
	return Value{Type: t, Int: int64(unscaled.Lo)}
}

// Unscaled returns the digits of a BIGINT or DECIMAL, without the point.
func (v Value) Unscaled() int128.Int {
	if v.Type.Layout() == Wides {
		return v.Wide
	}
	return int128.From(v.Int)
}

// Parse reads text as a value of t, which is not nested, as CAST does.
func Parse(t Type, text []byte) (v Value, ok bool) {
	v.Type = t
	switch t.Kind {
	case KindText:
		v.Text, ok = string(text), true
	case KindJSON:
		v.Text, ok = string(text), jsontext.IsValid(text)
	case KindBlob:
		var bytes []byte
		bytes, ok = lexical.AppendParsedBlob(nil, text)
		v.Text = string(bytes)
	case KindBoolean:
		v.Int, ok = lexical.ParseBool(text)
	case KindBigInt:
		v.Int, ok = lexical.ParseInt(text)
	case KindDouble:
		v.Float, ok = lexical.ParseFloat(text)
	case KindFloat:
		v.Float, ok = lexical.ParseFloat32(text)
	case KindDate:
		v.Int, ok = lexical.ParseDate(text)
	case KindTimestamp:
		v.Int, ok = lexical.ParseTimestamp(text)
	case KindInterval:
		v.Int, ok = lexical.ParseInterval(text)
	case KindTime:
		v.Int, ok = lexical.ParseTime(text)
	case KindTimestampTZ:
		v.Int, ok = datepattern.ParseInstant(t.Zone(), text)
	case KindCalendarInterval:
		n, ok := lexical.ParseCalendarInterval(text)
		v.Wide, _ = n.Pack()
		return v, ok
	case KindDecimal:
		unscaled, fit := lexical.ParseDecimal(text, int(t.Precision), int(t.Scale))
		return DecimalValue(t, unscaled), fit != lexical.Invalid
	}
	return v, ok
}

// AppendInt spells n, a value of a type whose layout is Ints.
func (t Type) AppendInt(dst []byte, n int64) []byte {
	switch t.Kind {
	case KindBoolean:
		return lexical.AppendBool(dst, n)
	case KindDate:
		return lexical.AppendDate(dst, n)
	case KindTimestamp:
		return lexical.AppendTimestamp(dst, n)
	case KindInterval:
		return lexical.AppendInterval(dst, n)
	case KindTime:
		return lexical.AppendTime(dst, n)
	case KindTimestampTZ:
		return datepattern.AppendInstant(dst, t.Zone(), n)
	case KindDecimal:
		return lexical.AppendDecimal(dst, int128.From(n), int(t.Scale))
	}
	return lexical.AppendInt(dst, n)
}

// AppendWide spells n, a value of a type whose layout is Wides.
func (t Type) AppendWide(dst []byte, n int128.Int) []byte {
	if t.Kind == KindCalendarInterval {
		interval, _ := lexical.UnpackInterval(n)
		return interval.Append(dst)
	}
	return lexical.AppendDecimal(dst, n, int(t.Scale))
}

// Comparable returns what n, a value of a type whose layout is Wides, is compared and hashed by.
func (t Type) Comparable(n int128.Int) int128.Int {
	if t.Kind == KindCalendarInterval {
		return int128.From(lexical.PackedLength(n))
	}
	return n
}

// AppendFloat spells f, a value of a type whose layout is Floats.
func (t Type) AppendFloat(dst []byte, f float64) []byte {
	if t.Kind == KindFloat {
		return lexical.AppendFloat32(dst, f)
	}
	return lexical.AppendFloat(dst, f)
}

// String spells v as CAST(v AS TEXT) does, and NULL as NULL.
func (v Value) String() string {
	if v.Null {
		return "NULL"
	}
	var text []byte
	switch v.Type.Layout() {
	case Ints:
		text = v.Type.AppendInt(nil, v.Int)
	case Floats:
		text = v.Type.AppendFloat(nil, v.Float)
	case Wides:
		text = v.Type.AppendWide(nil, v.Wide)
	case Bytes:
		if v.Type != Blob {
			return v.Text
		}
		text = lexical.AppendBlob(nil, []byte(v.Text))
	case Lists:
		if v.Type.Kind == KindArray {
			return v.joined(Value.listed)
		}
		text = v.AppendJSON(nil)
	}
	return string(text)
}

// AppendJSON spells v as JSON. It gives what Vector.AppendJSON does, which serves where rows are many.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case v.Type.Kind == KindJSON:
		return jsontext.AppendEmbedded(dst, []byte(v.Text))
	case v.Type.IsFloating():
		return v.Type.AppendJSONFloat(dst, v.Float)
	case v.Type.IsNumber() || v.Type == Boolean:
		return append(dst, v.String()...)
	case !v.Type.IsNested():
		return jsontext.AppendQuoted(dst, []byte(v.String()))
	}
	brackets, fields := v.Type.JSONBrackets(), v.Type.Fields()
	dst = append(dst, brackets[0])
	for i, child := range v.List {
		if v.Type.Kind == KindMap && i%2 == 1 {
			dst = child.AppendJSON(append(dst, ':'))
			continue
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Type.Kind == KindStruct {
			dst = append(jsontext.AppendQuoted(dst, []byte(fields[i].Name)), ':')
		}
		start := len(dst)
		dst = child.AppendJSON(dst)
		if v.Type.Kind == KindMap {
			dst = jsontext.QuoteKey(dst, start)
		}
	}
	return append(dst, brackets[1])
}

// JSONBrackets returns the two that enclose a value of t, a nested type, in JSON.
func (t Type) JSONBrackets() string {
	if t.Kind == KindArray {
		return "[]"
	}
	return "{}"
}

// AppendJSONFloat is AppendFloat, but with strings for the values that JSON has no number for.
func (t Type) AppendJSONFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, 1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	}
	return t.AppendFloat(dst, f)
}

// listed spells an element of an array, in quotes where it could be misread without.
func (v Value) listed() string {
	s := v.String()
	plain := s != "" && s == strings.TrimSpace(s) && !strings.EqualFold(s, "NULL") &&
		!strings.ContainsAny(s, `,[]'"{}():=`)
	if v.Null || plain || v.Type.Kind == KindArray {
		return s
	}
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(s) + "'"
}

func (v Value) joined(spell func(Value) string) string {
	parts := make([]string, len(v.List))
	for i, elem := range v.List {
		parts[i] = spell(elem)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// SQL spells v as a literal.
func (v Value) SQL() string {
	switch {
	case v.Null:
		return "NULL"
	case v.Type == Text:
		return "'" + strings.ReplaceAll(v.Text, "'", "''") + "'"
	case v.Type.IsTemporal() || v.Type.Layout() == Bytes:
		return v.Type.String() + " " + TextValue(v.String()).SQL()
	case v.Type.Kind == KindArray:
		return v.joined(Value.SQL)
	case v.Type.Kind == KindStruct:
		var pairs []Value
		for i, field := range v.Type.Fields() {
			pairs = append(pairs, TextValue(field.Name), v.List[i])
		}
		return spellPairs(pairs)
	case v.Type.Kind == KindMap:
		return "MAP " + spellPairs(v.List)
	}
	return v.String()
}

func spellPairs(keysAndValues []Value) string {
	var parts []string
	for pair := range slices.Chunk(keysAndValues, 2) {
		parts = append(parts, pair[0].SQL()+": "+pair[1].SQL())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// valueJSON holds scalars as text, which keeps NaN and every digit of a DECIMAL.
type valueJSON struct {
	Type Type    `json:"type"`
	Null bool    `json:"null,omitempty"`
	Text string  `json:"text,omitempty"`
	List []Value `json:"list,omitempty"`
}

// MarshalJSON writes v with its type.
func (v Value) MarshalJSON() ([]byte, error) {
	wire := valueJSON{Type: v.Type, Null: v.Null, List: v.List}
	if !v.Null && !v.Type.IsNested() {
		wire.Text = v.String()
	}
	return json.Marshal(wire)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) error {
	var wire valueJSON
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*v = Value{Type: wire.Type, Null: wire.Null, List: wire.List}
	if wire.Null || wire.Type.IsNested() {
		return nil
	}
	if wire.Type.Kind == KindJSON { // which may not have been checked
		v.Text = wire.Text
		return nil
	}
	parsed, ok := Parse(wire.Type, []byte(wire.Text))
	if !ok {
		return fmt.Errorf("%q is not %s", wire.Text, wire.Type.WithArticle())
	}
	*v = parsed
	return nil
}
