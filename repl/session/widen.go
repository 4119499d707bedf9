package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/format"
	"mrq/internal/plan"
	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/planner"
)

// Read plans the query again for as long as reading it widens a column: see backstage.Result.
func (r *outcome) Read(ctx context.Context, read func() error, undo func() bool) error {
	for {
		err := read()
		misfit, ok := errors.AsType[*source.Misfit](err)
		if !ok || r.catalog == nil {
			return err
		}
		if !undo() || !r.catalog.learn(misfit) {
			return &InferenceError{Declaration: r.catalog.declaration(misfit), cause: misfit.Cause}
		}
		if r.plan, err = r.catalog.plan(ctx); err != nil && r.script != "" {
			return placed(err, r.script)
		} else if err != nil {
			return err
		}
		r.columns = r.plan.Columns
	}
}

// mayFindKey reports whether to bind again: a column that no table has may be a JSON key that no sample had.
func (c *catalog) mayFindKey(err error) bool {
	fault, ok := errors.AsType[*ast.Error](err)
	return ok && fault.UnknownColumn != "" && c.searchKeys(fault.UnknownColumn)
}

// plan plans c's query.
func (c *catalog) plan(ctx context.Context) (*plan.Plan, error) {
	options, err := c.session.executor.Ready(ctx, c.session.settings)
	if err != nil {
		return nil, err
	}
	for {
		p, err := planner.Plan(ctx, c.query, c, options)
		if c.mayFindKey(err) {
			continue
		}
		if err != nil {
			c.explainTypes(err)
			return nil, err
		}
		c.notifyAll(p.Notes)
		for _, job := range p.Jobs {
			for _, input := range job.Inputs {
				if input.Scan != nil {
					c.notifyAll(format.Caveats(input.Scan.Table, input.Scan.Columns))
				}
			}
		}
		return p, nil
	}
}

// explainTypes says why columns are TEXT, if that is what the query failed over.
func (c *catalog) explainTypes(err error) {
	for _, entry := range c.opened {
		if t := entry.table; t != nil && strings.Contains(err.Error(), types.Text.String()) {
			c.notifyAll(format.Caveats(t, plan.Positions(0, t.Stored())))
		}
	}
}

func (c *catalog) notifyAll(notices []string) {
	for _, notice := range notices {
		c.notify(notice)
	}
}

// notify says each thing once, however often the query is planned.
func (c *catalog) notify(notice string) {
	if !c.glance && !slices.Contains(c.said, notice) {
		c.said = append(c.said, notice)
		c.session.notify(notice)
	}
}

// revise has the tables of some name opened again, from changed definitions. It reports whether any did change.
func (c *catalog) revise(name string, change func(source.Definition) source.Definition) (changed bool) {
	for _, entry := range c.opened {
		if entry.table != nil && entry.table.Name == name {
			old := entry.def
			entry.def, entry.table = change(old), nil
			changed = changed || entry.def.SearchKeys != old.SearchKeys ||
				slices.ContainsFunc(entry.def.Widened, func(w types.Column) bool { return !slices.Contains(old.Widened, w) })
		}
	}
	return changed
}

func (c *catalog) learn(misfit *source.Misfit) bool {
	remedy := "reading it as " + misfit.Wider.Type.String()
	if misfit.NewKey {
		remedy = "searching the table for all of its keys"
	}
	c.notify(fmt.Sprintf("%v; %s, and starting again", misfit.Cause, remedy))
	return c.revise(misfit.Table.Name, misfit.Widen)
}

func (c *catalog) searchKeys(column string) (searching bool) {
	for _, entry := range c.opened {
		if table := entry.table; table != nil && table.SampledKeys {
			c.notify(fmt.Sprintf("%s: the sample has no key %s; searching the whole table for it", table.Name, column))
			searching = c.revise(table.Name, (&source.Misfit{NewKey: true}).Widen) || searching
		}
	}
	return searching
}

// declaration spells the statement that declares a table as it was inferred, but for the misfit.
func (c *catalog) declaration(misfit *source.Misfit) string {
	t, def := misfit.Table, source.Definition{}
	for _, entry := range c.opened {
		if entry.def.Name == t.Name {
			def = entry.def
		}
	}
	columns := slices.Clone(t.Columns[:t.Stored()+len(t.Options.PartitionBy)])
	if i := slices.IndexFunc(columns, func(c types.Column) bool { return c.Name == misfit.Wider.Name }); i >= 0 {
		columns[i] = misfit.Wider
	} else {
		columns = slices.Insert(columns, t.Stored(), misfit.Wider)
	}
	var list, options []string
	for _, column := range columns {
		list = append(list, ast.Format(&ast.Column{Name: column.Name})+" "+column.Type.String())
	}
	for _, option := range def.Options {
		options = append(options, option.Name+" = "+types.TextValue(option.Value).SQL())
	}
	name, location := def.Name, def.Location
	if name == location && !def.Bare {
		name = "t"
	}
	if def.Bare && len(t.Files) == 1 {
		location = t.Files[0].Path
	}
	text := fmt.Sprintf("CREATE OR REPLACE EXTERNAL TABLE %s (%s) LOCATION %s",
		ast.Format(&ast.Column{Name: name}), strings.Join(list, ", "), types.TextValue(location).SQL())
	if options != nil {
		text += " OPTIONS (" + strings.Join(options, ", ") + ")"
	}
	return text + ";"
}
