package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
)

// macroStatement reads CREATE or DROP of a macro. It returns nil for any other statement.
func (p *parser) macroStatement() ast.Statement {
	// Hive's functions are Java classes, which are refused by name.
	kind := p.objectKind().Value
	switch isMacro := kind == "MACRO" || kind == "FUNCTION" && !p.source.Hive; {
	case isMacro && p.sees("CREATE") && p.hasParameters():
		return read[createMacroRule](p)
	case isMacro && p.sees("DROP"):
		return read[dropMacroRule](p)
	}
	return nil
}

func (p *parser) hasParameters() bool {
	for i := 1; !p.ahead(i).EOF() && p.ahead(i).Value != "AS"; i++ {
		if p.ahead(i).Value == "(" {
			return true
		}
	}
	return p.objectKind().Value == "MACRO"
}

type createMacroRule struct {
	Pos         lexer.Position
	Replace     bool            `parser:"'CREATE' (@'OR' 'REPLACE')?"`
	Temporary   bool            `parser:"@('TEMPORARY' | 'TEMP')? ('MACRO' | 'FUNCTION')"`
	IfNotExists bool            `parser:"((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        nameRule        `parser:"@@"`
	Forms       []macroFormRule `parser:"@@ (',' @@)*"`
}

func (r createMacroRule) build(p *parser) ast.Statement {
	create := &ast.CreateMacro{Pos: at(r.Pos), Replace: r.Replace, IfNotExists: r.IfNotExists, Temporary: r.Temporary,
		Macro: ast.Macro{Name: lowered(r.Name.build(p)), Forms: buildAll(p, r.Forms), Hive: p.source.Hive}}
	if !r.Forms[0].As {
		create.Replace, create.Macro.Calls = true, map[string]*ast.Macro{}
	}
	p.refusePlaceholders("a macro")
	return create
}

type macroFormRule struct {
	Parameters []parameterRule `parser:"'(' (')' | @@ (',' @@)* ')')"`
	As         bool            `parser:"@'AS'?"`
	Query      nestedQuery     `parser:"( 'TABLE' @@"`
	Body       ast.Expr        `parser:"| @@ )"`
}

func (r macroFormRule) build(p *parser) ast.MacroForm {
	form := ast.MacroForm{Parameters: buildAll(p, r.Parameters), Body: r.Body}
	form.Query, _ = r.Query.(*ast.Query)
	named := map[string]bool{}
	for i, parameter := range form.Parameters {
		switch name := lowered(parameter.Name); {
		case named[name.Text]:
			p.fail(name.Pos, "the macro has two parameters named %s", name.Text)
		case !r.As && parameter.Type == types.Null:
			p.fail(name.Pos, "parameter %s needs a type, such as STRING or BIGINT", parameter.Name.Text)
		case i > 0 && parameter.Otherwise == nil && form.Parameters[i-1].Otherwise != nil:
			p.fail(name.Pos, "parameter %s needs a default, since the one before it has one", name.Text)
		}
		named[strings.ToLower(parameter.Name.Text)] = true
	}
	return form
}

type parameterRule struct {
	Name      nameRule `parser:"@@"`
	Type      typeName `parser:"((?! ',' | ')' | ':=' | '=>') @@)?"`
	Otherwise ast.Expr `parser:"((':=' | '=>') @@)?"`
}

func (r parameterRule) build(p *parser) ast.Parameter {
	t, _ := r.Type.(declaredType)
	return ast.Parameter{ColumnDef: ast.ColumnDef{Name: r.Name.build(p), Type: t.Type, Width: t.width}, Otherwise: r.Otherwise}
}

type dropMacroRule struct {
	Pos      lexer.Position
	IfExists bool     `parser:"'DROP' ('TEMPORARY' | 'TEMP')? ('MACRO' | 'FUNCTION') 'TABLE'? ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     nameRule `parser:"@@"`
}

func (r dropMacroRule) build(p *parser) ast.Statement {
	return &ast.DropMacro{Pos: at(r.Pos), Name: lowered(r.Name.build(p)), IfExists: r.IfExists}
}

func lowered(name ast.Name) ast.Name {
	return ast.Name{Pos: name.Pos, Text: strings.ToLower(name.Text)}
}
