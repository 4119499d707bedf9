// Package explain prints a plan: its jobs, then the reasons for each choice.
package explain

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"mrq/internal/files/format"
	"mrq/internal/plan"
	"mrq/internal/report/display"
	"mrq/internal/report/figure"
	"mrq/internal/sql/expr"
)

// longestStep is the width at which a step is clipped, to keep its figures in sight.
const longestStep = 72

// The layout of a line of a job.
const (
	stepMargin   = 11 // holds the phase
	figureGap    = 3
	shortestStep = 16 // on the narrowest terminal
)

// line is one line of a job: its phase, a step, and the figures to the right.
type line struct {
	phase, step   string
	indent        string     // with which step begins
	estimate      *plan.Rows // nil on a line that is only a note
	actual        *int64     // nil unless the plan has run
	readerFilters []string   // of a scan
}

// figures spells the line's estimated and actual rows.
func (l line) figures() (estimate, actual string) {
	if l.estimate != nil {
		estimate = figure.Rows(l.estimate.Estimate, l.estimate.Exact)
		if !strings.HasSuffix(estimate, "s") {
			estimate += " "
		}
	}
	if l.actual != nil {
		actual = figure.Number(float64(*l.actual), true) + " actual"
	}
	return estimate, actual
}

// printer makes the lines of one job.
type printer struct {
	report *plan.Report // with no Stats if the plan has not run
	lines  []line
	phase  string // for the next line
}

// reportOf stands in for the report of a plan that has not run, with its jobs and no figures.
func reportOf(p *plan.Plan, report *plan.Report) *plan.Report {
	return cmp.Or(report, &plan.Report{Jobs: p.Jobs, Targets: p.Targets})
}

func linesOf(job *plan.Job, report *plan.Report) []line {
	p := &printer{report: report}
	p.job(job)
	return p.lines
}

// Text prints a plan as EXPLAIN does or, if given the report of a run, as EXPLAIN ANALYZE does.
// To fit a width, steps are clipped so that their figures stay in sight, and all else is folded.
func Text(p *plan.Plan, report *plan.Report, width int) string {
	report = reportOf(p, report)
	lines := make([][]line, len(report.Jobs))
	var stepWidth, estimateWidth, actualWidth int
	for i, job := range report.Jobs {
		lines[i] = linesOf(job, report)
		for _, l := range lines[i] {
			if estimate, actual := l.figures(); estimate != "" {
				stepWidth = max(stepWidth, display.Width(l.step))
				estimateWidth = max(estimateWidth, len(estimate))
				actualWidth = max(actualWidth, len(actual))
			}
		}
	}
	room := width - stepMargin - figureGap - estimateWidth
	if actualWidth > 0 {
		room -= figureGap + actualWidth
	}
	stepWidth = min(stepWidth, max(room, shortestStep))
	var out strings.Builder
	if r := p.Resources; r.Cluster {
		fmt.Fprintf(&out, "On Spark: %d tasks at once, with %s each\n\n", r.Tasks(), humanize.Bytes(uint64(r.Memory)))
	}
	for i, job := range report.Jobs {
		out.WriteString(heading(job, report.Stats[job]) + "\n")
		for _, l := range lines[i] {
			estimate, actual := l.figures()
			if estimate != "" {
				l.step = display.Head(l.step, stepWidth)
			}
			text := fmt.Sprintf("  %-9s%s   %*s   %*s",
				l.phase, display.Pad(l.step, stepWidth), estimateWidth, estimate, actualWidth, actual)
			out.WriteString(strings.TrimRight(text, " ") + "\n")
			for _, predicate := range l.readerFilters {
				fmt.Fprintf(&out, "%11s%s\n", "", clip(l.indent, "  the reader tests "+predicate))
			}
		}
		out.WriteString("\n")
	}
	for _, job := range report.Jobs {
		for _, d := range decisions(job) {
			writeDecision(&out, d)
		}
	}
	return fold(strings.TrimRight(out.String(), "\n")+"\n", width)
}

// fold breaks each line that is too wide at its spaces, and indents the rest of it under the start.
func fold(text string, width int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if display.Width(strings.TrimSuffix(line, "\n")) <= width {
			out.WriteString(line)
			continue
		}
		margin := marginPattern().FindString(line)
		hanging := strings.Repeat(" ", display.Width(margin)+2)
		out.WriteString(margin + display.Wrap(line[len(margin):], hanging, width)[len(hanging):])
	}
	return out.String()
}

// marginPattern matches a line's indent, with the name of any phase in it.
var marginPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(  [a-z]+  )?[ │]*`) })

func mapTasks(job *plan.Job) (tasks int, jobs []string) {
	var count func(in *plan.Input)
	count = func(in *plan.Input) {
		switch {
		case in.Scan != nil:
			tasks += len(in.Scan.Splits)
		case in.Values != nil:
			tasks++
		case in.Job != 0:
			jobs = append(jobs, fmt.Sprintf("job %d", in.Job))
		}
		for _, branch := range in.Union {
			count(branch)
		}
	}
	for _, in := range job.Inputs {
		count(in)
	}
	return tasks, jobs
}

func heading(job *plan.Job, stats *plan.JobStats) string {
	tasks, sources := mapTasks(job)
	if tasks > 0 || len(sources) == 0 {
		sources = append(sources, figure.Count(float64(tasks), true, "map task"))
	}
	text := fmt.Sprintf("Job %-7d%s", job.ID, strings.Join(sources, " and "))
	if job.Reducers == 0 {
		text += ", no reducers"
	} else {
		text += " → " + figure.Count(float64(job.Reducers), true, "reducer")
	}
	if job.Materialized {
		text += ", output kept"
	}
	if stats != nil {
		text += fmt.Sprintf(", %.2f s", stats.Seconds)
	}
	return text
}

func (p *printer) add(l line) {
	l.phase = p.phase
	p.phase = ""
	p.lines = append(p.lines, l)
}

func (p *printer) note(text string) { p.add(line{step: display.Escape(text)}) }

func (p *printer) step(indent, text string, estimate plan.Rows, actual int64) line {
	l := line{indent: indent, step: clip(indent, text), estimate: &estimate}
	if p.report.Stats != nil {
		l.actual = &actual
	}
	return l
}

func clip(indent, text string) string { return display.Head(indent+display.Escape(text), longestStep) }

func (p *printer) job(job *plan.Job) {
	stats := p.report.Stats[job]
	for _, in := range job.Inputs {
		p.phase = "map"
		if job.FollowUpOps > 0 {
			p.note(fmt.Sprintf("take only the split keys' rows from job %d; all others skip this shuffle", in.Job))
		} else {
			p.input("", in)
		}
	}
	if job.Shuffle != nil {
		p.phase = "shuffle"
		p.note(routing(job))
	}
	if stats != nil {
		p.traffic(job, stats)
	}
	p.phase = "reduce"
	p.ops("", job.Reduce)
	if job.Loop != nil {
		p.loop(job.Loop, stats)
	}
	for _, target := range p.report.Targets {
		if target.Job == job.ID {
			p.phase = "write"
			p.note(target.Name)
		}
	}
	if stats != nil {
		for _, detail := range stats.Details {
			p.phase = "cluster"
			p.note(detail)
		}
		for _, change := range stats.Changes {
			p.phase = "changed"
			p.note(change)
		}
	}
}

func (p *printer) loop(loop *plan.Loop, stats *plan.JobStats) {
	p.phase = "loop"
	if loop.Distinct {
		p.note(fmt.Sprintf("drop the rows that %s has already", loop.Name))
	}
	p.note(fmt.Sprintf("add the rows to %s, and run again with them in place of job %d's, until there are none",
		loop.Name, loop.Working))
	if stats != nil {
		p.note("it ran " + figure.Count(float64(stats.Rounds), true, "round") + ", and the figures are their sums")
	}
}

func (p *printer) scan(indent string, in *plan.Input) {
	table := in.Scan.Table
	name := table.Name + ", " + figure.Count(float64(len(table.Files)), true, "file")
	if len(table.Files) == 1 && table.PrunedFiles == 0 {
		name = filepath.Base(table.Files[0].Path)
	}
	text := fmt.Sprintf("scan %s (%s)", name, strings.Join(in.Scan.Names, ", "))
	l := p.step(indent, text, in.Rows, p.report.InputRows[in])
	if in.Scan.Filter != nil {
		for _, predicate := range in.Scan.Filter.Predicates {
			l.readerFilters = append(l.readerFilters, predicate.Where.String())
		}
	}
	if format.Filters(table) {
		for _, join := range in.Scan.Joins(in.Map) {
			keys := strings.Join(plan.Pick(in.Scan.Names, join.Keys), ", ")
			l.readerFilters = append(l.readerFilters, keys+" for a partner")
		}
	}
	p.add(l)
	if table.PrunedPartitions > 0 {
		p.note(indent + "  the filter rules out " +
			figure.Count(float64(table.PrunedPartitions), true, "other partition"))
	}
	if table.PrunedFiles > 0 {
		p.note(indent + "  the filter rules out " + figure.Count(float64(table.PrunedFiles), true, "other file"))
	}
	if table.PrunedGroups > 0 {
		p.note(indent + "  statistics rule out " + figure.Count(float64(table.PrunedGroups), true, "row group"))
	}
}

func (p *printer) input(indent string, in *plan.Input) {
	switch {
	case in.Scan != nil:
		p.scan(indent, in)
	case in.Values != nil:
		p.add(p.step(indent, "values", in.Rows, p.report.InputRows[in]))
	case in.Job != 0 && in.InPlace:
		p.note(fmt.Sprintf("%skeep the rows of job %d where they are", indent, in.Job))
	case in.Job != 0:
		p.note(fmt.Sprintf("%stake the rows of job %d", indent, in.Job))
	default:
		p.note(indent + "union")
		for _, branch := range in.Union {
			p.input(indent+"│ ", branch)
		}
	}
	p.ops(indent, in.Map)
}

func (p *printer) ops(indent string, ops []*plan.Op) {
	for _, op := range ops {
		if text := describe(op); text != "" {
			p.add(p.step(indent, text, op.Rows, p.report.OpRows[op]))
		}
		if op.Join != nil && op.Join.Broadcast != nil {
			p.input(indent+"│ ", op.Join.Broadcast)
		}
	}
}

// describe returns "" for an operator that only drops or reorders columns.
func describe(op *plan.Op) string {
	switch {
	case op.Select != nil:
		return describeSelect(op.Select, op.Label)
	case op.Explode != nil:
		return "explode " + op.Label
	case op.Expand != nil:
		return "repeat " + op.Label
	case op.Join != nil:
		return strings.TrimSpace(describeJoin(op.Join) + " " + op.Label)
	case op.Aggregate != nil:
		return strings.TrimSpace(aggregateVerb(op.Aggregate) + " " + op.Label)
	case op.Window != nil:
		return "window " + op.Label
	case op.TopK != nil:
		return fmt.Sprintf("keep the best %d%s", op.TopK.Count, op.Label)
	case op.Sort != nil && (len(op.Sort.Keys) == 0 || op.Sort.Shared):
		return ""
	case op.Sort != nil && op.Sort.Limit > 0:
		return fmt.Sprintf("keep the first %d BY %s", op.Sort.Limit, op.Label)
	case op.Sort != nil:
		return "sort BY " + op.Label
	case op.Limit != nil && op.Limit.Offset > 0:
		return fmt.Sprintf("limit %d offset %d", op.Limit.Count, op.Limit.Offset)
	case op.Limit != nil:
		return fmt.Sprintf("limit %d", op.Limit.Count)
	}
	return op.Label
}

// describeSelect takes the operator's label, which is set if its condition has moved into the scan.
func describeSelect(s *plan.Select, pushed string) string {
	var parts []string
	if s.Where != nil {
		parts = append(parts, "filter "+s.Where.String())
	} else if pushed != "" {
		parts = append(parts, "filter "+pushed)
	}
	var computed []*expr.Expr
	for _, e := range s.Exprs {
		if e.Op != expr.Column {
			computed = append(computed, e)
		}
	}
	if len(computed) > 0 {
		parts = append(parts, "compute "+expr.List(computed))
	}
	return strings.Join(parts, "; ")
}

func describeJoin(j *plan.Join) string {
	text := string(j.Kind) + " join"
	if j.Kind == plan.Inner {
		text = "join"
		if len(j.Keys[0]) == 0 && j.Residual == nil {
			text = "cross join"
		}
	}
	if j.Broadcast != nil {
		text = "broadcast " + text
	}
	return text
}

func aggregateVerb(a *plan.Aggregate) string {
	switch {
	case a.Stage == plan.Combine:
		return "combine"
	case len(a.Calls) == 0:
		return "group"
	}
	for _, call := range a.Calls {
		if !call.Merge {
			return "aggregate"
		}
	}
	return "merge"
}

func routing(job *plan.Job) string {
	s := job.Shuffle
	switch {
	case job.Reducers == 1:
		return "all to one reducer"
	case s.Routing == plan.ByRange:
		return "by range of " + cmp.Or(s.Label, "the rows as they come") + ", between sampled bounds"
	}
	text := "by hash of " + cmp.Or(s.Label, "the key")
	split := s.SplitKeys()
	hot := figure.Count(float64(split), true, "hot key")
	if len(job.Inputs[0].Keys) == 0 {
		text, hot = "no key", "rows"
	}
	switch {
	case split > 0 && job.ReduceJoin() != nil:
		text += "; " + hot + " spread, with partners copied"
	case split > 0 && len(s.Salt) > 0:
		text += "; " + hot + " salted by a hash of " + cmp.Or(s.SaltLabel, "the distinct values")
	case split > 0:
		text += "; " + hot + " salted by row number"
	}
	if warm := len(s.Placed) - split; warm > 0 {
		text += "; " + figure.Count(float64(warm), true, "warm key") + " placed by load"
	}
	if s.Loose > 0 {
		text += "; the rest dealt once counted"
	}
	return text
}
