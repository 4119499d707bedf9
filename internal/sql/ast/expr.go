// Package ast is the syntax tree that the parser hands to the planner.
//
// The tree is plain data with few kinds of node: the parser rewrites special syntax into ordinary
// calls and operations wherever that loses nothing. It is never deeper than the parser's limits,
// so it is safe to walk by recursion.
package ast

import (
	"slices"
	"strings"

	"mrq/internal/data/types"
)

// Pos is a byte offset into the script.
type Pos int

// Position returns p. Nodes embed a Pos, and so have this method.
func (p Pos) Position() Pos { return p }

// Node is any part of a tree.
type Node interface{ Position() Pos }

// Name is an identifier in the letter case written, without its quotes. Text is "" if it was left out.
type Name struct {
	Pos
	Text string
}

// Expr is a *Literal, *Column, *Star, *Operation, *Call, *Case, *Cast, *Interval, *Lambda or *Subquery.
type Expr interface {
	Position() Pos
	expr()
}

func (*Literal) expr()   {}
func (*Column) expr()    {}
func (*Star) expr()      {}
func (*Operation) expr() {}
func (*Call) expr()      {}
func (*Case) expr()      {}
func (*Cast) expr()      {}
func (*Interval) expr()  {}
func (*Lambda) expr()    {}
func (*Subquery) expr()  {}

// Literal is a constant. A number is a BIGINT if it fits one; else a DECIMAL if it has no exponent
// and fits one; else a DOUBLE. A minus sign before a number is part of it.
type Literal struct {
	Pos
	Value types.Value
	Width types.Width // of an integer with one of Hive's suffixes, in that dialect
	// Placeholder is the Label of the placeholder to which Value was bound, or "" if the value was written out.
	Placeholder string
}

// Column is a name, or several with dots between. Only the binder can tell which of them name a table, a column and
// the fields inside it.
type Column struct {
	Pos
	Table, Name string // Table is all that is before the last dot
	Quoted      bool   // so it may have been meant for text
	// Parent is what is before the last dot, as a column of which Name is a field; nil if there is no dot.
	Parent *Column
}

// Root is the column that the first name would be.
func (c *Column) Root() *Column {
	for c.Parent != nil {
		c = c.Parent
	}
	return c
}

// Star is *, table.* or struct.*. It is a whole item of a select list or, in Hive's dialect, an argument of a call.
type Star struct {
	Pos
	Table   string
	Parent  *Column // Table as a column, for when no table has that name
	Exclude []Name
	// Used leaves out the columns that these name, or are fields of. Only PIVOT sets it.
	Used    []*Column
	Replace []Item
	Rename  []Renaming
}

// Renaming is one entry of * RENAME (...).
type Renaming struct{ From, To Name }

// Op is an operator, spelled as Format spells it.
type Op string

// The operators. Negated forms, such as NOT LIKE and IS NOT NULL, are a Not around the plain one.
const (
	Or  Op = "OR"  // two or more operands
	And Op = "AND" // two or more operands
	Not Op = "NOT"

	Equal        Op = "="
	NotEqual     Op = "<>"
	Less         Op = "<"
	LessEqual    Op = "<="
	Greater      Op = ">"
	GreaterEqual Op = ">="
	NotDistinct  Op = "IS NOT DISTINCT FROM" // also <=>
	Is           Op = "IS"                   // a condition, then TRUE or FALSE
	IsNull       Op = "IS NULL"
	Between      Op = "BETWEEN" // value, low, high
	In           Op = "IN"      // value, then the list
	Like         Op = "LIKE"    // value, pattern and perhaps an escape character
	ILike        Op = "ILIKE"   // as Like

	Add        Op = "+"
	Subtract   Op = "-"
	Multiply   Op = "*"
	Divide     Op = "/"
	IntDivide  Op = "//" // also DIV
	Modulo     Op = "%"
	Negate     Op = "NEGATE"
	Concat     Op = "||"
	BitAnd     Op = "&"
	BitOr      Op = "|"
	BitNot     Op = "~"
	LeftShift  Op = "<<"
	RightShift Op = ">>"

	Subscript Op = "[]"     // a value, then an index or a key; the dialect says what an array's first index is
	Field     Op = "."      // a value that is not only a name, then the field's name as a text literal
	Struct    Op = "STRUCT" // each field's name as a text literal, and then its value
	Array     Op = "ARRAY"  // the elements
	Row       Op = "ROW"    // (a, b), with two or more fields
	Named     Op = ":="     // an argument of a call: its name as a text literal, and then its value
	Among     Op = "AMONG"  // an expression, then conditions on the rows that its aggregates see; only PIVOT makes it
)

// Operation is an operator with its operands. Its position is the operator's.
type Operation struct {
	Pos
	Op   Op
	Args []Expr
}

// Call is a call of a scalar, aggregate or window function. These are calls too:
//
//	EXTRACT(year FROM x)          date_part('year', x)
//	SUBSTRING(s FROM a FOR b)     substring(s, a, b)
//	TRIM(LEADING c FROM s)        ltrim(s, c); likewise rtrim and trim
//	POSITION(a IN s)              strpos(s, a)
//	s RLIKE p, s REGEXP p         regexp_matches(s, p)
//	s SIMILAR TO p, s ~ p         regexp_full_match(s, p)
//	a ^ b, a ** b                 power(a, b); but a ^ b is xor(a, b) in Hive's dialect
//	a[i:j]                        array_slice(a, i, j)
//	j -> p, j ->> p               json_extract(j, p), json_extract_string(j, p)
//	[y FOR x IN a IF c]           list_transform(list_filter(a, x -> c), x -> y)
//	MAP {k: v}                    map([k], [v])
//	f(x, a := y)                  f(x, {'a': y})
//	CURRENT_DATE                  current_date(); likewise current_timestamp
type Call struct {
	Pos
	Operator    string // as it was written, if the call is only another spelling of one
	Name        string // in lower case
	Args        []Expr
	Star        bool // count(*), which has no Args
	Distinct    bool
	IgnoreNulls bool
	OrderBy     []Order // inside the brackets, or WITHIN GROUP
	WithinGroup bool
	Filter      Expr
	Over        *Window
}

// Window is what follows OVER, or a definition in a WINDOW clause.
type Window struct {
	Pos
	Base        Name // the named window that this one is, or adds to
	PartitionBy []Expr
	OrderBy     []Order
	Frame       *Frame
}

// Frame is the rows around the current one that a window reads. The parser has checked that End is of no earlier kind than Start.
type Frame struct {
	Pos
	Unit       FrameUnit
	Start, End Bound
	Exclude    Exclusion
}

// Exclusion is what EXCLUDE takes out of a frame, as it is written; "" for nothing.
type Exclusion string

// FrameUnit is what the offsets of a frame count.
type FrameUnit string

// The units of a frame, as they are written.
const (
	ByRows   FrameUnit = "ROWS"
	ByRange  FrameUnit = "RANGE"
	ByGroups FrameUnit = "GROUPS"
)

// Bound is one end of a frame. Only Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

// BoundKind says where a frame ends.
type BoundKind uint8

// The kinds of bound, in the order of the rows.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Case is a CASE expression. Operand and Else may be nil.
type Case struct {
	Pos
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ If, Then Expr }

// Cast is CAST, TRY_CAST or ::.
type Cast struct {
	Pos
	Value Expr
	Type  types.Type
	Width types.Width // zero in the standard dialect, where INT is BIGINT and VARCHAR(5) is TEXT
	Try   bool
	// Subtype is the name that was written, if that is among types.Subtypes. Length is the n of T[n], or 0.
	Subtype string
	Length  int
}

// Interval is a length of time: INTERVAL 3 DAY has one part, and INTERVAL '1 year 2 months' two.
type Interval struct {
	Pos
	Parts []IntervalPart
	// AsAlias is the other reading of Hive's 14 days, which has no INTERVAL: the number, named days. It is the one that
	// counts where a select list's item ends so, and what goes before is no date. It is nil if it can't be meant.
	AsAlias *Item
}

// IntervalPart is an amount of one unit. An amount in quotes has become a number.
type IntervalPart struct {
	Amount Expr
	Unit   string // year, quarter, month, week, day, hour, minute, second, millisecond or microsecond
}

// Lambda is an argument such as x -> x + 1. Its parameters are an element, and perhaps that element's place.
type Lambda struct {
	Pos
	Parameters []Name
	Body       Expr
}

// Binds reports whether e names one of the parameters, or a field of one.
func (l *Lambda) Binds(e Expr) bool {
	column, ok := e.(*Column)
	return ok && slices.ContainsFunc(l.Parameters, func(p Name) bool {
		return strings.EqualFold(p.Text, column.Root().Name)
	})
}

// Head spells what stands before the arrow.
func (l *Lambda) Head() string {
	var names []string
	for _, parameter := range l.Parameters {
		names = append(names, Quote(parameter.Text))
	}
	if len(names) == 1 {
		return names[0]
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// Subquery is a query used as a value. x IN (query) is x = ANY (query).
type Subquery struct {
	Pos
	Kind    SubqueryKind
	Operand Expr // for Any and All; perhaps a Row
	Op      Op   // for Any and All; a comparison
	Query   *Query
	Array   Expr   // of x op ANY (array), whose Query is SELECT unnest(array)
	Text    string // the query as written
}

// SubqueryKind says how a subquery's rows become one value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	Scalar SubqueryKind = iota
	Exists
	Any
	All
)
