package estimate

import (
	"maps"
	"slices"

	"mrq/internal/hashing"
	"mrq/internal/plan"
	"mrq/internal/vector"
	"mrq/planner/internal/logical"
)

// matching is what each row of one side's sample can expect of the other side.
type matching struct {
	partners []float64 // how many
	inSample [][]int32 // those in the other's sample
	hashes   []uint64
	// reached is the share of the other side's keys that this side has too.
	reached float64
}

// match pairs the samples. Two small samples of large tables share few keys, so unless the other
// side is whole, a key that isn't frequent there gets the mean: the side with fewer keys is taken
// to have none that the other lacks.
func match(own, other *Relation, side int, split logical.Equalities) matching {
	m := matching{partners: make([]float64, own.sample.Rows), inSample: make([][]int32, own.sample.Rows)}
	ownKeys, otherKeys := own.Keys(split.Keys[side]), other.Keys(split.Keys[1-side])
	m.reached = min(ownKeys.Distinct/max(otherKeys.Distinct, 1), 1)
	mean := other.Rows / max(ownKeys.Distinct, otherKeys.Distinct, 1)
	ownValues, otherValues := own.evalAll(split.Keys[side]), other.evalAll(split.Keys[1-side])
	if ownValues == nil || otherValues == nil {
		for row := range m.partners {
			m.partners[row], m.hashes = mean, append(m.hashes, hashing.Remix(uint64(row), 0))
		}
		return m
	}
	mean = otherKeys.Typical() * min(otherKeys.Rare()/max(ownKeys.Distinct, 1), 1)

	t := other.tally(otherValues)
	members := make([][]int32, len(t.tallies))
	for row, number := range t.numbers {
		members[number] = append(members[number], int32(row))
	}
	m.hashes = hashing.Rows(nil, ownValues)
	for row, number := range t.table.Find(nil, ownValues, m.hashes) {
		if (Key{sample: ownValues, row: row}).HasNull(func(k int) bool { return !split.NullSafe[k] }) {
			continue
		}
		if m.partners[row] = mean; number == hashing.Missing {
			continue
		}
		if m.inSample[row] = members[number]; other.isFrequent(t.tallies[number]) {
			m.partners[row] = float64(len(members[number])) * other.weight()
		}
	}
	return m
}

// Joined estimates a join.
func Joined(kind plan.JoinKind, sides [2]*Relation, split logical.Equalities) *Relation {
	if kind == plan.Mark {
		return sides[0]
	}
	// The sample of the result follows the rows of the side that is less fully known, or larger.
	side := 0
	if l, r := sides[0], sides[1]; kind.Pairs() && (l.Exact && !r.Exact || l.Exact == r.Exact && r.Rows > l.Rows) {
		side = 1
	}
	own, other := sides[side], sides[1-side]
	m := match(own, other, side, split)
	if !kind.Pairs() {
		return own.existence(kind, m, other.Exact && split.Residual.IsTrue())
	}
	pairs := own.pair(other, m, false).filter(split.Residual)
	if kind == plan.Inner {
		return pairs
	}
	padded := pairs
	if kind.KeepsUnmatched(side) {
		padded = own.pair(other, m, true)
		if !split.Residual.IsTrue() {
			padded = padded.scaled(max(pairs.Rows, own.Rows))
		}
	}
	if kind.KeepsUnmatched(1 - side) {
		padded = padded.scaled(max(padded.Rows+other.Rows*(1-m.reached), other.Rows))
		padded.Exact = false
	}
	return padded
}

// leastUnmatched is the share of rows that an anti join is taken to keep, even where every key
// seems to have a partner: the query would hardly be asked if none were left.
const leastUnmatched = 0.1

// existence estimates a semi or anti join.
func (r *Relation) existence(kind plan.JoinKind, m matching, certain bool) *Relation {
	var kept []int32
	var expected float64
	for row, partners := range m.partners {
		chance := min(partners, 1)
		if kind == plan.Anti {
			if chance = 1 - chance; !certain {
				chance = max(chance, leastUnmatched)
			}
		}
		if expected += chance; float64(hashing.Remix(m.hashes[row], 1)>>11)/(1<<53) < chance {
			kept = append(kept, int32(row))
		}
	}
	out := r.pick(kept, expected*r.weight())
	if out.Exact = r.Exact && certain; r.sample.Rows == 0 {
		out.Rows = r.Rows
	}
	return out
}

// pair draws the sample of a join's result: rows of r, each as often as it has partners. A partner
// that the other's sample lacks gets a stand-in, the same for each row of a key, so that a hot key
// stays hot in the other side's columns.
func (r *Relation) pair(other *Relation, m matching, pad bool) *Relation {
	var total float64
	for _, partners := range m.partners {
		if total += partners; pad {
			total += max(1-partners, 0)
		}
	}
	exact := r.Exact && other.Exact && total <= mostDerivedRows
	step := 1.0
	if !exact && (!other.Exact || total > float64(r.sample.Rows)) {
		step = total / float64(min(max(r.sample.Rows, 1000), mostDerivedRows))
	}
	var own, partner []int32
	standIns := false
	reached, next := 0.0, step/2
	for row, partners := range m.partners {
		start := reached
		if reached += partners; pad {
			reached += max(1-partners, 0)
		}
		for ; next < reached; next += step {
			nth, found := next-start, m.inSample[row]
			switch own = append(own, int32(row)); {
			case nth >= partners || other.sample.Rows == 0:
				partner = append(partner, hashing.Missing)
			case len(found) > 0:
				partner = append(partner, found[int(nth/partners*float64(len(found)))%len(found)])
			default:
				partner, standIns = append(partner, int32(hashing.Scale(hashing.Remix(m.hashes[row], uint64(nth)), other.sample.Rows))), true
			}
		}
	}
	rows := total * r.weight()
	if !exact && (total == 0 || r.sample.Rows == 0) {
		rows = min(r.weight(), r.Rows*other.Rows) / 2
	}
	out := r.pick(own, rows)
	partners := vector.NewBatch(other.sample.Types())
	for i, col := range partners.Cols {
		col.GatherOrNull(other.sample.Cols[i], partner)
	}
	out.Exact, out.cols, out.sample.Cols = exact, slices.Concat(r.cols, other.cols), append(out.sample.Cols, partners.Cols...)
	out.widths, out.origins = maps.Clone(r.widths), slices.Concat(out.origins, other.origins)
	if maps.Copy(out.widths, other.widths); standIns || len(own) < thinSample {
		out.origins = append(out.origins, other)
	}
	if out.standIns = r.standIns.With(other.standIns.Keep(other.cols)...); standIns {
		out.standIns = out.standIns.With(other.cols...)
	}
	return out
}
