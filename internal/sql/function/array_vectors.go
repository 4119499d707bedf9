package function

import (
	"fmt"
	"math"

	"mrq/internal/data/types"
)

func vectorFunctions() []*Scalar {
	return []*Scalar{
		{Name: "list_dot_product", Aliases: []string{"list_inner_product", "array_dot_product", "array_inner_product"},
			Usage: "list_dot_product(x, y)", Help: "The sum of the products of two arrays of one length, which have no NULLs.",
			Example: "list_dot_product([1, 2], [3, 4])", Result: "11.0", overloads: ofVectors(dotProduct)},
		{Name: "list_negative_dot_product",
			Aliases: []string{"list_negative_inner_product", "array_negative_dot_product", "array_negative_inner_product"},
			Usage:   "list_negative_dot_product(x, y)", Help: "Its negative.",
			Example: "list_negative_dot_product([1], [2])", Result: "-2.0", Expansions: ByArity{2: "-list_dot_product(a, b)"}},
		{Name: "list_distance", Aliases: []string{"array_distance"}, Usage: "list_distance(x, y)",
			Help: "The distance between two points.", Example: "list_distance([1, 2], [4, 6])", Result: "5.0",
			overloads: ofVectors(distance)},
		{Name: "list_cosine_similarity", Aliases: []string{"array_cosine_similarity"},
			Usage: "list_cosine_similarity(x, y)", Help: "The cosine of the angle between them; -1 if one is all zeros.",
			Example: "list_cosine_similarity([2, 0], [3, 4])", Result: "0.6", overloads: ofVectors(cosine)},
		{Name: "list_cosine_distance", Aliases: []string{"array_cosine_distance"}, Usage: "list_cosine_distance(x, y)",
			Help: "1 less that.", Example: "list_cosine_distance([1, 0], [0, 1])", Result: "1.0",
			Expansions: ByArity{2: "1 - list_cosine_similarity(a, b)"}},
	}
}

// ofVectors makes the overloads of a measure of two arrays of numbers, which reports false where it has no value.
func ofVectors(measure func(x, y []float64) (float64, bool)) []overload {
	vectors := types.ArrayOf(types.Double)
	return []overload{{takes(types.Double, vectors, vectors), always(eachRow(func(args columns, i int, out column) error {
		var both [2][]float64
		for k, arg := range args {
			array := arg.Spans[i]
			if countKnown(args[k:], i) < int64(array.Len()) {
				return fmt.Errorf("the vector %s has a NULL", Quote(arg.Value(i)))
			}
			both[k] = arg.Elems().Floats[array.Start():array.End()]
		}
		if len(both[0]) != len(both[1]) {
			return fmt.Errorf("two vectors must have one length, not %d and %d", len(both[0]), len(both[1]))
		}
		value, known := measure(both[0], both[1])
		if out.Floats[i] = value; !known {
			out.SetNull(i)
		}
		return nil
	}))}}
}

func dotProduct(x, y []float64) (sum float64, _ bool) {
	for i := range x {
		sum += float64(x[i] * y[i]) // the conversion keeps processors that can from fusing the two steps
	}
	return sum, true
}

func distance(x, y []float64) (squares float64, _ bool) {
	for i := range x {
		squares += float64((x[i] - y[i]) * (x[i] - y[i]))
	}
	return math.Sqrt(squares), true
}

func cosine(x, y []float64) (float64, bool) {
	xy, _ := dotProduct(x, y)
	xx, _ := dotProduct(x, x)
	yy, _ := dotProduct(y, y)
	if xx == 0 || yy == 0 {
		return -1, len(x) > 0
	}
	return max(min(xy/math.Sqrt(xx*yy), 1), -1), true
}
