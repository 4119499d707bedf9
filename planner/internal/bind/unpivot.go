package bind

import (
	"cmp"

	"mrq/internal/ast"
	"mrq/internal/types"
	"mrq/planner/internal/logical"
)

// unpivot unnests the names of some columns beside their values.
func (b *binder) unpivot(u *ast.Unpivot) (relation, error) {
	s := &ast.Select{Pos: u.Pos, From: u.From}
	k, err := b.blockOf(s)
	if err != nil {
		return relation{}, err
	}
	rest, names, values := &ast.Star{Pos: u.Pos}, &ast.Operation{Pos: u.Pos, Op: ast.Array}, &ast.Operation{Pos: u.Columns[0].Expr.Position(), Op: ast.Array}
	for _, written := range u.Columns {
		pos := written.Expr.Position()
		if !namesColumns(written.Expr) {
			return relation{}, ast.Errorf(pos, "UNPIVOT takes the names of columns, or COLUMNS(...); compute with them in a subquery")
		}
		columns, err := k.itemsOf(ast.Item{Expr: written.Expr}, k.context("UNPIVOT"))
		if err != nil {
			return relation{}, err
		}
		for _, column := range columns {
			rest.Exclude = append(rest.Exclude, ast.Name{Pos: pos, Text: column.name})
			names.Args = append(names.Args, &ast.Literal{Pos: pos, Value: types.TextValue(cmp.Or(written.Alias.Text, column.name))})
			values.Args = append(values.Args, &ast.Column{Pos: pos, Name: column.name})
		}
	}
	unnest := func(array ast.Expr) ast.Expr { return &ast.Call{Pos: u.Pos, Name: "unnest", Args: []ast.Expr{array}} }
	s.Items = []ast.Item{{Expr: rest}, {Expr: unnest(names), Alias: u.Name}, {Expr: unnest(values), Alias: u.Value}}
	r, err := k.bind(nil)
	if err == nil && !u.KeepNulls {
		r.node = logical.Where(r.node, not(anyNull(r.cols[len(r.cols)-1])))
	}
	return r, err
}

func namesColumns(e ast.Expr) bool {
	call, isCall := e.(*ast.Call)
	_, isColumn := e.(*ast.Column)
	return isColumn || isCall && call.Name == "columns"
}
