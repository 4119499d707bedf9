// Package driver starts driver.py under spark-submit, and makes requests of it.
//
// The two talk over a Unix socket in a folder that only their user can enter. Spark starts its own
// scripts with a list of arguments, and no SQL, path or row is among them.
package driver

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"mrq/exec/internal/wire"
	"mrq/internal/files/scratch"
	"mrq/internal/report/fault"
)

//go:embed *.py
var scripts embed.FS

const (
	// launchWait is for the JVM to start, on top of the wait for the cluster.
	launchWait = 2 * time.Minute
	// stopWait is for Spark to deregister from its master, before it is killed.
	stopWait = 2 * time.Second
	// withdrawWait takes its place where the application could otherwise be left in a queue.
	withdrawWait = 30 * time.Second
)

// Config says how to start a driver.
type Config struct {
	Master   string // "" for the one in Spark's own settings
	Worker   string // the program for the executors; "" for this mrq
	Log      string // a file for all that Spark prints; "" for none
	Wait     time.Duration
	Settings map[string]string
	// TaskMemory is the memory_limit of each task, for which the executors' containers must have room.
	TaskMemory int64
}

// Driver is a running Spark application. It serves one goroutine at a time.
type Driver struct {
	scratch *scratch.Folder
	folder  string // the path of scratch
	log     string
	process *os.Process
	exited  chan struct{}
	socket  net.Conn
	answers chan []byte
	closed  bool

	config       Config
	notify       func(string)
	inContainers bool // the executors' memory is bounded, as under YARN
}

// Start starts a driver, which must be closed. It calls notify with what the user should know.
func Start(ctx context.Context, config Config, notify func(string)) (_ *Driver, err error) {
	submit, err := findSubmit()
	if err != nil {
		return nil, err
	}
	if err := reachMaster(ctx, config.Master); err != nil {
		return nil, err
	}
	errSilent := errors.New("no answer came from Spark; set spark_log to see why")
	ctx, cancel := context.WithTimeoutCause(ctx, launchWait+config.Wait, errSilent)
	defer cancel()
	d := &Driver{exited: make(chan struct{}), answers: make(chan []byte), config: config, notify: notify}
	if d.scratch, err = scratch.New(os.TempDir(), scratch.Pattern{Prefix: "mrq-spark-"}, 0o700); err != nil {
		return nil, err
	}
	d.folder = d.scratch.Path()
	defer func() {
		if err != nil {
			d.kill()
		}
	}()
	if err := d.copyPrograms(config.Worker); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(d.folder, "socket"))
	if err != nil {
		return nil, fmt.Errorf("cannot make a socket for the Spark driver (is TMPDIR very long?): %w", err)
	}
	defer func() { _ = listener.Close() }()
	if err := d.launch(submit, config); err != nil {
		return nil, err
	}
	if err := d.accept(ctx, listener); err != nil {
		return nil, err
	}
	settings := map[string]string{}
	maps.Copy(settings, config.Settings)
	start := request{Verb: "start", Settings: settings, Patience: config.Wait.Seconds(), Memory: config.TaskMemory}
	return d, d.call(ctx, start, nil, nil, nil)
}

// Serves reports whether the application is as config would start it, but perhaps for having larger containers.
func (d *Driver) Serves(config Config) bool {
	if !d.inContainers || config.TaskMemory < d.config.TaskMemory {
		config.TaskMemory = d.config.TaskMemory
	}
	return reflect.DeepEqual(config, d.config)
}

// patience is how long Spark has for what takes the usual time outside containers.
func (d *Driver) patience(usual time.Duration) <-chan time.Time {
	if d.inContainers {
		return time.After(withdrawWait)
	}
	return time.After(usual)
}

// copyPrograms writes the scripts and the worker to the driver's folder. The worker is a copy, so that an executor
// that joins late gets the same program as the others.
func (d *Driver) copyPrograms(worker string) (err error) {
	if worker == "" {
		if worker, err = findWorker(); err != nil {
			return err
		}
	}
	program, err := os.ReadFile(worker)
	if err != nil {
		return fmt.Errorf("spark_worker: %w", err)
	}
	return errors.Join(os.WriteFile(filepath.Join(d.folder, "mrq-worker"), program, 0o700),
		os.CopyFS(d.folder, scripts))
}

// launchSettings must be known before the driver's JVM starts. All other settings go through the socket, where other
// users can't see them.
var launchSettings = []string{
	"spark.driver.memory", "spark.driver.extraClassPath", "spark.driver.extraJavaOptions",
	"spark.driver.extraLibraryPath", "spark.jars", "spark.jars.packages",
	"spark.pyspark.python", "spark.pyspark.driver.python",
}

func (d *Driver) launch(submit string, config Config) error {
	arguments := []string{"--name", "mrq", "--deploy-mode", "client"}
	if config.Master != "" {
		arguments = append(arguments, "--master="+config.Master)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Settings)) {
		if slices.Contains(launchSettings, name) {
			arguments = append(arguments, "--conf", name+"="+config.Settings[name])
		}
	}
	d.log = cmp.Or(config.Log, filepath.Join(d.folder, "log"))
	log, err := os.OpenFile(d.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return fmt.Errorf("spark_log: %w", err)
	}
	defer func() { _ = log.Close() }()
	command := exec.Command(submit, append(arguments, filepath.Join(d.folder, "driver.py"))...)
	// This JVM only schedules, so its optimising compiler would take more time than it saves. Later options win.
	command.Env = append(os.Environ(), "SPARK_SUBMIT_OPTS=-XX:TieredStopAtLevel=1 "+os.Getenv("SPARK_SUBMIT_OPTS"))
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, ownGroup()
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot start Spark: %w", err)
	}
	d.process = command.Process
	go func() {
		_ = command.Wait() // its log says more than its status
		close(d.exited)
	}()
	return nil
}

func (d *Driver) accept(ctx context.Context, listener net.Listener) (err error) {
	accepted := make(chan struct{})
	defer close(accepted)
	go func() {
		select {
		case <-ctx.Done():
		case <-d.exited:
		case <-accepted:
		}
		_ = listener.Close()
	}()
	d.socket, err = listener.Accept()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("spark-submit failed: %s", lastLogLine(d.log))
	}
	go d.listen(bufio.NewReaderSize(d.socket, 1<<16))
	return nil
}

func (d *Driver) listen(socket io.Reader) {
	defer close(d.answers)
	defer fault.Catch(new(error)) // whoever waits then finds the driver lost
	for {
		frame, err := wire.ReadFrame(socket, nil)
		if err != nil {
			return
		}
		select {
		case d.answers <- frame:
		case <-d.exited:
			return
		}
	}
}

// lost is the error of a driver that went away.
func (d *Driver) lost() error {
	defer d.kill()
	return fmt.Errorf("the Spark driver has stopped: %s", lastLogLine(d.log))
}

// lastLogLine is the last line of a log that is no part of a stack trace.
func lastLogLine(path string) string {
	var text []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // to read /dev/stderr would wait for keys
		text, _ = os.ReadFile(path)
	}
	for _, line := range slices.Backward(strings.Split(string(text), "\n")) {
		routine := strings.Contains(line, " INFO ") || strings.Contains(line, " WARN ")
		if line != "" && line[0] != '\t' && line[0] != ' ' && !routine {
			return line[:min(len(line), 400)]
		}
	}
	return "it did not say why"
}

// Stopped reports whether the driver can no longer be used.
func (d *Driver) Stopped() bool {
	select {
	case <-d.exited:
		return true
	default:
		return d.closed
	}
}

// Close stops the application, and leaves no process or file behind.
func (d *Driver) Close() {
	if !d.closed {
		_ = d.socket.Close()
		select {
		case <-d.exited:
		case <-d.patience(stopWait):
		}
		d.kill()
	}
}

func (d *Driver) kill() {
	if d.closed {
		return
	}
	d.closed = true
	if d.socket != nil {
		_ = d.socket.Close()
	}
	if d.process != nil {
		stopGroup(d.process, d.exited)
	}
	_ = d.scratch.Remove()
}
