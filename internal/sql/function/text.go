package function

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func texts() []*Scalar {
	text, integer := types.Text, types.BigInt
	test := func(f func(s, part []byte) bool) []overload {
		return []overload{{takes(types.Boolean, text, text),
			boolOf(func(args columns, i int) bool { return f(args[0].Text(i), args[1].Text(i)) })}}
	}
	return []*Scalar{
		{Name: "||", Usage: "s || t", Help: "Joins two values as text, or two arrays or BLOBs. NULL if either is.",
			Example: "'no. ' || 7", Result: "no. 7",
			overloads: []overload{concatenation(), joiningBlobs(),
				{asText(2, 2), sized(sumOfLengths, textOf(concat))}}},
		{Name: "concat", Usage: "concat(s, ...)", Help: "Joins values as text, leaving out NULLs.",
			Example: "concat('a', NULL, 1)", Result: "a1", seesNulls: true,
			overloads: []overload{concatenation(), {asText(1, math.MaxInt), sized(sumOfLengths, textOf(concat))}}},
		{Name: "concat_ws", Usage: "concat_ws(separator, s, ...)",
			Help:    "Joins values with a separator, leaving out NULLs.",
			Example: "concat_ws('-', 'a', NULL, 'b')", Result: "a-b", seesNulls: true,
			overloads: []overload{{asText(2, math.MaxInt), sized(separatedLength, always(concatWithSeparator))}}},
		{Name: "length", Aliases: []string{"len", "char_length", "character_length"}, Usage: "length(s)",
			Help:    "The number of characters, of an array's elements, or of a BLOB's bytes.",
			Example: "length('小米')", Result: "2", HiveInt: true,
			overloads: []overload{
				{takes(integer, text), intOf(func(args columns, i int) int64 {
					return int64(utf8.RuneCount(args[0].Text(i)))
				})},
				{takes(integer, types.Blob), intOf(spanLength)},
				{oneArray(integer), intOf(spanLength)},
			}},
		{Name: "octet_length", Aliases: []string{"strlen"}, Usage: "octet_length(s)",
			Help: "The number of bytes of a BLOB, or of text in UTF-8.", TakesBytes: true,
			Example: "octet_length('小米')", Result: "6", HiveInt: true,
			overloads: []overload{{textOrBlob(integer), intOf(spanLength)}}},
		{Name: "bit_length", Usage: "bit_length(s)", Help: "Eight for each of those bytes.",
			Example: "bit_length('é')", Result: "16", Expansions: ByArity{1: "8 * octet_length(a)"}},
		{Name: "lower", Aliases: []string{"lcase"}, Usage: "lower(s)", Help: "In lower case.",
			Example: "lower('ÉCOLE')", Result: "école",
			overloads: []overload{{takes(text, text), changeCase('A', unicode.ToLower)}}},
		{Name: "upper", Aliases: []string{"ucase"}, Usage: "upper(s)", Help: "In upper case.",
			Example: "upper('école')", Result: "ÉCOLE",
			overloads: []overload{{takes(text, text), changeCase('a', capital)}}},
		{Name: "trim", Aliases: []string{"btrim"}, Usage: "trim(s [, characters])",
			Help:    "Without spaces, or the given characters, at either end.",
			Example: "trim('xhix', 'x')", Result: "hi", overloads: trimming(bytes.Trim)},
		{Name: "ltrim", Usage: "ltrim(s [, characters])", Help: "Trims the start.",
			Example: "ltrim('007', '0')", Result: "7",
			overloads: trimming(bytes.TrimLeft)},
		{Name: "rtrim", Usage: "rtrim(s [, characters])", Help: "Trims the end.",
			Example: "rtrim('1.50', '0')", Result: "1.5",
			overloads: trimming(bytes.TrimRight)},
		{Name: "substr", Aliases: []string{"substring", "mid"}, Usage: "substr(s, start [, count])",
			Help:    "Characters from start, counted from 1, or from the end if it is negative.",
			Example: "substr('hadoop', 2, 3)", Result: "ado",
			overloads: []overload{{optional(2, text, text, integer, integer), partOf(substring)}}},
		{Name: "left", Usage: "left(s, n)", Help: "The first n characters, or all but the last -n.",
			Example: "left('hadoop', 3)", Result: "had",
			overloads: []overload{{takes(text, text, integer), partOf(func(s []byte, args columns, i int) []byte {
				return s[:offset(s, args[1].Ints[i])]
			})}}},
		{Name: "right", Usage: "right(s, n)", Help: "The last n characters, or all but the first -n.",
			Example: "right('hadoop', 3)", Result: "oop",
			overloads: []overload{{takes(text, text, integer), partOf(func(s []byte, args columns, i int) []byte {
				if n := clampCount(args[1].Ints[i]); n != 0 {
					return s[offset(s, -n):]
				}
				return nil
			})}}},
		{Name: "split_part", Usage: "split_part(s, separator, n)",
			Help:    "The nth piece, counted from 1 or from the end; '' if there is none.",
			Example: "split_part('a/b/c', '/', 2)", Result: "b",
			overloads: []overload{{takes(text, text, text, integer), partOf(splitPart)}}},
		{Name: "replace", Usage: "replace(s, old, new)", Help: "With every old replaced.",
			Example: "replace('a-b-c', '-', '+')", Result: "a+b+c",
			overloads: []overload{{takes(text, text, text, text), sized(replacedLength, textOf(replace))}}},
		{Name: "contains", Usage: "contains(s, part)", Help: "Whether part occurs in s.",
			Example: "contains('hadoop', 'do')", Result: "true",
			overloads: append(test(bytes.Contains), containsElement())},
		{Name: "starts_with", Aliases: []string{"prefix", "startswith"}, Usage: "starts_with(s, part)",
			Help:    "Whether s starts with part.",
			Example: "starts_with('hadoop', 'ha')", Result: "true", overloads: test(bytes.HasPrefix)},
		{Name: "ends_with", Aliases: []string{"suffix", "endswith"}, Usage: "ends_with(s, part)",
			Help:    "Whether s ends with part.",
			Example: "ends_with('hadoop', 'ha')", Result: "false", overloads: test(bytes.HasSuffix)},
		{Name: "strpos", Aliases: []string{"instr"}, Usage: "strpos(s, part)",
			Help:    "Where part first occurs, counted from 1; 0 if nowhere.",
			Example: "strpos('小米-9', '-')", Result: "3", HiveInt: true,
			overloads: []overload{{takes(integer, text, text), intOf(func(args columns, i int) int64 {
				before, _, found := bytes.Cut(args[0].Text(i), args[1].Text(i))
				return int64(utf8.RuneCount(before)+1) * truth(found)
			})}}},
		{Name: "lpad", Usage: "lpad(s, n [, fill])", Help: "Filled on the left, or cut, to n characters.",
			Example: "lpad('7', 3, '0')", Result: "007",
			Expansions: ByArity{2: "lpad(a, b, ' ')"},
			overloads:  []overload{{takes(text, text, integer, text), pad(true)}}},
		{Name: "rpad", Usage: "rpad(s, n [, fill])", Help: "Filled on the right, or cut, to n characters.",
			Example: "rpad('a', 4, 'xy')", Result: "axyx",
			Expansions: ByArity{2: "rpad(a, b, ' ')"},
			overloads:  []overload{{takes(text, text, integer, text), pad(false)}}},
		{Name: "repeat", Usage: "repeat(s, n)", Help: "Text or an array, n times over.", Example: "repeat('ab', 2)", Result: "abab",
			overloads: []overload{{takes(text, text, integer), sized(repeatedLength, textOf(repeat))}}},
		{Name: "overlay", Usage: "overlay(s PLACING part FROM start [FOR length])",
			Help:    "s with part in place of as many characters, or of a length.",
			Example: "overlay('abcdef' PLACING 'XY' FROM 3)", Result: "abXYef",
			Expansions: ByArity{3: "overlay(a, b, c, length(b))", 4: "substr(a, 1, c - 1) || b || substr(a, c + d)"}},
		{Name: "reverse", Usage: "reverse(s)", Help: "The characters in reverse.",
			Example: "reverse('小米9')", Result: "9米小",
			overloads: []overload{{takes(text, text), textOf(reverse)}}},
		{Name: "chr", Usage: "chr(code)", Help: "The character with a Unicode code point.",
			Example: "chr(97)", Result: "a",
			overloads: []overload{{takes(text, integer), textOf(character)}}},
		{Name: "ascii", Usage: "ascii(s)", Help: "The code point of the first character; 0 for ''.",
			Example: "ascii('a')", Result: "97", HiveInt: true,
			overloads: []overload{{takes(integer, text), intOf(func(args columns, i int) int64 {
				r, size := utf8.DecodeRune(args[0].Text(i))
				return int64(r) * truth(size > 0)
			})}}},
		{Name: "unicode", Aliases: []string{"ord"}, Usage: "unicode(s)", Help: "The same, with -1 for ''.",
			Example: "unicode('米')", Result: "31859",
			Expansions: ByArity{1: "if(octet_length(a) = 0, -1, ascii(a))"}},
	}
}

// clampCount bounds a count to just past the length of any text, so that sums of counts can't wrap.
func clampCount(n int64) int64 { return max(min(n, vector.MaxLength+1), -vector.MaxLength-1) }

// offset returns the position in bytes after the first n characters of s, or before the last -n.
func offset(s []byte, n int64) (at int) {
	if n < 0 {
		for at = len(s); n < 0 && at > 0; {
			at--
			if utf8.RuneStart(s[at]) {
				n++
			}
		}
		return at
	}
	for ; at < len(s); at++ {
		if utf8.RuneStart(s[at]) {
			n--
			if n < 0 {
				break
			}
		}
	}
	return at
}

func substring(s []byte, args columns, i int) []byte {
	from := clampCount(args[1].Ints[i]) - 1
	if from < -1 {
		from += int64(utf8.RuneCount(s)) + 1
	}
	if len(args) < 3 {
		return s[offset(s, max(from, 0)):]
	}
	to := from + clampCount(args[2].Ints[i])
	from, to = max(min(from, to), 0), max(from, to, 0)
	s = s[offset(s, from):]
	return s[:offset(s, to-from)]
}

func sliceText(s []byte, args columns, i int) []byte {
	from, to := sliceBounds(utf8.RuneCount(s), args, i)
	return s[offset(s, from):offset(s, to)]
}

func characterAt(s []byte, args columns, i int) []byte {
	return sliceText(s, columns{args[0], args[1], args[1]}, i)
}

func splitPart(s []byte, args columns, i int) []byte {
	separator, n := args[1].Text(i), args[2].Ints[i]
	if len(separator) == 0 {
		if n < 0 {
			n += int64(utf8.RuneCount(s)) + 1
		}
		return s[offset(s, max(n, 1)-1):offset(s, max(n, 0))]
	}
	if n < 0 {
		n += int64(bytes.Count(s, separator)) + 2
	}
	for more := true; more && n > 0; n-- {
		var piece []byte
		piece, s, more = bytes.Cut(s, separator)
		if n == 1 {
			return piece
		}
	}
	return nil
}

func changeCase(first byte, change func(rune) rune) builder {
	return safe(textOf(func(dst []byte, args columns, i int) ([]byte, error) {
		return appendInCase(dst, args[0].Text(i), first, change), nil
	}))
}

// capital gives ß the capital that Unicode has for it, but doesn't map it to.
func capital(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

// appendInCase maps the letters; first is the first ASCII letter that changes.
func appendInCase(dst, s []byte, first byte, change func(rune) rune) []byte {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	for len(s) > 0 {
		if len(s) >= 8 && binary.LittleEndian.Uint64(s)&high == 0 {
			word := binary.LittleEndian.Uint64(s)
			letters := (word + ones*uint64(0x80-first)) &^ (word + ones*uint64(0x80-first-26)) & high
			dst, s = binary.LittleEndian.AppendUint64(dst, word^letters>>2), s[8:]
		} else if c := s[0]; c < utf8.RuneSelf {
			dst = append(dst, c^byte(truth(c-first < 26))<<5)
			s = s[1:]
		} else {
			r, size := utf8.DecodeRune(s)
			dst, s = utf8.AppendRune(dst, change(r)), s[size:]
		}
	}
	return dst
}

func trimming(trim func([]byte, string) []byte) []overload {
	return []overload{{optional(1, types.Text, types.Text, types.Text),
		partOf(func(s []byte, args columns, i int) []byte {
			if len(args) > 1 {
				return trim(s, string(args[1].Text(i)))
			}
			if len(s) > 0 && s[0] != ' ' && s[len(s)-1] != ' ' && s[0]|s[len(s)-1] < utf8.RuneSelf {
				return s
			}
			return trim(s, unicodeSpaces)
		})}}
}

const unicodeSpaces = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"

func reverse(dst []byte, args columns, i int) ([]byte, error) {
	for s := args[0].Text(i); len(s) > 0; {
		last := offset(s, -1)
		dst = append(dst, s[last:]...)
		s = s[:last]
	}
	return dst, nil
}

func character(dst []byte, args columns, i int) ([]byte, error) {
	code := args[0].Ints[i]
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return dst, fmt.Errorf("%d is not a Unicode code point", code)
	}
	return utf8.AppendRune(dst, rune(code)), nil
}
