package physical

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/plan"
	"mrq/internal/plan/balance"
	"mrq/internal/plan/budget"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// joinStrategies lists the ways to run a join. Of equal costs, the first wins.
//
// To add one, write join_NAME.go with its legality, cost and jobs, and list it here. Its name is a
// plan.Strategy. For users to force it, list that in the setting join_strategy and in the binder's hints.
var joinStrategies = []func(*joinCase) option{(*joinCase).broadcast, (*joinCase).shuffle, (*joinCase).skew}

// joinCase is a join whose strategy is still to be chosen.
type joinCase struct {
	*lowerer
	choice
	spec   *plan.Join
	label  string
	sides  [2]joinSide
	cols   []*expr.Expr // of the result
	result *estimate.Relation
	loads  joinLoads
}

// joinLoads is what a shuffle of both sides would bring to the reducers.
type joinLoads struct {
	keys        []balance.KeyLoad // the frequent ones
	unmatchable float64           // the rows that are kept although their NULL key matches nothing
	total       float64           // the work of all rows
}

type joinSide struct {
	*pipe
	has     logical.Set // the columns that the condition may read
	keyCols []*expr.Expr
	keys    estimate.Keys
	width   float64
	varies  bool // from one round of a loop to the next
}

func (s joinSide) name() string {
	switch {
	case len(s.names) > 3:
		return fmt.Sprintf("(%s and %d more)", strings.Join(s.names[:2], ", "), len(s.names)-2)
	case len(s.names) > 1:
		return "(" + strings.Join(s.names, ", ") + ")"
	}
	return cmp.Or(strings.Join(s.names, ""), "a subquery")
}

func (s joinSide) tableBytes() float64 { return budget.TableBytes(s.rows.Rows, s.rows.Rows*s.width) }

func (l *lowerer) join(n *logical.Join, inputs [2]*pipe, need logical.Set, result *estimate.Relation) *pipe {
	split := logical.SplitCondition(n.Cond, logical.Used(inputs[0].cols...), logical.Used(inputs[1].cols...))
	j := &joinCase{lowerer: l, result: result, spec: &plan.Join{Kind: n.Kind, NullSafe: split.NullSafe}}
	search := findSearch(split.Residual, [2]logical.Set{logical.Used(inputs[0].cols...), logical.Used(inputs[1].cols...)})
	var searched [2][]int
	for i, p := range inputs {
		side := joinSide{pipe: p, has: logical.Used(p.cols...), keys: p.rows.Keys(split.Keys[i])}
		computed := l.compute(p, need.With(split.Residual).Keep(p.cols), slices.Concat(split.Keys[i], search.operands[i]))
		side.keyCols, searched[i] = slices.Clip(computed[:len(split.Keys[i])]), p.positions(computed[len(split.Keys[i]):])
		side.width, side.varies = p.rows.Width(p.cols...), l.hasLoop && logical.Varies(n.Sides[i])
		j.sides[i], j.spec.Sides[i], j.spec.Keys[i] = side, columnsOf(p.cols), p.positions(side.keyCols)
	}
	search.addTo(j.spec, searched)
	both := &pipe{cols: slices.Concat(inputs[0].cols, inputs[1].cols)}
	j.cols = need.Keep(both.cols)
	if !n.Kind.Pairs() {
		j.cols = need.Keep(inputs[0].cols)
	}
	j.spec.Output = both.positions(j.cols)
	if n.Mark != nil {
		j.cols = append(j.cols, n.Mark)
	}
	if !split.Residual.IsTrue() {
		j.spec.Residual = logical.Locate(split.Residual, both.cols)
	}
	if !n.Cond.IsTrue() {
		j.label = "ON " + j.qualified(n.Cond).String()
	}

	j.override = overrideOf(j.hint(), l.settings.JoinStrategy, "join_strategy")
	small := 1
	if j.sides[0].tableBytes() < j.sides[1].tableBytes() {
		small = 0
	}
	d := &plan.Decision{Kind: plan.JoinDecision, Subject: "Join with " + j.sides[small].name()}
	for i, side := range j.sides {
		d.Inputs = append(d.Inputs, side.name())
		d.HotKeys = append(d.HotKeys, hotKeys(side.keys, i)...)
	}
	j.decision = d
	if reason := search.reason(); reason != "" {
		j.addReason("%s", reason)
	}
	if n.RuntimeFilter {
		return j.runtimeFilter()
	}
	j.loads = j.measureLoads()
	p := j.choose(optionsOf(j, joinStrategies))
	p.names, p.hint = slices.Concat(inputs[0].names, inputs[1].names), ""
	return p
}

// qualified returns a condition for EXPLAIN, in which a column whose name also occurs on the other side is qualified
// by its own side's name.
func (j *joinCase) qualified(cond *expr.Expr) *expr.Expr {
	qualifiers := [2]string{"left", "right"}
	if left, right := j.sides[0].names, j.sides[1].names; len(left) == 1 && len(right) == 1 && left[0] != right[0] {
		qualifiers = [2]string{left[0], right[0]}
	}
	sideOf := func(col *expr.Expr) int {
		if j.sides[1].has[col.Column] {
			return 1
		}
		return 0
	}
	names := [2]map[string]bool{{}, {}}
	cond.EachColumn(func(col *expr.Expr) { names[sideOf(col)][col.Name] = true })
	return cond.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.Column || !names[1-sideOf(e)][e.Name] {
			return nil
		}
		return expr.Ref(e.Column, e.Type, qualifiers[sideOf(e)]+"."+e.Name[strings.LastIndex(e.Name, ".")+1:])
	})
}

// hint returns what a hint on either side asks for. A hint to broadcast a side that cannot be broadcast is left out,
// or it would force the broadcast of the other side, which may be huge.
func (j *joinCase) hint() (hint plan.Strategy) {
	for i, side := range j.sides {
		if side.hint != plan.BroadcastJoin || !j.spec.Kind.ReportsMatches(i) || j.spec.Kind == plan.Full {
			hint = cmp.Or(side.hint, hint)
		}
	}
	return hint
}

// inReducers makes the job that both shuffle and skew run.
func (j *joinCase) inReducers(reducers int, shuffle *plan.Shuffle) *pipe {
	shuffle.Routing = plan.ByHash
	shuffle.Adaptive = j.decision.Forced == ""
	shuffle.Label = expr.List(j.sides[0].keyCols)
	job := &plan.Job{Reducers: reducers, Shuffle: shuffle, Decision: j.decision}
	for i, side := range j.sides {
		job.Inputs = append(job.Inputs, side.close(j.spec.Keys[i]))
	}
	p := j.reduce(job, j.sides[0].pipe)
	j.addTo(p, j.label)
	return p
}

// addTo ends a pipe with the join's operator.
func (j *joinCase) addTo(p *pipe, label string) *plan.Op {
	op := p.add(&plan.Op{Join: j.spec, Label: label}, j.cols, j.result)
	if j.spec.Kind != plan.Inner {
		op.FollowUp = mergeMatchFlags(op)
	}
	return op
}

func (j *joinCase) hasEquality() bool { return len(j.spec.Keys[0]) > 0 }

func (j *joinCase) reducers() int {
	if !j.hasEquality() {
		return 1
	}
	rows := max(j.sides[0].rows.Rows+j.sides[1].rows.Rows, j.result.Rows)
	return j.plan.Resources.ReducersFor(rows, min(j.sides[0].tableBytes(), j.sides[1].tableBytes()))
}

// reduceTime prices the reducers, of which the busiest has the given share of the work.
func (j *joinCase) reduceTime(reducers int, busiest float64) float64 {
	left, right := j.sides[0], j.sides[1]
	other := min(left.rows.Rows, right.rows.Rows)*buildRowCost + j.result.Rows*stateRowCost
	// A hot key adds few rows to its reducer's table, which is of the smaller side.
	return j.phase(reducers).reduceTime(left.rows.Rows+right.rows.Rows, min(left.tableBytes(), right.tableBytes()),
		other, busiest, 1/float64(reducers))
}

func (j *joinCase) measureLoads() joinLoads {
	frequent := len(j.sides[0].keys.Frequent) + len(j.sides[1].keys.Frequent)
	index, keys := make(map[uint64]int, frequent), make([]balance.KeyLoad, 0, frequent)
	var unmatchable, total float64
	for i, side := range j.sides {
		total += side.rows.Rows
		partners := j.sides[1-i].keys.Typical()
		for _, key := range side.keys.Frequent {
			if key.HasNull(func(k int) bool { return !j.spec.MatchesNull(k) }) {
				if j.spec.Kind.KeepsUnmatched(i) {
					unmatchable += key.Rows
				} else {
					total -= key.Rows // the map side drops them
				}
				continue
			}
			if _, ok := index[key.Hash]; !ok {
				load := balance.KeyLoad{Hash: key.Hash}
				load.Rows[1-i] = partners
				index[key.Hash], keys = len(keys), append(keys, load)
			}
			keys[index[key.Hash]].Rows[i] = key.Rows
		}
	}
	for _, key := range keys {
		total += key.Work() - key.Rows[0] - key.Rows[1]
	}
	return joinLoads{keys, unmatchable, max(total, 1)}
}
