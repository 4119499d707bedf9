package vector

import (
	"slices"

	"mrq/internal/data/jsontext"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

// AppendText spells row i, which is not NULL, as CAST AS TEXT does. A struct or a map is spelled as JSON.
func (v *Vector) AppendText(dst []byte, i int) []byte {
	switch v.Type.Layout() {
	case types.Ints:
		dst = v.Type.AppendInt(dst, v.Ints[i])
	case types.Floats:
		dst = v.Type.AppendFloat(dst, v.Floats[i])
	case types.Wides:
		dst = v.Type.AppendWide(dst, v.Wides[i])
	case types.Bytes:
		if v.Type == types.Blob {
			return lexical.AppendBlob(dst, v.Text(i))
		}
		dst = append(dst, v.Text(i)...)
	case types.Lists:
		if v.Type.Kind != types.KindArray {
			return v.AppendJSON(dst, i)
		}
		dst = append(dst, v.Value(i).String()...)
	}
	return dst
}

// Spelled returns the text of each of v's values.
func (v *Vector) Spelled() *Vector {
	texts := New(types.Text)
	texts.Resize(v.Len())
	texts.Nulls = slices.Clone(v.Nulls)
	for row := range texts.Spans {
		start := len(texts.Bytes)
		if !v.IsNull(row) {
			texts.Bytes = v.AppendText(texts.Bytes, row)
		}
		texts.Spans[row] = NewSpan(start, len(texts.Bytes)-start)
	}
	return texts
}

// AppendJSON spells row i as JSON.
func (v *Vector) AppendJSON(dst []byte, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case types.KindText:
		return jsontext.AppendQuoted(dst, v.Text(i))
	case types.KindJSON:
		return jsontext.AppendEmbedded(dst, v.Text(i))
	case types.KindBlob:
		start := len(dst)
		dst = v.AppendText(dst, i)
		spelled := dst[start:]
		quoted := jsontext.AppendQuoted(dst, spelled)[len(dst):]
		return append(dst[:start], quoted...)
	case types.KindDate, types.KindTime, types.KindTimestamp, types.KindTimestampTZ, types.KindInterval,
		types.KindCalendarInterval:
		return append(v.AppendText(append(dst, '"'), i), '"')
	case types.KindDouble, types.KindFloat:
		return v.Type.AppendJSONFloat(dst, v.Floats[i])
	case types.KindArray, types.KindMap:
		return v.appendJSONItems(dst, v.Spans[i])
	case types.KindStruct:
		return v.appendJSONFields(dst, v.Spans[i].Start())
	}
	return v.AppendText(dst, i)
}

func (v *Vector) appendJSONItems(dst []byte, items Span) []byte {
	brackets := v.Type.JSONBrackets()
	dst = append(dst, brackets[0])
	for item := items.Start(); item < items.End(); item++ {
		if item > items.Start() {
			dst = append(dst, ',')
		}
		start := len(dst)
		dst = v.Children[0].AppendJSON(dst, item)
		if v.Type.Kind == types.KindMap {
			dst = append(jsontext.QuoteKey(dst, start), ':')
			dst = v.Values().AppendJSON(dst, item)
		}
	}
	return append(dst, brackets[1])
}

func (v *Vector) appendJSONFields(dst []byte, row int) []byte {
	before, children := byte('{'), v.Children
	for field := range v.Type.Children {
		dst = append(jsontext.AppendQuoted(append(dst, before), []byte(field.Name)), ':')
		dst = children[0].AppendJSON(dst, row)
		before, children = ',', children[1:]
	}
	return append(dst, '}')
}
