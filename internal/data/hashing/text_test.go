package hashing

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/avx2"
)

// scatteredTexts are of every short length, and lie anywhere in bytes that have no room to spare.
func scatteredTexts(random *rand.Rand, rows int) *vector.Vector {
	text := make([]byte, 90)
	for i := range text {
		text[i] = byte(random.IntN(40) / 39)
	}
	v := vector.New(types.Blob)
	v.Resize(rows)
	v.Borrow(slices.Clip(text))
	for i := range v.Spans {
		length := random.IntN(36)
		v.Spans[i] = vector.NewSpan(random.IntN(len(text)-length+1), length)
	}
	if rows > 0 && random.IntN(2) == 0 {
		v.SetNull(random.IntN(rows))
	}
	return v
}

func TestTextKernelsAndTheirTwins(t *testing.T) {
	defer func(had bool) { avx2.Enabled = had }(avx2.Enabled)
	for _, avx2.Enabled = range []bool{avx2.Enabled, false} {
		random := rand.New(rand.NewPCG(3, 4))
		for round := range 3000 {
			v := scatteredTexts(random, round%20)
			copied := vector.New(types.Blob)
			copied.Append(v, 0, v.Len())
			for i, hash := range Rows(nil, &vector.Batch{Cols: []*vector.Vector{v}, Rows: v.Len()}) {
				if hash != addValue(rowSeed, v, i) || !bytes.Equal(copied.Text(i), v.Text(i)) {
					t.Fatalf("with kernels %v: %q is hashed or copied wrongly", avx2.Enabled, v.Text(i))
				}
			}
			numbers, want := vector.Sequence(nil, v.Len()), v.Len()
			if row := random.IntN(20); row < v.Len() && len(v.Text(row)) > 0 {
				copied.Text(row)[random.IntN(len(v.Text(row)))] ^= 0x80
				want = row
			}
			if got := textMismatch(numbers, v, copied, 0); got != want {
				t.Fatalf("with kernels %v: the first text to differ is %d, not %d", avx2.Enabled, want, got)
			}
		}
	}
}
