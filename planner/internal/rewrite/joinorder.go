package rewrite

import (
	"math"
	"math/bits"
	"sync"

	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

const (
	// mostForSearch is the most tables for which every order is priced; more are joined greedily.
	mostForSearch = 11
	// mostToOrder is the width of a set of tables. More are joined as written.
	mostToOrder = 64
	// buildWeight is the cost of a row of a join's smaller side, where one of the larger costs 1.
	buildWeight = 4
	// unknownSelectivity is for a condition over three or more tables.
	unknownSelectivity = 0.25
	// fewestTrusted is the size below which an estimate may be far too low. That costs a join by keys little, but
	// one that tests every pair is priced as if such an input had so many rows.
	fewestTrusted = 1000
)

// orderJoins picks the order of each run of inner joins that handles the fewest rows.
func orderJoins(q *logical.Query, env *environment) error {
	var visit func(n *logical.Node) error
	visit = func(n *logical.Node) error {
		g := &joinGraph{}
		g.collect(n)
		if len(g.tables) == 1 {
			g.tables = (*n).Inputs()
		}
		for _, input := range g.tables {
			if err := visit(input); err != nil {
				return err
			}
		}
		if g.joins < 2 || len(g.tables) > mostToOrder {
			return nil
		}
		err := g.measure(env.estimator)
		if err == nil {
			*n = g.build(g.best())
		}
		return err
	}
	return visit(&q.Root)
}

// tableSet has a bit for each table of a graph.
type tableSet = uint64

type joinGraph struct {
	tables     []*logical.Node
	joins      int
	conditions []*expr.Expr

	rows  []float64
	exact tableSet // the tables whose rows are counted, and not estimated
	edges []edge
}

// edge is all the conditions over one set of tables, whose selectivity is estimated as one.
type edge struct {
	tables      tableSet
	conditions  []*expr.Expr
	selectivity float64
	keyed       bool
	// Once the table in narrower has been joined too, the selectivity is narrowed: see measureNarrowed.
	narrower tableSet
	narrowed float64
}

// joinTree is a way to join a set of tables.
type joinTree struct {
	tables      tableSet
	rows, cost  float64
	left, right *joinTree
}

func (g *joinGraph) collect(n *logical.Node) {
	j, ok := (*n).(*logical.Join)
	if !ok || j.Kind != plan.Inner {
		g.tables = append(g.tables, n)
		return
	}
	g.collect(&j.Sides[0])
	g.collect(&j.Sides[1])
	g.joins++
	g.conditions = append(g.conditions, j.Cond.Conjuncts()...)
}

func (g *joinGraph) measure(estimator *estimate.Estimator) error {
	relations, columns := make([]*estimate.Relation, len(g.tables)), make([]logical.Set, len(g.tables))
	for i, table := range g.tables {
		relation, err := estimator.Of(*table)
		if err != nil {
			return err
		}
		relations[i], columns[i] = relation, logical.OutputOf(*table)
		g.rows = append(g.rows, max(relation.Rows, 1))
		if relation.Exact {
			g.exact |= 1 << i
		}
	}
	index := map[tableSet]int{}
	for _, condition := range g.conditions {
		var tables tableSet
		for i := range columns {
			if columns[i].Touches(condition) {
				tables |= 1 << i
			}
		}
		if bits.OnesCount64(tables) < 2 {
			tables = 1<<len(g.tables) - 1
		}
		if _, ok := index[tables]; !ok {
			index[tables] = len(g.edges)
			g.edges = append(g.edges, edge{tables: tables, selectivity: unknownSelectivity})
		}
		g.edges[index[tables]].conditions = append(g.edges[index[tables]].conditions, condition)
	}
	for i := range g.edges {
		if e := &g.edges[i]; bits.OnesCount64(e.tables) == 2 {
			a, b := bits.TrailingZeros64(e.tables), bits.Len64(e.tables)-1
			split := logical.SplitCondition(expr.AllOf(e.conditions...), columns[a], columns[b])
			pairs := estimate.Pairs([2]*estimate.Relation{relations[a], relations[b]}, split)
			e.selectivity, e.keyed = max(pairs, 1)/(g.rows[a]*g.rows[b]), len(split.NullSafe) > 0
		}
	}
	g.measureNarrowed(relations, columns)
	return nil
}

// measureNarrowed measures again each edge from a large table to a small one that a third narrows. The weeks of one
// year are few of a calendar's, but may be those of many sales.
func (g *joinGraph) measureNarrowed(relations []*estimate.Relation, columns []logical.Set) {
	const mostKept = 0.25
	splitOf := func(e *edge, a, b int) logical.Equalities {
		return logical.SplitCondition(expr.AllOf(e.conditions...), columns[a], columns[b])
	}
	for _, by := range g.edges {
		if !by.keyed || by.tables&^g.exact != 0 {
			continue
		}
		small, narrower := bits.TrailingZeros64(by.tables), bits.Len64(by.tables)-1
		if g.rows[small] < g.rows[narrower] {
			small, narrower = narrower, small
		}
		if by.selectivity*g.rows[narrower] > mostKept {
			continue
		}
		kept := sync.OnceValue(func() *estimate.Relation {
			sides := [2]*estimate.Relation{relations[small], relations[narrower]}
			return estimate.Joined(plan.Semi, sides, splitOf(&by, small, narrower))
		})
		for i := range g.edges {
			e := &g.edges[i]
			if others := e.tables &^ (1 << small); e.keyed && others != e.tables && others&g.exact == 0 {
				large := bits.TrailingZeros64(others)
				pairs := estimate.Pairs([2]*estimate.Relation{relations[large], kept()}, splitOf(e, large, small))
				e.narrower, e.narrowed = 1<<narrower, max(pairs, 1)/(g.rows[large]*max(kept().Rows, 1))
			}
		}
	}
}

func (e edge) joins(a, b tableSet) bool {
	return e.tables&^(a|b) == 0 && e.tables&a != 0 && e.tables&b != 0
}

// join prices one join. Where several edges meet in it, they are seldom independent, so only the
// most selective counts in full.
func (g *joinGraph) join(a, b *joinTree) joinTree {
	least, product, keyed := 1.0, 1.0, false
	for _, e := range g.edges {
		if e.joins(a.tables, b.tables) {
			if e.narrower&(a.tables|b.tables) != 0 {
				e.selectivity = e.narrowed
			}
			least, product, keyed = min(least, e.selectivity), product*e.selectivity, keyed || e.keyed
		}
	}
	if b.rows > a.rows {
		a, b = b, a
	}
	rows := max(a.rows*b.rows*least*math.Sqrt(product/least), 1)
	tested := rows
	if !keyed {
		tested = g.feared(a) * g.feared(b)
	}
	return joinTree{a.tables | b.tables, rows, a.cost + b.cost + a.rows + buildWeight*b.rows + tested, a, b}
}

func (g *joinGraph) feared(t *joinTree) float64 {
	if t.tables&^g.exact == 0 {
		return t.rows
	}
	return max(t.rows, fewestTrusted)
}

func (g *joinGraph) best() *joinTree {
	trees := make([]*joinTree, len(g.tables))
	for i := range trees {
		trees[i] = &joinTree{tables: 1 << i, rows: g.rows[i]}
	}
	if len(trees) <= mostForSearch {
		return g.search(trees)
	}
	return g.greedy(trees)
}

func (g *joinGraph) connected(a, b *joinTree) bool {
	for _, e := range g.edges {
		if e.joins(a.tables, b.tables) {
			return true
		}
	}
	return false
}

// search finds the cheapest tree of each connected set of tables from those of its subsets. Only
// what no condition connects is then crossed.
func (g *joinGraph) search(leaves []*joinTree) *joinTree {
	best := make([]*joinTree, 1<<len(leaves))
	for _, leaf := range leaves {
		best[leaf.tables] = leaf
	}
	for set := range tableSet(len(best)) {
		for part := (set - 1) & set; part > set&^part; part = (part - 1) & set {
			if a, b := best[set&^part], best[part]; a != nil && b != nil && g.connected(a, b) {
				if tree := g.join(a, b); best[set] == nil || tree.cost < best[set].cost {
					best[set] = &tree
				}
			}
		}
	}
	var components []*joinTree
	for left := tableSet(len(best) - 1); left != 0; left &^= components[len(components)-1].tables {
		largest := left
		for best[largest] == nil {
			largest = (largest - 1) & left
		}
		components = append(components, best[largest])
	}
	return g.greedy(components)
}

// greedy joins the two connected trees that give the fewest rows, until one is left.
func (g *joinGraph) greedy(trees []*joinTree) *joinTree {
	for len(trees) > 1 {
		var best joinTree
		var first, second int
		bestConnected := false
		for i, a := range trees {
			for j := i + 1; j < len(trees); j++ {
				tree, connected := g.join(a, trees[j]), g.connected(a, trees[j])
				isBetter := connected && !bestConnected || connected == bestConnected && tree.rows < best.rows
				if best.left == nil || isBetter {
					best, first, second, bestConnected = tree, i, j, connected
				}
			}
		}
		trees[first], trees = &best, append(trees[:second], trees[second+1:]...)
	}
	return trees[0]
}

func (g *joinGraph) build(tree *joinTree) logical.Node {
	if tree.left == nil {
		return *g.tables[bits.TrailingZeros64(tree.tables)]
	}
	var conditions []*expr.Expr
	for _, e := range g.edges {
		if e.joins(tree.left.tables, tree.right.tables) {
			conditions = append(conditions, e.conditions...)
		}
	}
	sides := [2]logical.Node{g.build(tree.left), g.build(tree.right)}
	return &logical.Join{Kind: plan.Inner, Sides: sides, Cond: expr.AllOf(conditions...)}
}
