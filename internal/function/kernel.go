package function

import (
	"fmt"

	"mrq/internal/types"
	"mrq/internal/vector"
)

type (
	column  = *vector.Vector
	columns = []*vector.Vector
)

var errTooLong = fmt.Errorf("a text value would be longer than the limit of %d MB", (vector.MaxLength+1)>>20)

// always builds a kernel that keeps no state.
func always(k Kernel) builder {
	return func([]Arg, types.Type) (Kernel, error) { return k, nil }
}

// eachRow makes a kernel of a function that sets one row. It skips the rows that are NULL.
func eachRow(set func(args columns, i int, out column) error) Kernel {
	return func(args columns, out column) error {
		for i := range out.Len() {
			if out.IsNull(i) {
				continue
			}
			if err := set(args, i, out); err != nil {
				return err
			}
		}
		return nil
	}
}

// intOf builds a kernel whose result is a BIGINT, and cannot fail.
func intOf(f func(args columns, i int) int64) builder {
	return always(func(args columns, out column) error {
		for i := range out.Ints {
			if !out.IsNull(i) {
				out.Ints[i] = f(args, i)
			}
		}
		return nil
	})
}

// boolOf builds a kernel whose result is a BOOLEAN.
func boolOf(f func(args columns, i int) bool) builder {
	return intOf(func(args columns, i int) int64 { return truth(f(args, i)) })
}

// textOf builds a kernel from a function that appends one row's text.
func textOf(f func(dst []byte, args columns, i int) ([]byte, error)) builder {
	return always(eachRow(func(args columns, i int, out column) (err error) {
		start := len(out.Bytes)
		if out.Bytes, err = f(out.Bytes, args, i); len(out.Bytes)-start > vector.MaxLength {
			return errTooLong
		}
		out.Spans[i] = vector.NewSpan(start, len(out.Bytes)-start)
		return err
	}))
}

// partOf builds a kernel that copies nothing, from a function that slices s, the first argument.
func partOf(f func(s []byte, args columns, i int) []byte) builder {
	return always(func(args columns, out column) error {
		out.Borrow(args[0].Bytes)
		for i := range out.Spans {
			if out.IsNull(i) {
				continue
			}
			if part := f(args[0].Text(i), args, i); len(part) > 0 {
				out.Spans[i] = vector.NewSpan(cap(out.Bytes)-cap(part), len(part))
			}
		}
		return nil
	})
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// intOr returns row i of an optional integer argument.
func intOr(args columns, position, i int, absent int64) int64 {
	if position >= len(args) {
		return absent
	}
	return args[position].Ints[i]
}

// memo keeps what was compiled from the last text, since a pattern seldom changes between rows.
type memo[T any] struct {
	compile func(string) (T, error)
	text    string
	value   T
	valid   bool
}

func (m *memo[T]) get(text []byte) (value T, err error) {
	if !m.valid || m.text != string(text) {
		m.text = string(text)
		m.value, err = m.compile(m.text)
		m.valid = err == nil
	}
	return m.value, err
}

// Quote spells a value for a message: as a literal, cut short if it is long.
func Quote(v types.Value) string {
	const longest = 60
	if runes := []rune(v.SQL()); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return v.SQL()
}
