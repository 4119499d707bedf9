package jsontext

import (
	"bytes"
	"strings"

	"mrq/internal/data/lexical"
)

// HivePath picks a value out of JSON text as Hive's get_json_object does. A key reaches into every
// object of a list, several values count as a list for the next step, and of two equal keys the last holds.
type HivePath struct {
	path     Path
	elements [][]byte
	repaired []byte
	text     []byte
	digits   lexical.Digits
}

// ParseHivePath reads what ParsePath does, and $.[0] for $[0].
func ParseHivePath(text string) (*HivePath, error) {
	if rest, ok := strings.CutPrefix(text, "$.["); ok {
		text = "$[" + rest
	}
	path, err := ParsePath(text)
	if err != nil {
		return nil, err
	}
	return &HivePath{path: Path{steps: path.steps, lastKey: true}}, nil
}

// Append appends the value at the path as text. It reports false for null, for no value and for bad JSON.
func (h *HivePath) Append(dst, document []byte) (_ []byte, found bool) {
	values, isList, valid := h.find(document)
	if !valid {
		values, isList, valid = h.find(h.repair(document))
	}
	switch {
	case !valid || len(values) == 0:
		return dst, false
	case isList:
		before := byte('[')
		for _, value := range values {
			dst, before = h.respell(append(dst, before), value), ','
		}
		return append(dst, ']'), true
	case values[0][0] == '"':
		return AppendUnquoted(dst, values[0]), true
	case values[0][0] == 'n':
		return dst, false
	}
	return h.respell(dst, values[0]), true
}

// find returns one value, or else the elements of a list that the steps have gathered.
func (h *HivePath) find(document []byte) (values [][]byte, isList, valid bool) {
	p := &h.path
	if len(p.steps) == 0 {
		values, valid = p.Find(document)
		return values, false, valid
	}
	p.found = append(p.found[:0], trimmed(document))
	for i := 0; i < len(p.steps) && len(p.found) > 0; i++ {
		s := p.steps[i]
		p.next = p.next[:0]
		switch byKey := !s.indexed && !s.every; {
		case byKey && i > 0 && (isList || p.found[0][0] == '['):
			h.gather(s, isList)
			isList = true
		case s.indexed && isList && !p.steps[i-1].indexed:
			p.next = append(p.next, p.found...)
			p.keepElement(0, s)
			isList = len(p.next) > 1
		default:
			for _, value := range p.found {
				if !p.descend(value, s) {
					return nil, false, false
				}
			}
			isList = len(p.next) > 1
		}
		p.found, p.next = p.next, p.found
	}
	return p.found, isList, true
}

// gather takes a key from each object of a list. It leaves out nulls, and takes a list's elements one by one.
func (h *HivePath) gather(key step, isList bool) {
	p := &h.path
	objects := p.found
	if !isList {
		h.elements = h.elements[:0]
		Elements(p.found[0], func(element []byte) { h.elements = append(h.elements, element) })
		objects = h.elements
	}
	for _, object := range objects {
		had := len(p.next)
		p.descend(object, key)
		if len(p.next) == had {
			continue
		}
		switch value := p.next[had]; value[0] {
		case 'n':
			p.next = p.next[:had]
		case '[':
			p.next = p.next[:had]
			Elements(value, func(element []byte) { p.next = append(p.next, element) })
		}
	}
}

// repair mends what Hive's reader allows and JSON does not: a control character or an unknown escape
// in a string, and anything after the first object or list.
func (h *HivePath) repair(document []byte) []byte {
	out, quoted, depth := h.repaired[:0], false, 0
	for at := 0; at < len(document); at++ {
		c := document[at]
		switch {
		case quoted && c == '\\' && at+1 < len(document):
			if next := document[at+1]; escapes[next] != 0 || next == 'u' {
				out = append(out, c, next)
				at++
			}
			continue
		case quoted && c < ' ':
			out = appendControl(out, c)
			continue
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '{' || c == '['):
			depth++
		case !quoted && (c == '}' || c == ']'):
			depth--
			if depth == 0 {
				document = nil
			}
		}
		out = append(out, c)
	}
	h.repaired = out
	return out
}

func appendControl(dst []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	if short := strings.IndexByte("\b\f\n\r\t", c); short >= 0 {
		return append(dst, '\\', "bfnrt"[short])
	}
	return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

// respell appends a valid value as Java writes it once it has read it: with no white space, with the
// fewest escapes, and with each number that is no integer as a double.
func (h *HivePath) respell(dst, value []byte) []byte {
	s := Scanner{Text: value}
	for at, c := s.Next(0); at < len(value); at, c = s.Next(at) {
		start := at
		switch {
		case c == '"':
			at = s.Quoted(at)
			dst = h.respellString(dst, value[start:at])
		case c == '-' || c-'0' <= 9:
			at = s.Number(at)
			dst = h.respellNumber(dst, value[start:at])
		default:
			dst = append(dst, c)
			at++
		}
	}
	return dst
}

func (h *HivePath) respellString(dst, quoted []byte) []byte {
	h.text = AppendUnquoted(h.text[:0], quoted)
	dst = append(dst, '"')
	for _, c := range h.text {
		switch {
		case c < ' ':
			dst = appendControl(dst, c)
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

func (h *HivePath) respellNumber(dst, number []byte) []byte {
	if string(number) == "-0" {
		return append(dst, '0')
	}
	if !bytes.ContainsAny(number, ".eE") {
		return append(dst, number...)
	}
	f, ok := lexical.ParseFloat(number)
	if !ok {
		return append(dst, number...)
	}
	return lexical.AppendJavaFloat(dst, f, 64, &h.digits)
}
