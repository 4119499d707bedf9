package rewrite

import (
	"slices"

	"mrq/planner/internal/logical"
)

// mostCompared bounds the aggregates with which each further one is compared.
const mostCompared = 32

// shareRepeats computes only once an aggregate that the query spells out several times. It comes after the filters have
// moved down, so two that are filtered differently each keep their own.
func shareRepeats(q *logical.Query, _ *environment) error {
	f := &repeatFinder{}
	for _, shared := range logical.SharedPlans(q.Root) {
		if shared.Fixed == nil {
			f.visit(&shared.Root)
		}
	}
	f.visit(&q.Root)
	return nil
}

type repeatFinder struct{ firsts []*firstAggregate }

// firstAggregate is an aggregate that is like none before it.
type firstAggregate struct {
	node   logical.Node
	slot   *logical.Node
	shared *logical.Shared // nil until it has been met again
}

func (f *repeatFinder) visit(slot *logical.Node) {
	n := *slot
	if _, isAggregate := n.(*logical.Aggregate); isAggregate && !logical.Varies(n) {
		if at := slices.IndexFunc(f.firsts, func(first *firstAggregate) bool { return logical.Same(first.node, n) }); at >= 0 {
			*slot = f.firsts[at].readAs(n)
			return
		}
		if len(f.firsts) < mostCompared {
			f.firsts = append(f.firsts, &firstAggregate{node: n, slot: slot})
		}
	}
	for _, input := range n.Inputs() {
		f.visit(input)
	}
}

// readAs returns a reader of the aggregate, with the columns of a repeat.
func (a *firstAggregate) readAs(repeat logical.Node) logical.Node {
	if a.shared == nil {
		a.shared = share(a.slot, logical.OutputOf(a.node))
	}
	return &logical.SharedRows{Leaf: logical.Leaf{Cols: repeat.Output()}, Shared: a.shared, From: a.node.Output()}
}
