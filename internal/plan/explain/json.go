package explain

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/plan"
)

// The JSON form is an interface for programs, so it has types of its own, and doesn't change when
// the plan's do.
type (
	document struct {
		Jobs []jobJSON `json:"jobs"`
	}
	jobJSON struct {
		ID        int            `json:"id"`
		MapTasks  int            `json:"map_tasks"`
		Reducers  int            `json:"reducers"`
		Steps     []stepJSON     `json:"steps"`
		Decisions []decisionJSON `json:"decisions"`
		Actual    *actualJSON    `json:"actual,omitempty"`
	}
	stepJSON struct {
		Phase         string   `json:"phase"`
		Step          string   `json:"step"`
		EstimatedRows *float64 `json:"estimated_rows,omitempty"`
		ActualRows    *int64   `json:"actual_rows,omitempty"`
		ReaderFilters []string `json:"reader_filters,omitempty"`
	}
	decisionJSON struct {
		Kind     string                    `json:"kind"`
		Subject  string                    `json:"subject"`
		Strategy plan.Strategy             `json:"strategy"`
		Planned  plan.Strategy             `json:"planned,omitempty"`
		Forced   bool                      `json:"forced"`
		Reason   string                    `json:"reason"`
		Costs    map[plan.Strategy]float64 `json:"costs"`
		HotKeys  []hotKeyJSON              `json:"hot_keys"`
	}
	hotKeyJSON struct {
		Key      any     `json:"key"`
		Share    float64 `json:"share"`
		Input    int     `json:"input"`
		Reducers int     `json:"reducers"`
	}
	actualJSON struct {
		Seconds      float64  `json:"seconds"`
		ShuffleRows  int64    `json:"shuffle_rows"`
		ShuffleBytes int64    `json:"shuffle_bytes"`
		SpilledBytes int64    `json:"spilled_bytes"`
		ReducerRows  []int64  `json:"reducer_rows"`
		Changes      []string `json:"changes"`
		Details      []string `json:"cluster,omitempty"`
	}
)

// JSON prints what Text does as one document.
func JSON(p *plan.Plan, report *plan.Report) (string, error) {
	report = reportOf(p, report)
	var doc document
	for _, job := range report.Jobs {
		j := jobJSON{ID: job.ID, Reducers: job.Reducers, Steps: steps(job, report), Decisions: []decisionJSON{}}
		j.MapTasks, _ = mapTasks(job)
		for _, d := range decisions(job) {
			j.Decisions = append(j.Decisions, decisionOf(d))
		}
		if s := report.Stats[job]; s != nil {
			j.Actual = &actualJSON{s.Seconds, s.ShuffleRows, s.ShuffleBytes, s.SpilledBytes,
				append([]int64{}, s.ReducerRows...), append([]string{}, s.Changes...), s.Details}
		}
		doc.Jobs = append(doc.Jobs, j)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(doc)
	return out.String(), err
}

func steps(job *plan.Job, report *plan.Report) (list []stepJSON) {
	phase := ""
	for _, l := range linesOf(job, report) {
		phase = cmp.Or(l.phase, phase)
		step := stepJSON{Phase: phase, Step: l.step, ActualRows: l.actual, ReaderFilters: l.readerFilters}
		if l.estimate != nil {
			step.EstimatedRows = new(math.Round(l.estimate.Estimate))
		}
		list = append(list, step)
	}
	return list
}

func decisionOf(d *plan.Decision) decisionJSON {
	reason := reasons(d)
	if d.Forced != "" {
		reason = append(reason, "forced by "+d.Forced)
	} else if d.Planned == "" {
		reason = append(reason, "it costs the least of those allowed")
	}
	j := decisionJSON{Kind: d.Kind, Subject: d.Subject, Strategy: d.Strategy, Planned: d.Planned,
		Forced: d.Forced != "", Reason: strings.Join(reason, "; "), Costs: d.Costs, HotKeys: []hotKeyJSON{}}
	for _, hot := range d.HotKeys {
		key := keyOf(types.Value{Type: types.ArrayOf(types.Null), List: hot.Key})
		if len(hot.Key) == 1 {
			key = keyOf(hot.Key[0])
		}
		j.HotKeys = append(j.HotKeys, hotKeyJSON{key, math.Round(hot.Share*1e4) / 1e4, hot.Input, max(hot.Ways, 1)})
	}
	return j
}

// keyOf spells a value as text, except that NULL and arrays keep their JSON forms.
func keyOf(v types.Value) any {
	switch {
	case v.Null:
		return nil
	case v.Type.Kind != types.KindArray:
		return v.String()
	}
	list := make([]any, len(v.List))
	for i, elem := range v.List {
		list[i] = keyOf(elem)
	}
	return list
}
