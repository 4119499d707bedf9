package jsontext

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path picks values out of JSON text. It keeps buffers, so it serves one goroutine.
type Path struct {
	steps   []step
	lastKey bool // of two equal keys in an object the last holds, and not the first

	members     []Member
	found, next [][]byte
	key         []byte
}

// step goes into an object by a key, or a list by an index, which counts from the end if negative.
type step struct {
	key            string
	index          int
	keyed, indexed bool
	every          bool
}

var stepSyntax = regexp.MustCompile(`^(?:\."([^"]*)"|\['([^']*)'\]|\.([^.\["]+)|\[(\*|(?:#?-)?\d{1,9})\])`)

// ParsePath reads $.a.b[0], with * for any key or index; or a pointer, /a/b/0; or a bare key.
func ParsePath(text string) (*Path, error) {
	p := &Path{}
	switch {
	case strings.HasPrefix(text, "/"):
		for key := range strings.SplitSeq(text[1:], "/") {
			index, err := strconv.Atoi(key)
			key = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
			p.steps = append(p.steps, step{key: key, keyed: true, index: index, indexed: err == nil && index >= 0})
		}
	case strings.HasPrefix(text, "$"):
		for rest := text[1:]; rest != ""; {
			m := stepSyntax.FindStringSubmatch(rest)
			if m == nil {
				return nil, fmt.Errorf("bad JSON path '%s'; write it like '$.items[0].name'", text)
			}
			index, _ := strconv.Atoi(strings.TrimPrefix(m[4], "#"))
			p.steps = append(p.steps, step{key: m[1] + m[2] + m[3], keyed: m[4] == "", index: index,
				indexed: m[4] != "", every: m[3]+m[4] == "*"})
			rest = rest[len(m[0]):]
		}
	case text != "":
		p.steps = []step{{key: text, keyed: true}}
	}
	return p, nil
}

// PointerTo returns the path of one key, whatever characters it has.
func PointerTo(key string) string {
	return "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
}

// HasWildcard reports whether the path can lead to several values.
func (p *Path) HasWildcard() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.every })
}

// trimmed returns a document without the white space around it, which it seldom has.
func trimmed(document []byte) []byte {
	if len(document) > 0 && document[0] > ' ' && document[len(document)-1] > ' ' {
		return document
	}
	return bytes.Trim(document, " \t\r\n")
}

// Find returns the values at the path, as slices of the document, valid until the next call. It
// reports whether the whole document is valid, which its first step finds out on the way.
func (p *Path) Find(document []byte) (values [][]byte, valid bool) {
	p.found = append(p.found[:0], trimmed(document))
	if len(p.steps) == 0 {
		return p.found, p.descend(p.found[0], step{})
	}
	for _, s := range p.steps {
		p.next = p.next[:0]
		for _, value := range p.found {
			if !p.descend(value, s) {
				return nil, false
			}
		}
		p.found, p.next = p.next, p.found
	}
	return p.found, true
}

func (p *Path) descend(value []byte, to step) (valid bool) {
	s, had, end := Scanner{Text: value}, len(p.next), 0
	switch first := s.at(0); {
	case first == '{' && to.keyed:
		p.members = p.members[:0]
		end = s.Object(0, 0, &p.members)
		if s.Fault != "" {
			return false
		}
		for _, m := range p.members {
			switch {
			case to.every:
				p.next = append(p.next, value[m.Start:m.End])
			case (p.lastKey || len(p.next) == had) && p.isKey(value[m.KeyStart:m.KeyEnd], to.key):
				p.next = append(p.next[:had], value[m.Start:m.End])
			}
		}
	case first == '[' && to.indexed:
		end = s.list(0, 0, func(element []byte) { p.next = append(p.next, element) })
		p.keepElement(had, to)
	default:
		end = s.Value(0, first, 0)
	}
	return s.Fault == "" && end == len(value)
}

// keepElement drops from p.next, past its first values, the elements of a list that a step doesn't take.
func (p *Path) keepElement(first int, to step) {
	if to.every {
		return
	}
	all, index := p.next[first:], to.index
	if index < 0 {
		index += len(all)
	}
	p.next = p.next[:first]
	if 0 <= index && index < len(all) {
		p.next = append(p.next, all[index])
	}
}

func (p *Path) isKey(quoted []byte, key string) bool {
	if len(quoted)-2 <= len(key) || bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1:len(quoted)-1]) == key && !strings.Contains(key, `\`)
	}
	p.key = AppendUnquoted(p.key[:0], quoted)
	return string(p.key) == key
}

// Children returns the keys of a valid object, in their quotes, or the elements of a valid list.
// They are valid until the next call of any method.
func (p *Path) Children(value []byte) [][]byte {
	p.next, p.members = p.next[:0], p.members[:0]
	switch value[0] {
	case '[':
		Elements(value, func(element []byte) { p.next = append(p.next, element) })
	case '{':
		(&Scanner{Text: value}).Object(0, 0, &p.members)
		for _, m := range p.members {
			p.next = append(p.next, value[m.KeyStart:m.KeyEnd])
		}
	}
	return p.next
}

// AppendValue appends a valid value without its white space; a string perhaps without its quotes.
func AppendValue(dst, value []byte, unquote bool) []byte {
	if unquote && value[0] == '"' {
		return AppendUnquoted(dst, value)
	}
	return AppendCompact(dst, value)
}
