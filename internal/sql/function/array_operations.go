package function

import (
	"fmt"
	"slices"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func arrayOperations() []*Scalar {
	text, integer, integers := types.Text, types.BigInt, types.ArrayOf(types.BigInt)
	timestamp, instant := types.Timestamp, types.TimestampTZ
	series := func(inclusive bool) []overload {
		return []overload{
			{optional(1, integers, integer, integer, integer), counting(inclusive)},
			{withInstant(types.ArrayOf(instant), instant, instant, types.CalendarInterval), stepping(inclusive)},
			{takes(types.ArrayOf(timestamp), timestamp, timestamp, types.Interval), counting(inclusive)},
			{takes(types.ArrayOf(timestamp), timestamp, timestamp, types.CalendarInterval), stepping(inclusive)},
		}
	}
	return []*Scalar{
		{Name: "list_contains", Aliases: []string{"array_contains", "list_has", "array_has"},
			Usage: "list_contains(array, x)", Help: "Whether x is an element.",
			Example: "array_contains([1, NULL], 2)", Result: "false", overloads: []overload{containsElement()}},
		{Name: "list_position", Aliases: []string{"array_position", "list_indexof", "array_indexof"},
			Usage:   "list_position(array, x)",
			Help:    "The place of x, counted from 1; NULL if it is not there.",
			Example: "list_position(['a', 'b'], 'b')", Result: "2", seesNulls: true,
			overloads: []overload{{arrayAndElement(integer), safe(always(func(args columns, out column) error {
				for i := range out.Ints {
					if out.Ints[i] = position(args, i); out.Ints[i] == 0 || args[0].IsNull(i) {
						out.SetNull(i)
					}
				}
				return nil
			}))}}},
		{Name: "array_slice", Aliases: []string{"list_slice"}, Usage: "array[from:to[:step]]",
			Expansions: ByArity{4: "if(d > 0, list_select(a[b:c], range(1, size(a[b:c]) + 1, d)), " +
				"list_select(a[c:b], range(size(a[c:b]), 0, d)))"},
			Help: "The elements, or characters, between two places, both included. " +
				"A negative place counts from the end.",
			Example: "[1, 2, 3, 4][2:-2]", Result: "[2, 3]",
			overloads: []overload{
				{sameArray(0, integer, integer), rearranging(sliceElements)},
				{takes(text, text, integer, integer), partOf(sliceText)},
			}},
		{Name: "list_concat", Aliases: []string{"array_concat", "list_cat", "array_cat"},
			Usage:   "list_concat(array, ...)",
			Help:    "The elements of each array that is not NULL. Also written array || array.",
			Example: "list_concat([1], NULL, [2, 3])", Result: "[1, 2, 3]", seesNulls: true,
			overloads: []overload{concatenation()}},
		{Name: "list_append", Aliases: []string{"array_append", "array_push_back"}, Usage: "list_append(array, x)",
			Help: "With x at the end.", Example: "list_append([1], 2)", Result: "[1, 2]",
			Expansions: ByArity{2: "list_concat(a, [b])"}},
		{Name: "list_prepend", Aliases: []string{"array_prepend"}, Usage: "list_prepend(x, array)",
			Help: "With x at the start.", Example: "list_prepend(0, [1])", Result: "[0, 1]",
			Expansions: ByArity{2: "list_concat([a], b)"}},
		{Name: "list_sort", Aliases: []string{"array_sort"}, Usage: "list_sort(array [, 'DESC' [, 'NULLS FIRST']])",
			Help:    "The elements in order, with NULLs last.",
			Example: "list_sort([2, NULL, 3], 'DESC')", Result: "[3, 2, NULL]",
			overloads: []overload{{sameArray(2, text, text), checked(rearranging(sortElements), checkSortWords)}}},
		{Name: "list_reverse_sort", Aliases: []string{"array_reverse_sort"}, Usage: "list_reverse_sort(array)",
			Help:    "The elements from the largest down.",
			Example: "list_reverse_sort([1, 2])", Result: "[2, 1]", Expansions: ByArity{1: "list_sort(a, 'DESC')"}},
		{Name: "sort_array", Usage: "sort_array(array [, ascending])",
			Help:    "The elements in order, with NULL as the smallest.",
			Example: "sort_array([2, NULL, 1])", Result: "[NULL, 1, 2]",
			Expansions: ByArity{
				1: "list_sort(a, 'ASC', 'NULLS FIRST')", 2: "if(b, sort_array(a), list_sort(a, 'DESC'))",
			}},
		{Name: "list_reverse", Aliases: []string{"array_reverse"}, Usage: "list_reverse(array)",
			Help: "The elements from the last to the first.", Example: "list_reverse([1, 2])", Result: "[2, 1]",
			overloads: []overload{{sameArray(0), rearranging(func(places []int32, _ columns, _ int) []int32 {
				slices.Reverse(places)
				return places
			})}}},
		{Name: "list_distinct", Aliases: []string{"array_distinct"}, Usage: "list_distinct(array)",
			Help:    "The first of each value, without NULLs.",
			Example: "list_distinct([2, NULL, 1, 2])", Result: "[2, 1]",
			overloads: []overload{{sameArray(0), rearranging(distinctElements)}}},
		{Name: "list_unique", Aliases: []string{"array_unique"}, Usage: "list_unique(array)",
			Help: "The number of different values.", Example: "list_unique([2, 1, 2])", Result: "2",
			Expansions: ByArity{1: "size(list_distinct(a))"}},
		{Name: "list_has_any", Aliases: []string{"array_has_any", "arrays_overlap"},
			Usage: "list_has_any(array, other)", Help: "Whether they have a value in common.",
			Example: "list_has_any([1, 2], [2, 3])", Result: "true",
			Expansions: ByArity{2: "list_unique(a || b) < list_unique(a) + list_unique(b)"}},
		{Name: "list_has_all", Aliases: []string{"array_has_all"}, Usage: "list_has_all(array, other)",
			Help:    "Whether the first has every value of the other.",
			Example: "list_has_all([1, 2], [2, 3])", Result: "false",
			Expansions: ByArity{2: "list_unique(a || b) = list_unique(a)"}},
		{Name: "list_min", Aliases: []string{"array_min"}, Usage: "list_min(array)", Help: "The smallest element.",
			Example: "list_min([3, NULL, 2])", Result: "2", Expansions: ByArity{1: "list_sort(a)[1]"}},
		{Name: "list_max", Aliases: []string{"array_max"}, Usage: "list_max(array)", Help: "The largest element.",
			Example: "list_max([3, NULL, 2])", Result: "3", Expansions: ByArity{1: "list_sort(a, 'DESC')[1]"}},
		{Name: "list_count", Usage: "list_count(array)", Help: "The number of elements that are not NULL.",
			Example: "list_count([3, NULL, 2])", Result: "2",
			overloads: []overload{{oneArray(integer), intOf(countKnown)}}},
		{Name: "list_sum", Usage: "list_sum(array)",
			Help:    "The sum of the elements that are not NULL; NULL if there are none.",
			Example: "list_sum([3, NULL, 2])", Result: "5",
			overloads: []overload{{summable, always(eachRow(sumElements))}}},
		{Name: "list_avg", Usage: "list_avg(array)", Help: "Their mean.",
			Example: "list_avg([3, NULL, 2])", Result: "2.5",
			Expansions: ByArity{1: "list_sum(CAST(a AS DOUBLE[])) / list_count(a)"}},
		{Name: "list_transform",
			Aliases: []string{"array_transform", "transform", "list_apply", "array_apply", "apply"},
			Usage:   "list_transform(array, x -> value)", lambda: true,
			Help: "A value for each element. With (x, i) ->, i is its place, counted as subscripts are. " +
				"Also written [value FOR x IN array].",
			Example: "list_transform([1, 2], x -> x * 10)", Result: "[10, 20]"},
		{Name: "list_filter", Aliases: []string{"array_filter", "filter"}, Usage: "list_filter(array, x -> condition)",
			lambda:  true,
			Help:    "The elements that meet a condition. Also written [x FOR x IN array IF condition].",
			Example: "list_filter([1, NULL, 3], x -> x > 1)", Result: "[3]"},
		{Name: "flatten", Usage: "flatten(arrays)", Help: "The elements of an array of arrays.",
			Example: "flatten([[1], NULL, [2, 3]])", Result: "[1, 2, 3]",
			overloads: []overload{{func(args []Arg) ([]types.Type, types.Type, bool) {
				if len(args) != 1 || args[0].Type.Kind != types.KindArray {
					return nil, types.Null, false
				}
				return typesOf(args), args[0].Type.Elem(), args[0].Type.Elem().Kind == types.KindArray
			}, always(eachRow(flatten))}}},
		{Name: "array_to_string", Aliases: []string{"array_join"},
			Usage:   "array_to_string(array, separator [, null])",
			Help:    "The elements joined as text; '' if there are none. A NULL is left out, unless it is given text.",
			Example: "array_to_string([1, NULL, 2], '-')", Result: "1-2",
			Expansions: ByArity{3: "array_to_string([coalesce(x, c) FOR x IN CAST(a AS TEXT[])], b)"},
			overloads: []overload{{func(args []Arg) ([]types.Type, types.Type, bool) {
				params, _, ok := sameArray(0, text)(args)
				return params, text, ok
			}, sized(joinedLength, textOf(joinElements))}}},
		{Name: "range", Usage: "range([from,] to [, step])",
			Help:    "The integers from 0, or from, up to but not including to. Given two times and an interval, the times.",
			Example: "range(1, 7, 2)", Result: "[1, 3, 5]", overloads: series(false)},
		{Name: "generate_series", Usage: "generate_series([from,] to [, step])", Help: "The same, including to.",
			Example: "generate_series(3, 1, -1)", Result: "[3, 2, 1]", overloads: series(true)},
	}
}

// sameArray matches an array and some more parameters, the last few optional, and gives the array's type.
func sameArray(optionals int, more ...types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		t := types.ArrayOf(types.Null)
		if len(args) > 0 && args[0].Type.Kind == types.KindArray {
			t = args[0].Type
		}
		return optional(1+len(more)-optionals, t, append([]types.Type{t}, more...)...)(args)
	}
}

func arrayAndElement(result types.Type) matcher {
	return func(args []Arg) ([]types.Type, types.Type, bool) {
		array, _, ok := sameArray(0)(args[:min(len(args), 1)])
		if !ok || len(args) != 2 {
			return nil, result, false
		}
		elem, ok := UnifyToFloat([]Arg{{Type: array[0].Elem()}, args[1]})
		return []types.Type{types.ArrayOf(elem), elem}, result, ok
	}
}

func containsElement() overload {
	return overload{arrayAndElement(types.Boolean), boolOf(func(args columns, i int) bool {
		return position(args, i) > 0
	})}
}

func position(args columns, i int) int64 {
	s := args[0].Spans[i]
	for k := range s.Len() {
		if vector.Compare(args[0].Elems(), s.Start()+k, args[1], i) == 0 {
			return int64(k + 1)
		}
	}
	return 0
}

// rearranging builds a kernel from a function that picks from, and orders, the places of one array's elements.
func rearranging(pick func(places []int32, args columns, i int) []int32) builder {
	return safe(stateful(func() Kernel {
		var places, picked []int32
		return func(args columns, out column) error {
			picked = picked[:0]
			for i, s := range args[0].Spans {
				if out.IsNull(i) {
					continue
				}
				places = vector.Sized(places, s.Len())
				for k := range places {
					places[k] = int32(s.Start() + k)
				}
				kept := pick(places, args, i)
				out.Spans[i] = vector.NewSpan(len(picked), len(kept))
				picked = append(picked, kept...)
			}
			out.Elems().Gather(args[0].Elems(), picked)
			return nil
		}
	}))
}

// sliceBounds returns the bounds of a slice of length items as offsets from 0, with the end excluded.
func sliceBounds(length int, args columns, i int) (from, to int64) {
	from, to = clampCount(args[1].Ints[i]), clampCount(args[2].Ints[i])
	from, to = from+truth(from < 0)*int64(length+1), to+truth(to < 0)*int64(length+1)
	to = max(min(to, int64(length)), 0)
	return min(max(from-1, 0), to), to
}

func sliceElements(places []int32, args columns, i int) []int32 {
	from, to := sliceBounds(len(places), args, i)
	return places[from:to]
}

func checkSortWords(args []Arg) error {
	for k, arg := range args[1:] {
		choices := [][]string{{"ASC", "DESC"}, {"NULLS FIRST", "NULLS LAST"}}[k]
		if arg.Literal == nil || !slices.Contains(choices, strings.ToUpper(arg.Literal.Text)) {
			return fmt.Errorf("argument %d of list_sort must be '%s' or '%s'", k+2, choices[0], choices[1])
		}
	}
	return nil
}

func sortElements(places []int32, args columns, i int) []int32 {
	elems := args[0].Elems()
	descending := len(args) > 1 && len(args[1].Text(i)) == len("DESC")
	nullsFirst := len(args) > 2 && len(args[2].Text(i)) == len("NULLS FIRST")
	slices.SortFunc(places, func(a, b int32) int {
		order := vector.Compare(elems, int(a), elems, int(b))
		if order == 0 {
			return int(a - b)
		}
		if hasNull := elems.IsNull(int(a)) || elems.IsNull(int(b)); hasNull && nullsFirst || !hasNull && descending {
			return -order
		}
		return order
	})
	return places
}

func distinctElements(places []int32, args columns, _ int) []int32 {
	elems := args[0].Elems()
	return firstOfEach(slices.DeleteFunc(places, func(place int32) bool { return elems.IsNull(int(place)) }), elems)
}

// firstOfEach keeps, of places that are in order, the first that has each value.
func firstOfEach(places []int32, elems column) []int32 {
	order := func(a, b int32) int { return vector.Compare(elems, int(a), elems, int(b)) }
	slices.SortStableFunc(places, order)
	places = slices.CompactFunc(places, func(a, b int32) bool { return order(a, b) == 0 })
	slices.Sort(places)
	return places
}

// endArray makes row i of out the elements that have been appended since there were first.
func endArray(out column, i, first int) error {
	if out.Elems().Len()-first > vector.MaxLength {
		return errTooMany
	}
	out.Spans[i] = vector.NewSpan(first, out.Elems().Len()-first)
	return nil
}

func appendElements(out, arrays column, i int) {
	if !arrays.IsNull(i) {
		out.Elems().Append(arrays.Elems(), arrays.Spans[i].Start(), arrays.Spans[i].End())
	}
}

func concatenation() overload {
	arrays := func(args []Arg) ([]types.Type, types.Type, bool) {
		params, t, ok := sameType(args)
		return params, t, ok && t.Kind == types.KindArray
	}
	return overload{arrays, sized(sumOfLengths, copying(always(eachRow(func(args columns, i int, out column) error {
		first := out.Elems().Len()
		for _, arg := range args {
			appendElements(out, arg, i)
		}
		return endArray(out, i, first)
	}))))}
}

func flatten(args columns, i int, out column) error {
	first, s := out.Elems().Len(), args[0].Spans[i]
	for k := range s.Len() {
		appendElements(out, args[0].Elems(), s.Start()+k)
	}
	return endArray(out, i, first)
}

// joinedLength leaves out elements that are not text, which are short.
func joinedLength(args columns, i int) int64 {
	s := args[0].Spans[i]
	length := int64(max(s.Len()-1, 0)) * int64(args[1].Spans[i].Len())
	if args[0].Elems().Type == types.Text {
		length += args[0].Elems().Size(s.Start(), s.End()) - int64(s.Len())*elementBytes
	}
	return length
}

func joinElements(dst []byte, args columns, i int) ([]byte, error) {
	var separator []byte
	for e := args[0].Spans[i].Start(); e < args[0].Spans[i].End(); e++ {
		if !args[0].Elems().IsNull(e) {
			dst, separator = args[0].Elems().AppendText(append(dst, separator...), e), args[1].Text(i)
		}
	}
	return dst, nil
}
