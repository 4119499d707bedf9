// Package function is the registry of scalar functions and operators, and their kernels.
//
// To add a function, add one Scalar to one of the lists that All joins; no other file changes. That entry serves
// the binder, the executor, the reference page and the test that runs its example. An entry has overloads, each a
// matcher of argument types (match.go) and a kernel (kernel.go), or is defined in SQL by its Expansions. The few
// that have neither, such as coalesce and now, depend on more than their arguments' values, and the binder builds them.
package function

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/report/suggest"
)

// Scalar is a function or operator.
type Scalar struct {
	Name    string
	Aliases []string
	Usage   string // how a call is written
	Help    string // one line
	Example string // an expression,
	Result  string // and its value as text

	// StandsFor is set in a kernel that only the binder calls, to the name that a plan shows for it.
	StandsFor string

	// Expansions defines calls, by their number of arguments, in SQL over the arguments a, b, c and so on.
	Expansions ByArity

	// DateArgs says, by a call's number of arguments, how many leading ones are dates. Text that is given for
	// one is read as the date that it spells, and is not moved to UTC by an offset.
	DateArgs map[int]int
	// HiveInt is set if Hive's function of this name gives an INT, which decides the scale of a quotient by it.
	HiveInt bool

	// AsBytes is set if the function gives TEXT, or NULL for bytes that are not UTF-8. It names the function that gives
	// them as a BLOB, which is called in its place where the result is cast to a BLOB, or goes to one that TakesBytes.
	AsBytes    string
	TakesBytes bool
	// Generator is set if a call makes rows. Its kernel gives an array of structs: a row for each, a column for each
	// field.
	Generator bool

	lambda    bool       // its second argument is a lambda
	seesNulls bool       // its kernel handles NULLs; otherwise a NULL argument gives NULL
	overloads []overload // the first that matches serves
}

// ByArity holds an expression for each number of arguments.
type ByArity map[int]string

// Arg is what is known of an argument before any row is read.
type Arg struct {
	Type    types.Type
	Literal *types.Value // nil unless it is the same for every row
}

// Kernel computes a function for every row. On entry, out has as many rows as the arguments, and
// is NULL where any of them is, unless the function sees NULLs. A kernel serves one goroutine.
type Kernel func(args []*vector.Vector, out *vector.Vector) error

// Signature is the overload that serves a call. The caller converts the arguments to Params.
type Signature struct {
	Overload int
	Params   []types.Type
	Result   types.Type
}

type overload struct {
	match matcher
	build builder
}

type matcher func(args []Arg) (params []types.Type, result types.Type, ok bool)

type builder struct {
	kernel func(args []Arg) (Kernel, error)
	safe   func(args []Arg) bool // whether no row can make the kernel fail; nil means that one can
}

// Group is the functions under one heading of the reference.
type Group struct {
	Title     string
	Functions []*Scalar
}

// All lists every function.
var All = sync.OnceValue(func() []Group {
	return []Group{
		{"Arithmetic", arithmetic()},
		{"Comparison", comparisons()},
		{"Conditionals", conditionals()},
		{"Numbers", slices.Concat(numbers(), maths())},
		{"Bits", bitOperators()},
		{"Text", slices.Concat(texts(), textSearches(), textFormats(), similarities(), paths())},
		{"Patterns", slices.Concat(patterns(), regularExpressions())},
		{"Dates and times", slices.Concat(dates(), timesOfDay(), timeFloors(), dateArithmetic(), dateTexts())},
		{"Time zones", zoneFunctions()},
		{"Arrays", slices.Concat(arrays(), arrayOperations(), hiveArrayOperations(), arrayShapes())},
		{"Aggregates of an array", arrayAggregates()},
		{"Arrays as vectors", vectorFunctions()},
		{"Structs", structs()},
		{"Maps", mapFunctions()},
		{"JSON", slices.Concat(jsonPaths(), jsonValues(), jsonTypes())},
		{"Functions that make rows", generators()},
		{"XML", xpaths()},
		{"URLs", urls()},
		{"Hashes and encodings", slices.Concat(hashes(), encodings(), blobs(), ciphers())},
		{"The session", sessionFunctions()},
	}
})

var byName = sync.OnceValue(func() map[string]*Scalar {
	index := map[string]*Scalar{}
	for _, group := range All() {
		for _, f := range group.Functions {
			for _, name := range append([]string{f.Name}, f.Aliases...) {
				index[name] = f
			}
		}
	}
	for _, f := range hiddenKernels() {
		index[f.Name] = f
	}
	return index
})

// Lookup finds a function by any of its names, in any letter case.
func Lookup(name string) (*Scalar, bool) {
	f, ok := byName()[strings.ToLower(name)]
	return f, ok
}

// TakesLambda reports whether a function's second argument is a lambda.
func TakesLambda(name string) bool {
	f, ok := Lookup(name)
	return ok && f.lambda
}

// Names lists the names and aliases of every function, sorted.
func Names() []string {
	names := slices.Sorted(maps.Keys(byName()))
	return slices.DeleteFunc(names, func(name string) bool { return byName()[name].StandsFor != "" })
}

// Resolve picks the overload for the arguments.
func (f *Scalar) Resolve(args []Arg) (Signature, error) {
	for i, o := range f.overloads {
		if params, result, ok := o.match(args); ok {
			return Signature{i, params, result}, nil
		}
	}
	return Signature{}, types.Mismatch(f.Name, f.Usage, typesOf(args))
}

// SeesNulls reports whether f may give a value where an argument is NULL.
func (f *Scalar) SeesNulls() bool { return f.seesNulls }

// Kernel builds the kernel of a resolved call, whose arguments have been converted. It fails if a
// literal argument, such as a pattern, could serve no row.
func (f *Scalar) Kernel(overload int, args []Arg) (Kernel, error) {
	return f.overloads[overload].build.kernel(args)
}

// CanFail reports whether some row might make a resolved call raise an error.
func (f *Scalar) CanFail(overload int, args []Arg) bool {
	safe := f.overloads[overload].build.safe
	return safe == nil || !safe(args)
}

func unknownChoice(kind, name string, choices []string) error {
	if hint := suggest.Hint(name, choices); hint != "" {
		return fmt.Errorf("unknown %s %q%s", kind, name, hint)
	}
	return fmt.Errorf("unknown %s %q; use one of %s", kind, name, strings.Join(choices, ", "))
}
