package spark

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize/english"

	"mrq/exec/internal/commit"
	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/wire"
	"mrq/internal/files/source"
)

// scheduler launches the bundles of a task set as Spark stages, and commits them in order as their outcomes come in.
//
// The first split of a bundle may have to guess where its rows begin. If the bundle before it ended elsewhere, it is
// run again from there in another stage, and the rows of its first attempt are discarded.
type scheduler struct {
	*Engine
	taskSet  *coordinator.TaskSet
	commits  *commit.Sequence
	out      *exchange
	stage    *wire.Stage
	bundles  []bundle
	outcomes []*wire.Outcome // the latest of each bundle that is not committed
	told     map[int]int64   // where each bundle that need not guess was last told to begin
	next     int             // the first bundle that is not committed

	tablesBuilt int
}

func (e *Engine) Run(ctx context.Context, set *coordinator.TaskSet) error {
	out := set.Out
	if out == nil {
		out = e.NewOrderedExchange(nil)
	}
	s := e.newScheduler(set, out.(*exchange))
	if err := s.run(ctx); err != nil {
		return err
	}
	if set.Result != nil {
		if err := e.deliver(ctx, s.out.partitions[0], set.Result); err != nil {
			return err
		}
	}
	s.describe()
	if e.repeats > 0 {
		set.Note("Spark ran " + english.Plural(e.repeats, "finished task", "") + " again")
		e.repeats = 0
	}
	return nil
}

// describe tells EXPLAIN ANALYZE how the work was shared, where that is not evident.
func (s *scheduler) describe() {
	tasks := english.Plural(len(s.bundles), "Spark task", "")
	if s.tablesBuilt > 0 {
		s.taskSet.Detail(tasks + " built " + english.Plural(s.tablesBuilt, "broadcast table", ""))
	}
	if route := s.taskSet.Shared.Route; route != nil && route.Hash != nil && route.Hash.OthersStay {
		s.taskSet.Detail(tasks + " moved the hot keys")
	}
	if s.taskSet.Shared.Pilot != nil {
		s.taskSet.Detail("a pilot of " + tasks + " chose the bounds")
	}
}

func (e *Engine) newScheduler(set *coordinator.TaskSet, out *exchange) *scheduler {
	all := bundles(set, e.resources.Tasks())
	return &scheduler{Engine: e, taskSet: set, commits: set.Commits, out: out, bundles: all,
		outcomes: make([]*wire.Outcome, len(all)), told: map[int]int64{}}
}

func (s *scheduler) run(ctx context.Context) error {
	stage, tables, err := s.stageOf(s.taskSet, s.out, len(s.bundles))
	if err != nil {
		return err
	}
	s.stage = stage
	for s.next < len(s.bundles) && !s.commits.Satisfied() {
		// A stage can't be left half run, so a task set that may stop early goes in growing rounds.
		end := len(s.bundles)
		if s.commits.StopAfter() > 0 {
			end = min(4*s.next+1, end)
		}
		if err := s.launch(ctx, stage, tables, s.due(end), s.take); err != nil {
			return err
		}
	}
	for i := range s.outcomes {
		s.discard(i)
	}
	return nil
}

// due returns the bundles before end that have not run, or whose guess the bundle before them has shown to be wrong.
func (s *scheduler) due(end int) (due []bundle) {
	for i := s.next; i < end; i++ {
		ended, known := s.commits.Ended(), i == s.next
		if !known && s.outcomes[i-1] != nil && s.outcomes[i-1].Failure == nil {
			ended, known = endOf(s.outcomes[i-1]), true
		}
		b := s.bundles[i]
		guesses := b.Tasks[0].Split.Guesses() && !s.commits.TrustsGuesses
		if s.outcomes[i] != nil && (!known || !guesses || s.outcomes[i].Began == ended) {
			continue
		}
		delete(s.told, i)
		if known && guesses {
			b.Tasks = slices.Clone(b.Tasks)
			b.Tasks[0].Split, s.told[i] = b.Tasks[0].Split.From(ended), ended
		}
		due = append(due, b)
	}
	return due
}

func endOf(outcome *wire.Outcome) int64 { return outcome.Reports[len(outcome.Reports)-1].Read.Ended }

// take records an outcome in place of any earlier one of the same bundle, and commits the bundles that are ready.
func (s *scheduler) take(outcome *wire.Outcome) error {
	// A bundle that fails before it reads can't say where it began, and would be run again for ever.
	if offset, told := s.told[outcome.Bundle]; told {
		outcome.Began = offset
	}
	s.discard(outcome.Bundle)
	s.outcomes[outcome.Bundle] = outcome
	return s.commitReady()
}

func (s *scheduler) discard(bundle int) {
	if outcome := s.outcomes[bundle]; outcome != nil {
		s.discarded[outcome.Shuffle] = append(s.discarded[outcome.Shuffle], bundle)
	}
}

// commitReady commits bundles until it meets one that has not ended, or must be run again.
func (s *scheduler) commitReady() error {
	for ; s.next < len(s.bundles) && !s.commits.Satisfied(); s.next++ {
		outcome := s.outcomes[s.next]
		if outcome == nil || !s.commits.Accepts(s.bundles[s.next].Tasks[0].Split, outcome.Began) {
			break
		}
		s.outcomes[s.next] = nil
		if err := s.commit(outcome); err != nil {
			return err
		}
	}
	return nil
}

func (s *scheduler) commit(outcome *wire.Outcome) error {
	for _, report := range outcome.Reports {
		for i, row := range report.Read.Skipped.First {
			report.Read.Skipped.First[i].File = s.bundles[outcome.Bundle].fileNumbers[row.File]
		}
		s.commits.Commit(report)
	}
	s.tablesBuilt += outcome.TablesBuilt
	if outcome.Failure != nil && !s.commits.Satisfied() {
		return s.errorOf(outcome.Failure)
	}
	if outcome.Files != nil {
		if err := s.taskSet.Result.Adopt(outcome.Files); err != nil {
			return err
		}
	}
	s.taskSet.Spilled.Add(outcome.Spilled)
	s.out.commit(outcome, s.stage.Out, false)
	if s.taskSet.SideOut != nil {
		s.taskSet.SideOut.(*exchange).commit(outcome, s.stage.SideOut, true)
	}
	return nil
}

func (s *scheduler) errorOf(failure *wire.Failure) error {
	err := errors.New(failure.Message)
	if failure.Wider != nil {
		return &source.InferenceMiss{Table: failure.Table, Wider: *failure.Wider, NewKey: failure.NewKey, Cause: err}
	}
	return err
}
