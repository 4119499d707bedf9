package format

import (
	"fmt"
	"strings"
	"testing"

	"mrq/internal/files/source"
)

func TestSplitsFollowBlocks(t *testing.T) {
	blocks := []source.Block{
		{End: 100, Hosts: []string{"b", "a"}}, {End: 200, Hosts: []string{"c", "b"}}, {End: 230, Hosts: []string{"d", "e"}},
	}
	text := source.File{Size: 230, Start: 10, Blocks: blocks}
	grown := source.File{Size: 260, Blocks: blocks} // it was open for writing
	columnar := source.File{Size: 230, Blocks: blocks}
	for middle := int64(20); middle < 230; middle += 40 {
		columnar.Groups = append(columnar.Groups, source.RowGroup{Size: 40, Middle: middle})
	}
	for _, test := range []struct {
		format string
		files  []source.File
		size   int64
		want   string
	}{
		{"csv", []source.File{text}, 60, "10-55[a b] 55-100[a b] 100-150[b c] 150-200[b c] 200-230[d e]"},
		{"csv", []source.File{text}, 120, "10-100[a b] 100-200[b c] 200-230[d e]"},
		{"csv", []source.File{text}, 200, "10-200[b c a] 200-230[d e]"},
		{"csv", []source.File{grown}, 100, "0-100[a b] 100-200[b c] 200-260[d e]"},
		{"csv", []source.File{text, text}, 1 << 20, "10-230 10-230[b c a]"},
		{"csv", []source.File{{Size: 230}}, 120, "0-115[] 115-230[]"},
		{"parquet", []source.File{columnar}, 130, "0-2[a b] 2-5[b c] 5-6[d e]"},
		{"parquet", []source.File{columnar}, 200, "0-5[b c a] 5-6[d e]"},
	} {
		var got []string
		for _, split := range Splits(&source.Table{Format: test.format, Files: test.files}, test.size) {
			for _, r := range split.Ranges {
				got = append(got, fmt.Sprint(r.Start, "-", r.End))
			}
			got[len(got)-1] += fmt.Sprint(split.Hosts)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s in splits of %d is %v, want %s", test.format, test.size, got, test.want)
		}
	}
}
