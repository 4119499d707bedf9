//go:build unix

package driver

import (
	"os"
	"syscall"
	"time"
)

const supported = true

// ownGroup keeps Ctrl-C at the prompt, which cancels one query, from reaching the driver.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// stopGroup ends the JVM and its Python. The first signal lets Spark remove its temporary files.
func stopGroup(leader *os.Process, exited <-chan struct{}) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGTERM)
	select {
	case <-exited:
	case <-time.After(time.Second):
	}
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL)
	<-exited
}
