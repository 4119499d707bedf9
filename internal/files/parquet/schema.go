package parquet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/data/types"
	"mrq/internal/files/internal/scan"
)

// maxDepth is the deepest that a schema may nest, so that its levels fit a byte.
const maxDepth = 100

type nodeKind uint8

const (
	leafNode nodeKind = iota
	listNode
	structNode
	mapNode // a list whose elements are structs of a key and a value
)

// node is a field of the schema, with Parquet's several ways to spell a list reduced to one.
type node struct {
	kind     nodeKind
	name     string
	path     string // the names of its column and of the fields on the way to it, with dots between
	children []*node
	// Its leaves are the file's columns [first, last).
	first, last int
	shallowest  *node // the one of them that is in the fewest lists

	defined uint8 // the definition level from which it is not NULL
	repeat  uint8 // the repetition level: of a list, that of its elements after the first

	leaf    leaf
	refusal string // why it can't be read; that of a child is not its parent's
}

// Type is the type of n's values as they are stored, at any depth.
func (n *node) Type() types.Type {
	switch {
	case n.kind == leafNode:
		return n.leaf.logical
	case n.refusal != "":
		return types.Text
	}
	return n.typeFrom((*node).Type)
}

// typeFrom returns the type of a struct, a list or a map, given those of the nodes in it.
func (n *node) typeFrom(typeOf func(*node) types.Type) types.Type {
	if n.kind == listNode {
		return types.ArrayOf(typeOf(n.children[0]))
	}
	if n.kind == mapNode {
		pair := n.children[0].children
		return types.MapOf(typeOf(pair[0]), typeOf(pair[1]))
	}
	fields := n.fields()
	for i, child := range n.children {
		fields[i].Type = typeOf(child)
	}
	return types.StructOf(fields...)
}

// fields returns the names of a struct's fields, with no types.
func (n *node) fields() []types.Child {
	fields := make([]types.Child, len(n.children))
	for i, child := range n.children {
		fields[i].Name = child.name
	}
	return fields
}

// hasPairs reports whether n can be read as a map: it is one, or a list of structs of two fields that are never NULL.
func (n *node) hasPairs() bool {
	if n.kind != listNode && n.kind != mapNode {
		return false
	}
	pair := n.children[0]
	return pair.kind == structNode && len(pair.children) == 2 && pair.defined == n.defined+1
}

// place sets the paths of n and of all that is in it.
func (n *node) place(path string) {
	n.path = path
	for _, child := range n.children {
		if n.kind == structNode {
			child.place(path + "." + child.name)
		} else {
			child.place(path)
		}
	}
}

// schemaReader turns the footer's depth-first list of elements into nodes.
type schemaReader struct {
	rest     []format.SchemaElement
	calendar calendar
	isOwn    bool   // mrq wrote the file
	column   string // that is being read
	leaves   []*node
	err      error
}

func (f *footer) buildSchema() error {
	if len(f.meta.Schema) == 0 {
		return damaged("it has no schema")
	}
	r := schemaReader{rest: f.meta.Schema[1:], calendar: calendarOf(&f.meta), isOwn: f.meta.CreatedBy == writerName}
	f.columns = r.children(&f.meta.Schema[0], 0, 0, 0)
	f.leaves = r.leaves
	switch {
	case r.err != nil:
		return r.err
	case len(r.rest) > 0:
		return damaged("its schema is not a tree")
	}
	for i, name := range f.columnNames() {
		f.columns[i].place(name)
	}
	for _, mark := range typeMarks {
		mark.apply(f)
	}
	return nil
}

// columnNames returns names for the file's columns that a table can have. An empty file, with no footer, has none.
func (f *footer) columnNames() []string {
	if f == nil {
		return nil
	}
	names := make([]string, len(f.columns))
	for i, n := range f.columns {
		names[i] = n.name
	}
	return scan.UniqueNames(names)
}

func (r *schemaReader) children(parent *format.SchemaElement, defined, repeat uint8, depth int) (nodes []*node) {
	for range parent.NumChildren.V {
		switch {
		case r.err != nil:
			return nil
		case len(r.rest) == 0:
			r.err = damaged("its schema is cut short")
			return nil
		case depth > maxDepth:
			r.err = fmt.Errorf("column %.60s nests deeper than the limit of %d levels", r.column, maxDepth)
			return nil
		case depth == 0:
			r.column = r.rest[0].Name
		}
		nodes = append(nodes, r.field(defined, repeat, depth+1))
	}
	return nodes
}

func (r *schemaReader) field(defined, repeat uint8, depth int) *node {
	e := &r.rest[0]
	r.rest = r.rest[1:]
	switch e.RepetitionType.V {
	case format.Optional:
		return r.value(e, defined+1, repeat, depth)
	case format.Repeated:
		element := r.value(e, defined+1, repeat+1, depth)
		list := &node{
			kind: listNode, name: element.name, children: []*node{element}, defined: defined, repeat: repeat + 1,
			first: element.first, last: element.last, shallowest: element.shallowest,
		}
		if list.shallowest == nil {
			list.refusal = element.refusal
		}
		return list
	}
	return r.value(e, defined, repeat, depth)
}

func (r *schemaReader) value(e *format.SchemaElement, defined, repeat uint8, depth int) *node {
	n := &node{name: strings.ToValidUTF8(e.Name, "\uFFFD"), first: len(r.leaves), defined: defined, repeat: repeat}
	if e.NumChildren.V <= 0 && e.Type.Valid {
		r.leaves = append(r.leaves, n)
		n.last, n.shallowest = len(r.leaves), n
		n.leaf, n.refusal = leafOf(e, r.calendar)
		if r.isOwn && n.leaf.mayBeText { // mrq annotates all its text
			n.leaf = n.leaf.as(types.Blob)
			n.leaf.mayBeText = false
		}
		return n
	}
	repeated := len(r.rest) > 0 && r.rest[0].RepetitionType.V == format.Repeated
	n.kind, n.children = structNode, r.children(e, defined, repeat, depth)
	n.last = len(r.leaves)
	if n.first == n.last {
		n.refusal = "it is a struct with no fields"
	} else {
		n.shallowest = slices.MinFunc(r.leaves[n.first:],
			func(a, b *node) int { return cmp.Compare(a.repeat, b.repeat) })
	}
	if _, ok := e.LogicalType.Value.(*format.VariantType); ok {
		n.refusal = "its type is VARIANT"
	}
	if len(n.children) == 1 && repeated {
		n.unwrap(e)
	}
	return n
}

// unwrap makes a list or map of a group that only wraps a repeated field, if it is marked as one.
func (n *node) unwrap(e *format.SchemaElement) {
	inner := n.children[0]
	element := inner.children[0]
	_, isList := e.LogicalType.Value.(*format.ListType)
	_, isMap := e.LogicalType.Value.(*format.MapType)
	switch converted := e.ConvertedType; {
	case isList || converted.Valid && converted.V == deprecated.List:
		// In the older layout of two levels, the repeated field is itself the element.
		isElement := element.name == "array" || element.name == n.name+"_tuple"
		if element.kind == structNode && len(element.children) == 1 && !isElement {
			element = element.children[0]
		}
		n.kind = listNode
	case isMap || converted.Valid && (converted.V == deprecated.Map || converted.V == deprecated.MapKeyValue):
		n.kind = listNode
		if element.kind == structNode && len(element.children) == 2 {
			n.kind = mapNode
		}
	default:
		return
	}
	n.children, n.repeat = []*node{element}, inner.repeat
}
