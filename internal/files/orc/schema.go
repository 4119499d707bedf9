package orc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/files/internal/scan"
)

// kind is one of ORC's types, by its number in the file.
type kind int

const (
	booleanKind kind = iota
	byteKind
	shortKind
	intKind
	longKind
	floatKind
	doubleKind
	stringKind
	binaryKind
	timestampKind
	listKind
	mapKind
	structKind
	unionKind
	decimalKind
	dateKind
	varcharKind
	charKind
	instantKind
)

// node is a column of the file, or an element, key, value or field inside one.
type node struct {
	id       int
	kind     kind
	children []*node
	fields   []types.Child // of a struct

	natural types.Type // what it is read as where nothing is declared; TEXT if it can't be read
	refusal string     // why it can't be read
}

// attribute marks a node whose kind says less than its writer's type did.
type attribute struct {
	key, value string
	kind       kind
	means      types.Type
}

const (
	sparkTypeKey = "spark.sql.catalyst.type"
	typeKey      = "mrq.type"
)

var (
	intervalAttribute = attribute{sparkTypeKey, "interval day to second", longKind, types.Interval}
	jsonAttribute     = attribute{typeKey, "json", stringKind, types.JSON}
	attributes        = []attribute{
		intervalAttribute, jsonAttribute, {sparkTypeKey, "timestamp_ntz", longKind, types.Timestamp},
		{typeKey, "time", longKind, types.Time}, {typeKey, "timestamptz", instantKind, types.TimestampTZ},
		{typeKey, "interval", stringKind, types.CalendarInterval},
	}
)

// meaning returns the type that an attribute gives to a node of some kind.
func meaning(k kind, key, value string) (_ types.Type, ok bool) {
	if strings.HasPrefix(value, "interval ") { // of any units; those of years and months are not of longKind
		value = intervalAttribute.value
	}
	for _, a := range attributes {
		if a.kind == k && a.key == key && a.value == value {
			return a.means, true
		}
	}
	return types.Null, false
}

var scalarTypes = map[kind]types.Type{
	booleanKind: types.Boolean, floatKind: types.Float, doubleKind: types.Double,
	byteKind: types.BigInt, shortKind: types.BigInt, intKind: types.BigInt, longKind: types.BigInt,
	stringKind: types.Text, varcharKind: types.Text, charKind: types.Text, binaryKind: types.Blob,
	dateKind: types.Date, timestampKind: types.Timestamp, instantKind: types.Timestamp,
}

// unboundedDecimal is what Hive reads the decimals of its versions 0.11 and 0.12 as, which had no precision or scale.
var unboundedDecimal = types.Decimal(38, 10)

var errNoTree = damaged("its schema is not a tree")

// buildSchema takes the footer's nodes, which are listed depth first.
func (f *footer) buildSchema(listed [][]byte) error {
	root, err := f.buildNode(listed, 0)
	switch {
	case err != nil:
		return err
	case len(f.nodes) < len(listed):
		return errNoTree
	case slices.EqualFunc(types.FieldNames(root.fields), eventFields, strings.EqualFold):
		return errors.New("the file is ORC of a transactional (ACID) table, which mrq doesn't read; " +
			"export the table from Hive")
	}
	return nil
}

// eventFields are the columns of the files of a transactional table, whose rows are changes.
var eventFields = []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"}

func (f *footer) buildNode(listed [][]byte, depth int) (*node, error) {
	n := &node{id: len(f.nodes)}
	switch {
	case n.id >= len(listed):
		return nil, errNoTree
	case depth > maxDepth:
		return nil, fmt.Errorf("its schema nests deeper than the limit of %d", maxDepth)
	}
	f.nodes = append(f.nodes, n)
	d, ok := parseDescription(listed[n.id])
	if !ok {
		return nil, damaged("its schema can't be decoded")
	}
	for _, id := range d.children {
		if id != uint64(len(f.nodes)) {
			return nil, errNoTree
		}
		child, err := f.buildNode(listed, depth+1)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	return n, n.describe(d)
}

// description is a node as the footer has it.
type description struct {
	kind             kind
	children         []uint64
	names            []string
	precision, scale int
	attributes       [][2]string
}

func parseDescription(data []byte) (d description, ok bool) {
	m := message{rest: data}
	for m.next() && len(d.names)+len(d.attributes) < maxNodes {
		switch m.number {
		case typeKind:
			d.kind = kind(m.small())
		case typeChildren:
			d.children = m.appendRepeated(d.children)
		case typeFieldName:
			d.names = append(d.names, strings.ToValidUTF8(string(m.bytes), "\uFFFD"))
		case typePrecision:
			d.precision = m.small()
		case typeScale:
			d.scale = m.small()
		case typeAttribute:
			var pair [2]string
			m.each(func(m *message) {
				if m.number == attributeKey || m.number == attributeValue {
					pair[m.number-attributeKey] = string(m.bytes)
				}
			})
			d.attributes = append(d.attributes, pair)
		}
	}
	return d, !m.broken
}

// describe completes a node that has its children.
func (n *node) describe(d description) error {
	n.kind, n.natural = d.kind, types.Text
	wanted := map[kind]int{listKind: 1, mapKind: 2, structKind: len(d.names), unionKind: len(n.children)}
	if len(n.children) != wanted[n.kind] {
		return errNoTree
	}
	switch scalar, isScalar := scalarTypes[n.kind]; {
	case isScalar:
		n.natural = scalar
		for _, pair := range d.attributes {
			if marked, ok := meaning(n.kind, pair[0], pair[1]); ok {
				n.natural = marked
			}
		}
	case n.kind == decimalKind && d.precision == 0:
		n.natural = unboundedDecimal
	case n.kind == decimalKind && (d.precision > types.MaxPrecision || d.scale > d.precision):
		n.refusal = fmt.Sprintf("its type is DECIMAL(%d, %d), which ORC doesn't have", d.precision, d.scale)
	case n.kind == decimalKind:
		n.natural = types.Decimal(d.precision, d.scale)
	case n.kind == listKind:
		n.natural = types.ArrayOf(n.children[0].natural)
	case n.kind == mapKind:
		n.natural = types.MapOf(n.children[0].natural, n.children[1].natural)
	case n.kind == structKind && len(n.children) == 0:
		n.refusal = "it has a struct with no fields"
	case n.kind == structKind:
		for i, name := range scan.UniqueNames(d.names) {
			n.fields = append(n.fields, types.Child{Name: name, Type: n.children[i].natural})
		}
		n.natural = types.StructOf(n.fields...)
	case n.kind == unionKind:
		n.refusal = "it has a UNION, a type that mrq lacks"
	default:
		n.refusal = "it has a type that mrq doesn't know, ORC's number " + strconv.Itoa(int(n.kind))
	}
	return nil
}

// hiveName is what Hive named a column before its version 2, in place of the table's name for it.
func hiveName(position int) string { return "_col" + strconv.Itoa(position) }

// columns lists the file's columns. A file whose rows are not structs has one.
func (f *footer) columns() []types.Child {
	if root := f.nodes[0]; root.kind != structKind {
		return []types.Child{{Name: hiveName(0), Type: root.natural}}
	}
	return f.nodes[0].fields
}

// column returns the nodes from the root to one of columns.
func (f *footer) column(position int) []*node {
	root := f.nodes[0]
	if root.kind != structKind {
		return []*node{root}
	}
	return []*node{root, root.children[position]}
}

// descend extends a line of nodes by a path through structs, as far as that exists, and returns the rest of the path.
func descend(line []*node, path []string) (_ []*node, rest []string) {
	for ; len(path) > 0; path = path[1:] {
		n := line[len(line)-1]
		i := types.FindField(n.fields, path[0])
		if i < 0 {
			break
		}
		line = append(line, n.children[i])
	}
	return line, path
}
