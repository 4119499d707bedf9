package hadoop

import (
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"testing"

	"github.com/colinmarc/hdfs/v2"
)

func TestTheLibraryHasWhatIsReached(t *testing.T) {
	if _, ok := private(&hdfs.Client{}, "namenode").Interface().(executor); !ok {
		t.Error("a client's connection has no Execute")
	}
	if got := private(&hdfs.FileReader{}, "blocks").Type(); got != reflect.TypeOf(noBlocks) {
		t.Errorf("a reader's blocks are %v", got)
	}
	block, _ := private(&hdfs.FileWriter{}, "blockWriter").Type().Elem().FieldByName("Block")
	if block.Type != reflect.TypeOf(noBlock) {
		t.Errorf("a writer's block is %v", block.Type)
	}
}

func TestSettingsAreReadAsHadoopReadsThem(t *testing.T) {
	t.Setenv("SIZE", "2")
	c := expanded(map[string]string{
		"size": "\n ${env.SIZE}${unit} ", "unit": "${env.NO_SUCH_UNIT:-M}", "cycle": "${cycle}", "huge": "99999999t",
		"dfs.ha.namenodes.ha": "b, a", "dfs.namenode.rpc-address.ha.a": "one:1", "dfs.namenode.rpc-address.ha.b": "two",
		"dfs.namenode.rpc-address.federated": "three:3", "dfs.ha.namenodes.broken": "a",
	})
	for name, want := range map[string]int64{"size": 2 << 20, "unset": 7, "cycle": 0, "huge": 0} {
		if got, err := c.number(name, 7); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s is %d, %v", name, got, err)
		}
	}
	for host, want := range map[string]string{
		"ha": "[two:8020 one:1]", "federated": "[three:3]", "nn": "[nn:8020]", "[::1]": "[[::1]:8020]", "broken": "[]",
	} {
		if got, err := c.nameNodes(host); fmt.Sprint(got) != want || (err != nil) != (got == nil) {
			t.Errorf("%s has %v, %v", host, got, err)
		}
	}
	for mode, want := range map[string]fs.FileMode{"": 0o022, "077": 0o077, "u=rwx,g=rx,o=": 0o027, "a=rx,u=w": 0o022, "u+x": 0} {
		if got, err := (config{"fs.permissions.umask-mode": mode}).umask(); got != want || (err != nil) != (want == 0) {
			t.Errorf("the umask %q is %o, %v", mode, got, err)
		}
	}
}

// The exchange is the example in section 4 of RFC 2831.
func TestDigest(t *testing.T) {
	const challenge = `realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8`
	d := digest{user: "chris", password: "secret", uri: "imap/elwood.innosoft.com"}
	if d.accept(challenge, []string{"privacy"}) == nil {
		t.Error("it took less protection than was asked for")
	}
	err := d.accept(challenge, nil)
	d.clientNonce = "OA6MHXh6VqTrRk"
	if got := d.proof("AUTHENTICATE"); got != "d388dad90d4bbd760a152321f2143af7" || err != nil {
		t.Errorf("the proof is %s, %v", got, err)
	}
	if d.verify([]byte("rspauth=ea40f60335c427b5527b84dbabcdfffd")) != nil || d.verify([]byte("rspauth=")) == nil {
		t.Error("it misjudges the server's proof")
	}
}

func TestASealShowsAChangeOrAReplay(t *testing.T) {
	for _, protection := range []string{"auth-int", "auth-conf"} {
		d := digest{password: "secret", protection: protection}
		wrapped, receiver := d.seal("server-to-client").wrap([]byte("rows")), d.seal("server-to-client")
		if got, err := receiver.unwrap(slices.Clone(wrapped)); string(got) != "rows" || err != nil {
			t.Errorf("%s gave %q, %v", protection, got, err)
		}
		_, replayed := receiver.unwrap(slices.Clone(wrapped))
		wrapped[0]++
		if _, changed := d.seal("server-to-client").unwrap(wrapped); changed == nil || replayed == nil {
			t.Errorf("%s gave %v and %v", protection, changed, replayed)
		}
	}
}
