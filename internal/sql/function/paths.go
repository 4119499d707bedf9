package function

// paths lists the functions that take a file's path apart. Both kinds of slash divide it.
func paths() []*Scalar {
	return []*Scalar{
		{Name: "parse_filename", Usage: "parse_filename(path [, bare])",
			Help:    "The last part of a path; if bare, without its last extension.",
			Example: "parse_filename('logs/day.csv.gz', true)", Result: "day.csv",
			Expansions: ByArity{
				1: `regexp_extract(a, '[^/\\]*$')`,
				2: `if(b, regexp_replace(parse_filename(a), '\.[^.]*$', ''), parse_filename(a))`,
			}},
		{Name: "parse_dirpath", Usage: "parse_dirpath(path)", Help: "All that comes before the last part.",
			Example: "parse_dirpath('logs/2025/day.csv')", Result: "logs/2025",
			Expansions: ByArity{1: `if(a IN ('/', '\'), a, regexp_extract(a, '^(.*)[/\\]', 1, 's'))`}},
		{Name: "parse_dirname", Usage: "parse_dirname(path)", Help: "The first folder of a path, or its root.",
			Example: "parse_dirname('logs/2025/day.csv')", Result: "logs",
			Expansions: ByArity{1: `if(left(a, 1) IN ('/', '\'), left(a, 1), regexp_extract(a, '^([^/\\]*)[/\\]', 1))`}},
		{Name: "parse_path", Usage: "parse_path(path)", Help: "Its root, if it has one, and its parts.",
			Example: "parse_path('/logs//day.csv')", Result: "[/, logs, day.csv]",
			Expansions: ByArity{1: `regexp_extract_all(a, '^[/\\]|[^/\\]+')`}},
	}
}
