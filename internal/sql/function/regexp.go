package function

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mrq/internal/data/regex"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func regularExpressions() []*Scalar {
	text, integer, texts := types.Text, types.BigInt, types.ArrayOf(types.Text)
	test := func(before, after string) []overload {
		return []overload{{withOptions(2, types.Boolean, text, text), searching(2, before, after, matchesRegex)}}
	}
	extracting := func(result types.Type, set regexRow) []overload {
		return []overload{{withOptions(2, result, text, text, integer), checked(searching(3, "", "", set), checkGroup)}}
	}
	return append([]*Scalar{
		{Name: "regexp_matches", Aliases: []string{"regexp_like", "regexp", "rlike"},
			Usage: "regexp_matches(s, pattern [, options])",
			Help: "Whether an RE2 pattern occurs in s. Also written s RLIKE pattern. " +
				"The options are i (ignore case), s (. takes a line end) and l (literal).",
			Example: "regexp_matches('Hadoop 3', '^h.* [0-9]', 'i')", Result: "true", overloads: test("", "")},
		{Name: "regexp_full_match", Usage: "regexp_full_match(s, pattern [, options])",
			Help:    "Whether the pattern fits all of s. Also written s SIMILAR TO pattern.",
			Example: "regexp_full_match('hadoop', 'ha')", Result: "false", overloads: test(`\A(?:`, `)\z`)},
		{Name: "regexp_extract", Aliases: []string{"regexp_substr"},
			Usage: "regexp_extract(s, pattern [, group [, options]])",
			Help: "The first match, or a group of it; '' if there is none. " +
				"With a constant array of names for the group, a struct of the first groups.",
			Example: "regexp_extract('ref=a1&x', 'ref=([a-z0-9]+)', 1)", Result: "a1",
			overloads: append(extracting(text, extractFirst), extractingFields())},
		{Name: "regexp_extract_all", Usage: "regexp_extract_all(s, pattern [, group [, options]])",
			Help: "Every match, or a group of each. " +
				"Here and below, an empty match that touches the one before it is none.",
			Example: "regexp_extract_all('to be, or', '[a-z]+')", Result: "[to, be, or]",
			overloads: extracting(texts, extractAll)},
		{Name: "regexp_count", Usage: "regexp_count(s, pattern)", Help: "The number of matches.",
			Example: "regexp_count('banana', 'an')", Result: "2",
			Expansions: ByArity{2: "size(regexp_extract_all(a, b))"}},
		{Name: "regexp_replace", Usage: "regexp_replace(s, pattern, new [, options])",
			Help:    `With the first match replaced, or every one under the option g. \1 stands for a group; under the option j, $1 does, as in Java.`,
			Example: `regexp_replace('a1b2', '([0-9])', '<\1>', 'g')`, Result: "a<1>b<2>",
			overloads: []overload{{withOptions(3, text, text, text, text), searching(3, "", "", replaceMatches)}}},
		{Name: "regexp_split_to_array", Aliases: []string{"string_split_regex", "str_split_regex"},
			Usage: "regexp_split_to_array(s, pattern [, options])", Help: "The pieces between matches.",
			Example: "regexp_split_to_array('a, b;c', '[,;] *')", Result: "[a, b, c]",
			overloads: []overload{{withOptions(2, texts, text, text), searching(2, "", "", splitAtMatches)}}},
		{Name: "regexp_escape", Usage: "regexp_escape(s)", Help: "A pattern that matches s itself.",
			Example: "regexp_escape('1+1')", Result: `1\+1`,
			overloads: []overload{{takes(text, text), transform(func(dst, s []byte) []byte {
				return append(dst, regexp.QuoteMeta(string(s))...)
			})}}},
	}, javaExpressions()...)
}

// withOptions matches the given parameters, and then perhaps a literal of options.
func withOptions(required int, result types.Type, params ...types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		if len(args) > len(params) && args[len(params)].Literal == nil {
			return nil, result, false
		}
		return optional(required, result, append(slices.Clip(params), types.Text)...)(args)
	}
}

// search is a compiled pattern with the options of its call.
type search struct {
	*regex.Regex
	everywhere, javaTemplate bool
}

type regexRow = func(s search, args columns, i int, out column) error

// searching builds a kernel whose second argument is a pattern, to be put between before and after.
func searching(optionsAt int, before, after string, set regexRow) builder {
	b := builder{kernel: func(args []Arg) (Kernel, error) {
		options := ""
		if len(args) > optionsAt {
			options = args[optionsAt].Literal.Text
		}
		if unknown := strings.Trim(options, "cgijlmnps "); unknown != "" {
			return nil, fmt.Errorf("unknown option %q for a regular expression; the options are g, i, j, l and s",
				[]rune(unknown)[0])
		}
		return compiled(1, func(pattern string) (search, error) {
			if strings.Contains(options, "l") {
				pattern = regexp.QuoteMeta(pattern)
			}
			re, err := regex.Compile(pattern, flagsOf(options)+before, after)
			return search{re, strings.Contains(options, "g"), strings.Contains(options, "j")}, err
		}, set).kernel(args)
	}}
	return safeOnceCompiled(b)
}

// flagsOf spells options as the start of a pattern. Of two that contradict, the later holds.
func flagsOf(options string) (flags string) {
	if strings.LastIndex(options, "i") > strings.LastIndex(options, "c") {
		flags = "(?i)"
	}
	if strings.LastIndex(options, "s") > strings.LastIndexAny(options, "mnp") {
		flags += "(?s)"
	}
	return flags
}

func matchesRegex(s search, args columns, i int, out column) error {
	out.Ints[i] = truth(s.Matches(args[0].Text(i)))
	return nil
}

func checkGroup(args []Arg) error {
	if len(args) > 2 && args[2].Literal != nil && args[2].Literal.Int < 0 {
		return errors.New("the groups of a regular expression are counted from 1, and 0 is the whole match")
	}
	return nil
}

// groupSpan locates a group of a match in the bytes of the text that was searched.
func groupSpan(text vector.Span, match []int, group int64) (span vector.Span, took bool) {
	if group < 0 || group >= int64(len(match)/2) || match[2*group] < 0 {
		return 0, false
	}
	return vector.NewSpan(text.Start()+match[2*group], match[2*group+1]-match[2*group]), true
}

func extractFirst(s search, args columns, i int, out column) error {
	out.Borrow(args[0].Bytes)
	out.Spans[i], _ = groupSpan(args[0].Spans[i], s.Find(args[0].Text(i), 1), intOr(args, 2, i, 0))
	return nil
}

func extractAll(s search, args columns, i int, out column) error {
	pieces, first, group, width := out.Elems(), out.Elems().Len(), intOr(args, 2, i, 0), s.Width()
	if group < 0 || group >= int64(width/2) {
		return fmt.Errorf("the pattern %s has no group %d", Quote(args[1].Value(i)), group)
	}
	pieces.Borrow(args[0].Bytes)
	for matches := s.Find(args[0].Text(i), -1); len(matches) > 0; matches = matches[width:] {
		span, took := groupSpan(args[0].Spans[i], matches[:width], group)
		pieces.Spans = append(pieces.Spans, span)
		if !took || pieces.HasNulls() {
			pieces.NullMask()[len(pieces.Spans)-1] = !took
		}
	}
	out.Spans[i] = vector.NewSpan(first, pieces.Len()-first)
	return nil
}

func splitAtMatches(s search, args columns, i int, out column) error {
	pieces, first, text, from := out.Elems(), out.Elems().Len(), args[0].Spans[i], 0
	pieces.Borrow(args[0].Bytes)
	for match := range slices.Chunk(s.Find(args[0].Text(i), -1), s.Width()) {
		// An empty match parts two characters, and so makes no piece at either end.
		if match[1] > 0 && match[0] < text.Len() {
			pieces.Spans = append(pieces.Spans, vector.NewSpan(text.Start()+from, match[0]-from))
			from = match[1]
		}
	}
	pieces.Spans = append(pieces.Spans, vector.NewSpan(text.Start()+from, text.Len()-from))
	out.Spans[i] = vector.NewSpan(first, pieces.Len()-first)
	return nil
}

func replaceMatches(s search, args columns, i int, out column) (err error) {
	text, dst, from := args[0].Text(i), out.Bytes, 0
	for match := range slices.Chunk(s.Find(text, cmp.Or(-int(truth(s.everywhere)), 1)), s.Width()) {
		if dst, err = s.appendReplacement(append(dst, text[from:match[0]]...), args[2].Text(i), text,
			match); err != nil {
			return err
		}
		from = match[1]
		if len(dst)-len(out.Bytes) > vector.MaxLength {
			return errTooLong
		}
		if err := CheckBatch(args, int64(len(dst))); err != nil {
			return err
		}
	}
	return setText(out, i, append(dst, text[from:]...))
}

func (s search) appendReplacement(dst, template, text []byte, match []int) ([]byte, error) {
	sign := byte('\\')
	if s.javaTemplate {
		sign = '$'
	}
	if bytes.IndexByte(template, sign) < 0 && bytes.IndexByte(template, '\\') < 0 {
		return append(dst, template...), nil
	}
	for at, start := 0, len(dst); at < len(template) && len(dst)-start <= vector.MaxLength; at++ {
		switch c, last := template[at], at+1 == len(template); {
		case c == '\\' && !last && (s.javaTemplate || template[at+1] == '\\'):
			at++
			dst = append(dst, template[at])
		case c != sign:
			dst = append(dst, c)
		case last || int(template[at+1]-'0') >= min(len(match)/2, 10):
			return nil,
				fmt.Errorf(
					`in the replacement %s, %c must be followed by the number of a group; write \%[2]c for the sign itself`, Quote(types.TextValue(string(template))), sign)
		default:
			at++
			span, _ := groupSpan(0, match, int64(template[at]-'0'))
			dst = append(dst, text[span.Start():span.End()]...)
		}
	}
	return dst, nil
}
