// Package limit holds the limits on a statement and its values, which docs/limits.md states.
// Each is above real use, and low enough that a refusal comes within seconds and a gigabyte.
package limit

import (
	"fmt"

	"mrq/internal/data/types"
)

// The limits on a statement as it is written, which the parser enforces.
const (
	StatementBytes = 32 << 20
	Tokens         = 1_000_000
	ExprDepth      = 2000 // also the depth of brackets
	QueryDepth     = 100
	GroupingSets   = 4096
	GroupingKeys   = 1000
)

// The limits on a statement once its views, aliases and repeated operands are written out, which can double it
// at each level. The binder enforces them.
const (
	Queries = 20_000
	// Steps bounds what joins or regroups rows: joins, subqueries, groupings, sorts, set operations and windows.
	Steps = 2500
	// StepsOfSelect bounds the steps of one SELECT. Each step carries the columns of all before it.
	StepsOfSelect = 256
	// CorrelatedJoins bounds the joins that a subquery comes to, if it refers to an enclosing query.
	CorrelatedJoins = 100
	// Operations bounds the operators and calls that are left to compute. Each holds a batch of values.
	Operations = 100_000
	// Terms bounds all that is bound: literals and columns too, including the columns of * and of tables.
	Terms = 2_000_000
	// Columns bounds one select list, and the keys or tables of one clause.
	Columns = 20_000
	// MacroDepth bounds the macros that are being expanded at once, each inside the last.
	MacroDepth = 64
	// ConstantBytes bounds the text that is computed from literals while planning.
	ConstantBytes = 256 << 20
)

// The limits on values.
const (
	// TypeDepth bounds how deeply arrays, structs and maps nest, and TypeSize the fields of one type at all depths.
	TypeDepth = 32
	TypeSize  = 50_000
	// BatchBytes bounds what one call of a function makes of one batch of rows, unless that is at
	// most BatchGrowth times what it is given. The growth is well under 2, so that a chain of calls cannot double.
	BatchBytes  = 256 << 20
	BatchGrowth = 1.25
	// XPathSteps bounds the moves from node to node that one XPath makes in one document.
	XPathSteps = 100_000_000
	// EditCells bounds the product of the lengths that levenshtein compares.
	EditCells = 1_000_000_000
	// EditTableCells is the same for damerau_levenshtein, which keeps a cost for each.
	EditTableCells = 25_000_000
)

// AddedBytes bounds the files that ADD gives to scripts, with their archives unpacked.
const AddedBytes = 4 << 30

// CheckType refuses a type that is past TypeDepth or TypeSize.
func CheckType(t types.Type) error {
	switch {
	case t.Depth() > TypeDepth:
		return ErrTooDeep
	case t.Size() > TypeSize:
		return fmt.Errorf("a value has more than the limit of %d fields, at all depths together", TypeSize)
	}
	return nil
}

// ErrTooDeep is the refusal of a type that is past TypeDepth.
var ErrTooDeep = fmt.Errorf("arrays, structs and maps are nested more than %d deep", TypeDepth)
