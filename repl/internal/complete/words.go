package complete

import (
	"maps"
	"slices"
	"strings"

	"mrq/internal/files/format"
	"mrq/internal/plan/settings"
	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/function"
)

// The keywords worth offering, by where they go. Words that always go together are offered together.
var (
	statementWords = phrases("SELECT, WITH, FROM, VALUES, EXPLAIN, DESCRIBE, SUMMARIZE, SHOW, SET, RESET, CREATE, " +
		"DROP, COPY, INSERT, PIVOT, UNPIVOT")
	queryWords   = phrases("SELECT, WITH, FROM, VALUES")
	operandWords = phrases("CASE, CAST(, TRY_CAST(, EXTRACT(, DISTINCT, EXISTS, FALSE, TRUE, NOT, NULL, INTERVAL, " +
		"DATE, TIME, TIMESTAMP, TIMESTAMPTZ, WHEN, ALL, ROLLUP, CUBE, GROUPING SETS")
	clauseWords = phrases("AND, AS, ASC, AT TIME ZONE, ASOF JOIN, BETWEEN, CROSS JOIN, DESC, ELSE, END, EXCEPT, EXCLUDE, FILTER, " +
		"FROM, FULL JOIN, GROUP BY, HAVING, ILIKE, IN, INNER JOIN, INTERSECT, IS, JOIN, LATERAL VIEW, LEFT JOIN, " +
		"LIKE, LIMIT, NOT, NULLS, OFFSET, ON, OR, ORDER BY, OVER, PIVOT, QUALIFY, RIGHT JOIN, SELECT, " +
		"TABLESAMPLE, THEN, TO, UNION, UNPIVOT, USING, WHEN, WHERE, WINDOW")
	declarationWords = phrases("AS, LOCATION, OPTIONS, PARTITIONED BY, ROW FORMAT DELIMITED, STORED AS")
	windowWords      = phrases("PARTITION BY, ORDER BY, ROWS, RANGE, UNBOUNDED, PRECEDING, FOLLOWING, CURRENT ROW, " +
		"GROUPS, EXCLUDE, BETWEEN, AND, DESC")
	typeWords = phrases("BIGINT, BLOB, BOOLEAN, DATE, DECIMAL, DOUBLE, INTERVAL, JSON, MAP(, STRUCT(, TEXT, TIME, " +
		"TIMESTAMP, TIMESTAMPTZ")
	tableFunctions = phrases("read_csv(, read_json(, read_lines(, read_parquet(, read_orc(, read_avro(, unnest(, range(, generate_series(")

	// followers holds the words after which little else can come.
	followers = map[string][]string{
		"GROUP": {"BY"}, "ORDER": {"BY"}, "PARTITION": {"BY"}, "NULLS": {"FIRST", "LAST"},
		"IS":   {"NULL", "NOT", "DISTINCT FROM", "TRUE", "FALSE"},
		"LEFT": {"JOIN", "OUTER JOIN", "SEMI JOIN", "ANTI JOIN"}, "RIGHT": {"JOIN", "OUTER JOIN"},
		"FULL": {"JOIN", "OUTER JOIN"},
		"ASOF": {"JOIN", "LEFT JOIN"}, "INNER": {"JOIN"}, "CROSS": {"JOIN"}, "OUTER": {"JOIN"},
		"UNION":   {"ALL", "SELECT"},
		"EXPLAIN": {"ANALYZE", "SELECT", "WITH", "FROM"}, "ANALYZE": queryWords, "INSERT": {"INTO", "OVERWRITE"},
		"CREATE": {"EXTERNAL TABLE", "MACRO", "OR REPLACE", "TABLE", "TEMP TABLE", "VIEW"}, "EXTERNAL": {"TABLE"},
		"DROP": {"MACRO", "TABLE", "VIEW"},
	}

	// structural holds the words that are taken for no alias, and for no end of an operand.
	structural = set("ALL AND ANTI AS ASOF BETWEEN BY CASE CROSS DISTINCT ELSE EXCEPT FROM FULL GROUP HAVING ILIKE " +
		"IN INNER INTERSECT IS JOIN LATERAL LEFT LIKE LIMIT NATURAL NOT OFFSET ON OR ORDER QUALIFY RIGHT SELECT SEMI " +
		"THEN UNION USING WHEN WHERE WINDOW WITH")
)

func phrases(list string) []string { return strings.Split(list, ", ") }

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// functions lists the names that a call can have, without the operators.
func functions() []string {
	return slices.DeleteFunc(slices.Concat(function.Names(), aggregate.Names(),
		slices.Sorted(maps.Keys(function.Windows))), func(name string) bool {
		return !token{text: name}.isName() || strings.Contains(name, " ")
	})
}

// optionWords returns the options of a function such as read_csv, each ready for its value.
func optionWords(reader string) (words []string) {
	_, formatName, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(reader), "_auto"), "read_")
	for _, name := range append(format.OptionNames(formatName), "columns", "types") {
		words = append(words, name+" = ")
	}
	return words
}

func settingNames() (names []string) {
	for _, setting := range settings.All {
		names = append(names, setting.Name)
	}
	return names
}

// settingValues returns the words of a setting's help that it accepts, unless it would accept any.
func settingValues(name string) (values []string) {
	accepts := func(value string) bool { return new(settings.Settings).Set(name, value) == nil }
	for _, setting := range settings.All {
		if !strings.EqualFold(setting.Name, name) {
			continue
		}
		values = []string{"auto"}
		for _, word := range tokenPattern().FindAllString(setting.Help, -1) {
			if (token{text: word}).isWord() && word != "default" && accepts(word) && !accepts(word+word) {
				values = append(values, word)
			}
		}
	}
	return values
}

// Topics lists what has help: the functions and the settings.
func Topics() []string { return append(functions(), settingNames()...) }
