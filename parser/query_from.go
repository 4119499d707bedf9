package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

type fromRule struct {
	Tables tablesRule `parser:"'FROM' @@"`
}

func (r fromRule) build(p *parser) ast.Table { return r.Tables.build(p) }

// tablesRule is a list with commas, which bind less tightly than JOIN.
type tablesRule struct {
	Tables []joinedRule `parser:"@@ (',' @@)*"`
}

func (r tablesRule) build(p *parser) ast.Table {
	table := r.Tables[0].build(p)
	for _, right := range r.Tables[1:] {
		p.countJoin(at(right.Pos))
		table = &ast.Join{Pos: at(right.Pos), Kind: ast.CrossJoin, Left: table, Right: right.build(p)}
	}
	return table
}

type lateralViewRule struct {
	Pos      lexer.Position
	Outer    bool        `parser:"'LATERAL' 'VIEW' @'OUTER'?"`
	Function nameRule    `parser:"@@"`
	Args     []ast.Expr  `parser:"'(' @@ (',' @@)* ')'"`
	Table    lexer.Token `parser:"@(Word | Quoted)?"`
	Columns  []nameRule  `parser:"('AS' @@ (',' @@)*)?"`
}

func applyLateralViews(p *parser, table ast.Table, views []lateralViewRule) ast.Table {
	for _, r := range views {
		function := r.Function.build(p)
		view := &ast.LateralView{
			Pos: at(r.Pos), Input: table, Outer: r.Outer,
			Call:  call(function.Pos, strings.ToLower(function.Text), r.Args...),
			Alias: ast.Alias{Columns: buildAll(p, r.Columns)},
		}
		if r.Table.Value != "" {
			view.Alias.Name = p.name(r.Table)
		}
		p.countJoin(view.Pos)
		table = view
	}
	return table
}

type factorRule struct {
	Lateral   bool             `parser:"@'LATERAL'?"`
	Source    sourceRule       `parser:"@@"`
	Numbered  lexer.Token      `parser:"((?= 'WITH' 'ORDINALITY') 'WITH' @'ORDINALITY')?"`
	Alias     *aliasRule       `parser:"( @@"`
	Columns   *namesRule       `parser:"  @@? )?"`
	Reshaping *tableClauseRule `parser:"@@?"`
}

func (r factorRule) build(p *parser) ast.Table {
	table := r.Source.build(p)
	if r.Numbered.Value != "" {
		call, ok := table.(*ast.TableFunction)
		if !ok {
			p.fail(at(r.Numbered.Pos), "WITH ORDINALITY can follow only unnest, range or generate_series")
			return table
		}
		call.Numbered = true
	}
	if r.Source.Joined != nil && r.Alias != nil {
		table = derived(selectAll(at(r.Source.Pos), table))
	}
	if query, ok := table.(*ast.Derived); ok && r.Lateral {
		query.Lateral = true
	}
	if alias := aliasOf(table); r.Alias != nil && alias != nil {
		*alias = ast.Alias{Name: r.Alias.build(p), Columns: r.Columns.build(p)}
	}
	if r.Reshaping != nil {
		return r.Reshaping.of(p, table)
	}
	return table
}

// aliasOf returns the place of a table's alias, or nil for a join.
func aliasOf(table ast.Table) *ast.Alias {
	switch table := table.(type) {
	case *ast.TableName:
		return &table.Alias
	case *ast.TableFunction:
		return &table.Alias
	case *ast.Derived:
		return &table.Alias
	}
	return nil
}

func derived(body ast.Body) *ast.Derived {
	return &ast.Derived{Pos: body.Position(), Query: queryOf(body)}
}

type sourceRule struct {
	Pos    lexer.Position
	Query  nestedQuery    `parser:"  QueryOpen @@ ')'"`
	Joined *tablesRule    `parser:"| '(' @@ ')'"`
	Path   *stringRule    `parser:"| @@"`
	Values *valuesRule    `parser:"| @@"`
	Reader readerCall     `parser:"| @@"`
	Name   *dottedRule    `parser:"| @@"`
	Called bool           `parser:"  ( @'('"`
	Args   []argumentRule `parser:"    (')' | @@ (',' @@)* ')') )?"`
}

// tableArgument is an expression that may have a name, and readerCall a readerRule.
type (
	tableArgument interface{ ast.Expr }
	readerCall    interface{ build(*parser) ast.Table }
)

type argumentRule struct {
	Values *valuesRule   `parser:"  (?= 'VALUES' '(') @@"`
	Expr   tableArgument `parser:"| @@"`
}

// readerRule is a call of a function that reads files, whose options are words and lists and not expressions.
type readerRule struct {
	Pos  lexer.Position
	Name nameRule             `parser:"@@"`
	Args []readerArgumentRule `parser:"'(' (')' | @@ (',' @@)* ')')"`
}

type readerArgumentRule struct {
	Option *optionRule `parser:"  (?= (Word | Keyword | Reserved | Quoted) ('=' | ':=' | '=>')) @@"`
	Expr   ast.Expr    `parser:"| @@"`
}

func (r readerRule) build(p *parser) ast.Table {
	function := &ast.TableFunction{Pos: at(r.Pos), Name: strings.ToLower(r.Name.build(p).Text)}
	for _, arg := range r.Args {
		if arg.Option != nil {
			function.Options = append(function.Options, arg.Option.build(p))
		} else {
			function.Args = append(function.Args, arg.Expr)
		}
	}
	return function
}

// seesReader finds the call of a function that reads files, or of one that is named like them.
func (p *parser) seesReader() bool {
	name := p.peek().Value
	return p.ahead(1).Value == "(" && (strings.HasPrefix(name, "READ_") || name == "PARQUET_SCAN")
}

func (r sourceRule) build(p *parser) ast.Table {
	pos := at(r.Pos)
	switch {
	case r.Query != nil:
		return &ast.Derived{Pos: pos, Query: r.Query.(*ast.Query)}
	case r.Joined != nil:
		return r.Joined.build(p)
	case r.Path != nil:
		return p.noteTable(&ast.TableName{Pos: pos, Name: r.Path.build(p), Path: true, WithFileName: p.mentionsFileName()})
	case r.Values != nil:
		return derived(r.Values.build(p))
	case r.Reader != nil:
		return r.Reader.build(p)
	case !r.Called:
		return p.noteTable(&ast.TableName{Pos: pos, Name: r.Name.build(p).Text, WithFileName: p.mentionsFileName()})
	}
	function := &ast.TableFunction{Pos: pos, Name: strings.ToLower(r.Name.build(p).Text)}
	for _, arg := range r.Args {
		switch {
		case arg.Values != nil && function.Name == "table" && len(r.Args) == 1: // as Hive writes it
			return derived(arg.Values.build(p))
		case arg.Values != nil:
			p.fail(at(arg.Values.Pos), "syntax error: VALUES is no argument; it goes in brackets of its own")
		default:
			function.Args = append(function.Args, arg.Expr)
		}
	}
	if splitter := splitters[function.Name]; splitter != "" {
		function.Name, function.Args = "unnest", []ast.Expr{call(pos, splitter, function.Args...)}
	}
	return function
}

// mentionsFileName reports whether the statement has the name of Hive's virtual column anywhere.
func (p *parser) mentionsFileName() bool {
	if p.hasFileName == nil {
		found := slices.ContainsFunc(p.tokens, func(token lexer.Token) bool {
			return scan.IsName(token) && strings.EqualFold(strings.Trim(token.Value, "`\""), ast.FileNameColumn)
		})
		p.hasFileName = &found
	}
	return *p.hasFileName
}

// tableClauseRule is a clause that makes another table of the one that it follows.
type tableClauseRule struct {
	Sample  *tableSampleRule   `parser:"( @@"`
	Pivot   *pivotClauseRule   `parser:"| @@"`
	Unpivot *unpivotClauseRule `parser:"| @@ )"`
	Alias   *aliasRule         `parser:"((?! 'REPEATABLE') @@)?"`
}

// of applies the clause to a table. The result keeps the table's name, unless it is given another.
func (r tableClauseRule) of(p *parser, table ast.Table) ast.Table {
	if name, ok := table.(*ast.TableName); ok && r.Sample != nil && name.Sample == nil {
		name.Sample = r.Sample.build(p)
		if r.Alias != nil {
			name.Alias.Name = r.Alias.build(p)
		}
		return name
	}
	var reshaped *ast.Derived
	switch {
	case r.Pivot != nil:
		reshaped = derived(r.Pivot.of(p, table))
	case r.Unpivot != nil:
		reshaped = derived(r.Unpivot.of(p, table))
	default:
		rows := selectAll(table.Position(), table)
		rows.Sample = r.Sample.build(p)
		reshaped = derived(rows)
	}
	if alias := aliasOf(table); alias != nil {
		reshaped.Alias.Name = alias.Name
	}
	if name, ok := table.(*ast.TableName); ok && name.Alias.Name.Text == "" {
		reshaped.Alias.Name = ast.Name{Pos: name.Pos, Text: ast.Stem(name.Name)}
	}
	if r.Alias != nil {
		reshaped.Alias.Name = r.Alias.build(p)
	}
	return reshaped
}
