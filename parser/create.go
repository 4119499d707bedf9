package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/ast"
	"mrq/internal/types"
)

type createRule struct {
	Pos         lexer.Position
	OrReplace   bool         `parser:"'CREATE' (@'OR' 'REPLACE')?"`
	Temp        bool         `parser:"@('TEMP' | 'TEMPORARY')? 'EXTERNAL'?"`
	Kind        string       `parser:"@('TABLE' | 'VIEW')"`
	IfNotExists bool         `parser:"((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        dottedRule   `parser:"@@"`
	Columns     []columnRule `parser:"('(' @@ (',' @@)* ')')?"`
	Location    *stringRule  `parser:"( 'LOCATION' @@"`
	Options     *optionsRule `parser:"| 'OPTIONS' @@ )*"`
	Query       nestedQuery  `parser:"('AS' @@)?"`
}

func (r createRule) build(p *parser) ast.Statement {
	creation := ast.Creation{Pos: at(r.Pos), Name: r.Name.build(p), OrReplace: r.OrReplace, IfNotExists: r.IfNotExists, Temp: r.Temp}
	if r.Query != nil {
		return r.createAs(p, creation)
	}
	if r.Kind == "VIEW" {
		p.unexpected(p.peek(), "AS")
	} else if r.Location == nil {
		p.unexpected(p.peek(), "LOCATION 'path' or AS SELECT")
	}
	return &ast.CreateTable{Creation: creation, Columns: buildAll(p, r.Columns), Location: r.Location.build(p), Options: r.Options.build(p)}
}

func (r createRule) createAs(p *parser, creation ast.Creation) ast.Statement {
	if r.Location != nil || r.Options != nil {
		p.fail(creation.Pos, "CREATE %s ... AS takes no LOCATION or OPTIONS; to write files, use COPY", r.Kind)
	}
	create := &ast.CreateAs{Creation: creation, View: r.Kind == "VIEW", Query: r.Query.(*ast.Query)}
	for _, column := range r.Columns {
		name := column.Name.build(p)
		if column.Type != nil {
			p.fail(name.Pos, "the query decides the type of %s; use CAST there", name.Text)
		}
		create.Columns = append(create.Columns, name)
	}
	return create
}

type columnRule struct {
	Name labelRule `parser:"@@"`
	Type typeName  `parser:"((?! ',' | ')' | 'COMMENT') @@)? ('COMMENT' String)?"`
}

func (r columnRule) build(p *parser) ast.ColumnDef {
	name := r.Name.build(p)
	t, ok := r.Type.(types.Type)
	if !ok {
		p.fail(name.Pos, "column %s needs a type, such as TEXT or BIGINT", name.Text)
	}
	return ast.ColumnDef{Name: name, Type: t}
}

type dropRule struct {
	Pos      lexer.Position
	Kind     string     `parser:"'DROP' @('TABLE' | 'VIEW')"`
	IfExists bool       `parser:"((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     dottedRule `parser:"@@"`
}

func (r dropRule) build(p *parser) ast.Statement {
	return &ast.Drop{Pos: at(r.Pos), Name: r.Name.build(p), View: r.Kind == "VIEW", IfExists: r.IfExists}
}
