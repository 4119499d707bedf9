package function

import (
	"fmt"
	"strings"
	"time"

	"mrq/internal/data/datepattern"
	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
)

func dateTexts() []*Scalar {
	text, timestamp := types.Text, types.Timestamp
	formatting := func(compile func(string) (*datepattern.Pattern, error), pattern int) builder {
		return compiled(pattern, compile, func(layout *datepattern.Pattern, args columns, i int, out column) error {
			return setText(out, i, layout.Append(out.Bytes, timeOf(args[1-pattern], i)))
		})
	}
	formats := func(compile func(string) (*datepattern.Pattern, error)) []overload {
		kernel := safeOnceCompiled(formatting(compile, 1))
		return []overload{{withInstant(text, types.TimestampTZ, text), kernel}, {takes(text, timestamp, text), kernel}}
	}
	parsing := func(compile func(string) (*datepattern.Pattern, error), strict bool) builder {
		readable := func(pattern string) (*datepattern.Pattern, error) {
			layout, err := compile(pattern)
			if err != nil {
				return nil, err
			}
			return layout, layout.CheckReadable()
		}
		return compiled(1, readable, func(layout *datepattern.Pattern, args columns, i int, out column) error {
			var ok bool
			if out.Ints[i], ok = layout.Parse(args[0].Text(i)); !ok && strict {
				return fmt.Errorf("%s is no time of the form %s; try_strptime gives NULL for such text",
					Quote(args[0].Value(i)), Quote(args[1].Value(i)))
			} else if !ok {
				out.SetNull(i)
			}
			return nil
		})
	}
	return []*Scalar{
		{Name: "strftime", Usage: "strftime(date, pattern)",
			Help: "A time as text, by C's codes: %Y %y %m %b %B %d %a %A %H %I %p %M %S %f %g %j %u %w %U %W %V " +
				"%G %z %Z %c %x %X. %-d is not padded.",
			Example: "strftime(" + exampleTime + ", '%a %-d %b %Y, %H:%M')", Result: "Sat 31 May 2025, 08:30",
			overloads: append(formats(datepattern.C),
				overload{withInstant(text, text, types.TimestampTZ), formatting(datepattern.C, 0)},
				overload{takes(text, text, timestamp), formatting(datepattern.C, 0)},
			)},
		{Name: "strptime", Usage: "strptime(s, pattern)",
			Help: "The TIMESTAMP that text spells, by those codes. An offset or a zone is converted to UTC. " +
				"A week is read by %G-%V, and starts on Monday. " +
				"Of a constant array of patterns, the first that fits is used.",
			Example: "strptime('31/May/2025:08:30 +0800', '%d/%b/%Y:%H:%M %z')", Result: "2025-05-31 00:30:00",
			overloads: []overload{{takes(timestamp, text, text), parsing(withMonth(datepattern.C), true)}}},
		{Name: "try_strptime", Usage: "try_strptime(s, pattern)",
			Help:    "The same, with NULL for text that doesn't fit.",
			Example: "try_strptime('30.2.2025', '%d.%m.%Y')", Result: "NULL",
			overloads: []overload{{takes(timestamp, text, text),
				safeOnceCompiled(parsing(withMonth(datepattern.C), false))}}},
		{Name: "date_format", Usage: "date_format(date, pattern)",
			Help: "A time as text, by Java's letters: " +
				"G y Y Q M L w W d D F E u a H k K h m s S z Z X, and 'literal text'.",
			Example: "date_format(" + exampleTime + ", 'yyyy/MM/dd h:mm a')", Result: "2025/05/31 8:30 AM",
			overloads: formats(datepattern.Java)},
		{Name: "to_char", Usage: "to_char(date, pattern)",
			Help:    `A time as text, by PostgreSQL's codes: YYYY YY IYYY Q MM Mon Month IW DDD DD ID Dy Day HH24 HH12 MI SS MS US AM, and "literal text". After FM, a code is not padded.`,
			Example: "to_char(" + exampleTime + ", 'Dy FMDD MON YYYY, HH24:MI')", Result: "Sat 31 MAY 2025, 08:30",
			overloads: formats(datepattern.Postgres)},
		{Name: "to_timestamp", Usage: "to_timestamp(seconds), to_timestamp(s, pattern)",
			Help: "The TIMESTAMP so long after 1970; " +
				"or the one that text starts with, by Java's letters or to_char's codes, and NULL if it doesn't.",
			Example: "to_timestamp('20250531', 'yyyyMMdd')", Result: "2025-05-31 00:00:00",
			Expansions: ByArity{1: "make_timestamp(CAST(round(a * 1000000) AS BIGINT))"},
			overloads: []overload{
				{takes(timestamp, text, text), safeOnceCompiled(parsing(withMonth(javaOrPostgres), false))},
				{takes(timestamp, timestamp, text), intOf(firstInt)},
			}},
		{Name: "lenient_timestamp", Usage: "lenient_timestamp(s, pattern)",
			Help: "The same, as unix_timestamp reads in Hive's dialect: " +
				"a field past its range carries into the next, " +
				"and a year of two digits is at most 80 years ago.",
			Example: "lenient_timestamp('2025-02-30', 'yyyy-MM-dd')", Result: "2025-03-02 00:00:00",
			overloads: []overload{
				{takes(timestamp, text, text), safeOnceCompiled(parsing(lenientJavaOrPostgres, false))},
				{takes(timestamp, timestamp, text), intOf(firstInt)},
			}},
		{Name: "timestamp_as_written", Usage: "timestamp_as_written(s)",
			Help:    "The TIMESTAMP that text starts with, not moved by an offset or a zone; NULL if there is none.",
			Example: "timestamp_as_written('2025-05-31T01:00:00+08:00')", Result: "2025-05-31 01:00:00",
			overloads: []overload{{takes(timestamp, text), timeOrNull(lexical.ParseLeadingTime)}}},
		{Name: "date_as_written", Usage: "date_as_written(s)",
			Help:    "The DATE that text starts with, whatever follows a space or a T; NULL if there is none.",
			Example: "date_as_written('2025-05-31 1am PST')", Result: "2025-05-31",
			overloads: []overload{{takes(types.Date, text), timeOrNull(lexical.ParseLeadingDate)}}},
		{Name: "to_date", Aliases: []string{"date"}, Usage: "to_date(date), to_date(s, pattern)",
			Help:    "The DATE of a time or of text.",
			Example: "to_date('2025-05-31 08:30:05')", Result: "2025-05-31", DateArgs: map[int]int{1: 1},
			Expansions: ByArity{1: "CAST(a AS DATE)", 2: "CAST(to_timestamp(a, b) AS DATE)"}},
		{Name: "unix_timestamp", Aliases: []string{"to_unix_timestamp"}, Usage: "unix_timestamp([date [, pattern]])",
			Help:    "The whole seconds since 1970: of now, of a time, or of text in a Java pattern.",
			Example: "unix_timestamp('02.01.1970', 'dd.MM.yyyy')", Result: "86400",
			Expansions: ByArity{
				0: "unix_timestamp(now())", 1: "date_diff('second', DATE '1970-01-01', CAST(a AS TIMESTAMP))",
				2: "unix_timestamp(to_timestamp(a, b))",
			}},
		{Name: "from_unixtime", Usage: "from_unixtime(seconds [, pattern])",
			Help:    "The time so long after 1970, as text in a Java pattern.",
			Example: "from_unixtime(86460)", Result: "1970-01-02 00:01:00",
			Expansions: ByArity{1: "from_unixtime(a, 'yyyy-MM-dd HH:mm:ss')", 2: "date_format(to_timestamp(a), b)"}},
	}
}

// ReadsZone reports whether a function that reads times finds an offset or a zone by a pattern.
func ReadsZone(function, pattern string) bool {
	compile := lenientJavaOrPostgres
	if strings.HasSuffix(function, "strptime") {
		compile = datepattern.C
	}
	layout, err := compile(pattern)
	return err == nil && layout.HasZone()
}

func javaOrPostgres(pattern string) (*datepattern.Pattern, error) {
	if datepattern.IsPostgres(pattern) {
		return datepattern.Postgres(pattern)
	}
	return datepattern.Java(pattern)
}

// started places years of two digits, so that all the tasks of a process place them alike.
var started = time.Now()

func lenientJavaOrPostgres(pattern string) (*datepattern.Pattern, error) {
	if datepattern.IsPostgres(pattern) {
		return datepattern.Postgres(pattern)
	}
	return datepattern.LenientJava(pattern, started)
}

// withMonth refuses a pattern that has minutes where a month was meant.
func withMonth(compile func(string) (*datepattern.Pattern, error)) func(string) (*datepattern.Pattern, error) {
	return func(pattern string) (*datepattern.Pattern, error) {
		layout, err := compile(pattern)
		if err != nil {
			return nil, err
		}
		return layout, layout.CheckMonth()
	}
}

func timeOrNull(parse func(text []byte) (int64, bool)) builder {
	return safe(always(eachRow(func(args columns, i int, out column) error {
		value, ok := parse(args[0].Text(i))
		if !ok {
			out.SetNull(i)
			return nil
		}
		out.Ints[i] = value
		return nil
	})))
}
