package rewrite

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// The work of a row, where looking one integer up in a bitmap is 1.
const (
	hashedProbeWork = 2
	joinedRowWork   = 3  // to assemble a row of a join
	heldRowWork     = 10 // to group a row, shuffle it, or put it in a join's table
)

func probeWork(keys []*expr.Expr) float64 {
	if len(keys) == 1 && keys[0].Type.Layout() == types.Ints {
		return 1
	}
	return hashedProbeWork
}

// site is a place where rows can be filtered by their keys.
type site struct {
	slot  *logical.Node
	keys  []*expr.Expr   // in terms of the node there
	above []logical.Node // the nodes whose rows a filter here changes
}

// placement is a set of sites. The first alone has the whole effect of the filter.
type placement struct {
	sites        []site
	saved, spent float64
}

func (s placement) gain() float64 { return s.saved - s.spent }

// siteSearch finds where a filter on keys saves the most work.
type siteSearch struct {
	rows    func(logical.Node) float64
	dropped float64 // the share of rows
	rowWork float64 // of the filter
	alone   bool    // the filter may have only one site
}

// under returns the best way to filter a node's rows: just above it, or somewhere below.
func (s siteSearch) under(slot *logical.Node, keys []*expr.Expr) placement {
	here := placement{sites: []site{{slot: slot, keys: keys}}, spent: s.rows(*slot) * s.rowWork}
	var below placement
	switch n := (*slot).(type) {
	case *logical.Filter:
		below = s.through(&n.In, keys, 0)
	case *logical.Named:
		below = s.through(&n.In, keys, 0)
	case *logical.Project:
		below = s.through(&n.In, movedKeys(keys, n.Defs), 0)
	case *logical.Aggregate:
		// A filter on the keys drops whole groups, and one on a window's partition whole partitions.
		below = s.through(&n.In, keysOfWholeGroups(keys, n.Keys), heldRowWork)
	case *logical.Window:
		below = s.through(&n.In, keysOfWholeGroups(keys, logical.Pass(n.Partition)), heldRowWork)
	case *logical.Join:
		below = s.inJoin(n, keys)
	}
	if below.sites == nil || below.gain() <= here.gain() {
		return here
	}
	for i := range below.sites {
		below.sites[i].above = append(below.sites[i].above, *slot)
	}
	return below
}

// through places the filter under an operator that does the given work for each row of that input.
func (s siteSearch) through(input *logical.Node, keys []*expr.Expr, work float64) placement {
	if keys == nil {
		return placement{}
	}
	best := s.under(input, keys)
	best.saved += s.dropped * s.rows(*input) * work
	return best
}

// movedKeys returns the keys in terms of the input of defs, or nil if any can't be computed there.
// A constant would no longer be a key of the join that the filter is.
func movedKeys(keys []*expr.Expr, defs []logical.Def) (moved []*expr.Expr) {
	for _, key := range keys {
		if key = inlined(key, defs); key == nil || isUnmovable(key) || len(logical.Used(key)) == 0 {
			return nil
		}
		moved = append(moved, key)
	}
	return moved
}

// keysOfWholeGroups is movedKeys, for keys that must be equal in all the rows of a group.
func keysOfWholeGroups(keys []*expr.Expr, groupKeys []logical.Def) []*expr.Expr {
	if slices.ContainsFunc(keys, func(key *expr.Expr) bool { return key.Op != expr.Column && mayTellEqualsApart(key) }) {
		return nil
	}
	return movedKeys(keys, groupKeys)
}

// inJoin places the filter on the side that has the keys, unless that is padded: the rows dropped
// there would come back as NULLs. Where the join equates the keys with some of its other side, that
// can be filtered too, since its rows that fail match only rows that fail.
func (s siteSearch) inJoin(j *logical.Join, keys []*expr.Expr) placement {
	columns := [2]logical.Set{logical.OutputOf(j.Sides[0]), logical.OutputOf(j.Sides[1])}
	own := slices.IndexFunc(columns[:], func(side logical.Set) bool {
		return !slices.ContainsFunc(keys, func(key *expr.Expr) bool { return !side.Covers(key) })
	})
	if own < 0 || j.Kind.KeepsUnmatched(1-own) {
		return placement{}
	}
	split := logical.SplitCondition(j.Cond, columns[0], columns[1])
	work := func(side int) float64 {
		if !j.Kind.ReportsMatches(1-side) && s.rows(j.Sides[side]) > heldRowWork*s.rows(j.Sides[1-side]) {
			return probeWork(split.Keys[side]) // it streams past a small table
		}
		return heldRowWork
	}
	first := s.through(&j.Sides[own], keys, work(own))
	second := s.through(&j.Sides[1-own], partnerKeys(keys, split, own), work(1-own))
	if j.Kind == plan.Inner && second.sites != nil && second.gain() > first.gain() {
		first, second = second, first
	}
	if second.gain() > 0 && !s.alone {
		first = placement{append(first.sites, second.sites...), first.saved + second.saved, first.spent + second.spent}
	}
	if j.Kind.Pairs() {
		first.saved += s.dropped * s.rows(j) * joinedRowWork
	}
	return first
}

// partnerKeys returns what a join equates keys of one side with, or nil if it leaves any out.
func partnerKeys(keys []*expr.Expr, split logical.Equalities, side int) (partners []*expr.Expr) {
	for _, key := range keys {
		k := slices.IndexFunc(split.Keys[side], func(e *expr.Expr) bool { return expr.Equal(e, key) })
		if k < 0 || isUnmovable(split.Keys[1-side][k]) {
			return nil
		}
		partners = append(partners, split.Keys[1-side][k])
	}
	return partners
}
