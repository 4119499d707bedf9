package plan

import (
	"math"

	"mrq/internal/data/types"
)

// Strategy is a way to run a join, an aggregate or a window.
type Strategy string

// The strategies.
const (
	BroadcastJoin Strategy = "broadcast"
	ShuffleJoin   Strategy = "shuffle"
	SkewJoin      Strategy = "skew"

	Direct   Strategy = "direct"
	Combiner Strategy = "combiner"
	Salted   Strategy = "salted"
	// Ranked is only ever asked for. It puts a window before an aggregate, which still has a strategy of its own.
	Ranked Strategy = "ranked"

	WholeWindow Strategy = "whole"
	SplitWindow Strategy = "split"
)

// The kinds of decision.
const (
	JoinDecision      = "join"
	AggregateDecision = "aggregate"
	WindowDecision    = "window"
)

// Decision is a choice of strategy, with its reasons.
type Decision struct {
	Kind     string               `json:"kind"`
	Subject  string               `json:"subject"`          // as in "Join with pd"
	Inputs   []string             `json:"inputs,omitempty"` // the names of a join's sides
	Strategy Strategy             `json:"strategy"`
	Planned  Strategy             `json:"planned,omitempty"` // set if another ran
	Forced   string               `json:"forced,omitempty"`  // the setting or hint that chose it
	Reasons  []string             `json:"reasons"`
	Costs    map[Strategy]float64 `json:"costs"` // of the legal ones, relative to the cheapest
	HotKeys  []HotKey             `json:"hot_keys,omitempty"`
}

// Switch records that another strategy ran.
func (d *Decision) Switch(to Strategy) {
	if d.Planned == "" && to != d.Strategy {
		d.Planned = d.Strategy
	}
	d.Strategy = to
}

// HotKey is a key with a large share of the rows of one input.
type HotKey struct {
	Key   []types.Value `json:"key"`
	Hash  uint64        `json:"hash,string"`
	Share float64       `json:"share"`
	Input int           `json:"input"`
	Ways  int           `json:"ways,omitempty"` // the reducers that it is spread over, if it is split
}

// SplitByRange records that the key has its share of some reducers, each of which has one range of the rows.
func (k *HotKey) SplitByRange(reducers int) { k.Ways = int(math.Ceil(k.Share * float64(reducers))) }
