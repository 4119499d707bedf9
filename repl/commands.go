package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"mrq/internal/suggest"
)

// command is a line that begins with a dot, and speaks to the prompt itself.
type command struct {
	name, argument, help string
	run                  func(sh *Shell, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{".help", "", "show this", (*Shell).help},
		{".maxrows", "N", "fit tables in N rows and the screen's width; 0 shows all", (*Shell).setMaxRows},
		{".mode", "FORMAT", "print results as " + strings.Join(Formats(), ", "), (*Shell).setFormat},
		{".quit", "", "leave; so do .exit and Ctrl-D", (*Shell).quit},
		{".read", "FILE", "run a script", (*Shell).RunFile},
		{".tables", "", "list the declared tables", (*Shell).showTables},
		{".timer", "on|off", "show how long each statement takes", (*Shell).setTimer},
	}
}

// aliases holds what people type out of habit from other programs.
var aliases = map[string]string{".exit": ".quit", ".q": ".quit", `\q`: ".quit", "quit": ".quit", "exit": ".quit", "help": ".help"}

func splitCommand(line string) (name, argument string) {
	name, argument, _ = strings.Cut(strings.TrimRight(strings.TrimSpace(line), "; "), " ")
	name = strings.ToLower(name)
	return cmp.Or(aliases[name], name), strings.Trim(argument, ` '"`)
}

func isCommand(line string) bool {
	name, _ := splitCommand(line)
	return strings.HasPrefix(name, ".")
}

func (sh *Shell) command(ctx context.Context, line string) error {
	name, argument := splitCommand(line)
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name != name {
			continue
		}
		if (argument == "") != (c.argument == "") {
			return fmt.Errorf("usage: %s, to %s", strings.TrimSpace(c.name+" "+c.argument), c.help)
		}
		return c.run(sh, ctx, argument)
	}
	return fmt.Errorf("unknown command %s%s", name, cmp.Or(suggest.Hint(name, names), "; .help lists them"))
}

const examples = `Query a file by its name, and end each statement with a semicolon:

  SELECT * FROM 'orders.csv' LIMIT 5;
  DESCRIBE 'orders.csv';
  EXPLAIN SELECT pid, count(*) FROM 'orders.csv' GROUP BY pid;

Ctrl-C cancels a statement, Up brings one back, and Ctrl-R searches the history.

`

func (sh *Shell) help(context.Context, string) error {
	text := examples
	for _, c := range commands() {
		text += fmt.Sprintf("  %-14s %s\n", c.name+" "+c.argument, c.help)
	}
	sh.say("%s", text)
	return nil
}

var errQuit = errors.New("quit")

func (*Shell) quit(context.Context, string) error { return errQuit }

func (sh *Shell) showTables(ctx context.Context, _ string) error { return sh.Run(ctx, "SHOW TABLES") }

func (sh *Shell) setFormat(_ context.Context, name string) error {
	name = strings.ToLower(name)
	if err := checkFormat(name); err != nil {
		return err
	}
	sh.options.Format = name
	return nil
}

func (sh *Shell) setMaxRows(_ context.Context, argument string) error {
	n, err := strconv.ParseUint(argument, 10, 31)
	if err != nil {
		return fmt.Errorf(".maxrows takes a whole number, not %q", argument)
	}
	sh.maxRows = int(n)
	return nil
}

func (sh *Shell) setTimer(_ context.Context, argument string) error {
	on := strings.EqualFold(argument, "on")
	if !on && !strings.EqualFold(argument, "off") {
		return fmt.Errorf(".timer takes on or off, not %q", argument)
	}
	sh.timer = on
	return nil
}
