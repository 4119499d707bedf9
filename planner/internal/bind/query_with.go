package bind

import (
	"errors"
	"slices"
	"strings"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/planner/internal/logical"
)

// environment is what a query can see beyond its own FROM.
type environment struct {
	withQueries []*namedQuery // the innermost last
	outer       []*scope      // of the enclosing queries, the innermost last
	hive        bool          // the query is written in Hive's dialect
	inView      bool
	// database is where unqualified names are looked for: the database of the enclosing view, or "" for the current
	// one.
	database string
	// inStoredView is set for text that came from a lasting catalog, which the user may never have seen.
	inStoredView bool
	macro        *macroCall // not nil in the body of a macro
}

// namedQuery is a WITH query or a view. It is bound when first used, and then shared by its readers.
type namedQuery struct {
	alias      ast.Alias
	query      *ast.Query
	sees       environment
	isView     bool
	mayRecurse bool
	binding    bool
	shared     *logical.Shared
	bound      relation
}

// within binds a query in another environment.
func (b *binder) within(sees environment, q *ast.Query) (relation, error) {
	defer func(saved environment) { b.environment = saved }(b.environment)
	b.environment = sees
	return b.query(q)
}

// inside returns the environment of a subquery that stands where s is in scope.
func (b *binder) inside(s *scope) environment {
	sees := b.environment
	sees.outer = append(slices.Clip(b.outer), s)
	return sees
}

// declare makes the queries of a WITH visible, each to the queries after it.
func (b *binder) declare(with []ast.CTE) error {
	declared := map[string]bool{}
	b.withQueries = slices.Clip(b.withQueries)
	for _, cte := range with {
		name := foldCase(cte.Alias.Name.Text)
		if declared[name] {
			return ast.Errorf(cte.Alias.Name.Pos, "WITH names %s twice", cte.Alias.Name.Text)
		}
		declared[name] = true
		b.withQueries = append(b.withQueries, b.withQuery(cte))
	}
	return nil
}

// withQuery returns the same WITH query to all the queries of a statement that declare it. One that may refer to an
// enclosing query is not shared, since it has another meaning each time that it is declared.
func (b *binder) withQuery(cte ast.CTE) *namedQuery {
	n := &namedQuery{alias: cte.Alias, query: cte.Query, sees: b.environment, mayRecurse: cte.Recursive}
	if b.sharedWiths == nil || len(b.outer) > 0 || b.macro != nil {
		return n
	}
	if b.sharedWiths[cte.Query] == nil {
		b.sharedWiths[cte.Query] = n
	}
	return b.sharedWiths[cte.Query]
}

func findNamed(list []*namedQuery, name string) *namedQuery {
	for _, n := range slices.Backward(list) {
		if strings.EqualFold(n.alias.Name.Text, name) {
			return n
		}
	}
	return nil
}

// namedQuery returns the WITH query or view that a name stands for, or nil.
func (b *binder) namedQuery(t *ast.TableName) *namedQuery {
	if t.Path {
		return nil
	}
	if n := findNamed(b.withQueries, t.Name); n != nil {
		return n
	}
	_, view := b.catalog.Declared(b.ctx, t.Name, b.database)
	if view != nil && b.views[view] == nil {
		b.views[view] = &namedQuery{
			alias: ast.Alias{Name: view.Name, Columns: view.Columns}, query: view.Query, isView: true,
			sees: environment{inView: true, inStoredView: view.Stored},
		}
	}
	return b.views[view]
}

func (b *binder) readNamed(n *namedQuery, pos ast.Pos) (r relation, err error) {
	if n.binding {
		return r, ast.Errorf(pos, "%s is defined by itself", n.alias.Name.Text)
	}
	if n.shared == nil {
		n.binding = true
		n.bound, err = b.definition(n)
		n.binding = false
		// A view's text is in another script, so its errors are shown where it is used.
		if placed, ok := errors.AsType[*ast.Error](err); ok && n.isView {
			err = &ast.Error{
				Pos: pos, Message: "in view " + n.alias.Name.Text + ": " + placed.Message,
				UnknownColumn: placed.UnknownColumn,
			}
		}
		if err != nil || len(logical.Free(n.bound.node)) > 0 {
			return n.bound, err
		}
		n.shared = &logical.Shared{Root: n.bound.node}
	}
	return b.readShared(n.shared, n.bound), nil
}

// definition binds a WITH query or a view, and gives its columns their names.
func (b *binder) definition(n *namedQuery) (r relation, err error) {
	isLoop := false
	if n.mayRecurse {
		r, isLoop, err = b.recursion(n)
	}
	if err == nil && !isLoop {
		r, err = b.within(n.sees, n.query)
	}
	if err != nil {
		return r, err
	}
	return b.renamed(r, n.alias)
}

func (b *binder) readShared(shared *logical.Shared, r relation) relation {
	rows := shared.Read(b.ids, r.cols)
	for i, col := range rows.Cols {
		b.partitionKeys[col.Column] = b.partitionKeys[r.cols[i].Column]
	}
	b.hiveNames.carry(r.cols, rows.Cols)
	return relation{rows, slices.Clone(rows.Cols)}
}

func (b *binder) renamed(r relation, alias ast.Alias) (relation, error) {
	s, err := aliased(r.cols, "", alias)
	if err != nil {
		return r, err
	}
	var cols []*expr.Expr
	for _, column := range s.columns {
		cols = append(cols, column.reference(""))
	}
	b.hiveNames.carry(r.cols[len(alias.Columns):], cols[len(alias.Columns):])
	return relation{r.node, cols}, nil
}
