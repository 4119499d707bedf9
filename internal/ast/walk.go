package ast

// Walk calls visit for e and, if that returns true, walks each expression directly inside e.
// It reaches a subquery's operand, but does not enter its query. A nil e is not visited.
func Walk(e Expr, visit func(Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	walk := func(children ...Expr) {
		for _, child := range children {
			Walk(child, visit)
		}
	}
	walkKeys := func(keys []Order) {
		for _, key := range keys {
			walk(key.Expr)
		}
	}
	switch e := e.(type) {
	case *Star:
		for _, item := range e.Replace {
			walk(item.Expr)
		}
	case *Operation:
		walk(e.Args...)
	case *Call:
		walk(e.Args...)
		walkKeys(e.OrderBy)
		walk(e.Filter)
		if w := e.Over; w != nil {
			walk(w.PartitionBy...)
			walkKeys(w.OrderBy)
			if w.Frame != nil {
				walk(w.Frame.Start.Offset, w.Frame.End.Offset)
			}
		}
	case *Case:
		walk(e.Operand)
		for _, when := range e.Whens {
			walk(when.If, when.Then)
		}
		walk(e.Else)
	case *Cast:
		walk(e.Value)
	case *Interval:
		for _, part := range e.Parts {
			walk(part.Amount)
		}
	case *Subquery:
		walk(e.Operand, e.Array)
	}
}
