package rewrite

import "mrq/planner/internal/logical"

// hoistInvariants makes a shared plan of each part of a loop's step that is the same in every round, so that it is
// computed once. It comes after the joins are ordered, or it might keep a cross product of two such parts.
func hoistInvariants(q *logical.Query, _ *environment) error {
	if logical.Varies(q.Root) {
		hoistBelow(q.Root, logical.Used(q.Columns...))
	}
	return nil
}

func hoistBelow(n logical.Node, need logical.Set) {
	need = logical.InputNeeds(n, need)
	for _, input := range n.Inputs() {
		switch (*input).(type) {
		case *logical.SharedRows, *logical.Values:
		default:
			if logical.Varies(*input) {
				hoistBelow(*input, need)
			} else {
				share(input, need)
			}
		}
	}
}
