package main

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the results in the manual")

var (
	// A block of SQL is run. A plain block right after it is what it prints.
	sqlExample = regexp.MustCompile("(?s)```sql\n(.*?)```\n(?:```\n(.*?)```\n)?")
	goExcerpt  = regexp.MustCompile("(?s)```go\n(.*?)```\n")
	setLine    = regexp.MustCompile(`(?m)^SET .*\n`)
	jobSeconds = regexp.MustCompile(`(?m)^(Job .*), [\d.]+ s$`)
	pageLink   = regexp.MustCompile(`\]\(([\w/.]+\.md)?(?:#([\w-]+))?\)`)
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func TestManualExamples(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run := func(script string) string {
		mrq := exec.CommandContext(t.Context(), "mrq", "--format", "table", "--set", "threads=4", "--set", "memory_limit=1GB", "-e", script)
		mrq.Dir = dir
		printed, err := mrq.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, printed)
		}
		return string(printed)
	}
	generate, err := os.ReadFile("../../testdata/examples/generate.sql")
	if err != nil {
		t.Fatal(err)
	}
	run(string(generate))

	for path, page := range manualPages(t) {
		settings := "" // which last to the end of a page
		current := sqlExample.ReplaceAllStringFunc(page, func(example string) string {
			parts := sqlExample.FindStringSubmatch(example)
			printed := run(settings + parts[1])
			settings += strings.Join(setLine.FindAllString(parts[1], -1), "")
			if strings.Count(example, "```") == 2 || jobSeconds.ReplaceAllString(printed, "$1") == jobSeconds.ReplaceAllString(parts[2], "$1") {
				return example
			}
			if !*update {
				t.Errorf("%s: %sprints\n%s\nand not\n%s", path, parts[1], printed, parts[2])
			}
			return "```sql\n" + parts[1] + "```\n```\n" + printed + "```\n"
		})
		if *update && current != page {
			if err := os.WriteFile(path, []byte(current), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestManualQuotesRealCode(t *testing.T) {
	t.Parallel()
	squeezed := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var code strings.Builder
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".go") {
			var text []byte
			text, err = os.ReadFile(path)
			code.WriteString(squeezed(string(text)))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for path, page := range manualPages(t) {
		for _, excerpt := range goExcerpt.FindAllStringSubmatch(page, -1) {
			if !strings.Contains(code.String(), squeezed(excerpt[1])) {
				t.Errorf("%s has code that is nowhere in the project:\n%s", path, excerpt[1])
			}
		}
	}
}

func TestManualLinks(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	asAnchor := strings.NewReplacer(" ", "-", "'", "", ",", "", ":", "", "`", "")
	for path, page := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(page, -1) {
			target := page
			if link[1] != "" {
				target = pages[filepath.Join(filepath.Dir(path), link[1])]
			}
			if target == "" || link[2] != "" && !strings.Contains(asAnchor.Replace(strings.ToLower(target)), "#-"+link[2]+"\n") {
				t.Errorf("%s has the broken link %s", path, link[0][1:])
			}
		}
	}
}
