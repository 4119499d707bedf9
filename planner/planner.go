// Package planner turns a syntax tree into a physical plan.
//
// The planner runs nothing. Its caller first runs the Prerequisites of a query, which few queries have, and hands
// their answers over in the catalog.
//
// A query then passes through its internal packages in this order: bind makes a logical plan of it;
// rewrite pushes filters down, prunes columns and orders joins; and physical prices each strategy
// and cuts the plan into jobs. The last two draw on estimate, which runs the query over samples.
package planner

import (
	"context"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/plan/settings"
	"mrq/internal/sql/ast"
	"mrq/planner/internal/bind"
	"mrq/planner/internal/estimate"
	"mrq/planner/internal/logical"
	"mrq/planner/internal/physical"
	"mrq/planner/internal/prerequisite"
	"mrq/planner/internal/rewrite"
)

// Answer is the result of one of the Prerequisites.
type Answer = prerequisite.Answer

// Scripts is what the catalog says of the commands of TRANSFORM.
type Scripts = bind.Scripts

// Prerequisites returns the statements whose rows decide the columns of an item of FROM, in the order in which
// to run them: the values of each PIVOT that lists none, each DESCRIBE or SUMMARIZE that stands as a query, and
// each subquery in LIMIT, VALUES or the arguments of a table function.
func Prerequisites(ctx context.Context, table ast.Table, catalog bind.Catalog) []prerequisite.Prerequisite {
	return prerequisite.Find(ctx, table, catalog)
}

// Plan plans a query for the resources that an engine offers. It samples the tables, but runs nothing.
func Plan(
	ctx context.Context, query *ast.Query, catalog bind.Catalog, options settings.Settings, resources budget.Resources,
) (*plan.Plan, error) {
	bound, err := bind.Query(ctx, query, catalog)
	if err != nil {
		return nil, err
	}
	return lower(ctx, bound, options, resources)
}

// Target is a query whose rows a statement writes, and the name by which EXPLAIN calls the place where they go.
type Target = bind.Target

// PlanTargets is Plan for the queries of a statement that writes. They become one plan with a target for each, in
// which the WITH queries and the ast.SharedFrom that they have in common are computed once.
func PlanTargets(
	ctx context.Context, targets []Target, catalog bind.Catalog, options settings.Settings, resources budget.Resources,
) (*plan.Plan, error) {
	bound, err := bind.Targets(ctx, targets, catalog)
	if err != nil {
		return nil, err
	}
	return lower(ctx, bound, options, resources)
}

func lower(
	ctx context.Context, bound *logical.Query, options settings.Settings, resources budget.Resources,
) (*plan.Plan, error) {
	estimator := estimate.New(ctx, resources)
	if err := rewrite.Apply(ctx, bound, estimator, resources, options); err != nil {
		return nil, err
	}
	return physical.Lower(bound, estimator, options, resources)
}

// Describe returns the columns of an item of FROM, and its files if it is not a subquery.
// The columns of a query in Hive's dialect have the types and widths that Hive declares for them, and those
// that it leaves unnamed have a HiveName.
func Describe(ctx context.Context, table ast.Table, catalog bind.Catalog) ([]types.Column, *source.Table, error) {
	return bind.Describe(ctx, table, catalog)
}

// CheckMacro returns what is wrong with the body of a macro, whatever its arguments.
func CheckMacro(ctx context.Context, macro *ast.Macro, catalog bind.Catalog) error {
	return bind.CheckMacro(ctx, macro, catalog)
}
