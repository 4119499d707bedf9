//go:build cluster

package hdfstest

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// program is mrq. Most tests run it, since a process reads Hadoop's configuration and learns of dead servers only once.
var program string

func TestMain(m *testing.M) {
	program = filepath.Join(filepath.Dir(os.Args[0]), "mrq") // beside the test's own binary, which go test deletes
	if out, err := exec.Command("go", "build", "-o", program, "mrq/cmd/mrq").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	m.Run()
}

// user runs scripts in which $H stands for the URL of a folder on HDFS, and $P for its path.
type user struct {
	*Folder
	t   *testing.T
	dir string // the working folder
	env []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	return &user{Folder: NewFolder(t), t: t, dir: t.TempDir()}
}

// with returns the user with some more variables in the environment.
func (u user) with(variables ...string) *user {
	u.env = append(variables[:len(variables):len(variables)], u.env...)
	return &u
}

// configured returns the user with a configuration of its own, which has some more settings.
func (u *user) configured(settings ...string) *user {
	u.t.Helper()
	variable := "HADOOP_CONF_DIR=" + filepath.Join(u.t.TempDir(), "conf")
	configure := exec.Command("hadoop", append([]string{"configure"}, settings...)...)
	configure.Env = append(os.Environ(), variable)
	u.must(configure.Run())
	return u.with(variable)
}

func (u *user) command(script string) *exec.Cmd {
	script = strings.NewReplacer("$H", u.URL(""), "$P", u.Path).Replace(script)
	cmd := exec.CommandContext(u.t.Context(), program, "--format=csv", "--no-header", "-e", script)
	cmd.Dir, cmd.Env = u.dir, os.Environ()
	for i := range u.env { // the latest counts
		cmd.Env = append(cmd.Env, u.env[len(u.env)-1-i])
	}
	return cmd
}

// run returns the rows of a script, joined by spaces, and its notices and errors.
func (u *user) run(script string) (rows, messages string, _ error) {
	var stderr strings.Builder
	cmd := u.command(script)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	shorten := strings.NewReplacer(u.URL(""), "$H", u.Path, "$P").Replace
	return shorten(strings.Join(strings.Fields(string(stdout)), " ")), shorten(stderr.String()), err
}

func (u *user) expect(script, want string) (messages string) {
	u.t.Helper()
	rows, messages, err := u.run(script)
	if rows != want || err != nil {
		u.t.Errorf("%s\n got %s\nwant %s\n%v %s", script, rows, want, err, messages)
	}
	return messages
}

// refused runs a script that should fail, with a short message that has want in it.
func (u *user) refused(script, want string) {
	u.t.Helper()
	_, messages, err := u.run(script)
	_, failure, _ := strings.Cut(messages, "error: ")
	if line, _, _ := strings.Cut(failure, "\n"); err == nil || !strings.Contains(line, want) || len(line) > 300 ||
		strings.Contains(failure, "org.apache") {
		u.t.Errorf("%s\n got %s\nwant %s", script, messages, want)
	}
}

// has checks the files below a folder, which want lists with spaces between.
func (u *user) has(folder, want string) {
	u.t.Helper()
	if got := strings.Join(u.Files(folder), " "); got != want {
		u.t.Errorf("%s has %q, want %q", folder, got, want)
	}
}

func (u *user) putLocal(name, content string) {
	u.t.Helper()
	name = filepath.Join(u.dir, name)
	u.must(os.MkdirAll(filepath.Dir(name), 0o777))
	u.must(os.WriteFile(name, []byte(content), 0o666))
}

// trashed returns the folder in the trash that has what was deleted from the user's.
func (u *user) trashed() *Folder {
	trash := *u.Folder
	trash.Path = "/user/" + u.Client.User() + "/.Trash/Current" + u.Path
	return &trash
}

// numbers returns a CSV file with the column n, from 0 up, and a column of text.
func numbers(rows int) string {
	text := []byte("n,s\n")
	for n := range rows {
		text = fmt.Appendf(text, "%d,the row that is number %x\n", n, n)
	}
	return string(text)
}

// totals is what count(*) and sum(n) give for such a file.
func totals(rows int) string { return fmt.Sprint(rows, ",", rows*(rows-1)/2) }

func noise(size int) []byte {
	bytes := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(bytes)
	return bytes
}
