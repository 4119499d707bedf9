package parser

import (
	"cmp"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
	"mrq/internal/sql/limit"
	"mrq/parser/internal/scan"
)

// nestedQuery holds an *ast.Query in a grammar, where a hand-written production must be an
// interface. Every query goes through that production, which counts the depth.
type nestedQuery interface{ ast.Body }

func (p *parser) query() *ast.Query {
	p.queryDepth++
	if p.queryDepth > limit.QueryDepth {
		p.fail(at(p.peek().Pos), "queries are nested more than %d deep", limit.QueryDepth)
		return nil
	}
	query := read[queryRule](p)
	p.queryDepth--
	return query
}

// countJoin keeps the tree shallow. A lateral view or a set operation counts as a join.
func (p *parser) countJoin(pos ast.Pos) {
	p.joins++
	if p.joins > limit.Steps {
		p.err = cmp.Or(p.err, scan.TooManyJoins(pos))
	}
}

type queryRule struct {
	Pos          lexer.Position
	With         *withRule     `parser:"@@?"`
	First        termRule      `parser:"@@"`
	Rest         []setRule     `parser:"@@*"`
	OrderAll     *orderAllRule `parser:"( 'ORDER' 'BY' ( @@"`
	OrderBy      []orderRule   `parser:"               | @@ (',' @@)* ';'? ) )?"`
	ClusterBy    []ast.Expr    `parser:"( 'CLUSTER' 'BY' @@ (',' @@)* )?"`
	DistributeBy []ast.Expr    `parser:"( 'DISTRIBUTE' 'BY' @@ (',' @@)* )?"`
	SortBy       []orderRule   `parser:"( 'SORT' 'BY' @@ (',' @@)* )?"`
	Limits       []limitRule   `parser:"@@*"`
}

func (r queryRule) build(p *parser) *ast.Query {
	q := &ast.Query{Pos: at(r.Pos), With: r.With.build(p), Body: r.body(p), Hive: p.source.Hive}
	q.OrderBy = buildAll(p, r.OrderBy)
	if r.OrderAll != nil {
		q.OrderBy = []ast.Order{r.OrderAll.Direction.of(&ast.Star{Pos: at(r.OrderAll.Pos)})}
	}
	q.DistributeBy, q.SortBy = r.DistributeBy, buildAll(p, r.SortBy)
	if r.ClusterBy != nil && (r.DistributeBy != nil || r.SortBy != nil) {
		p.fail(r.ClusterBy[0].Position(), "CLUSTER BY is DISTRIBUTE BY and SORT BY in one, so it cannot go with either")
	}
	for _, key := range r.ClusterBy {
		q.DistributeBy = append(q.DistributeBy, key)
		q.SortBy = append(q.SortBy, ast.Order{Expr: key})
	}
	for _, clause := range r.Limits {
		clause.addTo(p, q)
	}
	return q
}

// body groups the set operations: INTERSECT first, then the others from left to right.
func (r queryRule) body(p *parser) ast.Body {
	terms := []ast.Body{r.First.build(p)}
	var loose []setRule
	for _, step := range r.Rest {
		right := step.Term.build(p)
		if step.Op == "INTERSECT" {
			terms[len(terms)-1] = step.combine(p, terms[len(terms)-1], right)
		} else {
			terms = append(terms, right)
			loose = append(loose, step)
		}
	}
	body := terms[0]
	for i, step := range loose {
		body = step.combine(p, body, terms[i+1])
	}
	return body
}

type withRule struct {
	Pos       lexer.Position
	Recursive bool      `parser:"'WITH' ((?= 'RECURSIVE' (Word | Keyword | Quoted)) @'RECURSIVE')?"`
	CTEs      []cteRule `parser:"@@ (',' @@)*"`
}

func (r *withRule) build(p *parser) []ast.CTE {
	if r == nil {
		return nil
	}
	with := buildAll(p, r.CTEs)
	for i := range with {
		with[i].Recursive = r.Recursive
	}
	return with
}

type cteRule struct {
	Name    nameRule    `parser:"@@"`
	Columns *namesRule  `parser:"@@? 'AS' ('NOT' 'MATERIALIZED' | 'MATERIALIZED')?"`
	Query   nestedQuery `parser:"'(' @@ ')'"`
}

func (r cteRule) build(p *parser) ast.CTE {
	name := r.Name.build(p)
	p.withNames = append(p.withNames, strings.ToLower(name.Text))
	return ast.CTE{Alias: ast.Alias{Name: name, Columns: r.Columns.build(p)}, Query: r.Query.(*ast.Query)}
}

type termRule struct {
	Select *selectRule `parser:"  @@"`
	Values *valuesRule `parser:"| @@"`
	Query  nestedQuery `parser:"| '(' @@ ')'"`
	Table  tableTerm   `parser:"| @@"`
}

func (r termRule) build(p *parser) ast.Body {
	switch {
	case r.Select != nil:
		return r.Select.build(p)
	case r.Values != nil:
		return r.Values.build(p)
	case r.Table != nil:
		return r.Table.build(p)
	}
	return r.Query
}

// tableTerm and fromClause are grammars of their own, which are large, and so are built only when met.
type (
	tableTerm  interface{ rule[ast.Body] }
	fromClause interface{ rule[ast.Table] }
)

type tableTermRule struct {
	Table   *sourceRule   `parser:"  'TABLE' @@"`
	Pivot   *pivotRule    `parser:"| @@"`
	Unpivot *unpivotRule  `parser:"| @@"`
	Report  *describeRule `parser:"| @@"`
}

func (r tableTermRule) build(p *parser) ast.Body {
	switch {
	case r.Table != nil:
		return selectAll(at(r.Table.Pos), r.Table.build(p))
	case r.Pivot != nil:
		return r.Pivot.build(p)
	case r.Report != nil:
		return &ast.Report{Pos: at(r.Report.Pos), Summarizes: r.Report.Summarize, Table: r.Report.table(p)}
	}
	return r.Unpivot.build(p)
}

type setRule struct {
	Pos    lexer.Position
	Op     string   `parser:"@('UNION' | 'INTERSECT' | 'EXCEPT' | 'MINUS')"`
	All    bool     `parser:"(@'ALL' | 'DISTINCT')?"`
	ByName bool     `parser:"(@'BY' 'NAME')?"`
	Term   termRule `parser:"@@"`
}

// combine adds right to left if that is already a run of this operator, so long runs stay flat.
func (r setRule) combine(p *parser, left, right ast.Body) ast.Body {
	op := ast.SetOp(r.Op)
	if r.Op == "MINUS" {
		op = ast.Except
	}
	if r.ByName && op != ast.Union {
		p.fail(at(r.Pos), "only UNION can be BY NAME")
	}
	run, ok := left.(*ast.SetOperation)
	if !ok || run.Op != op || run.All != r.All || run.ByName != r.ByName {
		run = &ast.SetOperation{Pos: at(r.Pos), Op: op, All: r.All, ByName: r.ByName, Inputs: []ast.Body{left}}
		p.countJoin(run.Pos)
	}
	run.Inputs = append(run.Inputs, right)
	return run
}

type valuesRule struct {
	Pos  lexer.Position
	Rows valueRows `parser:"'VALUES' @@ ';'?"`
}

func (r valuesRule) build(*parser) *ast.Values {
	values := r.Rows.(*ast.Values)
	values.Pos = at(r.Pos)
	return values
}

// valueRows holds an *ast.Values in a grammar. Rows are read by hand, since there may be very many.
type valueRows interface{ ast.Body }

func (p *parser) rows() *ast.Values {
	values := &ast.Values{}
	for more := true; more; more = p.accept(",") {
		pos := at(p.peek().Pos)
		p.expect("(")
		values.Rows = append(values.Rows, p.list())
		p.expect(")")
		if got, want := len(values.Rows[len(values.Rows)-1]), len(values.Rows[0]); got != want {
			p.fail(pos, "the rows of VALUES differ in length: the first has %d and this one %d", want, got)
		}
	}
	return values
}
