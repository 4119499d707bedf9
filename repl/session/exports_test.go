package session_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// What a package outside internal/ exports has to work for good, so a new name is a decision.
func TestThePublicPackagesExportOnlyThese(t *testing.T) {
	for dir, allowed := range map[string]string{
		"repl/session": "Column Decimal Error InferenceError New Plan Row Session Statement",
		"repl/driver":  "Config NewConnector",
		"repl":         "ErrClosedPipe Formats New Options Shell",
		"parser":       "Complete Dialect Hive Parse ParseWith Standard Substitute",
		"planner":      "Answer CheckMacro Describe Plan PlanTargets Prerequisites Scripts Target",
		"exec":         "Destination Executor ServeTask",
	} {
		paths, err := filepath.Glob("../../" + dir + "/*.go")
		if len(paths) == 0 {
			t.Fatalf("%s has no files: %v", dir, err)
		}
		names := map[string]bool{}
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.FuncDecl:
					names[node.Name.Name] = names[node.Name.Name] || node.Recv == nil
				case *ast.TypeSpec:
					names[node.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range node.Names {
						names[name.Name] = true
					}
				default:
					return true
				}
				return false
			})
		}
		for name, topLevel := range names {
			if topLevel && token.IsExported(name) && !slices.Contains(strings.Fields(allowed), name) {
				t.Errorf("%s exports %s; unexport it, or move it under internal/", dir, name)
			}
		}
	}
}
