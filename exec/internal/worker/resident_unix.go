//go:build unix

package worker

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"mrq/internal/report/fault"
)

// An executor has one resident process, which runs the bundles of all its tasks. So it builds a broadcast table once,
// and keeps its heap and its connections warm. The process that a task starts only hands it the task's two pipes, over
// a Unix socket, and waits for its verdict. The first to find no resident process starts one.
//
// That stays in the process group of PySpark's daemon, which hangs up on the group when the executor ends.
const (
	// folderVariable names a folder that only this executor uses.
	folderVariable = "MRQ_EXECUTOR_DIR"
	// residentVariable is set for the resident process, whose file 3 is the socket to listen on.
	residentVariable = "MRQ_RESIDENT"
	// idleTime is how long the resident process waits for a bundle, before it ends to give back its memory.
	idleTime = time.Minute

	// The answer to a bundle is accepted at once, and in the end succeeded or the text of an error.
	accepted  = "+"
	succeeded = "."
)

// serveResident reports false if there can be no resident process.
func serveResident(in io.Reader, out io.Writer) (served bool, _ error) {
	if os.Getenv(residentVariable) != "" {
		return true, reside()
	}
	inPipe, _ := in.(*os.File)
	outPipe, _ := out.(*os.File)
	if os.Getenv(folderVariable) == "" || inPipe == nil || outPipe == nil {
		return false, nil
	}
	folder := filepath.Join(os.Getenv(folderVariable), "mrq-resident")
	// The second try is for a process that was just ending.
	for range 2 {
		if connection, err := connect(folder); err == nil && handOver(connection, inPipe, outPipe) {
			return true, awaitVerdict(connection, folder)
		}
	}
	return false, nil
}

// connect reaches the resident process, which it starts if there is none.
func connect(folder string) (*net.UnixConn, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	home, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	// The path of a socket must be far shorter than those of YARN's folders are.
	address := &net.UnixAddr{Name: "socket", Net: "unix"}
	if err := os.Chdir(folder); err != nil {
		return nil, err
	}
	defer func() { _ = os.Chdir(home) }()
	if connection, err := net.DialUnix("unix", nil, address); err == nil {
		return connection, nil
	}
	if err := start(address, home); err != nil {
		return nil, err
	}
	return net.DialUnix("unix", nil, address)
}

// start starts the resident process, in the folder home.
func start(address *net.UnixAddr, home string) error {
	_ = os.Remove(address.Name)
	listener, err := net.ListenUnix("unix", address)
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	socket, fileErr := listener.File()
	log, logErr := os.Create("log")
	program, programErr := os.Executable()
	defer func() { _ = errors.Join(listener.Close(), socket.Close(), log.Close()) }()
	if err := cmp.Or(fileErr, logErr, programErr); err != nil {
		return err
	}
	// Whoever waits for a file of this task to close would otherwise wait for the resident process.
	const mostInherited = 256
	for descriptor := 3; descriptor < mostInherited; descriptor++ {
		syscall.CloseOnExec(descriptor)
	}
	command := exec.Command(program, os.Args[1:]...)
	command.Dir, command.Env = home, append(os.Environ(), residentVariable+"=1")
	command.Stderr, command.ExtraFiles = log, []*os.File{socket}
	return command.Start()
}

// handOver reports whether the resident process has taken the pipes.
func handOver(connection *net.UnixConn, in, out *os.File) bool {
	_, _, err := connection.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(in.Fd()), int(out.Fd())), nil)
	if err == nil {
		_, err = io.ReadFull(connection, make([]byte, len(accepted)))
	}
	return err == nil
}

func awaitVerdict(connection *net.UnixConn, folder string) error {
	verdict, _ := io.ReadAll(connection)
	switch string(verdict) {
	case succeeded:
		return nil
	case "":
		log, _ := os.ReadFile(filepath.Join(folder, "log"))
		cause, _, _ := bytes.Cut(log, []byte("\n"))
		return fmt.Errorf("its process ended: %s", cmp.Or(string(cause), "it was killed, perhaps for lack of memory"))
	}
	return errors.New(string(verdict))
}

// reside runs the bundles that are handed to this process, until none has come for a while.
func reside() error {
	_ = os.Unsetenv(residentVariable) // or a script that runs mrq would inherit it
	socket := os.NewFile(3, "socket")
	listening, err := net.FileListener(socket)
	if err = cmp.Or(err, socket.Close()); err != nil {
		return err
	}
	listener, shared := listening.(*net.UnixListener), new(process)
	var running atomic.Int64
	for {
		wasIdle := running.Load() == 0
		_ = listener.SetDeadline(time.Now().Add(idleTime))
		connection, err := listener.AcceptUnix()
		switch {
		case err == nil:
			running.Add(1)
			go func() {
				defer running.Add(-1)
				shared.answer(connection)
			}()
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return err
		case wasIdle:
			return nil
		}
	}
}

// answer runs the bundle whose pipes come over a connection. It stops if that is closed.
func (p *process) answer(connection *net.UnixConn) {
	defer func() { _ = connection.Close() }()
	pipes, err := receivePipes(connection)
	if err != nil {
		return
	}
	_, _ = io.WriteString(connection, accepted)
	abandoned := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, connection)
		close(abandoned)
	}()
	func() {
		defer fault.Catch(&err)
		err = p.serve(abandoned, pipes[0], pipes[1])
	}()
	_ = errors.Join(pipes[0].Close(), pipes[1].Close())
	verdict := succeeded
	if err != nil {
		verdict = err.Error()
	}
	_, _ = io.WriteString(connection, verdict)
}

func receivePipes(connection *net.UnixConn) (pipes [2]*os.File, _ error) {
	const descriptorBytes = 4
	control := make([]byte, syscall.CmsgSpace(len(pipes)*descriptorBytes))
	_, size, _, _, err := connection.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return pipes, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return pipes, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(descriptors) != len(pipes) {
		return pipes, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	for i, descriptor := range descriptors {
		pipes[i] = os.NewFile(uintptr(descriptor), "pipe")
	}
	return pipes, nil
}
