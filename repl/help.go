package repl

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mrq/internal/plan/settings"
	"mrq/internal/report/display"
	"mrq/internal/report/suggest"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/function"
	"mrq/repl/internal/complete"
)

const examples = `Query a file by its name, and end each statement with a semicolon:

  SELECT * FROM 'orders.csv' LIMIT 5;
  SUMMARIZE 'orders.csv';
  EXPLAIN SELECT pid, count(*) FROM 'orders.csv' GROUP BY pid;

Tab completes, Up brings a statement back, Ctrl-R searches, and Ctrl-C cancels.
For lists of what there is: .help statements, syntax, functions or settings.

`

const helpWidth = 79

// overviews holds the topics that list others.
var overviews = map[string]func() string{"functions": listFunctions, "settings": listSettings,
	"statements": listStatements, "syntax": listSyntax, "operators": listSyntax}

// filedUnder gives the entries that explain other things which people look up.
var filedUnder = map[string]string{
	"types": "cast", "try_cast": "cast", "options": "read_csv", "read_json": "read_csv", "read_lines": "read_csv",
	"read_parquet": "read_csv", "read_orc": "read_csv", "read_avro": "read_csv", "::": "cast",
	"where": "select", "having": "select", "order": "select", "limit": "select", "distinct": "select",
	"^": "power", "**": "power",
}

// objects are topics that are the second word of their statements.
var objects = []string{"macro", "variable"}

func helpTopics() []string {
	return slices.Concat(objects, complete.Topics(), slices.Collect(maps.Keys(overviews)), slices.Collect(maps.Keys(filedUnder)),
		statementTopics(), syntaxTopics())
}

func (sh *Shell) help(_ context.Context, topic string) error {
	topic = strings.TrimRight(strings.ToLower(topic), "()")
	topic, object, _ := strings.Cut(topic, " ") // CREATE TABLE is under CREATE
	if slices.Contains(objects, object) {
		topic = object
	}
	text := helpOn(topic)
	if text == "" {
		related := slices.DeleteFunc(helpTopics(), func(name string) bool { return !strings.Contains(name, topic) })
		if len(related) == 0 {
			return fmt.Errorf("there is no help on %s%s", topic,
				cmp.Or(suggest.Hint(topic, helpTopics()),
					"; .help functions, settings, statements or syntax lists the names"))
		}
		text = "These names have " + topic + " in them:\n" +
			display.Wrap(strings.Join(complete.Among("", related).Words, ", "), "  ", helpWidth)
	}
	sh.say("%s", text)
	return nil
}

func helpOn(topic string) (text string) {
	topic = cmp.Or(filedUnder[topic], topic)
	if overview, ok := overviews[topic]; ok {
		return overview()
	}
	for _, c := range commands() {
		if topic == "" || strings.TrimPrefix(topic, ".") == c.name[1:] {
			text += fmt.Sprintf("  %-16s %s\n", c.usage(), c.help)
		}
	}
	if topic == "" {
		return examples + text
	}
	for _, s := range statements {
		if s.topic() == topic || slices.Contains(objects, topic) && strings.Contains(s.usage, " "+strings.ToUpper(topic)+" ") {
			text += entry(s.usage, s.help, topic, nil)
		}
	}
	if f, ok := function.Lookup(topic); ok {
		text += entry(f.Usage, f.Help, f.Name, f.Aliases) + fmt.Sprintf("  %s → %s\n", f.Example, f.Result)
	}
	for _, s := range syntax {
		if slices.Contains(strings.Fields(s.topics), topic) {
			text += entry(s.usage, s.help, topic, nil) + fmt.Sprintf("  %s → %s\n", s.example, s.result)
		}
	}
	if f, ok := aggregate.Lookup(topic); ok {
		text += entry(f.Usage, "An aggregate. "+f.Help, f.Name, f.Aliases) +
			fmt.Sprintf("  %s → %s, where x is 1, 2, 2 and NULL\n", f.Example, f.Result)
	}
	if f, ok := function.Windows[topic]; ok {
		text += entry(f.Usage+" OVER ([PARTITION BY ...] [ORDER BY ...])", f.Help, topic, nil)
	}
	for _, setting := range settings.All {
		if setting.Name == topic {
			text += entry("SET "+topic+" = ...",
				setting.Help+" SHOW "+topic+" gives its value, and RESET "+topic+" restores the default.", topic, nil)
		}
	}
	return text
}

func entry(usage, help, name string, aliases []string) string {
	if aliases != nil {
		help += " Its names are " + name + ", " + strings.Join(aliases, ", ") + "."
	}
	return usage + "\n" + display.Wrap(help, "  ", helpWidth)
}

func listFunctions() (text string) {
	section := func(title string, names []string) {
		slices.Sort(names)
		text += title + "\n" + display.Wrap(strings.Join(names, " "), "  ", helpWidth)
	}
	for _, group := range function.All() {
		var names []string
		for _, f := range group.Functions {
			names = append(names, f.Name)
		}
		section(group.Title, names)
	}
	var aggregates, windows []string
	for _, f := range aggregate.All {
		aggregates = append(aggregates, f.Name)
	}
	for name := range function.Windows {
		windows = append(windows, name)
	}
	section("Aggregates", aggregates)
	section("Windows", windows)
	return text
}

func listSettings() (text string) {
	for _, setting := range settings.All {
		text += entry(setting.Name, setting.Help, setting.Name, nil)
	}
	return text
}
