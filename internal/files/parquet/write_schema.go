package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/types"
)

// position is where in a column its schema has got to.
type position struct {
	route []int    // the column, and then the child of each nested vector on the way
	path  []string // the names of the schema's elements on the way
	place string   // for messages: the names of the column and its fields
	isKey bool     // of a map, and so required

	defined, repeat uint8 // the greatest levels so far
}

// addColumn adds the column at a position of the batches to the schema, and an encoder for each of its leaves.
func (p *writer) addColumn(at int, column types.Column) {
	first := len(p.leaves)
	p.addValue(position{route: []int{at}, place: column.Name}, column)
	p.markTypes(p.leaves[first:])
}

// addValue adds a column, a field, an element, a key or a value. Lists and maps have the standard three levels.
func (p *writer) addValue(at position, value types.Column) {
	e := format.SchemaElement{Name: value.Name, RepetitionType: thrift.New(format.Required)}
	if p.hiveTypes {
		e.Name = strings.ToLower(e.Name) // as Hive writes it, and as its oldest readers need
	}
	if !at.isKey {
		e.RepetitionType.V = format.Optional
		at.defined++
	}
	at.path = append(slices.Clip(at.path), e.Name)
	t, children := value.Type, value.Type.Fields()
	switch t.Kind {
	case types.KindStruct:
		e.NumChildren = thrift.New(int32(len(children)))
		p.meta.Schema = append(p.meta.Schema, e)
	case types.KindArray:
		annotate(&e, &format.ListType{}, deprecated.List)
		children[0].Name = "element"
		p.addRepeated(&at, e, "list", len(children))
	case types.KindMap:
		annotate(&e, &format.MapType{}, deprecated.Map)
		p.addRepeated(&at, e, "key_value", len(children))
	default:
		p.addLeaf(at, e, value)
	}
	for i, child := range children {
		inner := at
		inner.route, inner.isKey = append(slices.Clip(at.route), i), t.Kind == types.KindMap && i == 0
		if t.Kind != types.KindArray {
			inner.place += "." + child.Name
		}
		p.addValue(inner, types.Column{Name: child.Name, Type: child.Type, Width: value.Width.Child(t, i)})
	}
}

// addRepeated adds the element of a list or a map, and the repeated group in it, which at then stands in.
func (p *writer) addRepeated(at *position, outer format.SchemaElement, name string, children int) {
	outer.NumChildren = thrift.New[int32](1)
	p.meta.Schema = append(p.meta.Schema, outer, format.SchemaElement{
		Name: name, RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New(int32(children)),
	})
	at.path = append(at.path, name)
	at.defined++
	at.repeat++
}

func (p *writer) addLeaf(at position, e format.SchemaElement, value types.Column) {
	setLeafType(&e, value.Type)
	if p.hiveTypes {
		setHiveLeafType(&e, value)
	}
	p.meta.Schema = append(p.meta.Schema, e)
	p.leaves = append(p.leaves, &chunkEncoder{
		position: at, physical: e.Type.V, length: int(e.TypeLength.V), declared: value, isHives: p.hiveTypes,
	})
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
}

func microseconds() format.TimeUnit { return format.TimeUnit{Value: &format.MicroSeconds{}} }

func setLeafType(e *format.SchemaElement, t types.Type) {
	e.Type = thrift.New(format.Int64)
	switch t.Kind {
	case types.KindBoolean:
		e.Type.V = format.Boolean
	case types.KindFloat:
		e.Type.V = format.Float
	case types.KindDouble:
		e.Type.V = format.Double
	case types.KindText, types.KindCalendarInterval:
		e.Type.V = format.ByteArray
		annotate(e, &format.StringType{}, deprecated.UTF8)
	case types.KindJSON:
		e.Type.V = format.ByteArray
		annotate(e, &format.JsonType{}, deprecated.Json)
	case types.KindBlob:
		e.Type.V = format.ByteArray
	case types.KindDate:
		e.Type.V = format.Int32
		annotate(e, &format.DateType{}, deprecated.Date)
	case types.KindTimestamp:
		annotate(e, &format.TimestampType{Unit: microseconds()}, deprecated.TimestampMicros)
	case types.KindTimestampTZ:
		annotate(e, &format.TimestampType{IsAdjustedToUTC: true, Unit: microseconds()}, deprecated.TimestampMicros)
	case types.KindTime:
		annotate(e, &format.TimeType{Unit: microseconds()}, deprecated.TimeMicros)
	case types.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
		annotate(e, &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Layout() == types.Wides {
			e.Type.V, e.TypeLength = format.FixedLenByteArray, thrift.New[int32](16)
		}
	}
}

// setHiveLeafType changes a leaf to the one physical type in which Hive reads a column that was so declared.
func setHiveLeafType(e *format.SchemaElement, column types.Column) {
	switch t, bits := column.Type, column.Width.Bits; {
	case t == types.BigInt && bits > 0:
		e.Type.V = format.Int32
		if converted, ok := map[int]deprecated.ConvertedType{8: deprecated.Int8, 16: deprecated.Int16}[bits]; ok {
			annotate(e, &format.IntType{BitWidth: int8(bits), IsSigned: true}, converted)
		}
	case t == types.Timestamp:
		*e = format.SchemaElement{Name: e.Name, RepetitionType: e.RepetitionType, Type: thrift.New(format.Int96)}
	case t.Kind == types.KindDecimal:
		bitsWithSign := float64(t.Precision)*math.Log2(10) + 1
		e.Type.V, e.TypeLength = format.FixedLenByteArray, thrift.New(int32(math.Ceil(bitsWithSign/8)))
	}
}
