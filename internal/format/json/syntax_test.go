package json

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzSyntax holds the scanner to the standard library, but for the liberties that it takes.
func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e+3, true, null, {}], "b": {"c": "x y"}}`, `"\u00e9\ud83d\ude00\ud83d\n\"long enough for a word"`,
		`{"a":01}`, `[1,]`, `{"a" 1}`, `"\x"`, `tru`, `-`, `1.`, "\"a\nb\"", strings.Repeat("[", 50),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s := scanner{text: text}
		at, first := s.next(0)
		end := s.value(at, first, 0)
		rest, _ := s.next(end)
		valid := s.fault == "" && rest == len(text)
		if valid != json.Valid(text) {
			if s.fault != tooDeep && (!valid || !bytes.ContainsAny(text, "\tNI")) {
				t.Fatalf("%q: valid is %v (expected %s)", text, valid, s.fault)
			}
			return
		}
		if !valid {
			return
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, text); err != nil || !bytes.Equal(appendCompact(nil, text), compact.Bytes()) {
			t.Fatalf("%q is compacted to %q", text, appendCompact(nil, text))
		}
		var want string
		if value := bytes.Clone(text[at:end]); first == '"' && utf8.Valid(text) && json.Unmarshal(text, &want) == nil {
			if got := appendUnquoted(value[1:1], value); string(got) != want {
				t.Fatalf("%q is unquoted to %q", text, got)
			}
		}
	})
}
