package repl

import "strings"

// statementHelp is filed under the first word of its usage.
type statementHelp struct{ usage, help string }

func (s statementHelp) topic() string { return strings.ToLower(strings.Fields(s.usage)[0]) }

var statements = []statementHelp{
	{"SELECT [DISTINCT] values FROM table [JOIN table ON condition] [WHERE condition]\n" +
		"    [GROUP BY values] [HAVING condition] [QUALIFY condition]\n" +
		"    [ORDER BY values] [LIMIT n] [OFFSET n]",
		"A table is a declared name, a file's name without its extension, a path or glob in quotes, " +
			"or a query in brackets."},
	{"JOIN table ON condition | USING (column, ...)",
		"Before JOIN may stand LEFT, RIGHT, FULL, CROSS, SEMI, ANTI or NATURAL."},
	{"ASOF [LEFT] JOIN table ON a.key = b.key AND a.time >= b.time",
		"Joins each row with the nearest one that meets the inequality."},
	{"CAST (value AS TYPE)", "Also written value::TYPE. TRY_CAST gives NULL where CAST fails. The types are BOOLEAN, " +
		"BIGINT, DOUBLE, DECIMAL(p, s), TEXT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, INTERVAL, and arrays such as TEXT[]."},
	{"read_csv ('path' | ['path', ...] [, option = value, ...])", "A table with options; so are read_lines, " +
		"read_json, read_parquet and read_orc. Some options: delimiter = ';', header = false, skip = 2, null = 'NA', " +
		"encoding = 'gbk', date_format = '%d/%m/%Y', types = {zip: TEXT}, on_error = 'skip'."},
	{"FROM table ...", "Short for SELECT * FROM table."},
	{"WITH name AS (query) [, ...] query", "Names queries for one statement."},
	{"PIVOT table ON column [IN (value, ...)] [USING aggregate] [GROUP BY columns]", "Gives a column for each value."},
	{"UNPIVOT table ON column, ... [INTO NAME name VALUE name]", "Gives a row for each column that is listed."},
	{"TRANSFORM (value, ...) USING 'command' [AS (column [TYPE], ...)]",
		"As the list of a SELECT, streams rows through a program as lines of tab-separated fields."},
	{"ADD FILE path", "Puts a file in the working folder of TRANSFORM's programs."},
	{"DESCRIBE table | query", "Lists the columns, and says how the files are read."},
	{"SUMMARIZE table | query", "Gives each column's NULLs, distinct count, range and hottest values."},
	{"EXPLAIN [ANALYZE] query", "Shows the jobs, and why each strategy was chosen. ANALYZE runs them, " +
		"and adds what happened."},
	{"CREATE [OR REPLACE] EXTERNAL TABLE name [(column TYPE, ...)] LOCATION 'path'\n    [OPTIONS (name = value, ...)]",
		"Names files. What is not stated is inferred."},
	{"CREATE [OR REPLACE] VIEW name AS query", "Names a query."},
	{"CREATE [OR REPLACE] [TEMP] TABLE name AS query", "Keeps a query's rows until mrq exits, or for good in a warehouse or a metastore."},
	{"DROP TABLE | VIEW [IF EXISTS] name", "Forgets a name, and deletes the files of a table that has no LOCATION. " +
		"In a metastore it deletes those of any table that is not EXTERNAL."},
	{"ALTER TABLE name RENAME TO name | ADD PARTITION (key = value) [LOCATION 'path']\n" +
		"    | DROP PARTITION (key < value) | ADD COLUMNS (column TYPE, ...)\n" +
		"    | CHANGE column name TYPE | SET LOCATION 'path' | SET FILEFORMAT format",
		"Changes a table's definition, and rewrites no file."},
	{"LOAD DATA [LOCAL] INPATH 'path' [OVERWRITE] INTO TABLE name\n    [PARTITION (key = value, ...)]",
		"Moves files into a table, or with LOCAL copies them."},
	{"TRUNCATE TABLE name [PARTITION (key = value, ...)]", "Deletes the rows of a table that is not EXTERNAL."},
	{"USE database", "Makes a database the current one. CREATE DATABASE, DROP DATABASE and SHOW DATABASES go with it."},
	{"CREATE MACRO name(parameter [:= default], ...) AS expression | TABLE query", "Defines a function until mrq exits."},
	{"SET VARIABLE name = expression", "Computes a value once, for getvariable('name')."},
	{"COPY (query) TO 'path' [(options)]", "Writes a file, in the format and compression of its extension."},
	{"SET name = value", "Changes a setting. .help settings lists them."},
	{"RESET name", "Restores a setting's default."},
	{"SHOW name | SETTINGS | TABLES", "Gives the value of a setting, or of them all, or the declared names."},
	{"SHOW PARTITIONS | CREATE TABLE | TBLPROPERTIES name", "Gives what the catalog has about a table."},
}

func statementTopics() (topics []string) {
	for _, s := range statements {
		topics = append(topics, s.topic())
	}
	return topics
}

func listStatements() (text string) {
	for _, s := range statements {
		text += entry(s.usage, s.help, s.topic(), nil)
	}
	return text
}
