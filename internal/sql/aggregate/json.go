package aggregate

import (
	"errors"

	"mrq/internal/data/jsontext"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func resolveJSONList(args []types.Type) (Signature, bool) {
	if len(args) < 2 || !orderedAfter(1, args) {
		return Signature{}, false
	}
	how := joiningJSON("[]", func(dst []byte, values *vector.Vector, row int) ([]byte, error) {
		return values.AppendJSON(dst, row), nil
	})
	how.constants, how.keepsNull = 1, true
	return how.signature(args, types.JSON), true
}

func resolveJSONObject(args []types.Type) (Signature, bool) {
	if !orderedAfter(1, args) || len(args[0].Fields()) != 2 || args[0].Kind != types.KindStruct {
		return Signature{}, false
	}
	how := joiningJSON("{}", appendMember)
	how.constants = min(len(args)-1, 1)
	return how.signature(args, types.JSON), true
}

func appendMember(dst []byte, pairs *vector.Vector, row int) ([]byte, error) {
	keys, values, at := pairs.Children[0], pairs.Children[1], pairs.Spans[row].Start()
	if keys.IsNull(at) {
		return nil, errors.New("a key of json_group_object cannot be NULL")
	}
	dst = jsontext.QuoteKey(keys.AppendJSON(dst, at), len(dst))
	return values.AppendJSON(append(dst, ':'), at), nil
}

// joiningJSON returns a collection that spells its rows between two brackets.
func joiningJSON(brackets string, spell func(dst []byte, values *vector.Vector, row int) ([]byte, error)) collection {
	// closeWith ends the last value of out, which begins at start, with the rows. A byte comes before the first.
	closeWith := func(c *collector, rows []int32, out *vector.Vector, start int, before byte) (err error) {
		for _, row := range rows {
			if out.Bytes, err = spell(append(out.Bytes, before), c.values(), int(row)); err != nil {
				return err
			}
			if len(out.Bytes)-start >= vector.MaxLength {
				return errTooMany
			}
			before = ','
		}
		out.Bytes = append(out.Bytes, brackets[1])
		out.Spans[out.Len()-1] = vector.NewSpan(start, len(out.Bytes)-start)
		return nil
	}
	finish := func(c *collector, rows []int32, out *vector.Vector) error {
		if len(rows) == 0 {
			return appendNull(out)
		}
		out.AppendValue(types.Value{})
		return closeWith(c, rows, out, len(out.Bytes), brackets[0])
	}
	extend := func(c *collector, rows []int32, out *vector.Vector) error {
		out.Bytes = out.Bytes[:len(out.Bytes)-1]
		return closeWith(c, rows, out, out.Spans[out.Len()-1].Start(), ',')
	}
	return collection{finish: finish, extend: extend}
}
