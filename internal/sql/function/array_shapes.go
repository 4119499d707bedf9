package function

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// arrayShapes lists the functions that pick an array's elements by their places, or pair them.
func arrayShapes() []*Scalar {
	return []*Scalar{
		{Name: "array_pop_front", Usage: "array_pop_front(array)", Help: "Without its first element.",
			Example: "array_pop_front([1, 2])", Result: "[2]", Expansions: ByArity{1: "array_slice(a, 2, -1)"}},
		{Name: "array_pop_back", Usage: "array_pop_back(array)", Help: "Without its last.",
			Example: "array_pop_back([1, 2])", Result: "[1]", Expansions: ByArity{1: "array_slice(a, 1, -2)"}},
		{Name: "array_push_front", Usage: "array_push_front(array, x)", Help: "list_prepend, with the array first.",
			Example: "array_push_front([1], 0)", Result: "[0, 1]", Expansions: ByArity{2: "list_prepend(b, a)"}},
		{Name: "list_intersect", Usage: "list_intersect(array, other)", Help: "Each value that both have, but for NULL.",
			Example: "list_intersect([1, NULL, 2, 2], [2, NULL])", Result: "[2]",
			Expansions: ByArity{2: "list_distinct(array_intersect(a, coalesce(b, [])))"}},
		{Name: "list_select", Aliases: []string{"array_select"}, Usage: "list_select(array, places)",
			Help:    "The elements at some places, counted from 1; NULL where there is none.",
			Example: "list_select([10, 20], [2, 2, 5])", Result: "[20, 20, NULL]",
			Expansions: ByArity{2: "CASE WHEN a IS NOT NULL THEN [CASE WHEN x > 0 THEN a[x] END FOR x IN b] END"}},
		{Name: "list_where", Aliases: []string{"array_where"}, Usage: "list_where(array, conditions)",
			Help:    "The elements at the places where another array is true.",
			Example: "list_where([10, 20, 30], [true, false, true])", Result: "[10, 30]",
			Expansions: ByArity{2: "list_select(a, [x FOR x IN generate_series(size(b)) IF x > 0 AND b[x]])"}},
		{Name: "list_resize", Aliases: []string{"array_resize"}, Usage: "list_resize(array, n [, filler])",
			Help:    "Its first n elements, padded with NULL or a filler.",
			Example: "list_resize([1, 2], 3, 0)", Result: "[1, 2, 0]",
			Expansions: ByArity{
				2: "list_select(a, generate_series(1, coalesce(b, 0)))",
				3: "CASE WHEN a IS NOT NULL THEN [if(x <= size(a), a[x], c) FOR x IN generate_series(1, coalesce(b, 0))] END",
			}},
		{Name: "list_grade_up", Aliases: []string{"array_grade_up", "grade_up"},
			Usage:   "list_grade_up(array [, 'DESC' [, 'NULLS FIRST']])",
			Help:    "The places of the elements, in the order in which list_sort would put them.",
			Example: "list_grade_up([30, 10, 20])", Result: "[2, 3, 1]",
			overloads: []overload{{gradable, checked(safe(stateful(grading)), checkSortWords)}}},
		{Name: "list_zip", Aliases: []string{"array_zip"}, Usage: "list_zip(array, ... [, shortest])",
			Help:    "A struct for each place, of the arrays' elements there. It stops at the longest, or if true at the shortest.",
			Example: "list_zip([1, 2], ['a'])[2].col1", Result: "2", seesNulls: true,
			overloads: []overload{{zippable, safe(always(zip))}}},
		{Name: "list_reduce", Aliases: []string{"array_reduce", "reduce"},
			Usage: "list_reduce(array, (sofar, x) -> value [, initial])", lambda: true,
			Help: "The elements folded into one value, from the first or from an initial one. " +
				"A third parameter is the place of x.",
			Example: "list_reduce([1, 2, 3], (n, x) -> n * 10 + x)", Result: "123"},
	}
}

func gradable(args []Arg) ([]types.Type, types.Type, bool) {
	params, _, ok := sameArray(2, types.Text, types.Text)(args)
	return params, types.ArrayOf(types.BigInt), ok
}

func grading() Kernel {
	var places []int32
	return eachRow(func(args columns, i int, out column) error {
		array, grades := args[0].Spans[i], out.Elems()
		places = places[:0]
		for place := array.Start(); place < array.End(); place++ {
			places = append(places, int32(place))
		}
		first := grades.Len()
		for _, place := range sortElements(places, args, i) {
			grades.Ints = append(grades.Ints, int64(int(place)-array.Start()+1))
		}
		return endArray(out, i, first)
	})
}

func zippable(args []Arg) (params []types.Type, _ types.Type, ok bool) {
	var fields []types.Child
	for k, arg := range args {
		if k > 0 && k == len(args)-1 && arg.Type == types.Boolean {
			params = append(params, types.Boolean)
			break
		}
		array, _, isArray := sameArray(0)(args[k : k+1])
		if !isArray {
			return nil, types.Null, false
		}
		params, fields = append(params, array[0]), append(fields, types.Child{Name: types.PositionalName(k), Type: array[0].Elem()})
	}
	if fields == nil {
		return nil, types.Null, false
	}
	return params, types.ArrayOf(types.StructOf(fields...)), true
}

func zip(args columns, out column) error {
	structs := out.Elems()
	arrays, lengths := args[:len(structs.Children)], make([]int, len(structs.Children))
	for i := range out.Spans {
		for k, array := range arrays {
			lengths[k] = array.Spans[i].Len() * int(truth(!array.IsNull(i)))
		}
		length := slices.Max(lengths)
		if shortest := args[len(args)-1]; len(args) > len(arrays) && !shortest.IsNull(i) && shortest.Ints[i] != 0 {
			length = slices.Min(lengths)
		}
		for k, array := range arrays {
			start, taken := array.Spans[i].Start(), min(lengths[k], length)
			if taken > 0 {
				structs.Children[k].Append(array.Elems(), start, start+taken)
			}
			for range length - taken {
				structs.Children[k].AppendNull()
			}
		}
		first := structs.Len()
		for place := range length {
			structs.Spans = append(structs.Spans, vector.NewSpan(first+place, 1))
		}
		if err := endArray(out, i, first); err != nil {
			return err
		}
	}
	return nil
}
