package function

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/limit"
)

func similarities() []*Scalar {
	text, double := types.Text, types.Double
	return []*Scalar{
		{Name: "damerau_levenshtein", Usage: "damerau_levenshtein(s, t)",
			Help:    "levenshtein, where swapping two neighbours is one change.",
			Example: "damerau_levenshtein('ca', 'abc')", Result: "2",
			overloads: []overload{{takes(types.BigInt, text, text), comparing((*textPair).damerau)}}},
		{Name: "hamming", Aliases: []string{"mismatches"}, Usage: "hamming(s, t)",
			Help:    "The number of places at which two texts of one length differ.",
			Example: "hamming('duck', 'luck')", Result: "1",
			overloads: []overload{{takes(types.BigInt, text, text), comparing((*textPair).hamming)}}},
		{Name: "jaccard", Usage: "jaccard(s, t)", Help: "Of the characters that either has, the share that both have.",
			Example: "jaccard('Duck', 'duck')", Result: "0.6",
			overloads: []overload{{takes(double, text, text), comparing((*textPair).jaccard)}}},
		{Name: "jaro_similarity", Usage: "jaro_similarity(s, t [, least])",
			Help:    "Jaro's similarity, from 0 to 1; 0 if it is under least.",
			Example: "round(jaro_similarity('martha', 'marhta'), 3)", Result: "0.944",
			Expansions: ByArity{3: "if(jaro_similarity(a, b) < c, 0, jaro_similarity(a, b)) + 0 * c"},
			overloads:  []overload{{takes(double, text, text), comparing((*textPair).jaro)}}},
		{Name: "jaro_winkler_similarity", Usage: "jaro_winkler_similarity(s, t [, least])",
			Help:    "The same, raised for texts that begin alike.",
			Example: "round(jaro_winkler_similarity('dixon', 'dicksonx'), 3)", Result: "0.813",
			Expansions: ByArity{3: "if(jaro_winkler_similarity(a, b) < c, 0, jaro_winkler_similarity(a, b)) + 0 * c"},
			overloads:  []overload{{takes(double, text, text), comparing((*textPair).jaroWinkler)}}},
	}
}

// textPair is the characters of two texts, and buffers for comparing them.
type textPair struct {
	s, t    []rune
	costs   []int32
	matched []bool
}

// comparing builds a kernel from a measure of two texts.
func comparing(measure func(*textPair) (float64, error)) builder {
	return stateful(func() Kernel {
		var p textPair
		return eachRow(func(args columns, i int, out column) error {
			p.s, p.t = appendRunes(p.s[:0], args[0].Text(i)), appendRunes(p.t[:0], args[1].Text(i))
			value, err := measure(&p)
			if out.Type == types.BigInt {
				out.Ints[i] = int64(value)
			} else {
				out.Floats[i] = value
			}
			return err
		})
	})
}

func appendRunes(runes []rune, text []byte) []rune {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

func (p *textPair) checkCells(most int64) error {
	if int64(len(p.s))*int64(len(p.t)) > most {
		return fmt.Errorf("the lengths of the texts that are compared may multiply to at most %d; cut them with left()", most)
	}
	return nil
}

func (p *textPair) hamming() (differences float64, _ error) {
	if len(p.s) != len(p.t) {
		return 0, fmt.Errorf("hamming compares texts of one length, not of %d and %d characters", len(p.s), len(p.t))
	}
	for i, r := range p.s {
		differences += float64(truth(r != p.t[i]))
	}
	return differences, nil
}

func (p *textPair) jaccard() (float64, error) {
	if len(p.s) == 0 || len(p.t) == 0 {
		return 0, errors.New("jaccard compares texts that are not empty")
	}
	slices.Sort(p.s)
	slices.Sort(p.t)
	s, t, both := slices.Compact(p.s), slices.Compact(p.t), 0
	for _, r := range s {
		if _, found := slices.BinarySearch(t, r); found {
			both++
		}
	}
	return float64(both) / float64(len(s)+len(t)-both), nil
}

// damerau is Lowrance and Wagner's method, which lets characters that were swapped be edited again.
func (p *textPair) damerau() (float64, error) {
	if err := p.checkCells(limit.EditTableCells); err != nil || len(p.s) == 0 || len(p.t) == 0 {
		return float64(len(p.s) + len(p.t)), err
	}
	width := len(p.t) + 1
	p.costs = vector.Sized(p.costs, (len(p.s)+1)*width)
	cost := func(i, j int) *int32 { return &p.costs[i*width+j] }
	for j := range width {
		*cost(0, j) = int32(j)
	}
	lastRow := make([]int, len(p.t)) // for each character of t: the last row of s that had it
	for i := 1; i <= len(p.s); i++ {
		*cost(i, 0) = int32(i)
		lastColumn := 0
		for j := 1; j < width; j++ {
			same := p.s[i-1] == p.t[j-1]
			least := min(*cost(i-1, j)+1, *cost(i, j-1)+1, *cost(i-1, j-1)+int32(truth(!same)))
			if row := lastRow[j-1]; row > 0 && lastColumn > 0 {
				least = min(least, *cost(row-1, lastColumn-1)+int32(i-row+j-lastColumn-1))
			}
			*cost(i, j) = least
			if same {
				lastRow[j-1], lastColumn = i, j
			}
		}
	}
	return float64(*cost(len(p.s), len(p.t))), nil
}

func (p *textPair) jaro() (float64, error) {
	if err := p.checkCells(limit.EditCells); err != nil {
		return 0, err
	}
	p.matched = vector.Sized(p.matched, len(p.s)+len(p.t))
	clear(p.matched)
	inS, inT := p.matched[:len(p.s)], p.matched[len(p.s):]
	reach, matches := max(max(len(p.s), len(p.t))/2-1, 0), 0
	for i, r := range p.s {
		for j := max(i-reach, 0); j <= min(i+reach, len(p.t)-1) && !inS[i]; j++ {
			if !inT[j] && p.t[j] == r {
				inS[i], inT[j] = true, true
				matches++
			}
		}
	}
	if matches == 0 {
		return 0, nil
	}
	misplaced, j := 0, 0
	for i, r := range p.s {
		if inS[i] {
			j += slices.Index(inT[j:], true) + 1
			misplaced += int(truth(r != p.t[j-1]))
		}
	}
	m := float64(matches)
	return (m/float64(len(p.s)) + m/float64(len(p.t)) + float64(matches-misplaced/2)/m) / 3, nil
}

func (p *textPair) jaroWinkler() (float64, error) {
	const threshold, longestPrefix, weight = 0.7, 4, 0.1
	similarity, err := p.jaro()
	prefix := 0
	for similarity > threshold && prefix < min(len(p.s), len(p.t), longestPrefix) && p.s[prefix] == p.t[prefix] {
		prefix++
	}
	return similarity + float64(prefix)*weight*(1-similarity), err
}
