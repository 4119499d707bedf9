package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// listings are what SHOW lists by name, and so can match with a pattern.
var listings = []string{"databases", "schemas", "tables", "views", "functions"}

type showRule struct {
	Pos  lexer.Position
	All  bool        `parser:"'SHOW' @'ALL'?"`
	What *dottedRule `parser:"@@?"`
	In   *dottedRule `parser:"(('IN' | 'FROM') @@)?"`
	Like *labelRule  `parser:"('LIKE' @@ | @@)?"`
}

func (r showRule) build(p *parser) ast.Statement {
	if r.What != nil {
		statement := show(at(r.Pos), r.What.build(p))
		if r.In != nil {
			statement.In = r.In.build(p)
		}
		if r.In != nil && statement.What.Text != "tables" && statement.What.Text != "views" {
			p.fail(statement.In.Pos, "only SHOW TABLES and SHOW VIEWS take a database")
		}
		if r.Like != nil && !slices.Contains(listings, statement.What.Text) {
			p.fail(statement.What.Pos, "this SHOW is not supported; mrq shows DATABASES, TABLES, VIEWS, PARTITIONS, "+
				"COLUMNS, CREATE TABLE, TBLPROPERTIES, FUNCTIONS and settings")
		} else if r.Like != nil {
			statement.Like = new(p.text(r.Like.Token))
		}
		return statement
	}
	if !r.All {
		p.unexpected(p.peek(), "TABLES, SETTINGS or the name of a setting")
	}
	return showSettings(at(r.Pos))
}

func show(pos ast.Pos, what ast.Name) *ast.Show {
	what.Text = strings.ToLower(what.Text)
	return &ast.Show{Pos: pos, What: what}
}

func showSettings(pos ast.Pos) *ast.Show { return show(pos, ast.Name{Pos: pos, Text: "settings"}) }

func (p *parser) setStatement() ast.Statement {
	switch {
	case p.ahead(1).Value == "VARIABLE" && scan.IsName(p.ahead(2)) && p.ahead(2).Value != "TO":
		return read[variableRule](p)
	case p.sees("SET", "TIME", "ZONE"):
		return read[timeZoneRule](p)
	case p.sees("SET"):
		return read[assignmentRule](p)
	}
	return read[resetRule](p)
}

type variableRule struct {
	Pos   lexer.Position
	Name  nameRule `parser:"( 'SET' 'VARIABLE' @@ ('=' | 'TO')"`
	Value ast.Expr `parser:"  @@"`
	Reset nameRule `parser:"| 'RESET' 'VARIABLE' @@ )"`
}

func (r variableRule) build(p *parser) ast.Statement {
	name := r.Name
	if r.Value == nil {
		name = r.Reset
	}
	return &ast.SetVariable{Pos: at(r.Pos), Name: lowered(name.build(p)), Value: r.Value}
}

type timeZoneRule struct {
	Pos  lexer.Position
	Zone atomRule `parser:"'SET' 'TIME' 'ZONE' @@"`
}

func (r timeZoneRule) build(p *parser) ast.Statement {
	return &ast.Set{Pos: at(r.Pos), Name: ast.Name{Pos: at(r.Pos), Text: "timezone"}, Value: r.Zone.build(p)}
}

// assignmentRule takes the rest of the statement as the value, so 128MB and /tmp/spill need no quotes.
type assignmentRule struct {
	Pos     lexer.Position
	Name    *settingRule  `parser:"'SET' ( @@"`
	Assigns bool          `parser:"  ( @('=' | 'TO')"`
	Value   []lexer.Token `parser:"    @(~';'+)? )? )?"`
}

func (r assignmentRule) build(p *parser) ast.Statement {
	switch {
	case r.Name == nil:
		return showSettings(at(r.Pos))
	case !r.Assigns && p.peek().EOF():
		return show(at(r.Pos), r.Name.build(p))
	case !r.Assigns:
		p.unexpected(p.peek(), `"="`)
	case len(r.Value) > 0:
		set := &ast.Set{Pos: at(r.Pos), Name: r.Name.build(p), Value: p.verbatim(r.Value)}
		if only := r.Value[0]; len(r.Value) == 1 && only.Type == scan.String &&
			(p.source.Hive || strings.Contains(set.Name.Text, ":")) {
			set.Quoted = p.source.Script[only.Pos.Offset:scan.End(only)]
		}
		return set
	case !p.source.Hive:
		p.unexpected(p.peek(), "a value")
	}
	return &ast.Set{Pos: at(r.Pos), Name: r.Name.build(p)}
}

// settingRule is a name such as threads, mapreduce.job.reduces or hivevar:day.
type settingRule struct {
	Tokens []lexer.Token `parser:"@((Word | Keyword | Quoted) (('.' | ':' | '-') (Word | Keyword | Reserved | Number))*)"`
}

func (r settingRule) build(p *parser) ast.Name {
	return ast.Name{Pos: at(r.Tokens[0].Pos), Text: p.verbatim(r.Tokens)}
}

type resetRule struct {
	Pos  lexer.Position
	Name settingRule `parser:"'RESET' @@"`
}

func (r resetRule) build(p *parser) ast.Statement {
	return &ast.Reset{Pos: at(r.Pos), Name: r.Name.build(p)}
}
