package function

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"mrq/internal/data/types"
)

func patterns() []*Scalar {
	signature := optional(2, types.Boolean, types.Text, types.Text, types.Text)
	return []*Scalar{
		{Name: "like", Usage: "s LIKE pattern [ESCAPE c]",
			Help:    "Whether s fits a pattern, where % is any text and _ any one character.",
			Example: "'hadoop' LIKE 'h_d%'", Result: "true", overloads: []overload{{signature, like(false)}}},
		{Name: "like_escape", Usage: "like_escape(s, pattern, c)", Help: "The same, as a call.",
			Example: "like_escape('5%', '5!%', '!')", Result: "true", Expansions: ByArity{3: "a LIKE b ESCAPE c"}},
		{Name: "ilike", Usage: "s ILIKE pattern [ESCAPE c]", Help: "LIKE, ignoring case.",
			Example: "'Hadoop' ILIKE 'HA%'", Result: "true", overloads: []overload{{signature, like(true)}}},
	}
}

// anyCharacter stands for _ in a compiled pattern. It occurs in no UTF-8 text.
const anyCharacter = 0xFF

// likePattern is the pieces between a pattern's % signs. Taking the first place where each piece
// fits is always safe, so matching never backtracks over a %.
type likePattern []likePiece

type likePiece struct {
	text []byte
	wild bool // it has an anyCharacter
}

func compileLike(pattern, escape string, lower bool) (likePattern, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("the ESCAPE of a LIKE must be one character")
	}
	pieces, escaped := likePattern{{}}, false
	for _, r := range pattern {
		switch last := &pieces[len(pieces)-1]; {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			pieces = append(pieces, likePiece{})
		case !escaped && r == '_':
			last.text = append(last.text, anyCharacter)
			last.wild = true
		case lower:
			last.text, escaped = utf8.AppendRune(last.text, unicode.ToLower(r)), false
		default:
			last.text, escaped = utf8.AppendRune(last.text, r), false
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

// find returns what follows the first place in s where the piece fits.
func (p *likePiece) find(s []byte) (rest []byte, ok bool) {
	if !p.wild {
		return after(s, p.text)
	}
	for ; len(s) > 0 && !ok; s = s[offset(s, 1):] {
		rest, ok = cutPiece(s, p.text)
	}
	return rest, ok
}

// after returns what follows the first part in s. In a short text it looks for the part's first
// and last bytes at eight places at once, which beats the start-up of the library's search.
func after(s, part []byte) (rest []byte, ok bool) {
	const ones, longest = 0x0101010101010101, 256
	lastStart := len(s) - len(part)
	if len(part) == 0 || len(s) > longest || cap(s) < len(s)+8 {
		_, rest, ok = bytes.Cut(s, part)
		return rest, ok
	}
	starts, ends := s[:cap(s)], s[min(len(part)-1, len(s)):cap(s)]
	first, last := ones*uint64(part[0]), ones*uint64(part[len(part)-1])
	for i := 0; i <= lastStart; i += 8 {
		differ := (binary.LittleEndian.Uint64(starts[i:i+8]) ^ first) | (binary.LittleEndian.Uint64(ends[i:i+8]) ^ last)
		for zeros := (differ - ones) &^ differ & (ones << 7); zeros != 0; zeros &= zeros - 1 {
			if at := i + bits.TrailingZeros64(zeros)/8; at <= lastStart && bytes.Equal(s[at:at+len(part)], part) {
				return s[at+len(part):], true
			}
		}
	}
	return nil, false
}

func (p likePattern) matches(s []byte) bool {
	s, ok := cutPiece(s, p[0].text)
	if !ok || len(p) == 1 {
		return ok && len(s) == 0
	}
	for i := 1; i < len(p)-1; i++ {
		if s, ok = p[i].find(s); !ok {
			return false
		}
	}
	last := &p[len(p)-1]
	if !last.wild {
		return len(last.text) == 0 || bytes.HasSuffix(s, last.text)
	}
	_, ok = cutPiece(s[offset(s, -int64(utf8.RuneCount(last.text))):], last.text)
	return ok
}

// kernel is LIKE where every row has the same pattern.
func (p likePattern) kernel(args columns, out column) error {
	part := p.searchedPart()
	if part != nil {
		args[0].MayContain(out.Ints, part)
	}
	for i, may := range out.Ints {
		if may != 0 || part == nil {
			out.Ints[i] = truth(p.matches(args[0].Text(i)))
		}
	}
	return nil
}

// searchedPart returns the first text that would have to be searched for in every row, or nil if there is none.
func (p likePattern) searchedPart() []byte {
	if len(p) < 3 || len(p[0].text) > 0 || p[1].wild {
		return nil
	}
	return p[1].text
}

func like(ignoreCase bool) builder {
	b := stateful(func() Kernel {
		var escape string
		var lowered []byte
		compiled := memo[likePattern]{compile: func(pattern string) (likePattern, error) {
			return compileLike(pattern, escape, ignoreCase)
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
	general := b.kernel
	b.kernel = func(args []Arg) (Kernel, error) {
		last := args[len(args)-1]
		if args[1].Literal == nil || last.Literal == nil || ignoreCase {
			return general(args)
		}
		escape := ""
		if len(args) > 2 {
			escape = last.Literal.Text
		}
		pattern, err := compileLike(args[1].Literal.Text, escape, false)
		if err != nil {
			return general(args) // which fails only if a row reaches it
		}
		return pattern.kernel, nil
	}
	b.safe = func(args []Arg) bool {
		if len(args) == 2 || args[1].Literal == nil || args[2].Literal == nil {
			return len(args) == 2
		}
		_, err := compileLike(args[1].Literal.Text, args[2].Literal.Text, false)
		return err == nil
	}
	return b
}
