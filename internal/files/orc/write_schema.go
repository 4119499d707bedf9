package orc

import "mrq/internal/data/types"

// kindOf returns what a column is stored as. It has a width only if Hive declared it.
func kindOf(column types.Column) kind {
	switch t, width := column.Type, column.Width; {
	case t == types.BigInt && width.Bits > 0:
		return map[int]kind{8: byteKind, 16: shortKind, 32: intKind}[width.Bits]
	case t == types.Text && width.Padded:
		return charKind
	case t == types.Text && width.Chars > 0:
		return varcharKind
	}
	if k, ok := kinds[column.Type.Kind]; ok {
		return k
	}
	return stringKind // of a value's text, for a type that ORC lacks
}

var kinds = map[types.Kind]kind{
	types.KindBoolean: booleanKind, types.KindNull: longKind, types.KindBigInt: longKind, types.KindInterval: longKind,
	types.KindFloat: floatKind, types.KindDouble: doubleKind, types.KindDecimal: decimalKind,
	types.KindBlob: binaryKind, types.KindDate: dateKind, types.KindTimestamp: timestampKind,
	types.KindTime: longKind, types.KindTimestampTZ: instantKind,
	types.KindArray: listKind, types.KindMap: mapKind, types.KindStruct: structKind,
}

// describeType returns the node's entry in the schema.
func (e *nodeEncoder) describeType() builder {
	var ids []uint64
	for _, child := range e.children {
		ids = append(ids, uint64(child.id))
	}
	t, b := e.declared.Type, builder{}.count(typeKind, uint64(e.kind)).packed(typeChildren, ids)
	switch e.kind {
	case structKind:
		for _, child := range e.children {
			b = b.bytes(typeFieldName, []byte(child.name))
		}
	case varcharKind, charKind:
		b = b.count(typeMaxLength, uint64(e.declared.Width.Chars))
	case decimalKind:
		b = b.count(typePrecision, uint64(t.Precision)).count(typeScale, uint64(t.Scale))
	}
	for _, a := range attributes {
		if a.kind == e.kind && a.means.Kind == t.Kind {
			pair := builder{}.bytes(attributeKey, []byte(a.key)).bytes(attributeValue, []byte(a.value))
			b = b.bytes(typeAttribute, pair)
		}
	}
	return b
}

// describeEncoding returns the node's entry in a stripe's footer.
func (e *nodeEncoder) describeEncoding() builder {
	b := builder{}.count(encodingKind, uint64(e.encoding))
	if e.encoding.hasDictionary() {
		b = b.count(encodingDictionarySize, uint64(e.dictionarySize))
	}
	return b
}
