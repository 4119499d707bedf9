package session

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"mrq/internal/vector"
)

// writeLate saves a file that is too large to sample whole, with one odd row far into it.
func writeLate(t *testing.T, name, usual, odd string) {
	t.Helper()
	pad := strings.Repeat("p", 400)
	row := fmt.Sprintf(usual, pad)
	content := strings.Repeat(row, 15000) + fmt.Sprintf(odd, pad) + strings.Repeat(row, 9000)
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// lastRow runs a script for a reader that can't take rows back, and returns the last, and the notices.
func lastRow(script string) (row, notices string, err error) {
	ctx, s := context.Background(), New()
	s.OnNotice(func(notice string) { notices += notice + "\n" })
	for statement, err := range s.Parse(script) {
		var result *Result
		if err == nil {
			result, err = s.Prepare(ctx, statement)
		}
		if err == nil && result.Columns() != nil {
			err = result.Read(ctx, func() error {
				return result.Batches(ctx, func(b *vector.Batch) error {
					row = fmt.Sprint(b.Values(b.Rows - 1))
					return nil
				})
			}, func() bool { return row == "" })
		}
		if err != nil {
			return row, notices, err
		}
	}
	return row, notices, nil
}

func TestAQueryIsPlannedAgainForWhatTheSampleMissed(t *testing.T) {
	t.Chdir(t.TempDir())
	writeLate(t, "a.csv", "3,%s\n", "2.25,%s\n")
	writeLate(t, "b.jsonl", `{"pad":"%s"}`+"\n", `{"pad":"%s","coupon":"SPRING"}`+"\n")
	for _, c := range []struct{ script, row, notice string }{
		{"SELECT sum(c1) FROM a", "[72002.25]", `a.csv:15001: column c1 was inferred as BIGINT, but has "2.25"`},
		{"COPY (SELECT c1 FROM a) TO 'c.csv'; SELECT count(*), min(c1) FROM c", "[24001 2.25]", "reading it as DOUBLE"},
		{"SELECT max(coupon) FROM b", "[SPRING]", "searching the whole table"},
		{"COPY (SELECT * FROM b) TO 'd.parquet'; SELECT count(coupon) FROM d", "[1]", `key "coupon" was not in the sample`},
	} {
		if row, notices, err := lastRow(c.script); err != nil || row != c.row || !strings.Contains(notices, c.notice) {
			t.Errorf("%s: %s, %v, with the notices:\n%s", c.script, row, err, notices)
		}
	}

	_, _, err := lastRow("SET split_size = '1MB'; SELECT c1 FROM a")
	_, declaration, _ := strings.Cut(fmt.Sprint(err), "\n")
	if row, _, again := lastRow(declaration + "SELECT min(c1) FROM a"); again != nil || row != "[2.25]" || !strings.Contains(declaration, "c1 DOUBLE") {
		t.Errorf("once rows are printed: %v\nand with that declaration: %s, %v", err, row, again)
	}
}
