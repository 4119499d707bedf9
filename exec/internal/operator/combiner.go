package operator

import (
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
)

// An adaptive combiner gives up when, after a number of rows, the ratio of groups to rows is still too high. Early
// on, even keys that will repeat are mostly new, so the early ratio catches only keys that almost never repeat.
const (
	earlyRows, earlyRatio = 1 << 15, 0.985
	lateRows, lateRatio   = 1 << 19, 0.8
	// combinerMemory bounds a combiner's table: one far larger than the cache is slower than the
	// shuffle that it saves.
	combinerMemory = 128 << 20
)

// combiner pre-aggregates in a map task. It never spills: when full, it hands on its groups early.
type combiner struct {
	env      Env
	groups   *groups
	rows     int // since it was last empty
	stopped  bool
	collects bool          // some call keeps all its values
	firstKey *vector.Batch // of the groups that it first moved on from
	cyclic   bool          // that key has come again
	next     vector.Consumer
}

func newCombiner(env Env, spec *plan.Aggregate, columns []types.Type, next vector.Consumer) *combiner {
	collects := func(call plan.Call) bool {
		signature := call.Signature()
		return signature.Grows() && !signature.Prunes
	}
	return &combiner{env: env, groups: newGroups(spec, columns), next: next, collects: slices.ContainsFunc(spec.Calls, collects)}
}

func (c *combiner) Push(b *vector.Batch) error {
	if c.stopped {
		return c.next(c.groups.alone(b))
	}
	before := c.groups.len()
	c.groups.add(b)
	c.rows += b.Rows
	full := c.groups.exceeds(min(c.env.Memory, combinerMemory), true)
	ratio := float64(c.groups.len()) / float64(c.rows)
	futile := c.rows >= earlyRows && ratio > earlyRatio || (full || c.rows >= lateRows) && ratio > lateRatio
	c.stopped = futile && c.groups.spec.Adaptive
	if full || c.stopped {
		return c.Finish()
	}
	if c.hasMovedOn(before) || c.collects && float64(c.rows) >= budget.CollectedRows(float64(c.groups.len())) {
		c.rows = 0
		return c.groups.recycle(c.next)
	}
	return nil
}

// hasMovedOn reports whether the last batch was of none of the many groups that there were before it, but the latest.
// The keys then lie together, as the lines of an order do, and to keep those groups would only outgrow the cache.
func (c *combiner) hasMovedOn(before int) bool {
	const fewestGroups, fewestRows, latest = earlyRows, vector.BatchRows / 4, 64
	numbers := c.groups.numbers
	if c.cyclic || before <= fewestGroups || len(numbers) < fewestRows ||
		slices.ContainsFunc(numbers, func(number int32) bool { return int(number) < before-latest }) {
		return false
	}
	// The keys may yet come round again, as the items of each day's stock do. Then it is best to keep them all.
	keys := c.groups.table.Keys
	if c.firstKey == nil {
		c.firstKey = vector.NewBatch(keys.Types())
		c.firstKey.Append(keys, 0, 1)
	} else {
		c.cyclic = hasRow(keys, c.firstKey)
	}
	return !c.cyclic
}

// hasRow reports whether a batch seems to have the one row of another, by their hashes.
func hasRow(b, row *vector.Batch) bool {
	return slices.Contains(hashing.Rows(nil, b), hashing.Rows(nil, row)[0])
}

func (c *combiner) Finish() error {
	c.rows = 0
	*c.env.StoppedCombining = c.stopped // of several in a task, the last is the one that feeds the shuffle
	return c.groups.drain(c.next)
}
