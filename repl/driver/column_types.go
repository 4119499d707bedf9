package driver

import (
	"database/sql/driver"
	"math"
	"reflect"

	"mrq/internal/data/types"
)

var _ interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeScanType
	driver.RowsColumnTypeNullable
	driver.RowsColumnTypePrecisionScale
	driver.RowsColumnTypeLength
} = (*rows)(nil)

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return typeName(r.columns[i].Type) }

// typeName spells a type without its parameters, as database/sql asks.
func typeName(t types.Type) string {
	switch t.Kind {
	case types.KindDecimal:
		return "DECIMAL"
	case types.KindStruct:
		return "STRUCT"
	case types.KindMap:
		return "MAP"
	case types.KindArray:
		return typeName(t.Elem()) + "[]"
	}
	return t.String()
}

// ColumnTypeScanType is the Go type of the column's values other than NULL.
func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	switch t := r.columns[i].Type; {
	case t == types.Null:
		return reflect.TypeFor[any]()
	case t.IsNested():
		return reflect.TypeFor[string]()
	default:
		return reflect.TypeOf(driverValue(types.Value{Type: t}))
	}
}

// ColumnTypeNullable is the same for every column, since every type of mrq's has NULL and a file promises nothing.
func (*rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	t := r.columns[i].Type
	return int64(t.Precision), int64(t.Scale), t.Kind == types.KindDecimal
}

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if r.columns[i].Type.Layout() != types.Bytes {
		return 0, false
	}
	return math.MaxInt64, true
}
