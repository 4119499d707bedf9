package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/ast"
	"mrq/parser/internal/scan"
)

// statementWords is what a misspelt first word is compared with.
var statementWords = []string{"SELECT", "WITH", "VALUES", "EXPLAIN", "DESCRIBE", "SUMMARIZE", "SHOW", "SET", "RESET", "CREATE", "DROP", "COPY", "INSERT"}

// statement picks a grammar by the first word, so that only the grammars in use are ever built.
func (p *parser) statement() ast.Statement {
	if ignored := p.housekeeping(); ignored != nil {
		return ignored
	}
	switch p.peek().Value {
	case "SELECT", "VALUES", "(", "TABLE", "PIVOT", "UNPIVOT":
		return p.query()
	case "WITH", "FROM":
		if !p.insertsLater() {
			return p.query()
		}
		return read[insertRule](p)
	case "INSERT":
		return read[insertRule](p)
	case "MSCK":
		return read[repairRule](p)
	case "ALTER":
		if p.altersPartitions() {
			return read[addPartitionRule](p)
		}
	case "EXPLAIN":
		return p.explain()
	case "DESCRIBE", "DESC", "SUMMARIZE":
		return read[describeRule](p)
	case "SHOW":
		if p.accept("SHOW", "COLUMNS", "FROM") || p.accept("SHOW", "COLUMNS", "IN") {
			return &ast.Describe{Pos: at(p.tokens[0].Pos), Table: read[factorRule](p)}
		}
		return read[showRule](p)
	case "SET":
		return read[assignmentRule](p)
	case "RESET":
		return read[resetRule](p)
	case "CREATE":
		p.refuseOtherObjects()
		return read[createRule](p)
	case "DROP":
		return read[dropRule](p)
	case "COPY":
		return read[copyRule](p)
	}
	p.unknownStatement()
	return nil
}

func (p *parser) explain() ast.Statement {
	explain := read[explainRule](p)
	switch first := p.peek(); first.Value {
	case "":
		p.unexpected(first, "a query")
	case "SUMMARIZE":
		p.fail(at(first.Pos), "EXPLAIN takes a query, and SUMMARIZE runs two of its own")
	case "EXPLAIN", "DESCRIBE", "DESC", "SHOW", "SET", "RESET", "DROP":
		p.fail(at(first.Pos), "%s runs no jobs, so there is nothing to explain", first.Value)
	default:
		explain.Statement = p.statement()
	}
	return explain
}

type explainRule struct {
	Pos     lexer.Position
	Analyze bool         `parser:"'EXPLAIN' ( @('ANALYZE' | 'ANALYSE') | 'EXTENDED'"`
	Options *optionsRule `parser:"          | (?! QueryOpen) @@ )?"`
}

func (r explainRule) build(p *parser) *ast.Explain {
	explain := &ast.Explain{Pos: at(r.Pos), Analyze: r.Analyze}
	for _, option := range r.Options.build(p) {
		switch value := strings.ToLower(option.Value); {
		case (option.Name == "analyze" || option.Name == "analyse") && (value == "true" || value == "false"):
			explain.Analyze = value == "true"
		case option.Name == "format" && (value == "json" || value == "text"):
			explain.JSON = value == "json"
		default:
			p.fail(option.Pos, "the options of EXPLAIN are ANALYZE, FORMAT TEXT and FORMAT JSON")
		}
	}
	return explain
}

// describeRule serves SUMMARIZE too, which takes the same tables.
type describeRule struct {
	Pos       lexer.Position
	Summarize bool        `parser:"('DESCRIBE' | 'DESC' | @'SUMMARIZE')"`
	Query     nestedQuery `parser:"( (?= 'SELECT' | 'WITH' | 'FROM' | 'VALUES' | ('PIVOT' | 'UNPIVOT') (Word | String | Quoted | '(')) @@"`
	Source    *factorRule `parser:"| ((?= ('TABLE' | 'FORMATTED' | 'EXTENDED') ~'.') Word)? @@ )"`
}

func (r describeRule) build(p *parser) ast.Statement {
	var table ast.Table
	if r.Source != nil {
		table = r.Source.build(p)
	} else {
		table = &ast.Derived{Pos: r.Query.Position(), Query: r.Query.(*ast.Query)}
	}
	if r.Summarize {
		return &ast.Summarize{Pos: at(r.Pos), Table: table}
	}
	return &ast.Describe{Pos: at(r.Pos), Table: table}
}

type showRule struct {
	Pos  lexer.Position
	All  bool        `parser:"'SHOW' @'ALL'?"`
	What *dottedRule `parser:"@@?"`
}

func (r showRule) build(p *parser) ast.Statement {
	if r.What != nil {
		return show(at(r.Pos), r.What.build(p))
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
		if only := r.Value[0]; len(r.Value) == 1 && only.Type == scan.String && (p.source.Hive || strings.Contains(set.Name.Text, ":")) {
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

type copyRule struct {
	Pos     lexer.Position
	Source  sourceRule       `parser:"'COPY' @@"`
	From    bool             `parser:"('TO' | @'FROM')"`
	Path    stringRule       `parser:"@@"`
	Options *optionsRule     `parser:"('WITH' | 'OPTIONS')? ( @@"`
	Bare    []bareOptionRule `parser:"| @@+ )?"`
}

func (r copyRule) build(p *parser) ast.Statement {
	if r.From {
		p.fail(at(r.Pos), "COPY ... FROM is not supported; %s", unsupportedStatements["LOAD"])
	}
	query, ok := r.Source.Query.(*ast.Query)
	if !ok {
		query = queryOf(selectAll(at(r.Source.Pos), r.Source.build(p)))
	}
	return &ast.Copy{Pos: at(r.Pos), Query: query, Path: r.Path.build(p), Options: append(r.Options.build(p), buildAll(p, r.Bare)...)}
}

// bareOptionRule is one of PostgreSQL's older options of COPY, as in WITH CSV HEADER.
type bareOptionRule struct {
	Name    lexer.Token `parser:"( @('CSV' | 'HEADER')"`
	Setting lexer.Token `parser:"| @('DELIMITER' | 'NULL' | 'QUOTE')"`
	Value   *stringRule `parser:"  'AS'? @@ )"`
}

func (r bareOptionRule) build(p *parser) ast.Option {
	switch r.Name.Value {
	case "CSV":
		return ast.Option{Pos: at(r.Name.Pos), Name: "format", Value: "csv"}
	case "HEADER":
		return ast.Option{Pos: at(r.Name.Pos), Name: "header", Value: "true"}
	}
	return ast.Option{Pos: at(r.Setting.Pos), Name: strings.ToLower(r.Setting.Value), Value: r.Value.build(p)}
}
