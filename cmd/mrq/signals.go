package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// gracePeriod is how long a run has to clean up after a signal. It can overstay only in a write to
// a pipe that nobody reads, or in one very long computation.
const gracePeriod = 5 * time.Second

// stopped is the cause of a run that a signal ended.
type stopped struct{ signal syscall.Signal }

func (s stopped) Error() string { return s.signal.String() }

// status is what a shell reports for a process that the signal killed.
func (s stopped) status() int { return 128 + int(s.signal) }

// signalStatus is the status for the signal that ended watchSignals' context.
func signalStatus(ended context.Context) int {
	cause, _ := errors.AsType[stopped](context.Cause(ended))
	return cause.status()
}

// watchSignals returns a context that ends on a signal to stop, so that temporary files are removed
// on the way out. The prompt handles Ctrl-C itself.
func watchSignals(interactive bool) context.Context {
	// With a handler, a closed pipe fails the write and no longer kills the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	if !interactive {
		signal.Notify(signals, os.Interrupt)
	}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cancel(stopped{(<-signals).(syscall.Signal)})
		time.Sleep(gracePeriod)
		os.Exit(signalStatus(ctx))
	}()
	return ctx
}
