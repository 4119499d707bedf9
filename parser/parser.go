// Package parser turns SQL text into a syntax tree, one statement at a time.
//
// Statements and clauses are participle grammars: the structs named ...Rule, each with a method
// that builds its part of the tree. Expressions are read by precedence climbing, which the grammars
// call and which calls them back for subqueries and windows. No rule backtracks, so parsing takes
// linear time, and an error is at the first token that cannot be right.
//
// Package internal/scan cuts the text into tokens. The files here are grouped by prefix:
//
//	parser, state, grammar    the entry points; the cursor over the tokens; the glue to participle
//	statement*                the choice of a statement by its first word, and every statement but a query
//	query*                    WITH, set operations, SELECT and its clauses, PIVOT and UNPIVOT
//	expr*                     operators, literals, calls, predicates, lambdas, intervals and windows
//	names, options, typename  the parts that several statements share
//	errors*                   syntax errors, and what to write instead of syntax that is not supported
//	placeholders              ?, $1 and $name, each of which becomes a constant of the tree
//	variables                 Hive's ${name}, which is replaced before a statement is parsed
package parser

import (
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// Dialect says how to read the few things that Hive spells against the standard.
type Dialect uint8

// The dialects. In Hive, a backslash escapes in a string, and double quotes make a string.
const (
	Standard Dialect = iota
	Hive
)

// Parse reads the first statement of script at or after from, and returns it with the place at
// which to go on. The statement is nil if none is left. Nothing past it is looked at, so it can be
// run, and can change the dialect, before the next is read.
//
// An error is an *ast.Error. Every position counts from the start of script.
func Parse(script string, from ast.Pos, dialect Dialect) (statement ast.Statement, next ast.Pos, err error) {
	return ParseWith(script, from, dialect, nil)
}

// ParseWith is Parse for a statement that may have placeholders. It asks valueOf for the constant that each stands
// for, in the order in which they are written. If valueOf is nil, a placeholder is an error.
func ParseWith(
	script string, from ast.Pos, dialect Dialect, valueOf func(ast.Placeholder) types.Value,
) (statement ast.Statement, next ast.Pos, err error) {
	for next = from; int(next) < len(script); {
		source := &scan.Lexer{Script: script, Offset: int(next), Hive: dialect == Hive}
		cursor, tokens, err := source.Statement()
		if err != nil {
			return nil, next, err
		}
		next = ast.Pos(source.Offset)
		if !tokens[0].EOF() {
			statement, err = parse(state{source: source, cursor: cursor, tokens: tokens, valueOf: valueOf})
			return statement, next, err
		}
	}
	return nil, next, nil
}

// Complete reports whether input leaves no statement open: a semicolon ends the last one, and no
// quote or comment is unclosed. A prompt reads more lines until it does.
func Complete(input string, dialect Dialect) bool {
	source := scan.Lexer{Script: input, Hive: dialect == Hive}
	for open := false; ; {
		token, err := source.Next()
		if err != nil {
			return false
		}
		if token.EOF() && !source.Terminated {
			return !open
		}
		open = !token.EOF()
	}
}
