package types

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Child is one part of a nested type: an array's element, which has no name; a struct's field; a map's key or value;
// or a member of a JSON object's shape.
type Child struct {
	Name string `json:"name,omitempty"`
	Type Type   `json:"type"`
	// DateFormat is how a member of a JSON object spells its dates, if not in ISO 8601.
	DateFormat string `json:"date_format,omitempty"`
	// Stated is set for a member whose type the user gave, and so is never widened.
	Stated bool `json:"stated,omitempty"`
	// Origin is where a member was inferred, if that is not in the place of the shape that has it.
	Origin Place `json:"origin,omitzero"`
}

// The names of a map's two children, and of the fields of its entries.
const (
	KeyName   = "key"
	ValueName = "value"
)

// nested returns the type of the given kind that has the given children.
// It looks in a shared table, so keep it and the functions that call it out of loops over rows.
func nested(kind Kind, children ...Child) Type {
	depth, size := 0, 0
	for _, child := range children {
		depth = max(depth, child.Type.Depth())
		size += child.Type.Size()
	}
	return Type{
		Kind: kind, children: listOf(children...),
		depth: uint8(min(depth+1, math.MaxUint8)), descendants: uint32(min(size, math.MaxInt32)),
	}
}

// ArrayOf returns the type of arrays of elem.
func ArrayOf(elem Type) Type { return nested(KindArray, Child{Type: elem}) }

// MapOf returns the type of maps from key to value.
func MapOf(key, value Type) Type {
	return nested(KindMap, Child{Name: KeyName, Type: key}, Child{Name: ValueName, Type: value})
}

// StructOf returns the type of structs with the given fields, of which there must be at least one.
func StructOf(fields ...Child) Type { return nested(KindStruct, fields...) }

// PositionalName is the name of a field that was given none, counted from 0. The spelling is Hive's.
func PositionalName(position int) string { return "col" + strconv.Itoa(position+1) }

// CheckFields returns an error unless there is a field, and no two have one name in any letter case.
func CheckFields(fields []Child) error {
	if len(fields) == 0 {
		return errors.New("a struct needs at least one field")
	}
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		name := strings.ToLower(field.Name)
		if seen[name] {
			return fmt.Errorf("a struct has two fields named %s", QuoteName(field.Name))
		}
		seen[name] = true
	}
	return nil
}

// IsNested reports whether t is an array, a struct or a map.
func (t Type) IsNested() bool { return t.Layout() == Lists }

// Children iterates over the parts of a nested type, in order. No other type has any.
func (t Type) Children(yield func(Child) bool) {
	if t.Kind != KindJSON && t.Kind != KindTimestampTZ {
		t.children.all(yield)
	}
}

// Fields lists t's Children.
func (t Type) Fields() []Child { return slices.Collect(t.Children) }

// FindField returns the position of the field with exactly a name, or else in another letter case; -1 if none has it.
func FindField(fields []Child, name string) int {
	if i := slices.IndexFunc(fields, func(field Child) bool { return field.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(fields, func(field Child) bool { return strings.EqualFold(field.Name, name) })
}

// FieldNames lists the names of fields.
func FieldNames(fields []Child) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// Elem returns the type of the elements of t, which is an array.
func (t Type) Elem() Type { return t.children.first().Type }

// Key returns the type of the keys of t, which is a map.
func (t Type) Key() Type { return t.children.first().Type }

// Value returns the type of the values of t, which is a map.
func (t Type) Value() Type { return t.children.rest().first().Type }

// Depth is how deeply t is nested: 0 for a scalar type, and 1 for an array of scalars.
func (t Type) Depth() int { return int(t.depth) }

// Size is the number of vectors that hold a column of t: 1 for a scalar type, and 2 for an array of scalars.
func (t Type) Size() int { return 1 + int(t.descendants) }

// Innermost returns the type that is left once all arrays are taken off t.
func (t Type) Innermost() Type {
	for t.Kind == KindArray {
		t = t.Elem()
	}
	return t
}

// WithInnermost returns t with another Innermost type.
func (t Type) WithInnermost(elem Type) Type {
	if t.Kind != KindArray {
		return elem
	}
	return ArrayOf(t.Elem().WithInnermost(elem))
}

// Contains reports whether t, or a child of it at any depth, is of a kind.
func (t Type) Contains(kind Kind) bool {
	for child := range t.Children {
		if child.Type.Contains(kind) {
			return true
		}
	}
	return t.Kind == kind
}

// WithChildren returns t with the type of each child replaced.
func (t Type) WithChildren(replace func(position int, child Child) Type) Type {
	if !t.IsNested() {
		return t
	}
	children := t.Fields()
	for i, child := range children {
		children[i].Type = replace(i, child)
	}
	return nested(t.Kind, children...)
}

// WithLeaves returns t with each type in it that is not nested replaced.
func (t Type) WithLeaves(replace func(Type) Type) Type {
	if !t.IsNested() {
		return replace(t)
	}
	return t.WithChildren(func(_ int, child Child) Type { return child.Type.WithLeaves(replace) })
}

// AsText returns the type that t serves as where text is wanted: TEXT for a struct, a map or JSON, and for an array of
// them an array of TEXT. Any other type is returned as it is.
func (t Type) AsText() Type {
	if kind := t.Innermost().Kind; kind == KindStruct || kind == KindMap || kind == KindJSON {
		return t.WithInnermost(Text)
	}
	return t
}

// MatchFields returns, for each field of the struct to, the position of its counterpart in from, or -1 if it has none.
// Fields match by name. If no name is shared they match in order, and ok is false unless they are as many.
func MatchFields(from, to Type) (positions []int, ok bool) {
	fields := from.Fields()
	for field := range to.Children {
		position := FindField(fields, field.Name)
		positions = append(positions, position)
		ok = ok || position >= 0
	}
	if ok || len(positions) != len(fields) {
		return positions, ok
	}
	for i := range positions {
		positions[i] = i
	}
	return positions, true
}
