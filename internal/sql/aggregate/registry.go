// Package aggregate is the registry of aggregate functions.
//
// An aggregate's state is columns, indexed by a dense group number. States leave one task and merge
// into another as ordinary vectors, which is all that combining, salting and spilling need.
// DISTINCT is no concern of an aggregate: the planner makes it a further grouping.
//
// Every aggregate ignores a row whose arguments are all NULL, which is how FILTER leaves one out.
package aggregate

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// Function is an aggregate function.
type Function struct {
	Name    string
	Aliases []string
	Usage   string
	Help    string
	Example string // a call over x, which is 1, 2, 2 and NULL,
	Result  string // and its value as text

	IgnoresRepeats bool // DISTINCT makes no difference

	// The arguments of a call are the function's own, then its Parameter if it has one. An Ordered
	// function may then be given Directions, and the keys to sort by. One that KeepsNulls always
	// has Directions, since that is the argument which tells a NULL from a row to ignore.
	Parameter           Parameter
	Ordered, KeepsNulls bool

	// CheckConstants is set if every argument after the first is a constant. It refuses values that can't serve.
	CheckConstants func(constants []types.Value) error

	// WithCount names the function that is meant by a call with one more argument, as in max(x, 3).
	WithCount string
	// TakesPair is set if its two arguments reach it as the fields of one struct.
	TakesPair bool

	resolve resolver
}

// Parameter is the kind of an argument that is the same for every row.
type Parameter uint8

// The kinds of parameter.
const (
	Separator Parameter = 1 + iota // TEXT
	Fraction                       // of FractionType, or an array of them
	Count                          // BIGINT, at least 1
)

// atLeast checks that constants are whole numbers, and none too small.
func atLeast(least int64) func(constants []types.Value) error {
	return func(constants []types.Value) error {
		for _, n := range constants {
			if n.Null || n.Type != types.BigInt || n.Int < least {
				return fmt.Errorf("%s should be a whole number, at least %d", n.SQL(), least)
			}
		}
		return nil
	}
}

type resolver func(args []types.Type) (Signature, bool)

// only narrows a function to one argument of one type.
func only(t types.Type, resolve resolver) resolver {
	return func(args []types.Type) (Signature, bool) {
		s, _ := resolve([]types.Type{t})
		s.Params = []types.Type{t}
		return s, len(args) == 1 && (args[0] == t || args[0] == types.Null)
	}
}

// Signature is how a function serves a call. The caller converts the arguments to Params.
type Signature struct {
	Params []types.Type
	State  []types.Type
	Result types.Type
	New    func() Accumulator
	// Arrays is not 0 if the state holds its input. It then has so many arrays, of the values and of any keys to sort
	// them by, and after those the constants, of which the last is the keys' Directions.
	Arrays int
	Prunes bool // it drops the values that can't be in the answer, so combining may shrink it
	// SketchBytes is the size up to which a state grows by a word for each new value, and beyond which it does not.
	SketchBytes int
	// Extend is set if the answer is the values one after another, so that it can be built from a few at a time. It
	// adds the values of the state's first group, which has some, to the answer for those before, which ends out.
	Extend func(state Accumulator, out *vector.Vector) error
	// OfRanked is set if the answer follows from the values in order, which a sliding frame can keep at little cost.
	// It appends the answer. Row is any one of those that have the values, unless there are none.
	OfRanked func(values Ranked, args []*vector.Vector, row int, out *vector.Vector)
}

// Grows reports whether the state holds its input.
func (s Signature) Grows() bool { return s.Arrays > 0 }

// RanksValues reports whether the state is an array of the values, from whose order the answer follows.
func (s Signature) RanksValues() bool { return s.Grows() && s.OfRanked != nil }

// Ranked is the values of an aggregate's first argument, in order and without the NULLs.
type Ranked interface {
	Len() int
	At(rank int) types.Value // from 0
	Mode() types.Value       // the commonest; of several, the smallest
	Repeats() iter.Seq[int]  // how often each value occurs
}

// Accumulator holds one aggregate's state for many groups. Row i of an input belongs to groups[i].
type Accumulator interface {
	// Grow adds empty groups until there are that many in all.
	Grow(groups int)
	// Reset drops every group, and keeps the memory.
	Reset()
	// Update takes in arguments.
	Update(groups []int32, args []*vector.Vector)
	// Merge takes in states, as State gave them.
	Merge(groups []int32, state []*vector.Vector)
	// State sets out to the state of the given groups.
	State(groups []int32, out []*vector.Vector)
	// Result sets out to the aggregate of the given groups.
	Result(groups []int32, out *vector.Vector) error
	// Footprint is the memory held, in bytes.
	Footprint() int64
}

// Commuting is an Accumulator for which the order of merging makes no difference, and that can merge its states
// without their becoming vectors.
type Commuting interface {
	// Absorb merges each of some groups of from, an accumulator of the same call, into one of its own.
	Absorb(into []int32, from Accumulator, groups []int32)
}

// Lookup finds a function by any of its names, in any letter case.
func Lookup(name string) (*Function, bool) {
	name = strings.ToLower(name)
	for _, f := range All {
		if f.Name == name || slices.Contains(f.Aliases, name) {
			return f, true
		}
	}
	return nil, false
}

// Names lists the names and aliases of every function.
func Names() (names []string) {
	for _, f := range All {
		names = append(append(names, f.Name), f.Aliases...)
	}
	return names
}

// Resolve finds how the named function serves arguments of the given types. Resolving again with
// the Params that it returns gives the same signature.
func Resolve(name string, args []types.Type) (Signature, error) {
	if quantile, ok := strings.CutPrefix(name, OfRanksPrefix); ok {
		return resolveOfRanks(quantile, args)
	}
	f, ok := Lookup(name)
	if !ok {
		return Signature{}, fmt.Errorf("unknown aggregate function %s", name)
	}
	if signature, ok := f.resolve(args); ok {
		return signature, nil
	}
	return Signature{}, types.Mismatch(f.Name, f.Usage, args)
}

// fixedStates is the state of an accumulator that needs one fixed-size T for each group.
type fixedStates[T any] struct {
	of        []T
	stateSize int64
}

func (c *fixedStates[T]) Grow(groups int) {
	had := len(c.of)
	c.of = vector.Extended(c.of, groups-had)
	clear(c.of[had:])
}

func (c *fixedStates[T]) Reset()           { c.of = c.of[:0] }
func (c *fixedStates[T]) Footprint() int64 { return int64(cap(c.of)) * c.stateSize }

func resize(out []*vector.Vector, rows int) {
	for _, v := range out {
		v.Resize(rows)
	}
}
