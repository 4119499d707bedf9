package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
)

type namedWindowRule struct {
	Name   nameRule    `parser:"@@ 'AS'"`
	Window *windowRule `parser:"( @@"`
	Same   nameRule    `parser:"| @@ )"`
}

func (r namedWindowRule) build(p *parser) ast.NamedWindow {
	if r.Window == nil {
		base := r.Same.build(p)
		return ast.NamedWindow{Name: r.Name.build(p), Window: &ast.Window{Pos: base.Pos, Base: base}}
	}
	return ast.NamedWindow{Name: r.Name.build(p), Window: r.Window.build(p)}
}

// windowRule also takes Hive's DISTRIBUTE BY and SORT BY, which mean the same here, and CLUSTER BY, which is both.
type windowRule struct {
	Pos         lexer.Position
	Base        *nameRule   `parser:"'(' ((?! 'PARTITION' | 'DISTRIBUTE' | 'CLUSTER' | 'SORT' | 'ROWS' | 'RANGE' | 'GROUPS') @@)?"`
	ClusterBy   []ast.Expr  `parser:"( 'CLUSTER' 'BY' @@ (',' @@)*"`
	PartitionBy []ast.Expr  `parser:"| ('PARTITION' | 'DISTRIBUTE') 'BY' @@ (',' @@)* )?"`
	OrderBy     []orderRule `parser:"(('ORDER' | 'SORT') 'BY' @@ (',' @@)*)?"`
	Frame       *frameRule  `parser:"@@? ')'"`
}

func (r windowRule) build(p *parser) *ast.Window {
	w := &ast.Window{Pos: at(r.Pos), PartitionBy: r.PartitionBy, OrderBy: buildAll(p, r.OrderBy)}
	if r.ClusterBy != nil && r.OrderBy != nil {
		p.fail(w.Pos, "CLUSTER BY also orders a window, so it cannot go with ORDER BY or SORT BY")
	}
	for _, key := range r.ClusterBy {
		w.PartitionBy = append(w.PartitionBy, key)
		w.OrderBy = append(w.OrderBy, ast.Order{Expr: key})
	}
	if r.Base != nil {
		w.Base = r.Base.build(p)
	}
	if r.Frame != nil {
		w.Frame = r.Frame.build(p)
	}
	return w
}

type frameRule struct {
	Pos     lexer.Position
	Unit    string      `parser:"@('ROWS' | 'RANGE' | 'GROUPS')"`
	Bounds  []boundRule `parser:"('BETWEEN' @@ 'AND' @@ | @@)"`
	Exclude []string    `parser:"('EXCLUDE' (@'CURRENT' @'ROW' | @'GROUP' | @'TIES' | 'NO' 'OTHERS'))?"`
}

func (r frameRule) build(p *parser) *ast.Frame {
	bounds := append(buildAll(p, r.Bounds), ast.Bound{Kind: ast.CurrentRow})
	frame := &ast.Frame{Pos: at(r.Pos), Unit: ast.FrameUnit(r.Unit), Start: bounds[0], End: bounds[1],
		Exclude: ast.Exclusion(strings.Join(r.Exclude, " "))}
	if frame.Start.Kind > frame.End.Kind || frame.Start.Kind == ast.UnboundedFollowing ||
		frame.End.Kind == ast.UnboundedPreceding {
		p.fail(frame.Pos, "this frame ends before it starts")
	}
	return frame
}

type boundRule struct {
	Current   bool     `parser:"  @'CURRENT' 'ROW'"`
	Offset    ast.Expr `parser:"| ('UNBOUNDED' | @@)"`
	Following bool     `parser:"  ('PRECEDING' | @'FOLLOWING')"`
}

func (r boundRule) build(*parser) ast.Bound {
	switch {
	case r.Current:
		return ast.Bound{Kind: ast.CurrentRow}
	case r.Offset == nil && r.Following:
		return ast.Bound{Kind: ast.UnboundedFollowing}
	case r.Offset == nil:
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case r.Following:
		return ast.Bound{Kind: ast.Following, Offset: r.Offset}
	}
	return ast.Bound{Kind: ast.Preceding, Offset: r.Offset}
}
