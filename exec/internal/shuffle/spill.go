package shuffle

// spill writes the packed blocks of a run to a file, and changes its offsets to their places there.
func (e *encoder) spill(run *Run, packed []byte, file *spillFile) error {
	offsets := make([]int64, len(run.offsets))
	e.compressed = e.compressed[:0]
	for p, end := range run.offsets[1:] {
		e.compress(packed[run.offsets[p]:end])
		offsets[p+1] = int64(len(e.compressed))
	}
	base, err := file.write(e.compressed)
	for p := range offsets {
		offsets[p] += base
	}
	run.blocks, run.offsets = file, offsets
	return err
}

// evict moves a run from memory to the exchange's file.
func (e *Exchange) evict(run *Run) error {
	defer e.store.discard(run)
	return new(encoder).spill(run, run.packed, &e.file)
}
