package estimate

import (
	"context"
	"errors"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan/budget"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// Bounds on samples, which keep planning quick whatever the input.
const (
	baseSampleBytes       = 1 << 20
	wholeTableBytes       = 2 << 20  // a table that small is read whole
	sampleBytesPerReducer = 32 << 10 // many reducers make smaller keys matter
	mostSampleBytes       = 8 << 20
	mostDerivedRows       = 1 << 17 // of the sample after a join or an explode
	narrowSample          = 8       // columns
	largestValues         = 32 << 20
	// mostRows keeps a chain of cross joins finite.
	mostRows = 1e18
)

var errFull = errors.New("the sample is large enough")

// Estimator estimates nodes, each once.
type Estimator struct {
	ctx         context.Context
	sampleBytes int64
	threads     int
	known       map[logical.Node]*Relation
	samples     map[*logical.Scan]*tableSample
	tallies     tallyCache
	uses        uses
}

// New returns an estimator for a plan with the given resources.
func New(ctx context.Context, resources budget.Resources) *Estimator {
	bytes := min(max(baseSampleBytes, int64(resources.Reducers)*sampleBytesPerReducer), mostSampleBytes)
	return &Estimator{ctx: ctx, sampleBytes: bytes, threads: resources.Tasks(),
		known: map[logical.Node]*Relation{}, samples: map[*logical.Scan]*tableSample{}, tallies: tallyCache{}}
}

// Forget drops the estimates of a node, because it or what is under it has changed.
func (e *Estimator) Forget(n logical.Node) { delete(e.known, n) }

// Known returns the estimate of a node under one that Of has estimated.
func (e *Estimator) Known(n logical.Node) *Relation { return e.known[n] }

// Of estimates a node, once its tables have been sampled.
func (e *Estimator) Of(n logical.Node) (*Relation, error) {
	if r, ok := e.known[n]; ok {
		return r, nil
	}
	var inputs []*Relation
	for _, input := range n.Inputs() {
		r, err := e.Of(*input)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, r)
	}
	r, err := e.derive(n, inputs)
	if err != nil {
		return nil, err
	}
	r = r.scaled(min(r.Rows, mostRows))
	e.known[n], r.tallies = r, e.tallies
	return r, e.ctx.Err()
}

// ofLoop guesses at a loop's working table or result. The seed says little of either, and a plan that is made for many
// rows serves a few as well.
func (e *Estimator) ofLoop(shared *logical.Shared) (*Relation, error) {
	const fewestRows = 100_000
	if shared.Loop != nil {
		shared = shared.Loop.Working
	}
	seed, err := e.Of(shared.Root)
	if err != nil {
		return nil, err
	}
	guess := literal(&logical.Values{Rows: [][]types.Value{{}}})
	guess.Rows, guess.Exact = max(seed.Rows, fewestRows), false
	return guess, nil
}

func (e *Estimator) derive(n logical.Node, inputs []*Relation) (*Relation, error) {
	switch n := n.(type) {
	case *logical.Scan:
		return e.scan(n)
	case *logical.Values:
		return literal(n), nil
	case *logical.Filter:
		if w, ok := n.In.(*logical.Window); ok && w.TopK > 0 {
			return inputs[0].scaled(min(inputs[0].Rows, float64(w.TopK)*inputs[0].Keys(w.Partition).Distinct)), nil
		}
		return inputs[0].filter(n.Cond), nil
	case *logical.Project:
		return inputs[0].project(n.Defs), nil
	case *logical.Explode:
		return inputs[0].explode(n), nil
	case *logical.Aggregate:
		return inputs[0].group(n.Keys), nil
	case *logical.Join:
		split := logical.SplitCondition(n.Cond, logical.OutputOf(n.Sides[0]), logical.OutputOf(n.Sides[1]))
		return e.withoutSpentKeys(Joined(n.Kind, [2]*Relation(inputs), split), logical.OutputOf(n)), nil
	case *logical.Union:
		return united(inputs, n.Output()), nil
	case *logical.Expand:
		return inputs[0].expand(n), nil
	case *logical.SharedRows:
		if n.Shared.Fixed != nil {
			return e.ofLoop(n.Shared)
		}
		shared, err := e.Of(n.Shared.Root)
		if err != nil {
			return nil, err
		}
		return shared.project(n.Defs()), nil
	case *logical.Transform:
		// Planning runs no command, so its columns are unknown, and it is taken to give a row for each that it gets.
		guess := inputs[0].project(nil)
		guess.Exact = false
		return guess, nil
	case *logical.Limit:
		return inputs[0].scaled(min(max(inputs[0].Rows-float64(n.Offset), 0), float64(n.Count))), nil
	}
	return inputs[0], nil
}

// withoutSpentKeys narrows a wide sample, or the samples of a chain of joins would be quadratic in its length.
func (e *Estimator) withoutSpentKeys(r *Relation, output logical.Set) *Relation {
	if len(r.cols) <= narrowSample {
		return r
	}
	out := *r
	out.cols, out.sample = nil, &vector.Batch{Rows: r.sample.Rows}
	for i, col := range r.cols {
		if !e.uses.isSpent(col.Column, output) {
			out.cols, out.sample.Cols = append(out.cols, col), append(out.sample.Cols, r.sample.Cols[i])
		}
	}
	return &out
}

func literal(n *logical.Values) *Relation {
	sample := vector.NewBatch(expr.Types(n.Cols))
	for _, row := range n.Rows {
		sample.AppendValues(row)
	}
	places := make([]int32, sample.Rows)
	numberStretches(places)
	return (&Relation{Rows: float64(sample.Rows), Exact: true, sample: sample, cols: n.Cols, places: places}).measure()
}

// numberStretches cuts rows that were read whole into places. A join or an explode may yet thin them, and
// then a key is trusted only if it is seen at several.
func numberStretches(places []int32) {
	const count = 128
	place := int32(0)
	for stretch := range slices.Chunk(places, len(places)/count+1) {
		for row := range stretch {
			stretch[row] = place
		}
		place++
	}
}

// group keeps one row of the sample for each key. What the aggregates come to stays unknown.
func (r *Relation) group(keys []logical.Def) *Relation {
	if len(keys) == 0 {
		return literal(&logical.Values{Rows: [][]types.Value{{}}})
	}
	groups := r.Keys(logical.Exprs(keys)).Distinct
	keyed := r.project(keys)
	out := keyed.pick(keyed.tally(keyed.sample).firsts(), groups)
	out.layouts = nil
	out.Exact = r.Exact && len(keyed.cols) == len(keys)
	return out
}
