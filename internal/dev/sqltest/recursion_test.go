package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	graphNodes = 3000
	// reach pairs each node with the smaller nodes that it can be reached from, along paths of larger ones.
	reach = `WITH RECURSIVE reach(node, origin) AS (SELECT a, a FROM edges
		UNION SELECT b, origin FROM reach JOIN edges ON a = node WHERE origin < b) `
)

// graph has edges both ways, and the smallest node of each node's component.
func graph() (edges string, components map[int]int) {
	components = map[int]int{}
	edges = csvOf("a,b", 2*graphNodes*2/5, func(i int) string {
		ends := [2]int{scatter(i/2, 1, graphNodes), scatter(i/2, 2, graphNodes)}
		for _, end := range ends {
			if _, known := components[end]; !known {
				components[end] = end
			}
		}
		kept, merged := min(components[ends[0]], components[ends[1]]), max(components[ends[0]], components[ends[1]])
		for node, component := range components {
			if component == merged {
				components[node] = kept
			}
		}
		return fmt.Sprintf("%d,%d", ends[i%2], ends[1-i%2])
	})
	return edges, components
}

func TestConnectedComponents(t *testing.T) {
	t.Parallel()
	edges, components := graph()
	dir := t.TempDir()
	writeFile(t, dir+"/edges.csv", edges)
	var want strings.Builder
	for node, component := range components {
		fmt.Fprintf(&want, "[%d,%d]\n", node, component)
	}
	for settings, change := range map[string]string{
		"": "", "join_strategy=shuffle": "", "join_strategy=skew reducers=5": "", "memory_limit=300KB": "outgrew",
	} {
		got, e := execute(t, folder(dir).plan(t, settings, reach+"SELECT node, min(origin) FROM reach GROUP BY node"))
		wantRows(t, got, want.String())
		if !strings.Contains(e.changes(), change) {
			t.Errorf("%s: the rows did not outgrow memory:\n%s", settings, e.text)
		}
		for _, job := range e.Jobs {
			for _, step := range job.Steps {
				if strings.HasPrefix(step.Step, "scan") && int(step.Actual) != len(lines(edges))-1 {
					t.Errorf("%s: the edges were not read once:\n%s", settings, e.text)
				}
			}
		}
	}
}
