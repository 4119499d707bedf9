package plan

// Report is what one run of a plan did. Every figure in it is counted, not estimated.
type Report struct {
	Notices []string // for the user, such as a count of skipped rows

	// Jobs is the jobs as they ran: copies of the plan's, re-planned where an estimate proved wrong.
	// The keys of the maps are these jobs, and their inputs and operators.
	Jobs      []*Job
	Targets   []Target // the plan's, with the ids of these jobs
	Stats     map[*Job]*JobStats
	InputRows map[*Input]int64 // from the input's source
	OpRows    map[*Op]int64
}

// JobStats is the figures of one job that ran.
type JobStats struct {
	Seconds      float64
	ShuffleRows  int64
	ShuffleBytes int64
	SpilledBytes int64
	ReducerRows  []int64
	Rounds       int64    // of a loop, whose jobs' figures are the sums of them all
	Changes      []string // to the plan, and anything unusual that the engine had to do
	Details      []string // of how a cluster ran the tasks
}
