package ast

func (*CreateMacro) statement() {}
func (*DropMacro) statement()   {}
func (*SetVariable) statement() {}

// CreateMacro is CREATE MACRO.
type CreateMacro struct {
	Pos
	Macro                           Macro
	Replace, IfNotExists, Temporary bool
}

// DropMacro is DROP MACRO.
type DropMacro struct {
	Pos
	Name     Name // in lower case
	IfExists bool
}

// Macro is a function that is defined in SQL.
type Macro struct {
	Name  Name // in lower case
	Forms []MacroForm
	Hive  bool // it is in Hive's dialect
	// Calls is set for a macro that is defined as Hive does it, with no AS. It has the macros that the body calls, by
	// name, as they were then. Any other macro calls those that there are when it is used.
	Calls map[string]*Macro
}

// MacroForm is one way to call a macro. It gives a value, or the rows of a query.
type MacroForm struct {
	Parameters []Parameter
	Body       Expr
	Query      *Query
}

// Parameter is one of a macro's. An argument is cast to its type, unless that is the type of NULL.
type Parameter struct {
	ColumnDef
	Otherwise Expr // its value if a call gives none; nil if a call must
}

// SetVariable is SET VARIABLE, or with no Value, RESET VARIABLE.
type SetVariable struct {
	Pos
	Name  Name // in lower case
	Value Expr
}
