package session

import (
	"context"
	"iter"

	"mrq/internal/backstage"
	"mrq/parser"
)

// door lets a Session embed a backstage.Door without exporting the field.
type door = backstage.Door

// inside is a Session as a backstage.Session.
type inside struct{ s *Session }

func (in inside) Statements(script string) iter.Seq2[backstage.Statement, error] {
	return func(yield func(backstage.Statement, error) bool) {
		for statement, err := range in.s.statements(script) {
			if !yield(func(ctx context.Context) (backstage.Result, error) { return statement.prepare(ctx) }, err) {
				return
			}
		}
	}
}

func (in inside) Complete(input string) bool { return parser.Complete(input, in.s.dialect()) }
func (in inside) SetScriptDir(dir string)    { in.s.scriptDir = dir }
func (in inside) MemoryLimit() int64         { return in.s.memoryLimit() }
