package estimate

import (
	"cmp"
	"math"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/expr"
)

// Keys is how a relation's rows fall among the values of some expressions, taken as a whole.
type Keys struct {
	Rows, Distinct float64
	Frequent       []Key // the most frequent first
	Guessed        bool  // their shares can be trusted, but not their values
	// Unknown is set if the sample lacks the key, whose values are then taken to be all different.
	Unknown bool
	// Runs is how often the key changes from one row to the next. In a file that is sorted by the
	// key, it is about Distinct.
	Runs float64
	// Span is the range of a key that is one integer, and infinite for any other.
	Span float64
}

// Key is one value of a key.
type Key struct {
	Hash   uint64
	Rows   float64
	sample *vector.Batch
	row    int
}

// Values boxes the key.
func (k Key) Values() []types.Value { return k.sample.Values(k.row) }

// HasNull reports whether the key is NULL in a column for which matters returns true.
func (k Key) HasNull(matters func(column int) bool) bool {
	for c, col := range k.sample.Cols {
		if col.IsNull(k.row) && matters(c) {
			return true
		}
	}
	return false
}

// A key's share can be trusted once it has been seen so often, at so many places. One place is not
// enough, however many rows it has: in a sorted file, every key looks hot where it lies.
const (
	frequentRows   = 6
	frequentPlaces = 3
)

func (r *Relation) isFrequent(t tally) bool {
	return r.Exact || t.rows >= frequentRows && t.places >= frequentPlaces
}

// Keys estimates the distinct and frequent values of expressions.
func (r *Relation) Keys(exprs []*expr.Expr) Keys {
	values := r.evalAll(exprs)
	keys := Keys{Rows: r.Rows, Distinct: r.Rows, Runs: r.Rows, Span: math.Inf(1), Unknown: values == nil}
	if values != nil && values.Rows > 0 {
		keys = r.keysOf(r.tally(values))
	}
	if len(exprs) == 0 {
		keys.Distinct = min(r.Rows, 1) // however little the sample shows
	}
	return r.corrected(keys, exprs)
}

func (r *Relation) keysOf(t *tallied) Keys {
	keys, known := t.estimates[population{r.Rows, r.Exact}]
	if !known {
		keys = r.estimateKeys(t)
		t.estimates[population{r.Rows, r.Exact}] = keys
	}
	return keys
}

func (r *Relation) estimateKeys(t *tallied) Keys {
	keys := Keys{Rows: r.Rows, Distinct: float64(len(t.tallies)), Span: t.span}
	// Every key of a whole table is known, but of very many only those that stand out are worth listing.
	const mostListed = 512
	var ordinaryRows int32
	if len(t.tallies) > mostListed {
		ordinaryRows = int32(len(t.numbers)/len(t.tallies) + 1)
	}
	var frequent []int32
	var once, twice float64
	for _, seen := range t.tallies {
		switch seen.places {
		case 1:
			once++
		case 2:
			twice++
		}
		if seen.rows > ordinaryRows && r.isFrequent(seen) {
			frequent = append(frequent, seen.first)
		}
	}
	slices.Sort(frequent)
	keys.Frequent = make([]Key, len(frequent))
	for i, hash := range hashesOf(t.keys, frequent) {
		row := frequent[i]
		keys.Frequent[i] = Key{hash, float64(t.tallies[t.numbers[row]].rows) * r.weight(), t.keys, int(row)}
	}
	slices.SortStableFunc(keys.Frequent, func(a, b Key) int { return cmp.Compare(b.Rows, a.Rows) })
	keys.Runs = r.Rows * t.changing
	if share := 1 / r.weight(); !r.Exact && share < 1 && once > 0 {
		// Chao and Lin's estimate of the keys never seen, from those seen at one place and at two.
		unseen := once * once / (2*twice + once*share/(1-share))
		keys.Distinct = max(keys.Distinct, min(keys.Distinct+unseen, keys.Runs))
	}
	keys.Distinct = min(keys.Distinct, r.Rows)
	return keys
}

// corrected draws on the origins, where they know more of a key than the sample does.
func (r *Relation) corrected(keys Keys, exprs []*expr.Expr) Keys {
	keys.Guessed = slices.ContainsFunc(exprs, r.standIns.Touches)
	for _, origin := range r.origins {
		known := slices.DeleteFunc(slices.Clone(exprs), func(e *expr.Expr) bool { return !origin.knows(e) })
		values := origin.evalAll(known)
		if len(known) == 0 || values == nil || values.Rows == 0 {
			continue
		}
		distinct := origin.keysOf(origin.tally(values)).Distinct
		if len(known) == len(exprs) && r.sample.Rows < thinSample {
			keys.Distinct = min(distinct, r.Rows)
		} else {
			keys.Distinct = max(keys.Distinct, drawn(distinct, r.Rows))
		}
		keys.Runs = max(keys.Runs, keys.Distinct)
	}
	return keys
}

// drawn is the distinct values among so many draws from equally likely ones.
func drawn(values, draws float64) float64 { return -values * math.Expm1(-draws/max(values, 1)) }

// DistinctIn estimates the distinct keys in a stretch of the rows, such as one map task reads.
func (k Keys) DistinctIn(share float64) float64 {
	distinct := k.Rare() * (1 - math.Pow(1-share, max(k.Typical(), 1)))
	for _, key := range k.Frequent {
		distinct += 1 - math.Pow(1-share, key.Rows)
	}
	return min(distinct, k.Runs*share+1, k.Rows*share)
}

// Hottest is the rows of the most frequent key, or of a typical one if none stands out.
func (k Keys) Hottest() float64 {
	if len(k.Frequent) > 0 {
		return k.Frequent[0].Rows
	}
	return k.Rows / max(k.Distinct, 1)
}

// DistinctWithin estimates, for each frequent key, its share of the distinct values of a longer key
// that starts with it. That is its load once a combiner has removed the repeats.
func (r *Relation) DistinctWithin(keys, longer []*expr.Expr) map[uint64]float64 {
	shares := map[uint64]float64{}
	values := r.evalAll(longer)
	if values == nil {
		return shares
	}
	t := r.tally(values)
	for _, hash := range hashesOf(&vector.Batch{Cols: values.Cols[:len(keys)], Rows: values.Rows}, t.firsts()) {
		shares[hash] += 1 / float64(len(t.tallies))
	}
	return shares
}

// Rare is the number of keys that are not frequent.
func (k Keys) Rare() float64 { return max(k.Distinct-float64(len(k.Frequent)), 0) }

// Typical is the mean rows of a key that is not frequent.
func (k Keys) Typical() float64 {
	rare := k.Rows
	for _, key := range k.Frequent {
		rare -= key.Rows
	}
	return max(rare, 0) / max(k.Rare(), 1)
}
