package aggregate

import (
	"mrq/internal/data/int128"
	"mrq/internal/machine/lanes"
)

const (
	fewGroups = 128
	// tallyBits count the rows in the low end of a word, whose other bits have their sum.
	tallyBits = 12
	// turns is how many words a group has. Rows take them in turn, so that a run of one group doesn't wait on itself.
	turns = 4
)

// addInBatch is addInts for few groups. A row takes one addition, where a total would take three. It reports false, and
// does nothing, if the values are too large for that, or too few to gain by it.
func addInBatch(totals []exactTotal, groups []int32, values []int64) bool {
	const largest = 1 << (63 - 2*tallyBits)
	if len(values) >= 1<<tallyBits || len(values) < turns*fewGroups {
		return false
	}
	if least, greatest := lanes.Bounds(values, nil); least <= -largest || greatest >= largest {
		return false
	}
	var words [turns][fewGroups]int64
	for groups = groups[:len(values)]; len(values) >= turns && len(groups) >= turns; {
		words[0][groups[0]&(fewGroups-1)] += values[0]<<tallyBits + 1
		words[1][groups[1]&(fewGroups-1)] += values[1]<<tallyBits + 1
		words[2][groups[2]&(fewGroups-1)] += values[2]<<tallyBits + 1
		words[3][groups[3]&(fewGroups-1)] += values[3]<<tallyBits + 1
		values, groups = values[turns:], groups[turns:]
	}
	for i, n := range values {
		totals[groups[i]].add(n)
	}
	for g := range totals {
		word := words[0][g] + words[1][g] + words[2][g] + words[3][g]
		totals[g].sum = totals[g].sum.Add(int128.From(word >> tallyBits))
		totals[g].count += word & (1<<tallyBits - 1)
	}
	return true
}
