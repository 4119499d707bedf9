package function

import (
	"fmt"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// extractingFields is the overload of regexp_extract that gives a struct, with a field for each of some names.
func extractingFields() overload {
	names := types.ArrayOf(types.Text)
	match := func(args []Arg) ([]types.Type, types.Type, bool) {
		params, _, ok := withOptions(3, types.Null, types.Text, types.Text, names)(args)
		if !ok || args[2].Type != names || args[2].Literal == nil {
			return nil, types.Null, false
		}
		var fields []types.Child
		for _, name := range args[2].Literal.List {
			ok = ok && !name.Null
			fields = append(fields, types.Child{Name: name.Text, Type: types.Text})
		}
		if !ok || types.CheckFields(fields) != nil {
			return nil, types.Null, false
		}
		return params, types.StructOf(fields...), true
	}
	return overload{match, searching(3, "", "", extractFields)}
}

func extractFields(s search, args columns, i int, out column) error {
	if groups := s.Width()/2 - 1; groups < len(out.Children) {
		return fmt.Errorf("the pattern %s has no group %d", Quote(args[1].Value(i)), groups+1)
	}
	match := s.Find(args[0].Text(i), 1)
	out.Spans[i] = vector.NewSpan(out.Children[0].Len(), 1)
	for k, field := range out.Children {
		span, _ := groupSpan(args[0].Spans[i], match, int64(k+1))
		field.Borrow(args[0].Bytes)
		field.Spans = append(field.Spans, span)
	}
	return nil
}
