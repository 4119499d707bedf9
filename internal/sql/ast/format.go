package ast

import (
	"cmp"
	"strconv"
	"strings"

	"mrq/internal/data/types"
)

// Format spells e as canonical SQL, with only the brackets that it needs.
func Format(e Expr) string {
	var f formatter
	f.expr(e, LevelOr)
	return f.String()
}

// Quote returns name as an identifier: in double quotes unless it is one word.
func Quote(name string) string { return types.QuoteName(name) }

type formatter struct{ strings.Builder }

func (f *formatter) text(parts ...string) {
	for _, part := range parts {
		f.WriteString(part)
	}
}

func (f *formatter) textIf(condition bool, text string) {
	if condition {
		f.text(text)
	}
}

// between writes e with text on both sides, or nothing if e is nil.
func (f *formatter) between(before string, e Expr, after string) {
	if e != nil {
		f.text(before)
		f.expr(e, LevelOr)
		f.text(after)
	}
}

func (f *formatter) list(list []Expr) {
	for i, e := range list {
		f.textIf(i > 0, ", ")
		f.expr(e, LevelOr)
	}
}

// infixNegation returns the operand of e if e is a NOT that SQL writes inside it, as in NOT LIKE.
func infixNegation(e Expr) (Expr, bool) {
	if not, ok := e.(*Operation); ok && not.Op == Not {
		switch inner := not.Args[0].(type) {
		case *Operation:
			if level := inner.Op.Precedence(); level == LevelIs || level == LevelMatch {
				return inner, true
			}
		case *Subquery:
			if inner.isIn() {
				return inner, true
			}
		}
	}
	return e, false
}

func (s *Subquery) isIn() bool { return s.Kind == Any && s.Op == Equal && s.Array == nil }

func precedence(e Expr) Precedence {
	switch e := e.(type) {
	case *Operation:
		return e.Op.Precedence()
	case *Literal:
		if e.Placeholder == "" && e.Value.Type.IsNumber() && strings.HasPrefix(e.Value.String(), "-") {
			return LevelSign
		}
	case *Subquery:
		if e.isIn() {
			return LevelMatch
		} else if e.Operand != nil {
			return LevelCompare
		}
	}
	return LevelPostfix
}

// expr writes e, in brackets if it binds less tightly than least.
func (f *formatter) expr(e Expr, least Precedence) {
	e, negated := infixNegation(e)
	bracket := precedence(e) < least
	f.textIf(bracket, "(")
	switch e := e.(type) {
	case *Literal:
		f.text(cmp.Or(e.Placeholder, e.Value.SQL()))
	case *Column:
		if e.Parent != nil {
			f.between("", e.Parent, ".")
		} else {
			f.textIf(e.Table != "", Quote(e.Table)+".")
		}
		f.text(Quote(e.Name))
	case *Star:
		f.textIf(e.Table != "", Quote(e.Table)+".")
		f.text("*")
	case *Operation:
		f.operation(e, negated)
	case *Call:
		f.call(e)
	case *Case:
		f.text("CASE")
		f.between(" ", e.Operand, "")
		for _, when := range e.Whens {
			f.between(" WHEN ", when.If, "")
			f.between(" THEN ", when.Then, "")
		}
		f.between(" ELSE ", e.Else, "")
		f.text(" END")
	case *Cast:
		f.textIf(e.Try, "TRY_")
		length := types.Width{Chars: e.Width.Chars, Padded: e.Width.Padded} // an integer's width changes no value
		name := cmp.Or(e.Subtype, length.Spell(e.Type))
		if e.Length > 0 {
			name = strings.TrimSuffix(name, "]") + strconv.Itoa(e.Length) + "]"
		}
		f.between("CAST(", e.Value, " AS "+name+")")
	case *Interval:
		f.text("INTERVAL")
		for _, part := range e.Parts {
			f.text(" ")
			f.expr(part.Amount, LevelSign)
			f.text(" ", strings.ToUpper(part.Unit))
		}
	case *Lambda:
		f.between(e.Head()+" -> ", e.Body, "")
	case *Subquery:
		f.subquery(e, negated)
	}
	f.textIf(bracket, ")")
}

func (f *formatter) operation(e *Operation, negated bool) {
	level := e.Op.Precedence()
	switch e.Op {
	case Not:
		f.text("NOT ")
		f.expr(e.Args[0], level)
	case Negate, BitNot:
		f.textIf(e.Op == Negate, "-")
		f.textIf(e.Op == BitNot, "~")
		f.expr(e.Args[0], LevelPostfix) // brackets keep two minus signs from making a comment
	case Array:
		f.text("[")
		f.list(e.Args)
		f.text("]")
	case Field:
		f.expr(e.Args[0], level)
		f.text(".", Quote(e.Args[1].(*Literal).Value.Text))
	case Named:
		f.text(Quote(e.Args[0].(*Literal).Value.Text), " := ")
		f.expr(e.Args[1], LevelOr)
	case Struct:
		f.text("{")
		for i, arg := range e.Args {
			f.textIf(i > 0, []string{", ", ": "}[i%2])
			f.expr(arg, LevelOr)
		}
		f.text("}")
	case Row:
		f.text("(")
		f.list(e.Args)
		f.text(")")
	default:
		f.infix(e, level, negated)
	}
}

func (f *formatter) infix(e *Operation, level Precedence, negated bool) {
	f.expr(e.Args[0], level)
	operands := func(first, later string) {
		for _, arg := range e.Args[1:] {
			f.text(" ", first, " ")
			f.expr(arg, level+1)
			first = later
		}
	}
	f.textIf(level == LevelIs, " IS")
	f.textIf(negated != (e.Op == NotDistinct), " NOT")
	switch e.Op {
	case Subscript:
		f.between("[", e.Args[1], "]")
	case Is:
		f.text(" ", strings.ToUpper(Format(e.Args[1])))
	case IsNull:
		f.text(" NULL")
	case NotDistinct:
		operands("DISTINCT FROM", "")
	case In:
		f.text(" IN (")
		f.list(e.Args[1:])
		f.text(")")
	case Between:
		operands("BETWEEN", "AND")
	case Like, ILike:
		operands(string(e.Op), "ESCAPE")
	default:
		operands(string(e.Op), string(e.Op))
	}
}

func (f *formatter) subquery(e *Subquery, negated bool) {
	if e.Operand != nil {
		f.expr(e.Operand, precedence(e))
	}
	switch {
	case e.Kind == Exists:
		f.text("EXISTS ")
	case e.isIn():
		f.textIf(negated, " NOT")
		f.text(" IN ")
	case e.Kind == Any:
		f.text(" ", string(e.Op), " ANY ")
	case e.Kind == All:
		f.text(" ", string(e.Op), " ALL ")
	}
	text := e.Text
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	f.text("(", text, ")")
}

func (f *formatter) call(e *Call) {
	f.text(Quote(e.Name), "(")
	f.textIf(e.Distinct, "DISTINCT ")
	f.textIf(e.Star, "*")
	f.list(e.Args)
	f.textIf(e.IgnoreNulls, " IGNORE NULLS")
	if e.WithinGroup {
		f.text(") WITHIN GROUP (")
	} else {
		f.textIf(len(e.OrderBy) > 0, " ")
	}
	f.orderBy(e.OrderBy)
	f.text(")")
	f.between(" FILTER (WHERE ", e.Filter, ")")
	if e.Over != nil {
		f.text(" OVER ")
		f.window(e.Over)
	}
}

func (f *formatter) orderBy(keys []Order) {
	f.textIf(len(keys) > 0, "ORDER BY ")
	for i, key := range keys {
		f.textIf(i > 0, ", ")
		f.expr(key.Expr, LevelOr)
		f.textIf(key.Desc, " DESC")
		f.textIf(key.Nulls == NullsFirst, " NULLS FIRST")
		f.textIf(key.Nulls == NullsLast, " NULLS LAST")
	}
}

func (f *formatter) window(w *Window) {
	if w.Base.Text != "" && len(w.PartitionBy)+len(w.OrderBy) == 0 && w.Frame == nil {
		f.text(Quote(w.Base.Text))
		return
	}
	f.text("(")
	start := f.Len()
	f.textIf(w.Base.Text != "", Quote(w.Base.Text))
	if len(w.PartitionBy) > 0 {
		f.textIf(f.Len() > start, " ")
		f.text("PARTITION BY ")
		f.list(w.PartitionBy)
	}
	f.textIf(f.Len() > start && len(w.OrderBy) > 0, " ")
	f.orderBy(w.OrderBy)
	if frame := w.Frame; frame != nil {
		f.textIf(f.Len() > start, " ")
		f.text(string(frame.Unit) + " BETWEEN ")
		f.between("", frame.Start.Offset, " ")
		f.text(boundNames[frame.Start.Kind], " AND ")
		f.between("", frame.End.Offset, " ")
		f.text(boundNames[frame.End.Kind])
		f.textIf(frame.Exclude != "", " EXCLUDE "+string(frame.Exclude))
	}
	f.text(")")
}

var boundNames = [...]string{
	UnboundedPreceding: "UNBOUNDED PRECEDING", Preceding: "PRECEDING", CurrentRow: "CURRENT ROW",
	Following: "FOLLOWING", UnboundedFollowing: "UNBOUNDED FOLLOWING",
}
