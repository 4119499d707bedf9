package runner

import (
	"context"
	"maps"

	"mrq/internal/sql/ast"
	"mrq/planner"
)

// macros has the session's macros, by name.
type macros map[string]*ast.Macro

// Macro returns the macro that has a name, or nil.
func (c *resolver) Macro(name string) *ast.Macro { return c.runner.macros[name] }

// createMacro defines a macro, if its body can be bound.
func (s *Runner) createMacro(ctx context.Context, statement *ast.CreateMacro) error {
	macro := statement.Macro
	if s.macros[macro.Name.Text] != nil && statement.IfNotExists {
		return nil
	}
	if s.macros[macro.Name.Text] != nil && !statement.Replace {
		return ast.Errorf(macro.Name.Pos, "macro %s already exists; CREATE OR REPLACE changes it", macro.Name.Text)
	}
	if macro.Calls != nil {
		macro.Calls = maps.Clone(macro.Calls)
		ast.Walk(macro.Forms[0].Body, func(e ast.Expr) bool {
			if call, ok := e.(*ast.Call); ok && s.macros[call.Name] != nil {
				macro.Calls[call.Name] = s.macros[call.Name]
			}
			return true
		})
	}
	if err := planner.CheckMacro(ctx, &macro, s.newResolver()); err != nil {
		return err
	}
	if !statement.Temporary && (s.settings.WarehouseFolder() != "" || s.settings.Metastore != "") {
		s.notify("macro " + macro.Name.Text + " lasts until mrq exits, and is not kept in the catalog")
	}
	if s.macros == nil {
		s.macros = macros{}
	}
	s.macros[macro.Name.Text] = &macro
	return nil
}

func (s *Runner) dropMacro(statement *ast.DropMacro) error {
	name := statement.Name
	if s.macros[name.Text] == nil && !statement.IfExists && !s.dropsMissing() {
		return ast.Errorf(name.Pos, "there is no macro %s", name.Text)
	}
	delete(s.macros, name.Text)
	return nil
}
