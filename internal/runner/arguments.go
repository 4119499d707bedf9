package runner

import (
	"fmt"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser"
)

// Argument is the value of a placeholder: of $name if it has a Name, and otherwise of the one that its place numbers.
type Argument struct {
	Name  string
	Value types.Value
}

// ParseWith is Parse and then Bind.
func (s *Runner) ParseWith(sql string, arguments []Argument) (*Statement, error) {
	statement, err := s.Parse(sql)
	if err != nil || len(arguments) == 0 {
		return statement, err
	}
	return statement.Bind(arguments)
}

// Bind returns a copy of the statement in which each placeholder is a constant. Every placeholder must have an
// argument, and every argument a placeholder.
//
// The text is parsed again, which costs little beside sampling. A value is then all that a literal is to the planner:
// it prunes partitions, and steers the estimates and the choice of strategy.
func (st *Statement) Bind(arguments []Argument) (*Statement, error) {
	values, err := st.match(arguments)
	if err != nil {
		return nil, err
	}
	bound := *st
	if len(st.unbound) == 0 {
		return &bound, nil
	}
	bound.unbound = nil
	valueOf := func(p ast.Placeholder) types.Value { return values[p.Label()] }
	bound.tree, _, err = parser.ParseWith(st.script, st.from, st.dialect, valueOf)
	if err != nil {
		return nil, placed(err, st.script)
	}
	return &bound, nil
}

// match returns the values of the placeholders, by their labels.
func (st *Statement) match(arguments []Argument) (map[string]types.Value, error) {
	labels := make([]string, len(arguments))
	values := map[string]types.Value{}
	for i, argument := range arguments {
		labels[i] = ast.Placeholder{Number: i + 1, Name: strings.ToLower(argument.Name)}.Label()
		if _, isRepeated := values[labels[i]]; isRepeated {
			return nil, fmt.Errorf("two values are given for %s", labels[i])
		}
		values[labels[i]] = argument.Value
	}
	used := map[string]bool{}
	for _, p := range st.unbound {
		if _, ok := values[p.Label()]; !ok {
			return nil, placed(ast.Errorf(p.Pos, "no value is given for %s%s", p.Label(), naming(p)), st.script)
		}
		used[p.Label()] = true
	}
	for _, label := range labels {
		if !used[label] {
			return nil, fmt.Errorf("a value is given for %s, and the statement has no such placeholder", label)
		}
	}
	return values, nil
}

func naming(p ast.Placeholder) string {
	if p.Name == "" {
		return ""
	}
	return fmt.Sprintf("; pass sql.Named(%q, value)", p.Name)
}

// leaveUnbound notes a placeholder, and returns what stands in for its value until Bind.
func (st *Statement) leaveUnbound(p ast.Placeholder) types.Value {
	st.unbound = append(st.unbound, p)
	return types.NullOf(types.Null)
}

func (st *Statement) checkBound() error {
	if len(st.unbound) == 0 {
		return nil
	}
	first := st.unbound[0]
	return placed(ast.Errorf(first.Pos, "no value is given for %s; a placeholder takes one from a Go program, "+
		"and a variable is written ${name}, and given by --hivevar name=value", first.Label()), st.script)
}
