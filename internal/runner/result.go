package runner

import (
	"context"
	"errors"
	"io"
	"math"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/encode"
	"mrq/internal/files/format"
	"mrq/internal/files/output"
	"mrq/internal/files/storage"
	"mrq/internal/plan"
	"mrq/internal/plan/explain"
	"mrq/internal/report/display"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/summary"
)

// Result is what a statement gives: nothing, text, or rows.
type Result struct {
	runner    *Runner
	columns   []types.Column
	text      string
	explained *Result // the one whose plan text describes, unless text is JSON
	summary   *summary.Table
	plan      *plan.Plan   // nil if the statement gives no rows
	report    *plan.Report // of the latest run, if it succeeded
	planning  planning
	resolver  *resolver // of a query, with which it can be planned again
	script    string    // set once prepare has returned, and can no longer place errors
}

// Columns lists the columns of the rows. It is nil if the statement gives none.
func (r *Result) Columns() []types.Column { return r.columns }

// Text is the output of EXPLAIN, and "" for any other statement.
func (r *Result) Text() string { return r.text }

// TextWithin is Text, laid out for a terminal of some width.
func (r *Result) TextWithin(width int) string {
	if r.explained == nil {
		return r.text
	}
	return r.explained.explainWithin(width)
}

// Explain describes the jobs that give the rows, with what happened if their latest run succeeded.
func (r *Result) Explain() string { return r.explainWithin(math.MaxInt) }

func (r *Result) explainWithin(width int) string {
	text := explain.Text(r.plan, r.report, width)
	if r.resolver == nil || !r.resolver.ranJobs {
		return text
	}
	return text + "\n" + display.Wrap(
		"Planning ran jobs that are not shown, to find the values of a PIVOT, a SUMMARIZE or a constant subquery.", "", width)
}

// Summary is what the rows of SUMMARIZE were made from, and nil for any other statement.
func (r *Result) Summary() *summary.Table { return r.summary }

// RunsOnCluster reports whether the rows come from the tasks of a cluster.
func (r *Result) RunsOnCluster() bool { return r.plan != nil && r.plan.Resources.Cluster }

// Write runs the query, and writes the whole of its result.
func (r *Result) Write(ctx context.Context, to io.Writer, options encode.Options) error {
	if file, ok := to.(*output.File); ok && r.RunsOnCluster() {
		assembly := output.NewAssembly(file, r.columns, options)
		execute := func(p *plan.Plan) (*plan.Report, error) { return r.runner.executor.Assemble(ctx, p, assembly) }
		if err := r.run(execute); err != nil {
			return err
		}
		return assembly.Close()
	}
	if format.WriterNamed(options.Format).IsBinary() { // which no task can encode on its own
		sink := format.NewSink(to, r.columns, options)
		if err := r.Batches(ctx, sink.Add); err != nil {
			return err
		}
		return sink.Close()
	}
	w := format.NewWriter(to, r.columns, options)
	execute := func(p *plan.Plan) (*plan.Report, error) { return r.runner.executor.Encode(ctx, p, w) }
	if err := r.run(execute); err != nil {
		return err
	}
	return w.Close()
}

// Batches runs the query, and hands on its rows in order. A batch is valid only for the call.
func (r *Result) Batches(ctx context.Context, consume func(*vector.Batch) error) error {
	return r.run(func(p *plan.Plan) (*plan.Report, error) { return r.runner.executor.Batches(ctx, p, consume) })
}

// Drain runs the query, if the statement has one, and drops its rows.
func (r *Result) Drain(ctx context.Context) error {
	if r.columns == nil {
		return nil
	}
	return r.Read(ctx, func() error { return r.Batches(ctx, nil) }, alwaysUndone)
}

// partition runs the query into the partitions of a folder.
func (r *Result) partition(ctx context.Context, folder *storage.Folder, how output.Partitioning) error {
	return r.run(func(p *plan.Plan) (*plan.Report, error) {
		return r.runner.executor.Partition(ctx, p, folder, how)
	})
}

// alwaysUndone is the undo of a Read whose failed attempts leave nothing behind.
func alwaysUndone() bool { return true }

func (r *Result) run(execute func(*plan.Plan) (*plan.Report, error)) error {
	if r.plan == nil {
		return errors.New("the statement has no rows to read")
	}
	var err error
	r.report, err = execute(r.plan)
	if r.report != nil && r.resolver != nil {
		r.resolver.notifyAll(r.report.Notices)
	}
	return err
}

func (s *Runner) query(ctx context.Context, query *ast.Query) (*Result, error) {
	return s.newResolver().prepare(ctx, query)
}

// known returns rows that need no query.
func (s *Runner) known(columns []types.Column, rows [][]types.Value) *Result {
	p := &plan.Plan{Version: plan.Version, Resources: s.settings.Resources(), Columns: columns}
	p.Result = p.Add(&plan.Job{Inputs: []*plan.Input{{Values: &plan.Values{Types: types.Of(columns), Rows: rows}}}}).ID
	return &Result{runner: s, columns: columns, plan: p}
}

// listing returns known rows of text. An empty cell is NULL.
func (s *Runner) listing(names []string, rows [][]string) *Result {
	var columns []types.Column
	for _, name := range names {
		columns = append(columns, types.Column{Name: name, Type: types.Text})
	}
	values := make([][]types.Value, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			values[i] = append(values[i], types.Value{Type: types.Text, Text: cell, Null: cell == ""})
		}
	}
	return s.known(columns, values)
}
