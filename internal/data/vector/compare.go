package vector

import (
	"bytes"
	"cmp"

	"mrq/internal/data/types"
)

// CompareFloats orders as SQL does: -0.0 equals 0.0, and NaN equals itself and follows all else.
func CompareFloats(a, b float64) int {
	// cmp.Compare puts NaN first, so compare the mirror images.
	return cmp.Compare(-b, -a)
}

// Compare orders row i of a and row j of b, which have one type. NULL equals NULL and comes last.
func Compare(a *Vector, i int, b *Vector, j int) int {
	switch x, y := a.IsNull(i), b.IsNull(j); {
	case x && y:
		return 0
	case x:
		return 1
	case y:
		return -1
	}
	switch a.Type.Layout() {
	case types.Ints:
		return cmp.Compare(a.Ints[i], b.Ints[j])
	case types.Floats:
		return CompareFloats(a.Floats[i], b.Floats[j])
	case types.Wides:
		return a.Type.Comparable(a.Wides[i]).Cmp(b.Type.Comparable(b.Wides[j]))
	case types.Bytes:
		return bytes.Compare(a.Text(i), b.Text(j))
	case types.Lists:
		return compareLists(a.Children, a.Spans[i], b.Children, b.Spans[j])
	}
	panic("unknown layout")
}

func compareLists(a []*Vector, x Span, b []*Vector, y Span) int {
	for k := range min(x.Len(), y.Len()) {
		for c, child := range a {
			if order := Compare(child, x.Start()+k, b[c], y.Start()+k); order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(x.Len(), y.Len())
}
