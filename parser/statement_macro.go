package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
)

// macroStatement reads CREATE or DROP TEMPORARY MACRO. It returns nil for any other statement.
func (p *parser) macroStatement() ast.Statement {
	switch {
	case p.sees("CREATE", "TEMPORARY", "MACRO"):
		return read[createMacroRule](p)
	case p.sees("DROP", "TEMPORARY", "MACRO"):
		return read[dropMacroRule](p)
	}
	return nil
}

type createMacroRule struct {
	Pos        lexer.Position
	Name       nameRule        `parser:"'CREATE' 'TEMPORARY' 'MACRO' @@"`
	Parameters []parameterRule `parser:"'(' (')' | @@ (',' @@)* ')')"`
	Body       ast.Expr        `parser:"@@"`
}

func (r createMacroRule) build(p *parser) ast.Statement {
	macro := ast.Macro{
		Name: lowered(r.Name.build(p)), Parameters: buildAll(p, r.Parameters), Body: r.Body, Hive: p.source.Hive,
	}
	p.refusePlaceholders("a macro")
	named := map[string]bool{}
	for _, parameter := range macro.Parameters {
		name := lowered(parameter.Name)
		if named[name.Text] {
			p.fail(name.Pos, "the macro has two parameters named %s", name.Text)
		}
		named[name.Text] = true
	}
	return &ast.CreateMacro{Pos: at(r.Pos), Macro: macro}
}

type parameterRule struct {
	Name nameRule `parser:"@@"`
	Type typeName `parser:"((?! ',' | ')') @@)?"`
}

func (r parameterRule) build(p *parser) ast.ColumnDef {
	name := r.Name.build(p)
	t, ok := r.Type.(declaredType)
	if !ok {
		p.fail(name.Pos, "parameter %s needs a type, such as STRING or BIGINT", name.Text)
	}
	return ast.ColumnDef{Name: name, Type: t.Type, Width: t.width}
}

type dropMacroRule struct {
	Pos      lexer.Position
	IfExists bool     `parser:"'DROP' 'TEMPORARY' 'MACRO' ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     nameRule `parser:"@@"`
}

func (r dropMacroRule) build(p *parser) ast.Statement {
	return &ast.DropMacro{Pos: at(r.Pos), Name: lowered(r.Name.build(p)), IfExists: r.IfExists}
}

func lowered(name ast.Name) ast.Name {
	return ast.Name{Pos: name.Pos, Text: strings.ToLower(name.Text)}
}
