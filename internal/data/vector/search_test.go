package vector

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/machine/avx2"
)

func TestMayContainRulesOutOnlyTextsWithoutThePart(t *testing.T) {
	random, ruledOut := rand.New(rand.NewPCG(1, 2)), 0
	for range 2000 {
		text := make([]byte, 1+random.IntN(200))
		for i := range text {
			text[i] = byte(random.IntN(5))
		}
		v, answers := New(types.Text), make([]int64, 20)
		v.Borrow(text)
		for range answers {
			start := random.IntN(len(text))
			v.Spans = append(v.Spans, NewSpan(start, random.IntN(len(text)-start+1)))
		}
		part := text[random.IntN(len(text)):]
		part = part[:1+random.IntN(min(len(part), 1<<random.IntN(7)))]
		v.MayContain(answers, part)
		for i, answer := range answers {
			if ruledOut += int(1 - answer); answer == 0 && bytes.Contains(v.Text(i), part) {
				t.Fatalf("%v contains %v", v.Text(i), part)
			}
		}
	}
	if avx2.Enabled && ruledOut < 5000 {
		t.Errorf("only %d texts were ruled out", ruledOut)
	}
}
