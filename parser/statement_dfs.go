package parser

import (
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

// dfsStatement reads a command of Hadoop's shell, which the lexer has cut into arguments.
func (p *parser) dfsStatement() ast.Statement {
	command := &ast.DFS{Pos: at(p.next().Pos)}
	if p.peek().Type != scan.Argument {
		p.unexpected(p.peek(), "a command, such as -ls")
	}
	for p.err == nil && !p.peek().EOF() {
		command.Words = append(command.Words, scan.UnquoteArgument(p.next().Value))
	}
	return command
}
