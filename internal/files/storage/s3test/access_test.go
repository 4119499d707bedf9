//go:build cluster

package s3test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatStandsInTheWayIsNamed(t *testing.T) {
	w := newWorld(t)
	w.Put("t.csv", "n\n1\n")
	// The near end of a connection is a port that is ours, and that nothing listens on.
	connection, err := net.Dial("tcp", w.Endpoint.Host)
	w.must(err)
	defer func() { _ = connection.Close() }()
	usual := slices.Clip(w.env)
	for want, env := range map[string][]string{
		"there are no AWS credentials":                          {"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY="},
		"the AWS credentials are wrong (SignatureDoesNotMatch)": {"AWS_SECRET_ACCESS_KEY=hunter2"},
		"the AWS credentials are wrong (InvalidAccessKeyId)":    {"AWS_ACCESS_KEY_ID=hunter2"},
		`there is no AWS profile "none"`:                        {"AWS_PROFILE=none"},
		"the S3 endpoint can't be reached (connection refused)": {"AWS_ENDPOINT_URL=http://" + connection.LocalAddr().String()},
	} {
		w.env = append(usual, env...)
		w.expectError("SELECT * FROM '$B/t.csv'", want)
		w.expectError("SELECT 1", want, "-o", "$B/out.csv")
	}
	w.env = usual
	w.expectError("SELECT * FROM 's3://"+w.Name+"-not/t.csv'", "there is no bucket "+w.Name+"-not")
	w.expectError("COPY (SELECT 1) TO 's3://"+w.Name+"-not/t.csv'", "there is no bucket "+w.Name+"-not")
	w.expectError("SELECT 1", "a location can't hold credentials", "-o", "s3://id:hunter2@"+w.Name+"/t.xlsx")
	w.expectError("SELECT * FROM 'webhdfs://namenode/t'", "webhdfs:// locations are not supported")

	w.spoil(func(response http.ResponseWriter, r *http.Request) bool {
		return (isRead(r) || r.Method == http.MethodPost) && refuse(response, r, http.StatusForbidden, "AccessDenied")
	})
	w.expectError("SELECT * FROM '$B/t.csv'", "cannot read $B/t.csv: access is denied")
	// The query would fail too, had it been run.
	const query = "COPY (SELECT CAST('x' || n AS INT) AS a, n FROM range(3) t(n)) TO "
	w.expectError(query+"'$B/out.csv'", "cannot write $B/out.csv: access is denied")
	w.expectError(query+"'$B/out' (partition_by = 'n')", "cannot write $B/out: access is denied")
}

func TestAProfileAndAnotherRegion(t *testing.T) {
	w := newWorld(t)
	profile := fmt.Sprintf("[profile work]\naws_access_key_id = %s\naws_secret_access_key = %s\n", os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	w.must(os.WriteFile(filepath.Join(w.dir, "config"), []byte(profile), 0o600))
	// With a name for the server, and not an address, the bucket could wrongly be put in front of that.
	w.env[2] = strings.Replace(w.env[2], "127.0.0.1", "localhost", 1)
	w.env = append(w.env, "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_REGION=", "AWS_PROFILE=work", "AWS_CONFIG_FILE=config")
	misdirected := func(r *http.Request) bool { return !strings.Contains(r.Header.Get("Authorization"), "/eu-west-2/") }
	w.spoil(func(response http.ResponseWriter, r *http.Request) bool {
		response.Header().Set("X-Amz-Bucket-Region", "eu-west-2")
		return misdirected(r) && refuse(response, r, http.StatusMovedPermanently, "PermanentRedirect")
	})
	w.expect("COPY (SELECT 7 AS n) TO '$B/t.csv'; SELECT * FROM '$B/t.csv'", "7")
	if count := len(w.sent(misdirected)); count != 1 {
		t.Errorf("%d requests went to the wrong region", count)
	}
}
