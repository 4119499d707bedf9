package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
)

// statementWords is what a misspelt first word is compared with.
var statementWords = []string{
	"SELECT", "WITH", "VALUES", "EXPLAIN", "DESCRIBE", "SUMMARIZE", "SHOW", "SET", "RESET", "CREATE", "DROP",
	"COPY", "INSERT", "ALTER", "LOAD", "TRUNCATE",
}

// statement picks a grammar by the first word, so that only the grammars in use are ever built.
func (p *parser) statement() ast.Statement {
	if ignored := p.ignoredStatement(); ignored != nil {
		return ignored
	}
	if resources := p.resourceStatement(); resources != nil {
		return resources
	}
	if macro := p.macroStatement(); macro != nil {
		return macro
	}
	switch p.peek().Value {
	case "SELECT", "VALUES", "(", "TABLE", "PIVOT", "UNPIVOT", "MAP", "REDUCE":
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
		return p.alter()
	case "LOAD":
		return read[loadRule](p)
	case "TRUNCATE":
		return read[truncateRule](p)
	case "SOURCE":
		return p.sourceStatement()
	case "DFS":
		return p.dfsStatement()
	case "EXPLAIN":
		return p.explain()
	case "SUMMARIZE":
		return read[describeRule](p)
	case "DESCRIBE", "DESC":
		return p.describeStatement()
	case "SHOW":
		return p.showStatement()
	case "SET", "RESET":
		return p.setStatement()
	case "USE":
		return read[useRule](p)
	case "CREATE":
		if p.namesDatabase() {
			return read[createDatabaseRule](p)
		}
		p.refuseOtherObjects()
		return read[createRule](p)
	case "DROP":
		if p.namesDatabase() {
			return read[dropDatabaseRule](p)
		}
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
	case "EXPLAIN", "DESCRIBE", "DESC", "SHOW", "SET", "RESET", "DROP", "USE":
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
	if r.Summarize {
		return &ast.Summarize{Pos: at(r.Pos), Table: r.table(p)}
	}
	return &ast.Describe{Pos: at(r.Pos), Table: r.table(p)}
}

func (r describeRule) table(p *parser) ast.Table {
	if r.Source != nil {
		return r.Source.build(p)
	}
	return &ast.Derived{Pos: r.Query.Position(), Query: r.Query.(*ast.Query)}
}
