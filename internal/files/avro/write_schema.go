package avro

import (
	"fmt"
	"strconv"
	"strings"

	avrolib "github.com/twmb/avro"

	"mrq/internal/data/types"
)

// schemaMaker makes the schema of a result. Every value in it may be null.
type schemaMaker struct {
	// forHive makes the schema that Hive makes of the same DDL, which is the one that it reads the file by. Names are
	// in lower case, a timestamp has milliseconds, and records are numbered as they end: Avro matches them by name.
	forHive bool
	records int
}

func schemaOf(columns []types.Column, forHive bool) (string, error) {
	m, row := schemaMaker{forHive: forHive}, avrolib.SchemaNode{Type: "record", Name: "row"}
	for _, column := range columns {
		field, err := m.field(column.Name, column.Type, column.Width)
		if err != nil {
			return "", fmt.Errorf("column %s can't be written as Avro: %w", column.Name, err)
		}
		row.Fields = append(row.Fields, field)
	}
	schema, err := row.Schema()
	if err != nil {
		return "", fmt.Errorf("the columns can't be written as Avro, whose names are unique, and have only ASCII letters, "+
			"digits and underscores; rename them with AS (%w)", err)
	}
	return schema.String(), nil
}

func (m *schemaMaker) field(name string, t types.Type, width types.Width) (avrolib.SchemaField, error) {
	if m.forHive {
		name = strings.ToLower(name)
	}
	schema, err := m.nullable(t, width)
	return avrolib.SchemaField{Name: name, Type: *schema, HasDefault: true}, err
}

func (m *schemaMaker) nullable(t types.Type, width types.Width) (*avrolib.SchemaNode, error) {
	if t == types.Null {
		t = types.Text
	}
	schema, err := m.present(t, width)
	return &avrolib.SchemaNode{Type: "union", Branches: []avrolib.SchemaNode{{Type: "null"}, schema}}, err
}

var simpleSchemas = map[types.Kind]avrolib.SchemaNode{
	types.KindBoolean: {Type: "boolean"}, types.KindBigInt: {Type: "long"},
	types.KindFloat: {Type: "float"}, types.KindDouble: {Type: "double"},
	types.KindText: {Type: "string"}, types.KindJSON: {Type: "string"}, types.KindBlob: {Type: "bytes"},
	types.KindDate:      {Type: "int", LogicalType: "date"},
	types.KindTimestamp: {Type: "long", LogicalType: "timestamp-micros"},
}

func (m *schemaMaker) present(t types.Type, width types.Width) (schema avrolib.SchemaNode, err error) {
	switch {
	case t == types.BigInt && width.Bits > 0:
		schema.Type = "int"
	case t == types.Text && m.forHive && width.Chars > 0:
		schema.Type, schema.LogicalType = "string", "varchar"
		if width.Padded {
			schema.LogicalType = "char"
		}
		schema.Props = map[string]any{"maxLength": width.Chars}
	case t == types.Timestamp && m.forHive:
		schema.Type, schema.LogicalType = "long", "timestamp-millis"
	case t.Kind == types.KindDecimal:
		schema = avrolib.SchemaNode{Type: "bytes", LogicalType: "decimal", Precision: int(t.Precision),
			Scale: int(t.Scale)}
	case t.Kind == types.KindArray:
		schema.Type = "array"
		schema.Items, err = m.nullable(t.Elem(), width)
	case t.Kind == types.KindMap && t.Key() != types.Text && t.Key() != types.Null:
		err = fmt.Errorf("the keys of an Avro map are text, and these are %s", t.Key())
	case t.Kind == types.KindMap:
		schema.Type = "map"
		schema.Values, err = m.nullable(t.Value(), width.Child(t, 1))
	case t.Kind == types.KindStruct:
		return m.record(t, width)
	case t.IsUnknownToHive():
		err = fmt.Errorf("%s is not written to Avro; cast it to TEXT", t.WithArticle())
	default:
		schema = simpleSchemas[t.Kind]
	}
	return schema, err
}

func (m *schemaMaker) record(t types.Type, width types.Width) (avrolib.SchemaNode, error) {
	schema := avrolib.SchemaNode{Type: "record"}
	for i, child := range t.Fields() {
		field, err := m.field(child.Name, child.Type, width.Child(t, i))
		if err != nil {
			return schema, err
		}
		schema.Fields = append(schema.Fields, field)
	}
	schema.Name = "record_" + strconv.Itoa(m.records)
	m.records++
	return schema, nil
}
