package sortkey

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// runs draws text of long runs of a few letters, so that many agree in their first words.
func runs(random *rand.Rand, letters ...string) (text []byte) {
	for range random.IntN(4) {
		text = append(text, bytes.Repeat([]byte(letters[random.IntN(len(letters))]), 1<<random.IntN(5))...)
	}
	return text
}

func TestBoundsCountThoseAKeyHasReached(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for count := range 140 {
		shared := runs(random, "\x00", "a", "\xff")
		bounds := make([][]byte, count/2)
		for i := range bounds {
			bounds[i] = slices.Concat(shared, runs(random, "\x00", "a", "\xff"))
		}
		slices.SortFunc(bounds, bytes.Compare)
		keys := vector.New(types.Text)
		for i := range 203 { // of which the kernel leaves three to its twin
			key := slices.Concat(shared[:len(shared)*min(i%4, 2)/2], runs(random, "\x00", "a", "\xff"))
			keys.AppendValue(types.TextValue(string(key)))
		}
		for i, got := range NewBounds(bounds).Reached(nil, keys) {
			reached := slices.DeleteFunc(slices.Clone(bounds), func(bound []byte) bool {
				return bytes.Compare(bound, keys.Text(i)) > 0
			})
			if int(got) != len(reached) {
				t.Fatalf("%q has reached %d of %q, not %d", keys.Text(i), len(reached), bounds, got)
			}
		}
	}
}

func TestKeysOfTextOrderAsItDoes(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 2)), vector.NewBatch([]types.Type{types.Text})
	for range 200 {
		rows.AppendValues([]types.Value{types.TextValue(string(runs(random, "\x00", "a", "\x7f", "\U0010ffff")))})
	}
	for sign, order := range map[int]plan.SortKey{1: {}, -1: {Desc: true}} {
		keys, texts := vector.New(types.Text), rows.Cols[0]
		(&Encoder{Order: []plan.SortKey{order, {}}}).Append(keys, rows)
		for i := range rows.Rows {
			for j := range i {
				if bytes.Compare(keys.Text(i), keys.Text(j)) != sign*bytes.Compare(texts.Text(i), texts.Text(j)) {
					t.Fatalf("%q and %q are out of order, with %+v", texts.Text(i), texts.Text(j), order)
				}
			}
		}
	}
}
