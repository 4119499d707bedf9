package function

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/sql/aggregate"
)

// ListAggregate is the function that runs an aggregate over an array. The binder calls its kernel with the aggregate's
// name, and then an array for each of the aggregate's own arguments.
const ListAggregate = "list_aggregate"

func arrayAggregates() []*Scalar {
	all := []*Scalar{{
		Name: ListAggregate, Aliases: []string{"list_aggr", "array_aggregate", "array_aggr"},
		Usage: "list_aggregate(array, name [, ...])", Help: "Any aggregate, of the elements and any further arguments.",
		Example: "list_aggregate([1, NULL, 3], 'string_agg', '+')", Result: "1+3",
		overloads: []overload{{aggregable, builder{kernel: aggregating}}},
	}}
	for _, f := range []struct{ name, array, result string }{
		{"first", "[NULL, 2]", "NULL"}, {"last", "[1, 2]", "2"}, {"any_value", "[NULL, 2]", "2"},
		{"string_agg", "[1, 2]", "1,2"}, {"histogram", "[7, 7]", `{"7":2}`}, {"approx_count_distinct", "[7, 7]", "1"},
		{"product", "[2, 3]", "6.0"}, {"median", "[1, 2]", "1.5"}, {"mode", "[1, 2, 2]", "2"}, {"mad", "[1, 3]", "1.0"},
		{"entropy", "[1, 2]", "1.0"}, {"var_samp", "[1, 3]", "2.0"}, {"var_pop", "[1, 3]", "1.0"},
		{"stddev_samp", "[1, 2, 3]", "1.0"}, {"stddev_pop", "[1, 3]", "1.0"}, {"sem", "[1, 1, 5, 5]", "1.0"},
		{"skewness", "[1, 2, 3]", "0.0"}, {"kurtosis", "[1, 1, 5, 5]", "-6.0"}, {"kurtosis_pop", "[1, 5]", "-2.0"},
		{"bool_and", "[true, false]", "false"}, {"bool_or", "[true, false]", "true"},
		{"bit_and", "[3, 6]", "2"}, {"bit_or", "[3, 6]", "7"}, {"bit_xor", "[3, 6]", "5"},
	} {
		name := "list_" + f.name
		all = append(all, &Scalar{Name: name, Usage: name + "(array)", Help: f.name + " of the elements.",
			Example: name + "(" + f.array + ")", Result: f.result,
			Expansions: ByArity{1: "list_aggregate(a, '" + f.name + "')"}})
	}
	return all
}

func aggregateOf(args []Arg) (aggregate.Signature, error) {
	var params []types.Type
	for _, arg := range args[1:] {
		params = append(params, arg.Type.Elem())
	}
	return aggregate.Resolve(args[0].Literal.Text, params)
}

func aggregable(args []Arg) ([]types.Type, types.Type, bool) {
	signature, err := aggregateOf(args)
	return typesOf(args), signature.Result, err == nil
}

// aggregating makes each row a group, and its elements that group's rows.
func aggregating(known []Arg) (Kernel, error) {
	signature, err := aggregateOf(known)
	if err != nil {
		return nil, err
	}
	state, elements, results := signature.New(), vector.NewBatch(signature.Params), vector.New(signature.Result)
	var groups, places, resultOf []int32
	return func(args columns, out column) error {
		for k, arrays := range args[1:] {
			groups, places = groups[:0], places[:0]
			for i, array := range arrays.Spans {
				for place := array.Start(); place < array.End() && !out.IsNull(i); place++ {
					groups, places = append(groups, int32(i)), append(places, int32(place))
				}
			}
			elements.Cols[k].Gather(arrays.Elems(), places)
		}
		state.Reset()
		state.Grow(out.Len())
		if len(groups) > 0 {
			state.Update(groups, elements.Cols)
		}
		resultOf = vector.Sequence(resultOf, out.Len())
		if err := state.Result(resultOf, results); err != nil {
			return err
		}
		out.Gather(results, resultOf)
		for i := range resultOf {
			if args[1].IsNull(i) {
				out.SetNull(i)
			}
		}
		return nil
	}, nil
}
