package plan

import "slices"

// Clone returns a copy whose targets, jobs, inputs, operators, joins, shuffles and decisions can be changed without
// changing p. All else, such as expressions and tables, is shared.
func (p *Plan) Clone() *Plan {
	clone := *p
	clone.Jobs = cloneEach(p.Jobs, (*Job).Clone)
	clone.Targets = slices.Clone(p.Targets)
	return &clone
}

// Clone copies a job as deeply as Plan.Clone does.
func (j *Job) Clone() *Job {
	clone := *j
	clone.Inputs = cloneEach(j.Inputs, (*Input).clone)
	clone.Reduce = cloneEach(j.Reduce, (*Op).clone)
	clone.Decision = j.Decision.clone()
	if j.Loop != nil {
		clone.Loop = new(*j.Loop)
	}
	if j.Shuffle != nil {
		clone.Shuffle = new(*j.Shuffle)
		clone.Shuffle.Placed = slices.Clone(j.Shuffle.Placed)
	}
	return &clone
}

func (in *Input) clone() *Input {
	if in == nil {
		return nil
	}
	clone := *in
	clone.Union = cloneEach(in.Union, (*Input).clone)
	clone.Map = cloneEach(in.Map, (*Op).clone)
	return &clone
}

func (op *Op) clone() *Op {
	clone := *op
	clone.Decision = op.Decision.clone()
	if op.Join != nil {
		clone.Join = new(*op.Join)
		clone.Join.Broadcast = op.Join.Broadcast.clone()
	}
	return &clone
}

func (d *Decision) clone() *Decision {
	if d == nil {
		return nil
	}
	clone := *d
	clone.HotKeys = slices.Clone(d.HotKeys)
	return &clone
}

func cloneEach[T any](items []T, clone func(T) T) []T {
	clones := slices.Clone(items)
	for i, item := range items {
		clones[i] = clone(item)
	}
	return clones
}
