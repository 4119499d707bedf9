package function

import (
	"errors"

	"mrq/internal/data/types"
	"mrq/internal/report/display"
)

// conditionals need few kernels: the binder makes most a CASE, or a node or literal of their own.
func conditionals() []*Scalar {
	return []*Scalar{
		{Name: "coalesce", Aliases: []string{"nvl", "ifnull"}, Usage: "coalesce(x, ...)",
			Help:    "The first argument that is not NULL. Those after it are not evaluated.",
			Example: "coalesce(NULL, 2, 3)", Result: "2"},
		{Name: "if", Aliases: []string{"iff", "iif"}, Usage: "if(condition, x, otherwise)",
			Help:    "x if the condition holds. Only the branch taken is evaluated.",
			Example: "if(1 > 2, 'a', 'b')", Result: "b", Expansions: ByArity{3: "CASE WHEN a THEN b ELSE c END"}},
		{Name: "nullif", Usage: "nullif(x, y)", Help: "x, or NULL if it equals y.",
			Example: "nullif(3, 3)", Result: "NULL",
			Expansions: ByArity{2: "CASE WHEN a = b THEN NULL ELSE a END"}},
		{Name: "nvl2", Usage: "nvl2(test, x, otherwise)", Help: "x if test is not NULL.",
			Example: "nvl2(NULL, 1, 2)", Result: "2",
			Expansions: ByArity{3: "CASE WHEN a IS NULL THEN c ELSE b END"}},
		{Name: "isnotnull", Usage: "isnotnull(x)", Help: "x IS NOT NULL.", Example: "isnotnull(0)", Result: "true",
			Expansions: ByArity{1: "a IS NOT NULL"}},
		{Name: "assert_true", Usage: "assert_true(condition)",
			Help:    "NULL if it holds; an error if it is false or NULL.",
			Example: "assert_true(1 < 2)", Result: "NULL", seesNulls: true,
			overloads: []overload{{takes(types.Boolean, types.Boolean), always(assertTrue)}}},
		{Name: "error", Aliases: []string{"raise_error"}, Usage: "error(message)", Help: "Fails the query.",
			Example: "if(1 < 2, 'fine', error('it is not'))", Result: "fine",
			overloads: []overload{{takes(types.Null, types.Text), always(eachRow(func(args columns, i int, _ column) error {
				return errors.New(display.Escape(string(args[0].Text(i))))
			}))}}},
		{Name: "try", Usage: "try(x)", Help: "x, or NULL for a row where computing it fails.",
			Example: "try(ln(-1))", Result: "NULL"},
		{Name: "typeof", Usage: "typeof(x)", Help: "The name of x's type.",
			Example: "typeof(1.50)", Result: "DECIMAL(3,2)"},
	}
}

func assertTrue(args columns, out column) error {
	for i, holds := range args[0].Ints {
		if holds == 0 || args[0].IsNull(i) {
			return errors.New("assert_true failed")
		}
		out.SetNull(i)
	}
	return nil
}
