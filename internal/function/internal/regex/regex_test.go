package regex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSequencesAgreeWithTheLibrary(t *testing.T) {
	atoms := []string{"a", "b", "=", "é", "[ab]", "[^a]", "[^=]", `\d`, ".", "(a+)", "([^b]*)", "(?i:a)", "^", "$", "(b$)", "()"}
	counts := []string{"", "", "", "+", "*", "?", "{2}", "{1,2}", "{2,}", "+?"}
	letters := []string{"a", "a", "b", "=", "é", "米", "1", "A", "\n"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	plain := 0
	for range 5000 {
		pattern := ""
		for range 1 + random.IntN(4) {
			pattern += pick(atoms) + pick(counts)
		}
		r, err := Compile(pattern, "", "")
		if err != nil || r.plain == nil {
			continue
		}
		plain++
		for range 30 {
			var text []byte
			for range random.IntN(9) {
				text = append(text, pick(letters)...)
			}
			if got, want := r.Find(text, -1), slices.Concat(r.general.FindAllSubmatchIndex(text, -1)...); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %v, want %v", pattern, text, got, want)
			}
		}
	}
	if plain < 500 {
		t.Errorf("only %d patterns were sequences", plain)
	}
}

func TestQuadraticSearchFallsBack(t *testing.T) {
	r, err := Compile("[a-z]+@", "", "")
	if err != nil {
		t.Fatal(err)
	}
	text := []byte(strings.Repeat("a", 1000) + " b@")
	if r.scan(text, 1) {
		t.Error("the scan did not give up")
	}
	if got := r.Find(text, 1); !slices.Equal(got, []int{1001, 1003}) {
		t.Errorf("got %v", got)
	}
}
