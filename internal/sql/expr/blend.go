package expr

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/lanes"
)

// blend is a CASE of one condition between two numbers that take no work, as in sum(CASE WHEN ... THEN x ELSE 0 END).
// It has both for every row, and picks one with no branch.
type blend struct {
	args   []Evaluator
	out    *vector.Vector
	orNull bool // the other number is NULL
	view   vector.Vector
}

func isBlend(e *Expr) bool {
	isAtHand := func(arg *Expr) bool { return arg.Op == Column || arg.Op == Literal }
	return e.Op == Case && len(e.Args) == 3 && e.Type.Layout() == types.Ints && isAtHand(e.Args[1]) && isAtHand(e.Args[2])
}

func (c *blend) Eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	var values [3]*vector.Vector
	for i, arg := range c.args {
		if values[i], err = arg.Eval(b, rows); err != nil {
			return nil, err
		}
	}
	condition, ifTrue, otherwise := values[0], values[1], values[2]
	if c.orNull {
		return c.where(condition, ifTrue), nil
	}
	c.out.Resize(count(b, rows))
	// Each row's place first holds a mask, which is all ones where the condition is true.
	masks := c.out.Ints
	for i, truth := range condition.Ints[:len(masks)] {
		masks[i] = (truth | -truth) >> 63
	}
	for i, null := range condition.Nulls {
		if null {
			masks[i] = 0
		}
	}
	if ifTrue.HasNulls() || otherwise.HasNulls() {
		nulls := c.out.NullMask()
		for i, mask := range masks {
			nulls[i] = [2]bool{otherwise.IsNull(i), ifTrue.IsNull(i)}[mask&1]
		}
	}
	xs, ys := ifTrue.Ints[:len(masks)], otherwise.Ints[:len(masks)]
	for i, mask := range masks {
		masks[i] = xs[i]&mask | ys[i]&^mask
	}
	return c.out, nil
}

// where returns the values themselves, but with NULL where the condition is not true.
func (c *blend) where(condition, values *vector.Vector) *vector.Vector {
	c.out.Nulls = vector.Sized(c.out.Nulls, values.Len())
	nulls := c.out.Nulls
	for i, truth := range condition.Ints[:len(nulls)] {
		nulls[i] = truth == 0
	}
	lanes.Or(nulls, condition.Nulls)
	lanes.Or(nulls, values.Nulls)
	c.view.View(values, 0, len(nulls))
	c.view.Type, c.view.Nulls = c.out.Type, nulls
	return &c.view
}
