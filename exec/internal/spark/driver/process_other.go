//go:build !unix

package driver

import (
	"os"
	"syscall"
)

// Python has no Unix sockets on Windows, and spark-submit's arguments would pass through cmd.exe.
const supported = false

func ownGroup() *syscall.SysProcAttr { return nil }

func stopGroup(*os.Process, <-chan struct{}) {}
