package hadoop

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"
)

// failure is an error in this package's words. Its kind is what errors.Is finds, and may be nil.
type failure struct {
	message string
	kind    error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.kind }

// unavailable is a failure that another machine, or a later attempt, might not have.
func unavailable(format string, arguments ...any) error {
	return &failure{fmt.Sprintf(format, arguments...), syscall.EIO}
}

const kerberosHint = "if it wants Kerberos, set HADOOP_CONF_DIR to the cluster's configuration"

var errHungUp = errors.New("the connection was closed")

// The library passes on only the text of some errors, so these are looked for in that.
const (
	lostMark      = "no answer: "      // begins an error on the way to a NameNode
	handshakeMark = "SASL handshake: " // begins a failure to authenticate
	standbyClass  = "ipc.StandbyException"
)

func lost(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(lostMark + briefly(err))
}

// briefly words an error of the network without its addresses and system calls.
func briefly(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "there is no host or name service " + lookup.Name + "; is HADOOP_CONF_DIR set?"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	switch {
	case errors.Is(err, io.EOF):
		return errHungUp.Error()
	case os.IsTimeout(err):
		return "it timed out"
	}
	return firstLine(err.Error())
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

func says(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

func isStandby(err error) bool { return says(err, standbyClass) }

// isUnreachable reports whether a call got to no active NameNode, or its reply was lost.
func isUnreachable(err error) bool { return says(err, lostMark) || isStandby(err) }

// exception returns the Java class, without its package, and the first line of what a server threw.
func exception(err error) (class, message string) {
	var remote hdfs.Error
	if !errors.As(err, &remote) {
		return "", ""
	}
	class = remote.Exception()
	return class[strings.LastIndexByte(class, '.')+1:], firstLine(remote.Message())
}

// isNotReady reports whether the NameNode asks for a call to be made again.
func isNotReady(err error) bool {
	class, _ := exception(err)
	return class == "RetriableException" || class == "NotReplicatedYetException" ||
		class == "RecoveryInProgressException"
}

// explain words an error of the library.
func (c *Cluster) explain(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if class, message := exception(err); class != "" {
		return explainException(class, message)
	}
	nameNodes := strings.Join(c.addresses, ", ")
	_, reason, isLost := strings.Cut(err.Error(), lostMark)
	_, refusal, isRefused := strings.Cut(err.Error(), handshakeMark)
	switch {
	case isStandby(err):
		return unavailable("no NameNode is active at %s", nameNodes)
	case isLost:
		return unavailable("no NameNode answers at %s: %s", nameNodes, reason)
	case isRefused:
		return &failure{"authentication with the NameNode failed: " + firstLine(refusal), fs.ErrPermission}
	case says(err, "unexpected sequence number"): // which is all that the library makes of a refusal to connect
		return &failure{"the NameNode at " + nameNodes + " refused the connection; " + kerberosHint, fs.ErrPermission}
	}
	return err
}

func explainException(class, message string) error {
	switch class {
	case "FileNotFoundException":
		return fs.ErrNotExist
	case "FileAlreadyExistsException":
		return fs.ErrExist
	case "ParentNotDirectoryException":
		return syscall.ENOTDIR
	case "AccessControlException":
		if strings.Contains(message, "is not a directory") {
			return syscall.ENOTDIR
		}
		return &failure{"permission denied: " + strings.TrimPrefix(message, "Permission denied: "), fs.ErrPermission}
	case "SafeModeException":
		return errors.New("the NameNode is in safe mode, and allows no change")
	case "NSQuotaExceededException", "DSQuotaExceededException", "QuotaByStorageTypeExceededException":
		return errors.New("over quota: " + message)
	}
	if strings.Contains(message, "minReplication nodes") || strings.Contains(message, "instead of minReplication") {
		return unavailable("no DataNode is alive and has room for a block")
	}
	return fmt.Errorf("the NameNode says: %s (%s)", message, class)
}
