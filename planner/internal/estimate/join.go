package estimate

import (
	"iter"
	"maps"
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/planner/internal/logical"
)

// matching is what each row of one side's sample can expect of the other side.
type matching struct {
	// listed has, in order, the rows whose partners are known. Each other row has the mean.
	listed []match
	mean   float64
	size   int      // of the sample
	other  *tallied // the keys of the other's sample; nil where they say nothing
	// keys has the rows' keys. It is nil where they say nothing of the rows' partners.
	keys   *vector.Batch
	hashes []uint64
}

type match struct {
	row      int32
	number   int32 // of its key in the other's sample, or hashing.Missing
	partners float64
}

// each yields the rows in order. Unless all are wanted, it may leave out those that have no partner.
func (m *matching) each(all bool) iter.Seq[match] {
	if !all && m.mean == 0 {
		return slices.Values(m.listed)
	}
	return func(yield func(match) bool) {
		listed := m.listed
		for row := range int32(m.size) {
			next := match{row, hashing.Missing, m.mean}
			if len(listed) > 0 && listed[0].row == row {
				next, listed = listed[0], listed[1:]
			}
			if !yield(next) {
				return
			}
		}
	}
}

func (m *matching) inSample(of match) []int32 {
	if of.number == hashing.Missing {
		return nil
	}
	return m.other.rowsOf(of.number)
}

// draw returns a random word for a row, which is the same for each row of a key.
func (m *matching) draw(row int32, nth uint64) uint64 {
	if m.keys == nil {
		return hashing.Remix(hashing.Remix(uint64(row), 0), nth)
	}
	if m.hashes == nil {
		m.hashes = hashing.Rows(nil, m.keys)
	}
	return hashing.Remix(m.hashes[row], nth)
}

// evenly gives every row of a sample the same number of partners.
func evenly(own *Relation, partners float64) *matching {
	return &matching{mean: partners, size: own.sample.Rows}
}

// matchSides pairs the samples, unless the footers show that own's has far too many partners or too few.
func matchSides(own, other *Relation, side int, split logical.Equalities) *matching {
	const mostError = 1.5
	m := matchSamples(own, other, side, split)
	sampled := m.total(false) / float64(max(own.sample.Rows, 1))
	partners, isKnown := partnersByLayout(own, other, split.Keys[side], split.Keys[1-side], sampled == 0)
	if !isKnown || partners/mostError <= sampled && sampled <= partners*mostError {
		return m
	}
	even := evenly(own, partners)
	even.keys = m.keys
	return even
}

// matchSamples pairs the samples. Two small samples of large tables share few keys, so unless the other
// side is whole, a key that isn't frequent there gets the mean: the side with fewer keys is taken
// to have none that the other lacks.
func matchSamples(own, other *Relation, side int, split logical.Equalities) *matching {
	ownKeys, otherKeys := split.Keys[side], split.Keys[1-side]
	ownValues, otherValues := own.evalAll(ownKeys), other.evalAll(otherKeys)
	// Stand-ins repeat a few values, which says nothing of those that the other side really has.
	if ownValues == nil || otherValues == nil || slices.ContainsFunc(otherKeys, other.standIns.Touches) && !other.Exact {
		return evenly(own, other.Rows/max(own.Keys(ownKeys).Distinct, other.Keys(otherKeys).Distinct, 1))
	}
	var mean float64
	if !other.Exact {
		keys := other.Keys(otherKeys)
		mean = keys.Typical() * min(keys.Rare()/max(own.Keys(ownKeys).Distinct, 1), 1)
	}
	m, t := evenly(own, mean), other.tally(otherValues)
	m.other = t
	m.keys = ownValues
	var unmatchable []*vector.Vector // the columns whose NULLs match nothing
	for k, col := range ownValues.Cols {
		if col.HasNulls() && !split.NullSafe[k] {
			unmatchable = append(unmatchable, col)
		}
	}
	weight := other.weight()
	// A row that is not listed has the mean, so a NULL must be listed unless that is nothing.
	for rows, numbers := range t.find(ownValues, mean > 0 && unmatchable != nil) {
		if m.listed == nil { // the first rows show about how many will be listed
			m.listed = make([]match, 0, min(m.size, len(rows)*(m.size/vector.BatchRows+1)))
		}
		for i, row := range rows {
			switch number := numbers[i]; {
			case anyIsNull(unmatchable, int(row)):
				m.listed = append(m.listed, match{row, hashing.Missing, 0})
			case number == hashing.Missing:
			case other.isFrequent(t.tallies[number]):
				m.listed = append(m.listed, match{row, number, float64(t.tallies[number].rows) * weight})
			default:
				m.listed = append(m.listed, match{row, number, mean})
			}
		}
	}
	return m
}

func anyIsNull(cols []*vector.Vector, row int) bool {
	for _, col := range cols {
		if col.Nulls[row] {
			return true
		}
	}
	return false
}

// leadingSide is the one whose rows a join's sample follows: the less fully known, or the larger.
func leadingSide(sides [2]*Relation) int {
	if l, r := sides[0], sides[1]; l.Exact && !r.Exact || l.Exact == r.Exact && r.Rows > l.Rows {
		return 1
	}
	return 0
}

// Pairs estimates only the rows of an inner join, which is quicker than drawing their sample.
func Pairs(sides [2]*Relation, split logical.Equalities) float64 {
	if !split.Residual.IsTrue() {
		return Joined(plan.Inner, sides, split).Rows
	}
	side := leadingSide(sides)
	own, other := sides[side], sides[1-side]
	return own.paired(other, matchSides(own, other, side, split).total(false))
}

// total is the rows that the sample's own would give.
func (m *matching) total(pad bool) (rows float64) {
	padded := func(partners float64) float64 {
		if pad {
			return max(partners, 1)
		}
		return partners
	}
	for _, listed := range m.listed {
		rows += padded(listed.partners)
	}
	return rows + float64(m.size-len(m.listed))*padded(m.mean)
}

// paired scales the rows that r's sample gives in a join up to those that r would.
func (r *Relation) paired(other *Relation, total float64) float64 {
	if total == 0 && (!r.Exact || !other.Exact) {
		return min(r.weight(), r.Rows*other.Rows) / 2
	}
	return total * r.weight()
}

// Joined estimates a join.
func Joined(kind plan.JoinKind, sides [2]*Relation, split logical.Equalities) *Relation {
	if kind == plan.Mark {
		return sides[0]
	}
	side := 0
	if kind.Pairs() {
		side = leadingSide(sides)
	}
	own, other := sides[side], sides[1-side]
	m := matchSides(own, other, side, split)
	if !kind.Pairs() {
		return own.existence(kind, m, other.Exact && split.Residual.IsTrue()).unevenIn(split.Keys[side]...)
	}
	pairs := own.pair(other, m, false).unevenIn(split.Keys[side]...).filter(split.Residual)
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
		reached := min(own.Keys(split.Keys[side]).Distinct/max(other.Keys(split.Keys[1-side]).Distinct, 1), 1)
		padded = padded.scaled(max(padded.Rows+other.Rows*(1-reached), other.Rows))
		padded.Exact = false
	}
	return padded
}

// leastUnmatched is the share of rows that an anti join is taken to keep, even where every key
// seems to have a partner: the query would hardly be asked if none were left.
const leastUnmatched = 0.1

// existence estimates a semi or anti join.
func (r *Relation) existence(kind plan.JoinKind, m *matching, certain bool) *Relation {
	var kept []int32
	var expected float64
	if m.other == nil {
		m.keys = nil // every row has the same chance, whatever its key
	}
	for next := range m.each(kind == plan.Anti) {
		row, chance := next.row, min(next.partners, 1)
		if kind == plan.Anti {
			chance = 1 - chance
			if !certain {
				chance = max(chance, leastUnmatched)
			}
		}
		expected += chance
		if chance == 1 || chance > 0 && float64(m.draw(row, 1)>>11)/(1<<53) < chance {
			kept = append(kept, row)
		}
	}
	out := r.pick(kept, expected*r.weight())
	out.Exact = r.Exact && certain
	if r.sample.Rows == 0 {
		out.Rows = r.Rows
	}
	return out
}

const fewestJoinedRows = 1000

// pair draws the sample of a join's result: rows of r, each as often as it has partners. A partner
// that the other's sample lacks gets a stand-in, the same for each row of a key, so that a hot key
// stays hot in the other side's columns.
func (r *Relation) pair(other *Relation, m *matching, pad bool) *Relation {
	total := m.total(pad)
	exact := r.Exact && other.Exact && total <= mostDerivedRows
	step := 1.0
	if !exact && (!other.Exact || total > float64(r.sample.Rows)) {
		// A join that drops most rows has as much smaller a sample.
		step = total / min(max(min(float64(r.sample.Rows), total), fewestJoinedRows), mostDerivedRows)
	}
	drawn := int(total/step) + 1
	if total == 0 {
		drawn = 0
	}
	own, partner := make([]int32, 0, drawn), make([]int32, 0, drawn)
	standIns := false
	reached, next := 0.0, step/2
	for of := range m.each(pad) {
		row, partners, start := of.row, of.partners, reached
		reached += partners
		if pad {
			reached += max(1-partners, 0)
		}
		for ; next < reached; next += step {
			nth, found := next-start, m.inSample(of)
			switch own = append(own, row); {
			case nth >= partners || other.sample.Rows == 0:
				partner = append(partner, hashing.Missing)
			case len(found) > 0:
				partner = append(partner, found[int(nth/partners*float64(len(found)))%len(found)])
			default:
				partner, standIns = append(partner,
					int32(hashing.Scale(m.draw(row, uint64(nth)), other.sample.Rows))), true
			}
		}
	}
	out := r.pick(own, r.paired(other, total))
	partners := vector.NewBatch(other.sample.Types())
	for i, col := range partners.Cols {
		col.GatherOrNull(other.sample.Cols[i], partner)
	}
	out.Exact, out.cols, out.sample.Cols = exact, slices.Concat(r.cols, other.cols), append(out.sample.Cols,
		partners.Cols...)
	out.widths, out.origins = maps.Clone(r.widths), slices.Concat(out.origins, other.origins)
	maps.Copy(out.widths, other.widths)
	if standIns || len(own) < thinSample {
		out.origins = append(out.origins, other)
	}
	out.origins = withoutRepeats(out.origins)
	out.standIns = r.standIns.With(other.standIns.Keep(other.cols)...)
	if standIns {
		out.standIns = out.standIns.With(other.cols...)
	}
	return out
}

// withoutRepeats keeps the first of each. The sides of a join may share a WITH query, and its origins
// would then double at each level.
func withoutRepeats(origins []*Relation) []*Relation {
	seen := make(map[*Relation]bool, len(origins))
	return slices.DeleteFunc(origins, func(origin *Relation) (repeated bool) {
		repeated, seen[origin] = seen[origin], true
		return repeated
	})
}
