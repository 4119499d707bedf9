package physical

import (
	"slices"

	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
)

// Bounds on a split where split_size is auto. A large one lets a combiner shrink more. One that
// streams to a local result is small, because its rows wait in memory for their turn.
const (
	splitsPerThread      = 4
	smallestSplit        = 1 << 20
	largestSplit         = 128 << 20
	largestStreamedSplit = 4 << 20
	largestCombinedSplit = 1 << 30
	mostSplits           = 1 << 20
)

func (l *lowerer) splits(table *source.Table, perThread int, largest int64) []source.Split {
	total, size := table.SplitBytes(), l.settings.SplitSize
	if size == 0 {
		size = min(max(total/int64(perThread*l.plan.Resources.Tasks())+1, smallestSplit), largest)
	}
	splits := format.Splits(table, max(size, total/mostSplits))
	format.ShareCores(table, splits, l.plan.Resources.Tasks())
	return splits
}

// splitForStreaming gives small splits to a scan whose tasks go straight to the result. If each task starts a script,
// which can take seconds, the splits stay large and their rows are stored instead.
func (l *lowerer) splitForStreaming(p *pipe, scan *plan.Scan) {
	small := l.splits(scan.Table, splitsPerThread, largestStreamedSplit)
	runsScript := slices.ContainsFunc(p.input.Map, func(op *plan.Op) bool { return op.Transform != nil })
	if !runsScript || len(small) <= len(scan.Splits) {
		scan.Splits = small
		return
	}
	stored := l.plan.Add(&plan.Job{Inputs: []*plan.Input{p.input}, Materialized: true})
	p.input = &plan.Input{Job: stored.ID, Rows: p.rows.Estimate()}
}

// splitForCombining gives each thread one split or two, where tasks would otherwise each send much the same many
// groups. Row groups are even enough for that, but the machines of a cluster are not.
func (l *lowerer) splitForCombining(p *pipe, keys estimate.Keys) {
	const manyGroups, leastGain = 20_000, 1.5
	if p.job != nil || p.input.Scan == nil || l.plan.Resources.Cluster || !format.Filters(p.input.Scan.Table) {
		return
	}
	perThread := 1
	if p.rows.Rows < p.input.Rows.Estimate/2 {
		perThread = 2 // the rows that are left may lie together
	}
	sent := func(tasks int) float64 { return keys.DistinctIn(1/float64(tasks)) * float64(tasks) }
	large := l.splits(p.input.Scan.Table, perThread, largestCombinedSplit)
	if sent(p.tasks) > manyGroups && sent(p.tasks) > leastGain*sent(max(len(large), 1)) {
		p.input.Scan.Splits, p.tasks = large, len(large)
	}
}

func (l *lowerer) scan(n *logical.Scan, relation *estimate.Relation) *pipe {
	scan := &plan.Scan{Table: n.Table, Columns: n.Fields, Names: namesOf(n.Cols)}
	scan.Splits = l.splits(n.Table, splitsPerThread, largestSplit)
	return &pipe{input: &plan.Input{Scan: scan, Rows: relation.Estimate()}, cols: n.Cols, rows: relation,
		tasks: max(len(scan.Splits), 1), names: []string{n.Table.Name}}
}

// pushFilterIntoScan moves the condition of an input's first operator into its scan, if the table's
// reader gains by it. It must run after every Select has been merged into that operator.
func pushFilterIntoScan(in *plan.Input) {
	if in.Scan == nil || !format.Filters(in.Scan.Table) || len(in.Map) == 0 || in.Map[0].Select == nil {
		return
	}
	op := in.Map[0]
	where, exprs := op.Select.Where, op.Select.Exprs
	// A random value depends on its row's position, which a reader that leaves rows out would change.
	if where == nil || where.IsRandom() || slices.ContainsFunc(exprs, (*expr.Expr).IsRandom) {
		return
	}
	filter := &plan.ScanFilter{Keep: columnsRead(exprs...)}
	for rest := where.Conjuncts(); len(rest) > 0; {
		// Neighbours on the same columns, such as the two ends of a range, make one predicate.
		columns, count := columnsRead(rest[0]), 1
		for count < len(rest) && slices.Equal(columnsRead(rest[count]), columns) {
			count++
		}
		predicate := plan.ScanPredicate{Columns: columns, Where: expr.AllOf(renumber(columns, rest[:count])...)}
		filter.Predicates = append(filter.Predicates, predicate)
		rest = rest[count:]
	}
	in.Scan.Filter = filter
	op.Select = &plan.Select{Exprs: renumber(filter.Keep, exprs)}
	op.Label = where.String()
}

// columnsRead lists, in order, the columns that some expressions use.
func columnsRead(exprs ...*expr.Expr) (columns []int) {
	for _, e := range exprs {
		e.EachColumn(func(ref *expr.Expr) { columns = append(columns, ref.Column) })
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// renumber renumbers expressions for a batch that has only the given columns.
func renumber(columns []int, exprs []*expr.Expr) []*expr.Expr {
	renumbered := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		renumbered[i] = e.Renumber(func(column int) int {
			position, _ := slices.BinarySearch(columns, column)
			return position
		})
	}
	return renumbered
}
