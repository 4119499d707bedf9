package bucket

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"syscall"
	"unicode"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"mrq/internal/files/storage/internal/remote"
)

var (
	// ErrDenied is also what S3 says of a missing key, to those who may not list its bucket.
	ErrDenied = errors.New("access is denied")

	errNoCredentials = errors.New("there are no AWS credentials, or they have expired; " +
		"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE")
)

// plainCode returns a server's code for an error, or "" if it is not a plain name. A long run of capitals
// and digits could be an access key.
func plainCode(code string) string {
	const shortestAccessKey, longestCode = 16, 60
	isOdd := func(c rune) bool { return c != ' ' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	mayBeKey := len(code) >= shortestAccessKey && code == strings.ToUpper(code)
	if len(code) > longestCode || mayBeKey || strings.ContainsFunc(code, isOdd) {
		return ""
	}
	return code
}

// explain words an error afresh. The SDK's own text has the endpoint, and a server's may have the access key.
func (b *Bucket) explain(err error) error {
	status, code := 0, ""
	if response := responseIn(err); response != nil {
		status = response.StatusCode
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = plainCode(refusal.ErrorCode())
	}
	switch {
	case errors.Is(err, errNoCredentials):
		return errNoCredentials
	case code == "NoSuchBucket":
		return fmt.Errorf("there is no bucket %s", b.name)
	case code == "NoSuchUpload":
		return errors.New("its upload was aborted by someone else, or has expired")
	case code == "InvalidObjectState":
		return errors.New("the object is archived; restore it first")
	case code == "InvalidAccessKeyId", code == "SignatureDoesNotMatch", code == "InvalidToken":
		return fmt.Errorf("%w: the AWS credentials are wrong (%s)", ErrDenied, code)
	case code == "ExpiredToken":
		return fmt.Errorf("%w: the AWS credentials have expired", ErrDenied)
	case code == "RequestTimeTooSkewed":
		return fmt.Errorf("%w: this machine's clock is wrong", ErrDenied)
	case code == "PermanentRedirect", code == "AuthorizationHeaderMalformed", status == http.StatusMovedPermanently:
		return fmt.Errorf("bucket %s is in another region; set AWS_REGION", b.name)
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		return ErrDenied
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return remote.ErrChanged
	case code != "":
		return fmt.Errorf("S3 answered %d (%s)", status, code)
	case status != 0:
		return fmt.Errorf("the endpoint's answer (%d) is not S3's; check AWS_ENDPOINT_URL", status)
	}
	return fmt.Errorf("the S3 endpoint can't be reached (%s); check the network, AWS_ENDPOINT_URL and AWS_REGION",
		networkFault(err))
}

func networkFault(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name is unknown"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	if _, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok || errors.Is(err, context.Canceled) {
		return "it doesn't answer"
	}
	return "its address is not valid"
}
