package coordinator

import (
	"cmp"
	"slices"
	"strings"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/plan/balance"
	"mrq/internal/report/figure"
	"mrq/internal/sql/function"
)

// When a reducer counts as overloaded, and which of its keys are then split.
const (
	overloadRatio  = 1.2    // of its load to a worker's fair share
	overloadRows   = 1000   // above the fair share; a smaller excess is quicker to process than to move
	inspectedRows  = 20_000 // of one input of one reducer
	hotShareOfMean = 0.05
	mostNamedKeys  = 5
)

// hotKey is a key of an overloaded reducer.
type hotKey struct {
	balance.KeyLoad
	key       []types.Value
	partition int
	unmatched bool // a join key with a NULL, which needs no placement
}

// rebalance looks at the rows and bytes that the map tasks counted for each reducer. If keys that the sample missed
// overload one, it splits those keys and moves their rows; no other row moves. It reports whether it did.
func (c *coordinator) rebalance(job *plan.Job, exchanges []Exchange) (bool, error) {
	if !job.Shuffle.Adaptive || job.Reducers == 1 || mergesKeptValues(job) {
		return false, nil
	}
	counted := takeCensus(exchanges, job.Reducers)
	fair := counted.total() / float64(min(c.plan.Resources.Workers(), job.Reducers))
	var hot []hotKey
	for p, load := range counted.loads {
		if counted.overloads(load, fair, overloadRatio, overloadRows) {
			found, err := c.inspect(job, exchanges, counted, p, hotShareOfMean*counted.total()/float64(job.Reducers))
			if err != nil {
				return false, err
			}
			hot = append(hot, found...)
		}
	}
	if len(hot) == 0 {
		return false, nil
	}
	moved := assignHot(hot, counted.loads)
	c.recordRebalance(job, hot, moved, counted.rows)
	for input, exchange := range exchanges {
		if err := c.reroute(job, input, exchange, hot, moved); err != nil {
			return false, err
		}
	}
	return true, nil
}

// mergesKeptValues reports whether the reducers merge states that hold their values. Those are long, but a salt would
// only bring them together again in the next job.
func mergesKeptValues(job *plan.Job) bool {
	first := job.Reduce[0].Aggregate
	return first != nil && first.Stage == plan.Final && slices.ContainsFunc(first.Calls, func(call plan.Call) bool {
		signature := call.Signature()
		return call.Merge && signature.Grows() && !signature.Prunes
	})
}

// inspect counts the keys in a sample of the rows of reducer p, and returns the keys that have at least minLoad.
func (c *coordinator) inspect(
	job *plan.Job, exchanges []Exchange, counted census, p int, minLoad float64,
) ([]hotKey, error) {
	var seen []hotKey
	index := map[uint64]int{}
	var keys vector.Batch
	var hashes []uint64
	var sizes []int64
	for input, exchange := range exchanges {
		rows := exchange.Partition(p)
		stride := int(rows.Count()/inspectedRows) | 1
		count := func(b *vector.Batch) error {
			hashes = hashing.Rows(hashes, keys.Pick(b, job.Inputs[input].Keys))
			sizes = b.RowSizes(sizes)
			for row, hash := range hashes {
				if _, ok := index[hash]; !ok {
					index[hash] = len(seen)
					load := balance.KeyLoad{Hash: hash}
					seen = append(seen, hotKey{KeyLoad: load, key: keys.Values(row), partition: p})
				}
				key := &seen[index[hash]]
				key.Rows[input] += float64(stride)
				key.Extra[input] += float64(stride) * (balance.Weight(1, sizes[row])/counted.meanWeight[input] - 1)
			}
			return nil
		}
		var inputs []Input
		for _, part := range rows.Divide(c.plan.Resources.Tasks()) {
			inputs = append(inputs, Input{Stored: []Rows{part}})
		}
		sample := &taskSet{job: job, stride: stride, inputs: func() []Input { return inputs }}
		err := c.run(sample, &sink{result: &Result{Consume: count}})
		if err != nil {
			return nil, err
		}
	}
	var hot []hotKey
	for _, s := range seen {
		for k, value := range s.key {
			s.unmatched = s.unmatched || value.Null && job.ReduceJoin() != nil && !job.ReduceJoin().MatchesNull(k)
		}
		split := slices.ContainsFunc(job.Shuffle.Placed, func(p plan.Placement) bool {
			return p.Hash == s.Hash && len(p.Reducers) > 1
		})
		if s.Read() >= minLoad && !split && (!s.unmatched || !job.Shuffle.SpreadNulls) {
			hot = append(hot, s)
		}
	}
	return hot, nil
}

func assignHot(hot []hotKey, loads []float64) plan.Assignment {
	var keys []balance.KeyLoad
	for _, s := range hot {
		loads[s.partition] = max(loads[s.partition]-s.Read(), 0)
		if !s.unmatched {
			keys = append(keys, s.KeyLoad)
		}
	}
	return plan.Assignment{Placed: balance.Assign(keys, 0, loads).Placed}
}

// recordRebalance puts the new placements into the run's copy of the job, and tells EXPLAIN ANALYZE of them.
func (c *coordinator) recordRebalance(job *plan.Job, hot []hotKey, moved plan.Assignment, totals [2]float64) {
	placement := func(assignment plan.Assignment, hash uint64) int {
		return slices.IndexFunc(assignment.Placed, func(p plan.Placement) bool { return p.Hash == hash })
	}
	job.Shuffle.Placed = append(slices.DeleteFunc(job.Shuffle.Placed, func(p plan.Placement) bool {
		return placement(moved, p.Hash) >= 0
	}), moved.Placed...)
	strategy := plan.Salted
	if job.ReduceJoin() != nil {
		strategy, job.Shuffle.SpreadNulls = plan.SkewJoin, true
	}
	if job.Decision != nil {
		job.Decision.Switch(strategy)
	}
	slices.SortStableFunc(hot, func(a, b hotKey) int { return cmp.Compare(b.Work(), a.Work()) })
	for i, s := range hot {
		if i == mostNamedKeys {
			c.noteChange(job, "%d smaller keys were moved too", len(hot)-i)
			break
		}
		key := plan.HotKey{Key: s.key, Hash: s.Hash, Ways: job.Reducers}
		if s.Rows[1] > s.Rows[0] {
			key.Input = 1
		}
		key.Share = min(s.Rows[key.Input]/totals[key.Input], 1)
		if !s.unmatched {
			key.Ways = len(moved.Placed[placement(moved, s.Hash)].Reducers)
		}
		var spelled []string
		for _, value := range s.key {
			spelled = append(spelled, function.Quote(value))
		}
		var long string
		if s.Extra[key.Input] > s.Rows[key.Input] {
			long = ", and long ones"
		}
		c.noteChange(job, "key (%s) turned out to have %s of the rows of its input%s, and was spread over %d reducers",
			strings.Join(spelled, ", "), figure.Percent(key.Share), long, key.Ways)
		if d := job.Decision; d != nil {
			d.HotKeys = slices.DeleteFunc(d.HotKeys, func(k plan.HotKey) bool { return k.Hash == key.Hash })
			d.HotKeys = append(d.HotKeys, key)
		}
	}
}

// reroute sends the rows of the overloaded partitions through the new assignment.
func (c *coordinator) reroute(job *plan.Job, input int, exchange Exchange, hot []hotKey, moved plan.Assignment) error {
	var inputs []Input
	for _, s := range hot {
		for _, rows := range exchange.Take(s.partition).Divide(c.plan.Resources.Tasks()) {
			inputs = append(inputs, Input{Stored: []Rows{rows}, Partition: s.partition})
		}
	}
	route := hashRoute(job, input)
	route.Hash.Assignment, route.Hash.OthersStay = moved, true
	out := &sink{exchange: exchange, route: route}
	err := c.drain(&stream{taskSets: []*taskSet{{job: job, inputs: func() []Input { return inputs }}}}, out)
	c.stats(job).ShuffleRows += out.rows
	return err
}
