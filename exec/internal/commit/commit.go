// Package commit holds the rules by which the tasks of a task set are committed, on any engine.
//
// Tasks run in any order, but are committed in the order of their inputs. So a result keeps the order
// of its input, and of several errors the first is the one reported. A split of a text file may have
// to guess where its first row begins. Its task counts only if the guess is where the split before it
// ended; otherwise the engine discards the attempt and runs the task again from there.
package commit

import (
	"mrq/exec/internal/task"
	"mrq/internal/files/source"
)

// Sequence is the tasks that have been committed so far. It serves one goroutine.
type Sequence struct {
	// TrustsGuesses is set for tasks that only take a sample, and read too little to tell where a split ends.
	TrustsGuesses bool

	stopAfter int64
	committed func(index int, report *task.Report)

	tasks int
	rows  int64
	ended int64 // the offset at which the last committed split ended
}

// NewSequence returns a sequence that passes the report of each task, numbered from 0, to committed.
// If stopAfter is not 0, no more rows than that are needed.
func NewSequence(stopAfter int64, committed func(index int, report *task.Report)) *Sequence {
	return &Sequence{stopAfter: stopAfter, committed: committed}
}

// StopAfter is the number of rows that are needed, or 0 for all.
func (s *Sequence) StopAfter() int64 { return s.stopAfter }

// Satisfied reports whether the committed tasks have given all the rows that are needed.
func (s *Sequence) Satisfied() bool { return s.stopAfter > 0 && s.rows >= s.stopAfter }

// Ended is the offset at which the split of the last committed task ended.
func (s *Sequence) Ended() int64 { return s.ended }

// Accepts reports whether the next task may be committed, if it read its split from the offset began.
func (s *Sequence) Accepts(split source.Split, began int64) bool {
	return !split.Guesses() || s.TrustsGuesses || began == s.ended
}

// Resume returns the split of the next task, with any guess replaced by its true beginning. Only a
// task that has been committed knows that, so before the first commit the split is left as it is.
func (s *Sequence) Resume(split source.Split) source.Split {
	if s.tasks == 0 || s.TrustsGuesses || !split.Guesses() {
		return split
	}
	return split.From(s.ended)
}

// Commit counts the next task.
func (s *Sequence) Commit(report *task.Report) {
	s.committed(s.tasks, report)
	s.tasks++
	s.rows += report.OutputRows()
	s.ended = report.Read.Ended
}
