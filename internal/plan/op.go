package plan

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/expr"
)

// Op is one operator of a pipeline. Exactly one of the fields from Select to Limit is set.
type Op struct {
	Select    *Select    `json:"select,omitempty"`
	Explode   *Explode   `json:"explode,omitempty"`
	Expand    *Expand    `json:"expand,omitempty"`
	Firsts    *Firsts    `json:"firsts,omitempty"`
	Join      *Join      `json:"join,omitempty"`
	Aggregate *Aggregate `json:"aggregate,omitempty"`
	Sort      *Sort      `json:"sort,omitempty"`
	Window    *Window    `json:"window,omitempty"`
	TopK      *TopK      `json:"top_k,omitempty"`
	Transform *Transform `json:"transform,omitempty"`
	Limit     *Limit     `json:"limit,omitempty"`

	Columns  []types.Column `json:"columns"` // of its output
	Rows     Rows           `json:"rows"`
	Label    string         `json:"label,omitempty"`    // what it works on, for EXPLAIN
	Decision *Decision      `json:"decision,omitempty"` // why it needs no shuffle of its own

	// Reshuffle is set where the operator relies on its reducer holding all the rows of each key. It
	// is the shuffle to put before the operator if re-planning has scattered those rows.
	Reshuffle *Reshuffle `json:"reshuffle,omitempty"`
	// FollowUp is set where the operator cannot finish a key that is split over several reducers. It
	// is the job that does, held in reserve: see balance.FollowUp.
	FollowUp *Job `json:"follow_up,omitempty"`
}

// Reshuffle is a shuffle that is held in reserve: by hash, or with no keys to one reducer.
type Reshuffle struct {
	Keys []int `json:"keys"`
	Salt []int `json:"salt,omitempty"`
	// MaySplit lets the executor split the partitions of the window that the shuffle is for.
	MaySplit bool `json:"may_split,omitempty"`
}

// Select keeps the rows that pass Where, if that is set, and computes Exprs for them.
type Select struct {
	Where *expr.Expr   `json:"where,omitempty"`
	Exprs []*expr.Expr `json:"exprs"`
}

// Explode gives a row for each element of the Arrays, which go side by side and are padded with
// NULL. Its columns are Keep, then the element's position from 0 if asked for, then the elements.
type Explode struct {
	Keep     []int        `json:"keep"`
	Arrays   []*expr.Expr `json:"arrays"`
	Position bool         `json:"position,omitempty"`
	Outer    bool         `json:"outer,omitempty"` // a row with no elements gives one of NULLs
}

// Expand gives each row once in each of several forms.
type Expand struct {
	Forms [][]*expr.Expr `json:"forms"`
	// Merge is set where the rows are the states of an aggregate, which it merges. The rows of a form may then be
	// combined by the keys that the form keeps.
	Merge *Aggregate `json:"merge,omitempty"`
}

// Firsts takes rows that are sorted by Values. It adds a column with a bit for each of Sets, from the lowest, which is
// set if no row before has the same Values and the same keys of that set.
type Firsts struct {
	Keys   []int   `json:"keys"`
	Sets   [][]int `json:"sets"` // each is some positions in Keys
	Values []int   `json:"values"`
}

// MostSets is the number of bits that Firsts has.
const MostSets = 63

// JoinKind says which rows a join gives.
type JoinKind string

// The kinds of join. The last three give each left row at most once, and none of the right.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	Semi  JoinKind = "semi" // the rows with a partner
	Anti  JoinKind = "anti" // the rows with no partner
	Mark  JoinKind = "mark" // all rows, with a last column that says whether each has a partner
)

// Pairs reports whether the join gives a row for each pair that matches.
func (k JoinKind) Pairs() bool { return k != Semi && k != Anti && k != Mark }

// ReportsMatches reports whether rows of a side, 0 for the left, come out by whether they have a partner.
func (k JoinKind) ReportsMatches(side int) bool {
	if side == 1 {
		return k == Right || k == Full
	}
	return k != Inner && k != Right
}

// KeepsUnmatched reports whether a row of a side that has no partner comes out.
func (k JoinKind) KeepsUnmatched(side int) bool { return k.ReportsMatches(side) && k != Semi }

// Join is a hash join. With a Broadcast it is a step of the other side's pipeline; without, it is
// the first operator of a reducer, and joins the job's two inputs.
type Join struct {
	Kind     JoinKind          `json:"kind"`
	Sides    [2][]types.Column `json:"sides"`
	Keys     [2][]int          `json:"keys"`
	NullSafe []bool            `json:"null_safe,omitempty"` // for each key, whether NULL matches NULL
	Residual *expr.Expr        `json:"residual,omitempty"`  // over the left columns, then the right
	Output   []int             `json:"output"`              // numbered as for Residual

	// These repeat parts of Residual, by which the table finds a row's partners among the many that have its keys.
	// At most one of the two is set.
	Inequalities []Inequality `json:"inequalities,omitempty"` // one or two, all of which must hold
	Alternatives [][2][]int   `json:"alternatives,omitempty"` // further keys of each side, of which one set must be equal

	Broadcast     *Input `json:"broadcast,omitempty"`
	BroadcastSide int    `json:"broadcast_side,omitempty"`
}

// Inequality is a comparison of a column of each side of a join. The two have one type.
type Inequality struct {
	Columns [2]int `json:"columns"`
	Greater int    `json:"greater"` // the side whose value must be the greater
	Strict  bool   `json:"strict,omitempty"`
}

// Indexed lists the columns by which the rows of a side are found.
func (j *Join) Indexed(side int) []int {
	columns := slices.Clone(j.Keys[side])
	for _, inequality := range j.Inequalities {
		columns = append(columns, inequality.Columns[side])
	}
	for _, keys := range j.Alternatives {
		columns = append(columns, keys[side]...)
	}
	return columns
}

// MatchesNull reports whether NULL matches NULL in the join's kth key.
func (j *Join) MatchesNull(k int) bool { return k < len(j.NullSafe) && j.NullSafe[k] }

// Stage is an aggregate's part in a chain of them.
type Stage string

// The stages. The first two give states, and Final gives results.
const (
	Combine Stage = "combine" // on the map side; it may give a key more than once
	Partial Stage = "partial"
	Final   Stage = "final"
)

// Aggregate groups rows. Its columns are the keys, then each call's result or state columns.
type Aggregate struct {
	Stage Stage  `json:"stage"`
	Keys  []int  `json:"keys"`
	Calls []Call `json:"calls"`
	// FormColumn has each row's form, if a call has a Form.
	FormColumn int `json:"form_column,omitempty"`
	// Adaptive lets a combiner stop grouping when that does not shrink its input.
	Adaptive bool `json:"adaptive,omitempty"`
}

// Call is one aggregate function.
type Call struct {
	Name   string       `json:"name"`
	Params []types.Type `json:"params"`
	Args   []int        `json:"args"`
	Merge  bool         `json:"merge,omitempty"` // Args are the columns of a state
	Form   int          `json:"form,omitempty"`  // if not 0, the call takes only the rows of that form: see Expand
}

// Merging returns the aggregate that merges the states that a gives.
func (a *Aggregate) Merging(stage Stage) *Aggregate {
	merging := &Aggregate{Stage: stage, Keys: Positions(0, len(a.Keys))}
	column := len(a.Keys)
	for _, call := range a.Calls {
		width := len(call.Signature().State)
		merging.Calls = append(merging.Calls,
			Call{Name: call.Name, Params: call.Params, Args: Positions(column, width), Merge: true})
		column += width
	}
	return merging
}

// Signature resolves the call, which the binder has already checked.
func (c Call) Signature() aggregate.Signature {
	signature, _ := aggregate.Resolve(c.Name, c.Params)
	return signature
}

// Sort orders the rows of one task, and keeps only the first Limit if that is not 0.
type Sort struct {
	Keys  []SortKey `json:"keys"`
	Limit int64     `json:"limit,omitempty"`
	// OfWindow is set where the next operator is a window that needs this order.
	OfWindow bool `json:"of_window,omitempty"`
	// Shared is set where the rows are in order from the sort of an earlier window. This one then runs only if its
	// operator's Reshuffle does.
	Shared bool `json:"shared,omitempty"`
}

// SortKey is one column of an ordering.
type SortKey struct {
	Column     int  `json:"column"`
	Desc       bool `json:"desc,omitempty"`
	NullsFirst bool `json:"nulls_first,omitempty"`
}

// Limit skips Offset rows of one task, and then passes Count.
type Limit struct {
	Offset int64 `json:"offset,omitempty"`
	Count  int64 `json:"count"`
}

// Positions returns count consecutive positions, from first.
func Positions(first, count int) []int {
	positions := make([]int, count)
	for i := range positions {
		positions[i] = first + i
	}
	return positions
}

// Pick returns the items at the given positions.
func Pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = items[position]
	}
	return picked
}
