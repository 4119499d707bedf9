package physical

import (
	"maps"
	"math"
	"slices"

	"mrq/internal/plan"
)

// option is one strategy, priced for the case at hand.
type option struct {
	strategy plan.Strategy
	cost     float64
	barred   bool // legal, but only if it is forced
	build    func(*plan.Decision) *pipe
}

// demand is a strategy that the user asked for.
type demand struct {
	strategy plan.Strategy
	by       string
}

func demanded(hint, setting plan.Strategy, name string) demand {
	if hint != "" {
		return demand{hint, "a hint"}
	}
	return demand{setting, name}
}

// choose takes the demanded strategy if it is legal, or else the cheapest, and builds it.
func choose(d *plan.Decision, options []option, want demand, whyIllegal string) *pipe {
	d.Costs = map[plan.Strategy]float64{}
	best := -1
	for i, o := range options {
		if d.Costs[o.strategy] = o.cost + 1; !o.barred && (best < 0 || o.cost < options[best].cost) {
			best = i
		}
	}
	cheapest := slices.Min(slices.Collect(maps.Values(d.Costs)))
	for strategy, cost := range d.Costs {
		d.Costs[strategy] = math.Round(100*cost/cheapest) / 100
	}
	if i := slices.IndexFunc(options, func(o option) bool { return o.strategy == want.strategy }); i >= 0 {
		best, d.Forced = i, want.by
	} else if want.strategy != "" {
		d.Reasons = append(d.Reasons, want.by+" asks for "+string(want.strategy)+", which is not legal here: "+whyIllegal)
	}
	d.Strategy = options[best].strategy
	return options[best].build(d)
}
