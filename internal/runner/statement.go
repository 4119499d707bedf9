package runner

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"mrq/internal/report/fault"
	"mrq/internal/sql/ast"
	"mrq/parser"
)

// Statement is one parsed statement.
type Statement struct {
	runner *Runner
	tree   ast.Statement
	script string

	// Bind reads the statement again, from the same place and in the same dialect.
	from    ast.Pos
	dialect parser.Dialect
	unbound []ast.Placeholder // each is a NULL in the tree, so the statement can't run while there are any
}

// Parse checks the syntax of one statement. It looks at no table.
func (s *Runner) Parse(sql string) (*Statement, error) {
	var only *Statement
	for statement, err := range s.Statements(sql) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, statement.refuse("this is a second statement; Exec runs a script, if it is given no values")
		}
		only = statement
	}
	if only == nil {
		return nil, errors.New("there is no statement")
	}
	return only, nil
}

// Exec runs the statements of a script, and stops at the first that fails. Arguments go with one statement only, so
// that all of them are checked before anything is changed.
func (s *Runner) Exec(ctx context.Context, script string, arguments []Argument) (err error) {
	defer fault.Catch(&err)
	if len(arguments) > 0 {
		statement, err := s.ParseWith(script, arguments)
		if err != nil {
			return err
		}
		return statement.Exec(ctx)
	}
	for statement, err := range s.Statements(script) {
		if err != nil {
			return err
		}
		if err := statement.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Statements parses a script. Each statement is read only once the one before has been handled, since that may
// change the dialect or the variables. A source statement gives those of its file. The first error ends the sequence.
func (s *Runner) Statements(script string) iter.Seq2[*Statement, error] {
	return func(yield func(*Statement, error) bool) { s.yieldStatements(script, 0, yield) }
}

// yieldStatements reports whether to go on.
func (s *Runner) yieldStatements(script string, depth int, yield func(*Statement, error) bool) bool {
	for from := ast.Pos(0); ; {
		statement := &Statement{runner: s, from: from, dialect: s.dialect()}
		var sourced string
		var err error
		if script, err = s.substituted(script, from); err == nil {
			statement.script = script
			statement.tree, from, err = parser.ParseWith(script, from, statement.dialect, statement.leaveUnbound)
		}
		source, isSource := statement.tree.(*ast.Source)
		if isSource && err == nil {
			sourced, err = s.readSource(source, depth)
		}
		switch {
		case err != nil:
			yield(nil, placed(err, script))
			return false
		case statement.tree == nil:
			return true
		case isSource && !s.yieldStatements(sourced, depth+1, yield):
			return false
		case !isSource && !yield(statement, nil):
			return false
		}
	}
}

// Prepare carries out a statement that gives no rows, such as SET, and plans one that does.
func (st *Statement) Prepare(ctx context.Context) (result *Result, err error) {
	s := st.runner
	if err := cmp.Or(s.checkIdle(ctx), st.checkBound()); err != nil {
		return nil, err
	}
	defer func() {
		if result == nil || result.resolver == nil { // no table is left to read
			s.catalog.Release()
		}
	}()
	defer fault.Catch(&err)
	result, err = s.prepare(ctx, st.tree)
	for err != nil && s.catalog.IsOutdated() && ctx.Err() == nil {
		result, err = s.prepare(ctx, st.tree)
	}
	if err != nil {
		return nil, placed(err, st.script)
	}
	result.script = st.script
	return result, nil
}

// Exec carries out the statement, and drops any rows.
func (st *Statement) Exec(ctx context.Context) (err error) {
	defer fault.Catch(&err)
	result, err := st.Prepare(ctx)
	if err != nil {
		return err
	}
	return result.Drain(ctx)
}

// PrepareQuery is Prepare for a statement that must be a query.
func (st *Statement) PrepareQuery(ctx context.Context) (*Result, error) {
	if _, ok := st.tree.(*ast.Query); !ok {
		return nil, st.refuse("only a query has a plan; Exec or Query runs this statement")
	}
	return st.Prepare(ctx)
}

// PrepareRows is Prepare for a statement that must give rows. The text of EXPLAIN becomes the one value of one row.
func (st *Statement) PrepareRows(ctx context.Context) (*Result, error) {
	if !st.GivesRows() {
		return nil, st.refuse("this statement gives no rows; Exec runs it")
	}
	result, err := st.Prepare(ctx)
	if err == nil && result.text != "" {
		result = st.runner.listing([]string{"plan"}, [][]string{{result.text}})
	}
	return result, err
}

// GivesRows reports whether PrepareRows takes the statement.
func (st *Statement) GivesRows() bool {
	switch tree := st.tree.(type) {
	case *ast.Query, *ast.Explain, *ast.Show, *ast.Describe, *ast.Summarize, *ast.ListResources, *ast.Inspect:
		return true
	case *ast.DFS:
		return tree.Words[0] == "-ls" || tree.Words[0] == "-lsr"
	}
	return false
}

// Describes reports whether the statement is a DESCRIBE, whose rows are few and all wanted.
func (st *Statement) Describes() bool {
	_, ok := st.tree.(*ast.Describe)
	return ok
}

func (st *Statement) refuse(reason string) error {
	return placed(ast.Errorf(st.tree.Position(), "%s", reason), st.script)
}

func (s *Runner) prepare(ctx context.Context, tree ast.Statement) (*Result, error) {
	// These need no catalog, so that they can replace one that is out of reach.
	switch tree := tree.(type) {
	case *ast.Set:
		s.catalog.Begin()
		return &Result{}, s.assign(ctx, tree.Name, tree.Value, cmp.Or(tree.Quoted, tree.Value))
	case *ast.Reset:
		s.catalog.Begin()
		return &Result{}, s.assign(ctx, tree.Name, "auto", "auto")
	}
	if err := s.begin(ctx); err != nil {
		return nil, err
	}
	switch tree := tree.(type) {
	case *ast.Query:
		return s.query(ctx, tree)
	case *ast.Explain:
		return s.explain(ctx, tree)
	case *ast.Copy:
		return &Result{}, s.copy(ctx, tree)
	case *ast.Show:
		return s.show(ctx, tree)
	case *ast.Describe:
		return s.newResolver().listColumns(ctx, tree)
	case *ast.Summarize:
		return s.newResolver().summarize(ctx, tree)
	case *ast.CreateTable:
		return &Result{}, s.create(ctx, tree)
	case *ast.CreateAs:
		return &Result{}, s.createAs(ctx, tree)
	case *ast.Insert:
		return &Result{}, s.insert(ctx, tree)
	case *ast.MultiInsert:
		return &Result{}, s.insert(ctx, tree.Inserts...)
	case *ast.Load:
		return &Result{}, s.load(ctx, tree)
	case *ast.Truncate:
		return &Result{}, s.truncate(ctx, tree)
	case *ast.Alter:
		return &Result{}, s.alter(ctx, tree)
	case *ast.AlterDatabase:
		return &Result{}, s.alterDatabase(ctx, tree)
	case *ast.Inspect:
		return s.inspect(ctx, tree)
	case *ast.Repair:
		return &Result{}, s.repair(ctx, tree)
	case *ast.ChangeResources:
		return &Result{}, s.changeResources(ctx, tree)
	case *ast.ListResources:
		return s.listResources(tree), nil
	case *ast.DFS:
		return s.dfs(ctx, tree)
	case *ast.CreateMacro:
		return &Result{}, s.createMacro(ctx, tree)
	case *ast.SetVariable:
		return &Result{}, s.setVariable(ctx, tree)
	case *ast.DropMacro:
		return &Result{}, s.dropMacro(tree)
	case *ast.Ignored:
		s.notify(tree.Notice)
		return &Result{}, nil
	case *ast.Use:
		return &Result{}, s.use(ctx, tree.Database)
	case *ast.CreateDatabase:
		return &Result{}, s.createDatabase(ctx, tree)
	case *ast.DropDatabase:
		return &Result{}, s.dropDatabase(ctx, tree)
	case *ast.Drop:
		return &Result{}, s.drop(ctx, tree)
	}
	return nil, ast.Errorf(tree.Position(), "this statement is not supported")
}
