package sqltest_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// trees lists packages, each with all that are below it.
type trees []string

func (list trees) hold(path string) bool {
	return slices.ContainsFunc(list, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func TestImportRules(t *testing.T) {
	t.Parallel()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "mrq/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	stages, tools := trees{"mrq/repl", "mrq/parser", "mrq/planner", "mrq/exec"}, trees{"mrq/internal/dev/sqltest", "mrq/internal/dev/bench", "mrq/internal/dev/interop"}
	oracle := trees{"mrq/internal/dev/sqltest/reference", "mrq/internal/dev/sqltest/random"}
	for _, rule := range []struct {
		why               string
		packages, but     trees
		mayNotUse, except trees
	}{
		{why: "a plan is all that the executor knows of a query",
			packages: trees{"mrq/exec"}, mayNotUse: append(trees{"mrq/internal/sql/ast"}, stages...), except: trees{"mrq/exec"}},
		{why: "the planner parses no text and runs no job", packages: trees{"mrq/planner"}, mayNotUse: trees{"mrq/parser", "mrq/exec", "mrq/repl"}},
		{why: "the parser knows only syntax", packages: trees{"mrq/parser"}, mayNotUse: stages, except: trees{"mrq/parser"}},
		{why: "what the stages share depends on none of them", packages: trees{"mrq/internal"}, but: append(trees{"mrq/internal/runner"}, tools...), mayNotUse: stages},
		{why: "values know nothing of SQL or files", packages: trees{"mrq/internal/data"},
			mayNotUse: trees{"mrq/internal/sql", "mrq/internal/files", "mrq/internal/plan", "mrq/internal/catalog"}},
		{why: "a format knows nothing of queries", packages: trees{"mrq/internal/files"},
			mayNotUse: trees{"mrq/internal/sql", "mrq/internal/plan", "mrq/internal/catalog"}, except: trees{"mrq/internal/sql/limit"}},
		{why: "an expression reads no file, and belongs to no plan", packages: trees{"mrq/internal/sql"},
			but:       trees{"mrq/internal/sql/explode"},
			mayNotUse: trees{"mrq/internal/files/storage", "mrq/internal/plan", "mrq/internal/catalog"}},
		{why: "only the runner knows the catalog", packages: trees{"mrq/internal/plan", "mrq/parser", "mrq/planner", "mrq/exec"},
			mayNotUse: trees{"mrq/internal/catalog", "mrq/internal/runner"}},
		{why: "assembly and memory tricks stand alone", packages: trees{"mrq/internal/machine"},
			mayNotUse: trees{"mrq"}, except: trees{"mrq/internal/machine"}},
		{why: "a program that embeds mrq links no terminal code",
			packages:  trees{"mrq/repl/session", "mrq/repl/driver", "mrq/planner", "mrq/exec"},
			mayNotUse: trees{"mrq/repl/internal", "github.com/peterh", "github.com/olekukonko"}},
		{why: "an oracle that shared code with mrq would share its faults", packages: oracle, mayNotUse: trees{"mrq"}, except: oracle},
		{why: "the command links no test code", packages: trees{"mrq/cmd"}, mayNotUse: tools},
	} {
		applied := false
		for _, line := range lines(string(listing)) {
			paths := strings.Fields(line)
			if !rule.packages.hold(paths[0]) || rule.but.hold(paths[0]) {
				continue
			}
			applied = true
			for _, used := range paths[1:] {
				if rule.mayNotUse.hold(used) && !rule.except.hold(used) {
					t.Errorf("%s depends on %s, but %s", paths[0], used, rule.why)
				}
			}
		}
		if !applied {
			t.Errorf("no package is among %v", rule.packages)
		}
	}
}
