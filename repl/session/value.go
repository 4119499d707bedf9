package session

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"

	"mrq/internal/data/int128"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// Decimal is an exact number of up to 38 digits. The zero Decimal is 0. Two are == if they have the
// same digits and scale, so 1.5 is not == 1.50.
type Decimal struct {
	unscaled int128.Int
	scale    int
}

// String spells d with all the digits of its scale, as in 12.50.
func (d Decimal) String() string { return string(lexical.AppendDecimal(nil, d.unscaled, d.scale)) }

// MarshalJSON writes d as a number, with all its digits.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// Rat returns d as a fraction, for exact arithmetic.
func (d Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(d.unscaled.Big(), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.scale)), nil))
}

// Decompose gives d's parts in the form by which database/sql and decimal libraries exchange exact numbers.
func (d Decimal) Decompose([]byte) (form byte, negative bool, coefficient []byte, exponent int32) {
	unscaled := d.unscaled.Big()
	return 0, unscaled.Sign() < 0, unscaled.Bytes(), int32(-d.scale)
}

func native(v types.Value) any {
	const secondsInDay = 24 * 60 * 60
	if v.Null {
		return nil
	}
	switch v.Type.Kind {
	case types.KindBoolean:
		return v.Int != 0
	case types.KindBigInt:
		return v.Int
	case types.KindDouble, types.KindFloat:
		return v.Float
	case types.KindDecimal:
		return Decimal{v.Unscaled(), int(v.Type.Scale)}
	case types.KindDate:
		return time.Unix(v.Int*secondsInDay, 0).UTC()
	case types.KindTimestamp:
		return time.UnixMicro(v.Int).UTC()
	case types.KindTimestampTZ:
		return time.UnixMicro(v.Int).In(v.Type.Zone())
	case types.KindInterval, types.KindCalendarInterval:
		n := lexical.Interval{Micros: v.Int}
		if v.Type == types.CalendarInterval {
			n, _ = lexical.UnpackInterval(v.Wide)
		}
		if d := time.Duration(n.Micros) * time.Microsecond; d.Microseconds() == n.Micros && n.Months == 0 {
			return d
		}
		return v.String()
	case types.KindArray:
		return natives(v.List)
	case types.KindBlob:
		return []byte(v.Text)
	}
	return v.String()
}

func natives(values []types.Value) []any {
	list := make([]any, len(values))
	for i, v := range values {
		list[i] = native(v)
	}
	return list
}

// scannedAs returns what a Scanner is given for v. One that wants text would spell a Duration in nanoseconds.
func scannedAs(to sql.Scanner, v types.Value) any {
	wantsText := false
	switch to.(type) {
	case *sql.NullString, *sql.Null[string], *sql.Null[[]byte]:
		wantsText = true
	}
	if !v.Null && (v.Type.Kind == types.KindDecimal || v.Type.IsInterval() && wantsText) {
		return v.String()
	}
	return native(v)
}

// assign sets a variable by the rules of Row.Scan.
func assign(to reflect.Value, v types.Value) error {
	if custom, ok := to.Addr().Interface().(sql.Scanner); ok {
		return custom.Scan(scannedAs(custom, v))
	}
	value := native(v)
	switch kind := to.Kind(); {
	case v.Null && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface},
		kind):
		to.SetZero()
	case v.Null:
		return fmt.Errorf("NULL does not go into %s; scan into a *%[1]s", to.Type())
	case to.Type() == reflect.TypeFor[json.RawMessage]():
		to.SetBytes(v.AppendJSON(nil))
	case reflect.TypeOf(value).AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(value))
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Elem(), v)
	case kind == reflect.String:
		to.SetString(v.String())
	case kind == reflect.Bool && v.Type == types.Boolean:
		to.SetBool(v.Int != 0)
	case kind == reflect.Slice && v.Type.Kind == types.KindArray:
		to.Set(reflect.MakeSlice(to.Type(), len(v.List), len(v.List)))
		for i, element := range v.List {
			if err := assign(to.Index(i), element); err != nil {
				return err
			}
		}
	case kind == reflect.Slice && to.Type().Elem().Kind() == reflect.Uint8 && v.Type == types.Blob:
		to.SetBytes([]byte(v.Text))
	case kind == reflect.Slice && to.Type().Elem().Kind() == reflect.Uint8:
		to.SetBytes([]byte(v.String()))
	case v.Type.Kind == types.KindJSON:
		to.SetZero()
		return json.Unmarshal([]byte(v.Text), to.Addr().Interface())
	case kind == reflect.Map && (v.Type.Kind == types.KindStruct || v.Type.Kind == types.KindMap):
		return assignEntries(to, v)
	case kind == reflect.Struct && v.Type.Kind == types.KindStruct:
		return assignFields(to, v)
	case !v.Type.IsNumber():
		return fmt.Errorf("%s does not go into %s", v.Type, to.Type())
	case !assignNumber(to, v):
		return fmt.Errorf("the %s %s does not go into %s", v.Type, v, to.Type())
	}
	return nil
}

func assignNumber(to reflect.Value, v types.Value) (fits bool) {
	exact, isDouble := Decimal{v.Unscaled(), int(v.Type.Scale)}, v.Type.IsFloating()
	switch {
	case to.CanFloat() && isDouble:
		if math.IsInf(float64(float32(v.Float)), 0) && to.OverflowFloat(v.Float) {
			return false
		}
		to.SetFloat(v.Float)
	case to.Kind() == reflect.Float32:
		nearest, _ := exact.Rat().Float32() // by way of a float64 it would be rounded twice
		to.SetFloat(float64(nearest))
	case to.Kind() == reflect.Float64:
		to.SetFloat(exact.unscaled.Float(exact.scale))
	case to.Type() == reflect.TypeFor[Decimal]() && !isDouble:
		to.Set(reflect.ValueOf(exact))
	case to.CanInt() && v.Type == types.BigInt && !to.OverflowInt(v.Int):
		to.SetInt(v.Int)
	case isDouble:
		return assignWhole(to, new(big.Rat).SetFloat64(v.Float))
	default:
		return assignWhole(to, exact.Rat())
	}
	return true
}

// assignWhole is given nil for NaN and the infinities.
func assignWhole(to reflect.Value, number *big.Rat) (fits bool) {
	if number == nil || !number.IsInt() {
		return false
	}
	switch n := number.Num(); {
	case to.CanInt() && n.IsInt64() && !to.OverflowInt(n.Int64()):
		to.SetInt(n.Int64())
	case to.CanUint() && n.IsUint64() && !to.OverflowUint(n.Uint64()):
		to.SetUint(n.Uint64())
	default:
		return false
	}
	return true
}
