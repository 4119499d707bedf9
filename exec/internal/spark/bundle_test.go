package spark

import (
	"fmt"
	"slices"
	"testing"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/task"
	"mrq/internal/files/source"
	"mrq/internal/plan"
)

func TestABundleHasOnlyItsOwnFilesAndPrefersTheirHosts(t *testing.T) {
	const size = 50 << 20
	set := &coordinator.TaskSet{Shared: task.Spec{Scan: &plan.Scan{Table: &source.Table{}}}}
	table := set.Shared.Scan.Table
	for i, hosts := range [][]string{{"a", "b"}, {"c", "b"}, {"d", "e", "f"}, {"g", "f", "e"}} {
		table.Files = append(table.Files, source.File{Path: fmt.Sprint("file", i), Size: size})
		split := source.Split{Ranges: []source.Range{{File: i, End: size}}, Hosts: hosts}
		set.Inputs = append(set.Inputs, coordinator.Input{Split: split})
	}
	all := bundles(set, 2)
	if len(all) != 2 || !slices.Equal(all[0].hosts, []string{"b", "a", "c"}) ||
		!slices.Equal(all[1].hosts, []string{"e", "f", "d"}) {
		t.Fatalf("the bundles are %+v", all)
	}
	last := all[1].Tasks[1].Split.Ranges[0].File
	if len(all[1].Files) != 2 || all[1].Files[last].Path != "file3" || all[1].fileNumbers[last] != 3 {
		t.Errorf("the second bundle is %+v", all[1])
	}
	if set.Inputs[3].Split.Ranges[0].File != 3 {
		t.Error("the plan's own split was changed")
	}
}
