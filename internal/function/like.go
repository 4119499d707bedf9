package function

import (
	"bytes"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrq/internal/types"
)

func patterns() []*Scalar {
	signature := optional(2, types.Boolean, types.Text, types.Text, types.Text)
	return []*Scalar{
		{Name: "like", Usage: "s LIKE pattern [ESCAPE c]", Help: "Whether s fits a pattern, where % is any text and _ any one character.",
			Example: "'hadoop' LIKE 'h_d%'", Result: "true", overloads: []overload{{signature, like(false)}}},
		{Name: "ilike", Usage: "s ILIKE pattern [ESCAPE c]", Help: "LIKE, ignoring case.",
			Example: "'Hadoop' ILIKE 'HA%'", Result: "true", overloads: []overload{{signature, like(true)}}},
	}
}

// anyCharacter stands for _ in a compiled pattern. It occurs in no UTF-8 text.
const anyCharacter = 0xFF

// likePattern is the pieces between a pattern's % signs. Taking the first place where each piece
// fits is always safe, so matching never backtracks over a %.
type likePattern [][]byte

func compileLike(pattern, escape string) (likePattern, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("the ESCAPE of a LIKE must be one character")
	}
	pieces, escaped := likePattern{nil}, false
	for _, r := range pattern {
		switch last := &pieces[len(pieces)-1]; {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			pieces = append(pieces, nil)
		case !escaped && r == '_':
			*last = append(*last, anyCharacter)
		default:
			*last, escaped = utf8.AppendRune(*last, r), false
		}
	}
	if escaped {
		return nil, errors.New("a LIKE pattern ends with its ESCAPE character")
	}
	return pieces, nil
}

// cutPiece removes a piece from the start of s.
func cutPiece(s, piece []byte) (rest []byte, ok bool) {
	for _, c := range piece {
		switch {
		case len(s) > 0 && c == s[0]:
			s = s[1:]
		case len(s) > 0 && c == anyCharacter:
			s = s[offset(s, 1):]
		default:
			return nil, false
		}
	}
	return s, true
}

// findPiece returns what follows the first place in s where a piece fits.
func findPiece(s, piece []byte) (rest []byte, ok bool) {
	if bytes.IndexByte(piece, anyCharacter) < 0 {
		_, rest, ok = bytes.Cut(s, piece)
		return rest, ok
	}
	for ; len(s) > 0 && !ok; s = s[offset(s, 1):] {
		rest, ok = cutPiece(s, piece)
	}
	return rest, ok
}

func (p likePattern) matches(s []byte) bool {
	s, ok := cutPiece(s, p[0])
	if !ok || len(p) == 1 {
		return ok && len(s) == 0
	}
	for _, piece := range p[1 : len(p)-1] {
		if s, ok = findPiece(s, piece); !ok {
			return false
		}
	}
	if last := p[len(p)-1]; len(last) > 0 {
		_, ok = cutPiece(s[offset(s, -int64(utf8.RuneCount(last))):], last)
	}
	return ok
}

func like(ignoreCase bool) builder {
	b := stateful(func() Kernel {
		var escape string
		var lowered []byte
		compiled := memo[likePattern]{compile: func(pattern string) (likePattern, error) {
			if ignoreCase {
				return compileLike(strings.ToLower(pattern), strings.ToLower(escape))
			}
			return compileLike(pattern, escape)
		}}
		return eachRow(func(args columns, i int, out column) error {
			if len(args) > 2 && escape != string(args[2].Text(i)) {
				escape, compiled.valid = string(args[2].Text(i)), false
			}
			pattern, err := compiled.get(args[1].Text(i))
			if err != nil {
				return err
			}
			s := args[0].Text(i)
			if ignoreCase {
				lowered = appendInCase(lowered[:0], s, 'A', unicode.ToLower)
				s = lowered
			}
			out.Ints[i] = truth(pattern.matches(s))
			return nil
		})
	})
	b.safe = func(args []Arg) bool {
		if len(args) == 2 || args[1].Literal == nil || args[2].Literal == nil {
			return len(args) == 2
		}
		_, err := compileLike(args[1].Literal.Text, args[2].Literal.Text)
		return err == nil
	}
	return b
}
