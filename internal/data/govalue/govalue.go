// Package govalue turns the values of a Go program into SQL's, for placeholders.
package govalue

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"mrq/internal/data/types"
)

// deepest stops a pointer or a slice that leads back to itself.
const deepest = 32

// decomposer is the interface by which database/sql knows an exact number.
type decomposer interface {
	Decompose(buffer []byte) (form byte, negative bool, coefficient []byte, exponent int32)
}

// From returns the SQL value of a Go value, whose Go type decides its SQL type.
func From(value any) (types.Value, error) { return from(value, 0) }

func from(value any, depth int) (types.Value, error) {
	reflected := reflect.ValueOf(value)
	switch {
	case depth > deepest:
		return types.Value{}, fmt.Errorf("it is nested more than %d deep", deepest)
	case value == nil, reflected.Kind() == reflect.Pointer && reflected.IsNil():
		return types.NullOf(types.Null), nil
	}
	switch value := value.(type) {
	case decomposer:
		return fromDecimal(value)
	case driver.Valuer:
		plain, err := value.Value()
		if err != nil {
			return types.Value{}, err
		}
		return from(plain, depth+1)
	case time.Time:
		if year := value.UTC().Year(); year < 1 || year > 9999 {
			return types.Value{}, fmt.Errorf("the year %d is outside those of a TIMESTAMP, 1 to 9999", year)
		}
		return types.Value{Type: types.Timestamp, Int: value.UnixMicro()}, nil
	case time.Duration:
		return types.Value{Type: types.Interval, Int: value.Microseconds()}, nil
	case json.RawMessage:
		if value != nil && (!json.Valid(value) || !utf8.Valid(value)) {
			return types.Value{}, errors.New("the json.RawMessage is not valid JSON")
		}
		return types.Value{Type: types.JSON, Text: string(value), Null: value == nil}, nil
	}
	return fromKind(reflected, depth)
}

func fromKind(v reflect.Value, depth int) (types.Value, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return from(v.Elem().Interface(), depth+1)
	case kind == reflect.Bool:
		return types.BoolValue(v.Bool()), nil
	case v.CanInt():
		return types.IntValue(v.Int()), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return types.IntValue(int64(v.Uint())), nil
	case v.CanUint():
		return exact(new(big.Int).SetUint64(v.Uint()), 0)
	case kind == reflect.Float32:
		return types.Value{Type: types.Float, Float: v.Float()}, nil
	case kind == reflect.Float64:
		return types.FloatValue(v.Float()), nil
	case kind == reflect.String && !utf8.ValidString(v.String()):
		return types.Value{}, errors.New("the string is not UTF-8; a []byte gives a BLOB")
	case kind == reflect.String:
		return types.TextValue(v.String()), nil
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return types.Value{Type: types.Blob, Text: string(v.Bytes()), Null: v.IsNil()}, nil
	case kind == reflect.Slice:
		return fromSlice(v, depth)
	}
	return types.Value{}, fmt.Errorf("a %s has no SQL type", v.Type())
}

// fromSlice takes a nil slice for an empty array, as Go does. Were it NULL, x <> ALL(?) would drop every row.
func fromSlice(v reflect.Value, depth int) (types.Value, error) {
	elem := types.Null
	list := make([]types.Value, v.Len())
	for i := range list {
		element, err := from(v.Index(i).Interface(), depth+1)
		if err != nil {
			return types.Value{}, err
		}
		if !element.Null && elem != types.Null && element.Type != elem {
			return types.Value{}, fmt.Errorf("an array has one type of element, and the slice has both %s and %s",
				elem, element.Type)
		}
		if !element.Null {
			elem = element.Type
		}
		list[i] = element
	}
	if elem == types.Null {
		elem = typeOfZero(v.Type().Elem(), depth+1)
	}
	for i := range list {
		list[i].Type = elem
	}
	return types.Value{Type: types.ArrayOf(elem), List: list}, nil
}

// typeOfZero types the elements of a slice that has none to go by.
func typeOfZero(t reflect.Type, depth int) types.Type {
	zero, err := from(reflect.Zero(t).Interface(), depth)
	if err != nil {
		return types.Null
	}
	return zero.Type
}

func fromDecimal(d decomposer) (types.Value, error) {
	const finite = 0
	form, negative, coefficient, exponent := d.Decompose(nil)
	if form != finite {
		return types.Value{}, errors.New("a DECIMAL cannot be infinite or NaN")
	}
	unscaled := new(big.Int).SetBytes(coefficient)
	if negative {
		unscaled.Neg(unscaled)
	}
	return exact(unscaled, int(exponent))
}

// exact returns unscaled times ten to the exponent, as the narrowest DECIMAL that keeps its scale.
func exact(unscaled *big.Int, exponent int) (types.Value, error) {
	scale := max(-exponent, 0)
	precision := max(len(new(big.Int).Abs(unscaled).String())+max(exponent, 0), scale)
	numeral := unscaled.String() + "e" + strconv.Itoa(exponent)
	if precision <= types.MaxPrecision {
		if value, ok := types.Parse(types.Decimal(precision, scale), []byte(numeral)); ok {
			return value, nil
		}
	}
	return types.Value{}, fmt.Errorf("%s has more than the %d digits of a DECIMAL", numeral, types.MaxPrecision)
}
