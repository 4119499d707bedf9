package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"mrq/internal/data/types"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/ast"
	"mrq/parser"
	"mrq/planner"
)

// resolver finds the tables of one query. It opens each once, however often the query names it.
type resolver struct {
	runner   *Runner
	opened   []*opened
	said     []string // notices
	answers  map[ast.Node]planner.Answer
	peeking  bool // see Runner.PeekColumns
	planning int  // the prerequisites that are running
	ranJobs  bool // for a prerequisite
}

// opened is a table of a query, and its definition with whatever reading it has shown.
type opened struct {
	key   string
	def   source.Definition
	table *source.Table // nil if it is to be opened again
}

func (s *Runner) newResolver() *resolver {
	return &resolver{runner: s, answers: map[ast.Node]planner.Answer{}}
}

func (c *resolver) open(ctx context.Context, def source.Definition) (_ *source.Table, err error) {
	if c.peeking && def.Partitions == nil && !isAtHand(def) {
		return nil, fmt.Errorf("%s is not a local file, so only a statement reads it; DESCRIBE shows its columns",
			def.Location)
	}
	key := fmt.Sprintf("%q %q %v %#v %q", def.Name, def.Locations(), def.Bare, def.Options, def.Partitions)
	i := slices.IndexFunc(c.opened, func(o *opened) bool { return o.key == key })
	if i < 0 {
		i, c.opened = len(c.opened), append(c.opened, &opened{key: key, def: def})
	}
	entry := c.opened[i]
	if entry.table == nil {
		var doubts []string
		entry.table, err = format.Open(ctx, entry.def, func(notice string) { doubts = append(doubts, notice) })
		c.notifyAll(slices.DeleteFunc(doubts, func(notice string) bool { return c.repeats(notice, entry.table) }))
	}
	return entry.table, err
}

// doubt is a notice of how a table was inferred, and the first of the files that it had then.
type doubt struct{ notice, path, version string }

// repeats reports whether the session has given a notice about the same file before, and notes that it has.
func (c *resolver) repeats(notice string, t *source.Table) bool {
	if c.peeking || t == nil || len(t.Files) == 0 {
		return false
	}
	d := doubt{notice, t.Files[0].Path, t.Files[0].Version}
	told := c.runner.told[d]
	c.runner.told[d] = true
	return told
}

func (c *resolver) Table(ctx context.Context, name, home string) (*source.Table, error) {
	s := c.runner
	declared, err := s.catalog.Resolve(ctx, name, home)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		return c.openDeclared(ctx, declared)
	}
	table, err := c.open(ctx, source.Definition{Name: name, Location: name, Dirs: s.dirs(), Bare: true})
	if !errors.Is(err, format.ErrNotFound) {
		return table, err
	}
	if err := s.checkUnambiguous(ctx, name); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("unknown table %s: it is not declared, and no file has that name%s",
		name, suggest.Hint(name, append(s.catalog.Names(ctx), format.Names(s.dirs())...)))
}

// checkUnambiguous explains a name that stands for nothing because several other databases have it.
func (s *Runner) checkUnambiguous(ctx context.Context, name string) error {
	namesakes, err := s.catalog.Namesakes(ctx, name)
	if len(namesakes) < 2 {
		return err
	}
	return fmt.Errorf("database %s has no table %s; write %s or %s", s.catalog.Current(), name, namesakes[0].Name,
		namesakes[1].Name)
}

func (c *resolver) Files(ctx context.Context, locations []string, options []source.Option) (*source.Table, error) {
	name := locations[0]
	if len(locations) > 1 {
		name += fmt.Sprintf(" and %d more", len(locations)-1)
	}
	return c.open(ctx, source.Definition{Name: name, Location: locations[0], Others: locations[1:],
		Dirs: c.runner.dirs(), Options: options})
}

func (c *resolver) Declared(ctx context.Context, name, home string) (ok bool, view *ast.CreateAs) {
	table, _ := c.runner.catalog.Resolve(ctx, name, home) // Table is asked next, and reports any failure
	if table == nil {
		return false, nil
	}
	return true, table.View
}

func (c *resolver) CurrentDatabase() string { return c.runner.catalog.Current() }

// TimeZone returns the value of timezone.
func (c *resolver) TimeZone() string { return c.runner.settings.Zone() }

// definitions keeps the tree of each function's definition that has been used.
var definitions sync.Map

func (*resolver) Definition(sql string) (ast.Expr, error) {
	if tree, ok := definitions.Load(sql); ok {
		return tree.(ast.Expr), nil
	}
	statement, _, err := parser.Parse("SELECT "+sql, 0, parser.Standard)
	if err != nil {
		return nil, err
	}
	tree := statement.(*ast.Query).Body.(*ast.Select).Items[0].Expr
	definitions.Store(sql, tree)
	return tree, nil
}

func (*resolver) HiveType(text string) (types.Type, error) {
	t, _, err := recordParser{}.Type(text)
	return t, err
}

// prepare plans a query, with all that earlier ones in c have shown of the tables.
func (c *resolver) prepare(ctx context.Context, query *ast.Query) (*Result, error) {
	return c.prepareBy(ctx, func(ctx context.Context, resources budget.Resources) (*plan.Plan, error) {
		if err := c.runPrerequisites(ctx, &ast.Derived{Query: query}); err != nil {
			return nil, err
		}
		return planner.Plan(ctx, query, c, c.runner.settings, resources)
	})
}

// prepareTargets is prepare for the queries of a statement that writes.
func (c *resolver) prepareTargets(ctx context.Context, targets []planner.Target) (*Result, error) {
	return c.prepareBy(ctx, func(ctx context.Context, resources budget.Resources) (*plan.Plan, error) {
		for _, target := range targets {
			if err := c.runPrerequisites(ctx, &ast.Derived{Query: target.Query}); err != nil {
				return nil, err
			}
		}
		return planner.PlanTargets(ctx, targets, c, c.runner.settings, resources)
	})
}

// planning is one attempt to plan a statement. It is made again when more is known of the tables.
type planning func(context.Context, budget.Resources) (*plan.Plan, error)

func (c *resolver) prepareBy(ctx context.Context, attempt planning) (*Result, error) {
	p, err := c.plan(ctx, attempt)
	if err != nil {
		return nil, err
	}
	return &Result{runner: c.runner, columns: p.Columns, plan: p, resolver: c, planning: attempt}, nil
}

// plan plans a statement, and gives the notices of the plan and of the columns that it reads.
func (c *resolver) plan(ctx context.Context, attempt planning) (p *plan.Plan, err error) {
	resources, err := c.runner.executor.Ready(ctx, c.runner.settings)
	if err != nil {
		return nil, err
	}
	p, err = attempt(ctx, resources)
	for c.mayFindKey(err) {
		p, err = attempt(ctx, resources)
	}
	if err != nil {
		c.explainTypes(err)
		return nil, err
	}
	c.notifyAll(p.Notes)
	for _, job := range p.Jobs {
		job.EachInput(func(input *plan.Input) {
			if input.Scan != nil {
				c.notifyAll(format.ColumnNotices(input.Scan.Table, input.Scan.Columns))
			}
		})
	}
	return p, nil
}

// describe returns the columns of an item of FROM, and its files if it is not a subquery.
func (c *resolver) describe(
	ctx context.Context, item ast.Table,
) (columns []types.Column, table *source.Table, err error) {
	if err := c.runPrerequisites(ctx, item); err != nil {
		return nil, nil, err
	}
	for {
		columns, table, err = planner.Describe(ctx, item, c)
		if !c.mayFindKey(err) {
			return columns, table, err
		}
	}
}

// explainTypes says why columns are TEXT, if that is what the query failed over.
func (c *resolver) explainTypes(err error) {
	failure, ok := errors.AsType[*ast.Error](err)
	if !ok || !slices.Contains(failure.Mismatched, types.Text) {
		return
	}
	for _, entry := range c.opened {
		if t := entry.table; t != nil {
			c.notifyAll(format.ColumnNotices(t, plan.Positions(0, t.Stored())))
		}
	}
}

func (c *resolver) notifyAll(notices []string) {
	for _, notice := range notices {
		c.notify(notice)
	}
}

// notify says each thing once, however often the query is planned.
func (c *resolver) notify(notice string) {
	if !c.peeking && !slices.Contains(c.said, notice) {
		c.said = append(c.said, notice)
		c.runner.notify(notice)
	}
}
