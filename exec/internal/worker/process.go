package worker

import (
	"io"
	"runtime"
	"sync"

	"mrq/internal/machine/heap"
)

// process is what the bundles of one process share. Its zero value is ready for use.
type process struct {
	tables tableCache

	mu      sync.Mutex
	bundles int   // that are running
	memory  int64 // the sum of their limits
}

// Serve has a bundle run: by the executor's resident process if there can be one, and otherwise by this process.
// It returns only the errors that another attempt might not meet.
func Serve(in io.Reader, out io.Writer) error {
	if served, err := serveResident(in, out); served {
		return err
	}
	return new(process).serve(nil, in, out)
}

// admit gives the process the threads and memory for one more bundle, until the function that it returns is called.
func (p *process) admit(memory int64) (leave func()) {
	p.resize(1, memory)
	return func() { p.resize(-1, -memory) }
}

func (p *process) resize(bundles int, memory int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bundles, p.memory = p.bundles+bundles, p.memory+memory
	if p.bundles > 0 {
		runtime.GOMAXPROCS(p.bundles + 1) // Spark gave each task one core; the further thread is for the collector
		heap.Tune(p.memory)
	}
}
