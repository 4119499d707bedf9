package ast

import (
	"path/filepath"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
)

// Query is a whole query, or one in brackets. Every clause but Body is optional.
type Query struct {
	Pos
	With          []CTE
	Body          Body
	OrderBy       []Order
	DistributeBy  []Expr  // CLUSTER BY x is DISTRIBUTE BY x SORT BY x
	SortBy        []Order // an order within each reducer
	Limit, Offset Expr
	Hive          bool   // it was written in Hive's dialect, as was any query inside it
	Database      string // in which its unqualified names are looked for; "" for that of the query around it, or the current one
}

// CTE is one query named by WITH.
type CTE struct {
	Alias Alias
	Query *Query
	// Recursive lets the last query of its UNION read it.
	Recursive bool
}

// Order is one key of an ordering. ORDER BY ALL is a single key that is a *Star.
type Order struct {
	Expr  Expr
	Desc  bool
	Nulls Nulls
}

// Nulls says where NULLs sort.
type Nulls uint8

// The places for NULLs. The dialect decides the default.
const (
	NullsDefault Nulls = iota
	NullsFirst
	NullsLast
)

// Body is a *Select, *Values, *SetOperation, *Pivot, *Unpivot, *Report or *Query.
type Body interface {
	Position() Pos
	body()
}

func (*Select) body()       {}
func (*Values) body()       {}
func (*SetOperation) body() {}
func (*Pivot) body()        {}
func (*Unpivot) body()      {}
func (*Report) body()       {}
func (*Query) body()        {}

// Select is one query block. Every clause but Items is optional.
type Select struct {
	Pos
	Hints      []Hint
	Distinct   bool
	DistinctOn []Expr // Distinct is set too
	Items      []Item
	From       Table
	Where      Expr
	GroupBy    *GroupBy
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
	Sample     *Sample
	// Transform, if set, has the select list. Items is then a * of the columns that its command gives.
	Transform *Transform
}

// Sample is USING SAMPLE or TABLESAMPLE.
type Sample struct {
	Size Expr // or the number of the bucket, from 1
	Unit SampleUnit
	// These are of BUCKET size OUT OF y ON keys. On is nil for the keys that the table is CLUSTERED BY.
	OutOf Expr
	On    []Expr
}

// SampleUnit is what the size of a sample counts.
type SampleUnit uint8

// The units of a sample.
const (
	SampleRows SampleUnit = iota
	SamplePercent
	SampleBytes
	SampleBuckets
)

// Hint is one entry of /*+ ... */, such as BROADCAST(pd). The parser doesn't check its name.
type Hint struct {
	Name Name
	Args []Name
}

// Item is one entry of a select list.
type Item struct {
	Expr  Expr
	Alias Name
	// Aliases names the columns of a function that gives several, as in explode(m) AS (k, v).
	Aliases []Name
	End     Pos // where the next token begins; set only for an expression in a written select list
}

// GroupBy is a GROUP BY clause.
type GroupBy struct {
	Pos
	All  bool
	Keys []Expr // as written, so one may repeat another
	// Sets is nil for a plain GROUP BY. ROLLUP, CUBE and GROUPING SETS are multiplied out into
	// it, each set as indexes of Keys.
	Sets [][]int
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   Name
	Window *Window
}

// Values is VALUES. Its rows are all of one length.
type Values struct {
	Pos
	Rows [][]Expr
}

// Pivot makes a column for each aggregate and each combination of the values of its axes.
type Pivot struct {
	Pos
	From       Table
	On         []Axis
	Aggregates []Item
	Keys       []Name // nil for every column that is not otherwise used
}

// Axis is an expression whose values become columns: those listed, those of a query, or else all.
type Axis struct {
	Expr   Expr
	Values []Item
	Query  *Query
}

// Unpivot makes a row of each of some columns, with the column's name and its value.
type Unpivot struct {
	Pos
	From        Table
	Columns     []Item
	Name, Value Name
	KeepNulls   bool
}

// Report is DESCRIBE or SUMMARIZE where it stands as a query.
type Report struct {
	Pos
	Summarizes bool
	Table      Table
}

// SetOperation combines two or more inputs from left to right.
type SetOperation struct {
	Pos
	Op     SetOp
	All    bool
	ByName bool
	Inputs []Body
}

// SetOp is a way to combine queries.
type SetOp string

// The set operators.
const (
	Union     SetOp = "UNION"
	Intersect SetOp = "INTERSECT"
	Except    SetOp = "EXCEPT"
)

// Table is what FROM reads: a *TableName, *TableFunction, *Derived, *Join or *LateralView.
type Table interface {
	Position() Pos
	table()
}

func (*TableName) table()     {}
func (*TableFunction) table() {}
func (*Derived) table()       {}
func (*Join) table()          {}
func (*LateralView) table()   {}

// Alias is AS name(columns). Either part may be absent.
type Alias struct {
	Name    Name
	Columns []Name
}

// TableName is a name or a path. A name with dots, such as orders.csv, is kept whole.
type TableName struct {
	Pos
	Name   string
	Path   bool // it was a string: a file, folder or glob
	Alias  Alias
	Sample *Sample
	// WithFileName is set in a statement that mentions FileNameColumn. No other pays for that column.
	WithFileName bool
}

// Stem is the name that a table goes by if it has no alias: orders for data/orders.csv.
func Stem(name string) string {
	stem, _, _ := strings.Cut(filepath.Base(name), ".")
	return stem
}

// TableFunction is a call in FROM, such as read_csv('f', header = false) or unnest(xs).
type TableFunction struct {
	Pos
	Name     string // in lower case
	Args     []Expr
	Options  []Option
	Numbered bool // WITH ORDINALITY
	Alias    Alias
}

// Option is name = value. A name with no value has the value "true", and a list in brackets is
// joined with commas.
type Option struct {
	Pos
	Name    string // in lower case
	Value   string
	Columns []ColumnDef // of {'name': 'TYPE', ...}
}

// OfFiles returns options as the readers of files take them.
func OfFiles(options []Option) []source.Option {
	list := make([]source.Option, len(options))
	for i, option := range options {
		list[i] = source.Option{Name: option.Name, Value: option.Value}
		for _, column := range option.Columns {
			list[i].Columns = append(list[i].Columns, types.Column{Name: column.Name.Text, Type: column.Type})
		}
	}
	return list
}

// Derived is a query in FROM. A join in brackets that has an alias is a SELECT * of that join.
type Derived struct {
	Pos
	Query   *Query
	Lateral bool
	Alias   Alias
}

// Join joins two tables. A comma, or a bare JOIN with no condition, is a CrossJoin.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right Table
	Natural     bool
	AsOf        bool // of an InnerJoin or LeftJoin; the last column of Using is then compared by >=
	On          Expr
	Using       []Name
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join. SemiJoin and AntiJoin keep rows of the left side.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	CrossJoin
	SemiJoin
	AntiJoin
)

// LateralView is Input LATERAL VIEW [OUTER] explode(x) t AS c.
type LateralView struct {
	Pos
	Input Table
	Outer bool
	Call  *Call
	Alias Alias
}
