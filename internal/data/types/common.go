package types

import (
	"fmt"
	"strings"
)

// bigIntDigits is the precision that a BIGINT takes among DECIMALs.
const bigIntDigits = 19

// AsDecimal returns the DECIMAL that holds every value of t, a BIGINT or DECIMAL.
func (t Type) AsDecimal() Type {
	if t.Kind == KindDecimal {
		return t
	}
	return Decimal(bigIntDigits, 0)
}

// WholeDigits is the number of digits before a DECIMAL's point.
func (t Type) WholeDigits() int { return int(t.Precision) - int(t.Scale) }

// Common returns the type to which both a and b convert without being asked.
func Common(a, b Type) (Type, bool) {
	switch {
	case a == b || b == Null:
		return a, true
	case a == Null:
		return b, true
	case a.Kind == KindArray && b.Kind == KindArray:
		elem, ok := Common(a.Elem(), b.Elem())
		return ArrayOf(elem), ok
	case a.AsText() == Text && b.AsText() == Text:
		return commonOfObjects(a, b), true
	case a.IsTime() && b.IsTime():
		return Timestamp, true
	case a.Kind == KindTimestampTZ && b.IsTime(), a.Kind == KindTimestampTZ && b == TimestampTZ:
		return a, true
	case a.HasDate() && b.Kind == KindTimestampTZ:
		return b, true
	case a.IsInterval() && b.IsInterval():
		return CalendarInterval, true
	case !a.IsNumber() || !b.IsNumber():
		return Null, false
	case a.IsFloating() || b.IsFloating():
		return Double, true
	}
	a, b = a.AsDecimal(), b.AsDecimal()
	scale := int(max(a.Scale, b.Scale))
	return Decimal(max(a.WholeDigits(), b.WholeDigits())+scale, scale), true
}

// commonOfObjects is Common for two types that are TEXT or serve as it, and so meet in TEXT if in nothing else.
func commonOfObjects(a, b Type) Type {
	switch {
	case a == Text || b == Text:
	case a.Kind == KindJSON || b.Kind == KindJSON:
		return commonObject(a, b)
	case a.Kind == KindMap && b.Kind == KindMap:
		key, keysMeet := Common(a.Key(), b.Key())
		value, valuesMeet := Common(a.Value(), b.Value())
		if keysMeet && valuesMeet {
			return MapOf(key, value)
		}
	case a.Kind == KindStruct && b.Kind == KindStruct:
		if common, ok := commonStruct(a, b); ok {
			return common
		}
	}
	return Text
}

// commonStruct has the fields of a, and then those that only b has. Fields meet in order only if one side has no
// names of its own, since a value would otherwise appear under another's name.
func commonStruct(a, b Type) (Type, bool) {
	if a.Fields()[0].Name == PositionalName(0) && b.Fields()[0].Name != PositionalName(0) {
		a, b = b, a
	}
	fields := a.Fields()
	positions, _ := MatchFields(a, b)
	areNamed := fields[0].Name != PositionalName(0) && b.Fields()[0].Name != PositionalName(0)
	for i, field := range b.Fields() {
		if areNamed {
			positions[i] = FindField(fields, field.Name)
		}
		if positions[i] < 0 {
			fields = append(fields, field)
			continue
		}
		common, ok := Common(fields[positions[i]].Type, field.Type)
		if !ok {
			return Null, false
		}
		fields[positions[i]].Type = common
	}
	return StructOf(fields...), true
}

// MismatchError is the error of values whose types don't suit their use.
type MismatchError struct {
	Given   []Type
	Message string
	// Function is what does not take the values, and the subject of Message; "" if Message is a whole sentence.
	Function string
}

func (e *MismatchError) Error() string {
	if e.Function == "" {
		return e.Message
	}
	return e.Function + " " + e.Message
}

// Mismatchf returns a *MismatchError.
func Mismatchf(given []Type, format string, args ...any) error {
	return &MismatchError{Given: given, Message: fmt.Sprintf(format, args...)}
}

// Mismatch is the error of a function that is given arguments of types that it does not take.
func Mismatch(function, usage string, args []Type) error {
	given := make([]string, len(args))
	for i, t := range args {
		given[i] = t.String()
	}
	message := fmt.Sprintf("does not take (%s); it is used as %s, and CAST converts a value",
		strings.Join(given, ", "), usage)
	return &MismatchError{Given: args, Message: message, Function: function}
}
