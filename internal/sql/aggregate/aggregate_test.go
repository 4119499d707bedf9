package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

const groupCount = 5

// A column gives an argument's value in each row.
type column func(row int) types.Value

func constant(v types.Value) column { return func(int) types.Value { return v } }

func withNulls(t types.Type, value func(n int) string) column {
	return func(row int) types.Value {
		n := rand.New(rand.NewPCG(uint64(row), uint64(t.Kind))).IntN(5000)
		v, _ := types.Parse(t, []byte(value(n)))
		v.Null = n%7 == 0
		return v
	}
}

// argumentLists has a list for every kind of aggregate. Keys are unique, so that no answer is open.
func argumentLists() (lists [][]column) {
	unique := func(row int) types.Value { return types.IntValue(int64(row * 7919 % 100003)) }
	directions := constant(types.IntValue(int64(descending)))
	fraction := constant(types.Value{Type: FractionType, Int: whole / 10 * 3})
	for _, value := range []column{
		withNulls(types.BigInt, strconv.Itoa),
		withNulls(types.Double, func(n int) string { return strconv.Itoa(n) + ".25" }),
		withNulls(types.Decimal(30, 2), strconv.Itoa),
		withNulls(types.Text, strconv.Itoa),
		withNulls(types.Boolean, func(n int) string { return strconv.FormatBool(n%3 == 0) }),
	} {
		lists = append(lists, []column{value}, []column{value, unique}, []column{value, fraction},
			[]column{value, directions, unique}, []column{value, constant(types.TextValue("-")), directions, unique})
	}
	pair := func(row int) types.Value {
		t := types.StructOf(types.Child{Name: "k", Type: types.BigInt}, types.Child{Name: "v", Type: types.Text})
		return types.Value{Type: t, List: []types.Value{types.IntValue(int64(row % 50)), types.TextValue("v")}}
	}
	lists = append(lists, []column{pair}, []column{pair, directions, unique})
	fractional, three := withNulls(types.Double, strconv.Itoa), constant(types.IntValue(3))
	words := func(row int) types.Value {
		word := func(n int) types.Value { return types.TextValue(strconv.Itoa(n)) }
		list := []types.Value{word(row % 2), word(row % 7), word(1)}
		return types.Value{Type: wordsType, Null: row%9 == 0, List: list}
	}
	beforeOne := []types.Value{types.NullOf(types.Text), types.TextValue("1")}
	context := constant(types.Value{Type: wordsType, List: beforeOne})
	lists = append(lists, []column{fractional, three}, []column{words, three, three}, []column{words, context, three})
	return append(lists, []column{fractional, func(row int) types.Value { return fractional(row + 1) }})
}

func rowsOf(args []column, params []types.Type, from, to int) (groups []int32, cols []*vector.Vector) {
	b := vector.NewBatch(params)
	for row := from; row < to; row++ {
		var values []types.Value
		for _, arg := range args {
			values = append(values, arg(row))
		}
		b.AppendValues(values)
		groups = append(groups, int32(row*row%(groupCount-1))) // some groups stay empty
	}
	return groups, b.Cols
}

func resultsOf(t *testing.T, s Signature, a Accumulator) (values []types.Value) {
	out := vector.New(s.Result)
	if err := a.Result(vector.Sequence(nil, groupCount), out); err != nil {
		t.Fatal(err)
	}
	for i := range groupCount {
		values = append(values, out.Value(i))
	}
	return values
}

func alike(a, b types.Value) bool {
	return a.SQL() == b.SQL() || a.Type == types.Double && a.Null == b.Null &&
		math.Abs(a.Float-b.Float) <= 1e-9*math.Abs(b.Float)
}

// Merging the states of pieces must give what one pass does. So must a pass that is read on the
// way, and that meets rows of nothing but NULLs.
func TestStatesMerge(t *testing.T) {
	const rows = 2500
	all := vector.Sequence(nil, groupCount)
	for _, f := range All {
		tried := 0
		for _, args := range argumentLists() {
			var params []types.Type
			for _, arg := range args {
				params = append(params, arg(0).Type)
			}
			s, ok := f.resolve(params)
			if f.Name == "count" && len(args) > 1 || f.Ordered && len(args) < 3 || !ok {
				continue
			}
			if f.CheckConstants != nil && args[1](0).SQL() != args[1](1).SQL() {
				continue
			}
			if again, ok := f.resolve(s.Params); !ok || !slices.Equal(again.State, s.State) {
				t.Fatalf("%s%v does not resolve again", f.Name, s.Params)
			}
			if !slices.Equal(params, s.Params) {
				continue
			}
			tried++
			whole, interrupted, merged := s.New(), s.New(), s.New()
			for _, a := range []Accumulator{whole, interrupted, merged} {
				a.Grow(groupCount)
			}
			whole.Update(rowsOf(args, params, 0, rows))
			piece, state := s.New(), vector.NewBatch(s.State)
			nothing := slices.Repeat([]column{constant(types.NullOf(types.Null))}, len(args))
			for from, size := 0, 1; from < rows; from, size = from+size, size*3 {
				groups, cols := rowsOf(args, params, from, min(from+size, rows))
				piece.Reset()
				piece.Grow(groupCount)
				piece.Update(groups, cols)
				piece.State(all, state.Cols)
				merged.Merge(all, state.Cols)

				interrupted.Update(rowsOf(nothing, params, 0, 3))
				interrupted.Update(groups, cols)
				interrupted.State(all, state.Cols)
				resultsOf(t, s, interrupted)
			}
			for how, a := range map[string]Accumulator{"merged": merged, "interrupted": interrupted} {
				if !slices.EqualFunc(resultsOf(t, s, a), resultsOf(t, s, whole), alike) {
					t.Errorf("%s%v differs when %s", f.Name, params, how)
				}
			}
		}
		if tried == 0 {
			t.Errorf("no list of arguments suits %s", f.Name)
		}
	}
}

func TestSketchError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s sketch
	for count, next := 1, 1; count <= 1<<20; count++ {
		s.add(int64(random.Uint64()))
		if count < next {
			continue
		}
		allowed := 0.05 * float64(count)
		if count <= exactLimit {
			allowed = 0
		}
		next *= 2
		if math.Abs(float64(s.estimate())-float64(count)) > allowed {
			t.Errorf("%d values were taken for %d", count, s.estimate())
		}
	}
}

func TestSelectNth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		values, spread := make([]int64, 1+random.IntN(300)), 1+random.Int64N(400)
		for i := range values {
			values[i] = random.Int64N(spread)
		}
		n, sorted := random.IntN(len(values)), slices.Sorted(slices.Values(values))
		selectNth(values, n)
		if values[n] != sorted[n] {
			t.Fatalf("place %d of %v has %d", n, sorted, values[n])
		}
	}
}
