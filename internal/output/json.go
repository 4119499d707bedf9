package output

import (
	"encoding/binary"
	"math"
	"strconv"

	"mrq/internal/types"
	"mrq/internal/vector"
)

func jsonLinesDocument(columns []types.Column) document {
	return document{newEncoder: jsonObjects(columns, "{", "}\n").newEncoder}
}

// jsonDocument is an array with an object on each line. No task knows whether it has the last row,
// so the comma goes before each one.
func jsonDocument(columns []types.Column) document {
	return document{
		newEncoder: jsonObjects(columns, ",\n{", "}").newEncoder,
		header:     "[", separator: ",", footer: "\n]\n", empty: "[]\n",
	}
}

func jsonObjects(columns []types.Column, start, end string) *framed {
	e := &framed{end: end, value: AppendJSON}
	for _, key := range uniqueNames(columns) {
		e.before = append(e.before, start+string(AppendJSONString(nil, []byte(key)))+":")
		start = ","
	}
	return e
}

// uniqueNames turns a, a into a, a_1, since most readers of JSON keep only one value for a key.
func uniqueNames(columns []types.Column) []string {
	taken := map[string]bool{}
	for _, column := range columns {
		taken[column.Name] = true
	}
	names := make([]string, len(columns))
	suffixes := map[string]int{} // the last one given to each name that has been met
	for i, column := range columns {
		name := column.Name
		suffix, repeated := suffixes[name]
		for repeated && taken[name] {
			suffix++
			name = column.Name + "_" + strconv.Itoa(suffix)
		}
		names[i], taken[name], suffixes[column.Name] = name, true, suffix
	}
	return names
}

// AppendJSON spells one value as JSON.
func AppendJSON(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	switch v.Type.Kind {
	case types.KindText:
		return AppendJSONString(dst, v.Text(row))
	case types.KindDate, types.KindTimestamp, types.KindInterval:
		return append(v.AppendText(append(dst, '"'), row), '"')
	case types.KindDouble:
		switch f := v.Floats[row]; {
		case math.IsNaN(f):
			return append(dst, `"NaN"`...)
		case math.IsInf(f, 1):
			return append(dst, `"Infinity"`...)
		case math.IsInf(f, -1):
			return append(dst, `"-Infinity"`...)
		}
	case types.KindArray:
		dst = append(dst, '[')
		for span, i := v.Spans[row], 0; i < span.Len(); i++ {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = AppendJSON(dst, v.Elems, span.Start()+i)
		}
		return append(dst, ']')
	}
	return v.AppendText(dst, row)
}

var shortJSONEscapes = [...]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendJSONString spells text as a JSON string.
func AppendJSONString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		plain := plainJSON(text)
		if dst = append(dst, text[:plain]...); plain == len(text) {
			return append(dst, '"')
		}
		if c := text[plain]; shortJSONEscapes[c] != 0 {
			dst = append(dst, '\\', shortJSONEscapes[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		text = text[plain+1:]
	}
}

// plainJSON returns the length of the longest prefix of text that needs no escape.
func plainJSON(text []byte) (n int) {
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		if below(word, ' ')|holds(word, lowBits*'"')|holds(word, lowBits*'\\') != 0 {
			break
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}
