package plan

import (
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/sql/aggregate"
)

// Window adds a column for each call to rows that are sorted by Partition and then by Order.
type Window struct {
	Partition []int        `json:"partition"`
	Order     []SortKey    `json:"order"`
	Calls     []WindowCall `json:"calls"`
}

// SortKeys returns the order in which the rows must come.
func (w *Window) SortKeys() (keys []SortKey) {
	for _, column := range w.Partition {
		keys = append(keys, SortKey{Column: column})
	}
	return append(keys, w.Order...)
}

// SplitShuffle returns the shuffle that splits the window's partitions.
func (w *Window) SplitShuffle(label string) *Shuffle {
	return &Shuffle{Routing: ByRange, Order: w.SortKeys(), WholeTies: w.NeedsWholePeers(), Label: label}
}

// mostCarriedValues is the largest offset of a navigation function whose partition can be split. Each piece of the
// partition hands the others so many values.
const mostCarriedValues = 4096

// WhyWhole says why a partition can't be split over reducers, or is empty if it can.
func (w *Window) WhyWhole() string {
	for _, call := range w.Calls {
		switch {
		case call.IsIrregular():
			return "a frame has EXCLUDE, or an offset varies by row"
		case call.Frame[0].Kind != Unbounded && call.Frame[1].Kind != Unbounded && call.IsBounded():
		case call.KeepsValues() && (call.Frame[0].Kind == Unbounded || call.Frame[1].Kind == Unbounded):
			return "an aggregate needs every value of a frame that is UNBOUNDED"
		case call.IsNavigation() && max(call.N, -call.N) > mostCarriedValues:
			return "a function counts too many rows away"
		}
	}
	return ""
}

// NeedsWholePeers reports whether the rows that tie must stay in one piece when a partition is split.
func (w *Window) NeedsWholePeers() bool {
	return slices.ContainsFunc(w.Calls, func(call WindowCall) bool {
		return call.HasBound(ByValue) || call.HasBound(ByPeers) && call.KeepsValues()
	})
}

// RowsReached returns the most rows that a ROWS frame reaches before its row, for side 0, or after it.
func (w *Window) RowsReached(side int) (rows int64) {
	for _, call := range w.Calls {
		for _, bound := range call.Frame {
			rows = max(rows, bound.Rows*int64(2*side-1))
		}
	}
	return rows
}

// WindowCall is a window function, or an aggregate over a frame.
type WindowCall struct {
	Name        string       `json:"name"`
	Params      []types.Type `json:"params,omitempty"`
	Args        []int        `json:"args,omitempty"`
	N           int64        `json:"n,omitempty"` // of ntile and nth_value; for lead, negative to lag
	Distinct    bool         `json:"distinct,omitempty"`
	IgnoreNulls bool         `json:"ignore_nulls,omitempty"`
	// Filtered makes last_value count only the rows whose last argument, which is never NULL, is true.
	Filtered bool      `json:"filtered,omitempty"`
	Frame    [2]Bound  `json:"frame"` // its first row and its last
	Exclude  Exclusion `json:"exclude,omitempty"`
	// CountVaries has N multiplied by the last argument, which may differ for each row.
	CountVaries bool `json:"count_varies,omitempty"`
}

// Exclusion is the rows that are taken out of a frame.
type Exclusion string

// The exclusions.
const (
	ExcludeRow   Exclusion = "CURRENT ROW"
	ExcludeGroup Exclusion = "GROUP" // the row and its peers
	ExcludeTies  Exclusion = "TIES"  // its peers, but not itself
)

// IsIrregular reports whether the rows that a call reads are not one range that only moves forwards.
func (c WindowCall) IsIrregular() bool {
	return c.Exclude != "" || c.CountVaries || c.Frame[0].Varies || c.Frame[1].Varies
}

// IsRanking reports whether the call needs only a row's place.
func (c WindowCall) IsRanking() bool {
	return slices.Contains([]string{RowNumber, Rank, DenseRank, PercentRank, CumeDist, Ntile}, c.Name)
}

// IsNavigation reports whether the call gives the value of another row.
func (c WindowCall) IsNavigation() bool {
	return c.Name == Lead || c.Name == NthValue || c.Name == LastValue
}

// Signature resolves a call of an aggregate.
func (c WindowCall) Signature() aggregate.Signature {
	return Call{Name: c.Name, Params: c.Params}.Signature()
}

// KeepsValues reports whether the call is of an aggregate that needs all the values of a frame at once.
func (c WindowCall) KeepsValues() bool {
	return !c.IsRanking() && !c.IsNavigation() && (c.Distinct || c.Signature().Grows())
}

// HasBound reports whether either end of the frame is of a kind.
func (c WindowCall) HasBound(kind BoundKind) bool {
	return c.Frame[0].Kind == kind || c.Frame[1].Kind == kind
}

// IsBounded reports whether an end of the frame is at some distance from the current row.
func (c WindowCall) IsBounded() bool { return c.HasBound(ByRows) || c.HasBound(ByValue) }

// The window functions that are not aggregates.
const (
	RowNumber   = "row_number"
	Rank        = "rank"
	DenseRank   = "dense_rank"
	PercentRank = "percent_rank"
	CumeDist    = "cume_dist"
	Ntile       = "ntile"
	Lead        = "lead"
	NthValue    = "nth_value"
	LastValue   = "last_value"
)

// BoundKind says how one end of a frame is found.
type BoundKind string

// The kinds of bound.
const (
	Unbounded BoundKind = "unbounded"
	ByRows    BoundKind = "rows"  // Bound.Rows rows after the current one, or before if negative
	ByPeers   BoundKind = "peers" // the first or last row that ties with the current one
	ByValue   BoundKind = "value" // where the order's one key passes a limit
)

// Bound is one end of a frame.
type Bound struct {
	Kind BoundKind `json:"kind"`
	Rows int64     `json:"rows,omitempty"`
	// Varies is set if the offset may differ for each row.
	Varies bool `json:"varies,omitempty"`
	// Columns is, for ByValue, the order's key and each row's limit, in one type; and for ByRows that varies, the rows.
	Columns []int `json:"columns,omitempty"`
}

// TopK keeps, for each key, at least the rows that a ranking function would number up to Count.
// A map task does so before a window whose other rows are going to be filtered out.
type TopK struct {
	Partition []int     `json:"partition"`
	Order     []SortKey `json:"order"`
	Ranking   string    `json:"ranking"`
	Count     int64     `json:"count"`
}
