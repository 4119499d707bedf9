package repl

import "strings"

// syntaxHelp explains an operator or a clause that is no function. It is filed under each word of its topics.
// A test runs the example, which is what follows SELECT.
type syntaxHelp struct{ topics, usage, help, example, result string }

var syntax = []syntaxHelp{
	{"window windows over partition frame rows qualify",
		"function(...) OVER ([PARTITION BY x, ...] [ORDER BY key, ...]\n    [ROWS | RANGE BETWEEN start AND end])",
		"Gives each row a value from the rows around it. The function is any aggregate, or one such as row_number, " +
			"rank or lag. A bound is UNBOUNDED PRECEDING, n PRECEDING, CURRENT ROW, n FOLLOWING or UNBOUNDED " +
			"FOLLOWING. QUALIFY filters by a window's value.",
		"sum(x) OVER (ORDER BY x) FROM unnest([1, 2]) t(x) QUALIFY x = 2", "3"},
	{"group grouping rollup cube", "GROUP BY x, ... | ALL | ROLLUP (x, ...) | CUBE (x, ...) | GROUPING SETS (...)",
		"Gives a row for each value of the keys. ALL takes every item that is no aggregate. The others add " +
			"subtotals, in which a missing key is NULL.",
		"count(*) FROM (SELECT 1 FROM range(2) GROUP BY ROLLUP (range))", "3"},
	{"case when", "CASE [x] WHEN condition THEN value ... [ELSE value] END",
		"The value of the first branch that holds, or else NULL.", "CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END", "b"},
	{"in any all exists", "x [NOT] IN (value, ... | query), x = ANY (array | query), EXISTS (query)",
		"Whether x is among some values, or a query has a row. NOT IN is never true if one of the values is NULL.",
		"2 IN (1, 2)", "true"},
	{"between", "x [NOT] BETWEEN low AND high", "Both ends count.", "3 BETWEEN 1 AND 3", "true"},
	{"is null", "x IS [NOT] NULL | TRUE | FALSE | DISTINCT FROM y", "Unlike =, these never give NULL.",
		"NULL IS DISTINCT FROM 1", "true"},
	{"struct structs . {}", "{name: x, ...}, s.name",
		"A struct, and one of its fields. A table's name is a struct of its columns.", "{a: 1, b: 'x'}.b", "x"},
	{"array arrays list [ [] subscript", "[x, ...], array[n], array[from:to]",
		"An array, an element and a slice. Elements count from 1, or from 0 in Hive's dialect.", "[5, 6][2]", "6"},
	{"unnest", "FROM table, unnest(array) [WITH ORDINALITY] AS t(x)",
		"Gives a row for each element. It may also stand in the select list.", "sum(x) FROM unnest([1, 2]) t(x)", "3"},
	{"-> ->> json", "j -> 'key', j ->> 'key'",
		"A part of some JSON, by its key, its place or a path such as '$.a[0]'. -> gives JSON, and ->> gives text.",
		`'{"a": "x"}' ->> 'a'`, "x"},
	{"-> lambda", "x -> value", "A lambda, which list_transform and list_filter apply to each element.",
		"list_transform([1, 2], x -> x * 10)", "[10, 20]"},
	{"~ !~ regexp", "s ~ pattern, s !~ pattern",
		"Whether the whole of s does, or does not, match a regular expression.",
		"'abc' ~ 'a.*'", "true"},
	{"interval", "INTERVAL n unit, INTERVAL 'text'", "A length of time, to add to a date or a timestamp.",
		"DATE '2025-01-31' + INTERVAL 90 MINUTE", "2025-01-31 01:30:00"},
	{"time", "TIME 'text'", "A time of day. It wraps round midnight, and added to a DATE it makes a TIMESTAMP.",
		"TIME '23:30' + INTERVAL 1 HOUR", "00:30:00"},
	{"exclude", "* EXCLUDE (c, ...), frame EXCLUDE CURRENT ROW | GROUP | TIES",
		"Leaves columns out of a select list, or rows out of a window's frame.",
		"count(*) OVER (ROWS CURRENT ROW EXCLUDE CURRENT ROW)", "0"},
	{"timezone zone at timestamptz", "t AT TIME ZONE 'zone'",
		"What a zone's clocks show at a TIMESTAMPTZ, or when they show a TIMESTAMP. A file's times are a TIMESTAMP in " +
			"UTC, which takes two of these. SET timezone chooses the zone in which a TIMESTAMPTZ is shown.",
		"hour(TIMESTAMPTZ '2025-01-01' AT TIME ZONE 'Asia/Tokyo')", "9"},
}

func syntaxTopics() (topics []string) {
	for _, s := range syntax {
		topics = append(topics, strings.Fields(s.topics)...)
	}
	return topics
}

func listSyntax() (text string) {
	for _, s := range syntax {
		text += entry(s.usage, s.help, "", nil)
	}
	return text + "An operator such as + or || has help under its own spelling.\n"
}
