package runner

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/files/partition"
	"mrq/internal/plan"
	"mrq/internal/plan/settings"
	"mrq/internal/sql/ast"
	"mrq/parser"
)

// counterpart is the setting of mrq's that does the work of one of Hive's.
type counterpart struct {
	name string
	// forces is set for a switch: the strategy that its value when stands for. The other value undoes that.
	forces plan.Strategy
	when   bool
}

var counterparts = map[string]counterpart{
	"hive.groupby.skewindata": {"aggregate_strategy", plan.Salted, true},
	"hive.map.aggr":           {"aggregate_strategy", plan.Direct, false},
	"hive.auto.convert.join":  {"join_strategy", plan.ShuffleJoin, false},

	"mapreduce.job.reduces":                         {name: "reducers"},
	"mapred.reduce.tasks":                           {name: "reducers"},
	"hive.mapjoin.smalltable.filesize":              {name: "broadcast_limit"},
	"hive.auto.convert.join.noconditionaltask.size": {name: "broadcast_limit"},
	"mapreduce.input.fileinputformat.split.maxsize": {name: "split_size"},
	"mapred.max.split.size":                         {name: "split_size"},
	"hive.local.time.zone":                          {name: "timezone"},
}

// allowedValues has the settings of Hive's with values that would change an answer, and that mrq can't follow. Each
// may be set only to the values that ask for what mrq does, which are in lower case.
var allowedValues = map[string][]string{
	"textinputformat.record.delimiter": {"\n", `\n`},
	"hive.exec.default.partition.name": {strings.ToLower(partition.Default)},
	"hive.default.serde":               {"org.apache.hadoop.hive.serde2.lazy.lazysimpleserde"},
	"hive.script.serde":                {"org.apache.hadoop.hive.serde2.lazy.lazysimpleserde"},
	"hive.script.recordreader":         {"org.apache.hadoop.hive.ql.exec.textrecordreader"},
	"hive.script.recordwriter":         {"org.apache.hadoop.hive.ql.exec.textrecordwriter"},

	quotedNamesSetting: {"column", "none"},
	"hive.compat":      {"0.12"},
	"hive.int.timestamp.conversion.in.seconds":        {"false"},
	"hive.datetime.formatter":                         {"simple"},
	"hive.autogen.columnalias.prefix.label":           {"_c"},
	"hive.autogen.columnalias.prefix.includefuncname": {"false"},

	"hive.table.parameters.default":                   {""},
	"hive.default.storage.handler.class":              {""},
	"hive.decode.partition.name":                      {"false"},
	"hive.test.mode":                                  {"false"}, // which samples every table
	"hive.parquet.date.proleptic.gregorian.default":   {"false"},
	"hive.avro.proleptic.gregorian.default":           {"false"},
	"orc.proleptic.gregorian.default":                 {"false"},
	"mapreduce.input.pathfilter.class":                {""},
	"mapred.input.pathfilter.class":                   {""},
	"mapreduce.input.linerecordreader.line.maxlength": {"2147483647"},
	"mapred.linerecordreader.maxlength":               {"2147483647"},
}

// The namespaces of variables. Hive keeps every property that SET names in the second.
const (
	hivevar  = "hivevar:"
	hiveconf = "hiveconf:"
)

// The settings of Hive's that mrq follows as they are, when it reads, declares or drops a table.
const (
	byPositionSetting    = "parquet.column.index.access"
	orcByPositionSetting = "orc.force.positional.evolution"
	defaultFormatSetting = "hive.default.fileformat"
	managedFormatSetting = "hive.default.fileformat.managed"
	rcfileSerdeSetting   = "hive.default.rcfile.serde"
	dropMissingSetting   = "hive.exec.drop.ignorenonexistent"
)

// The settings of Hive's that say what a query means, and how a script is read and its results printed.
const (
	quotedNamesSetting   = "hive.support.quoted.identifiers"
	groupPositionSetting = "hive.groupby.position.alias"
	orderPositionSetting = "hive.orderby.position.alias"
	bothPositionsSetting = "hive.groupby.orderby.position.alias"
	nullsLastSetting     = "hive.default.nulls.last"
	clockSetting         = "hive.test.currenttimestamp"
	substituteSetting    = "hive.variable.substitute"
	headerSetting        = "hive.cli.print.header"
)

// hiveSettingIs reports whether SET has given a value to one of Hive's settings, in any letter case.
func (s *Runner) hiveSettingIs(name, value string) bool {
	return strings.EqualFold(s.hiveSetting(name), value)
}

// HiveSettings returns what the settings say about the meaning of a query. Until one says otherwise, an integer in
// GROUP BY is a position, as in Spark.
func (c *resolver) HiveSettings() ast.HiveSettings {
	is := c.runner.hiveSettingIs
	set := ast.HiveSettings{ColumnPatterns: is(quotedNamesSetting, "none"), NullsLargest: is(nullsLastSetting, "true")}
	if !is(bothPositionsSetting, "true") {
		set.GroupsByConstants = is(groupPositionSetting, "false") ||
			is(bothPositionsSetting, "false") && !is(groupPositionSetting, "true")
		set.OrdersByConstants = is(orderPositionSetting, "false")
	}
	if now, ok := types.Parse(types.Timestamp, []byte(c.runner.hiveSetting(clockSetting))); ok && !now.Null {
		set.Now = time.UnixMicro(now.Int)
	}
	return set
}

// dropsMissing reports whether it is no error to drop what isn't there, without IF EXISTS.
func (s *Runner) dropsMissing() bool {
	return s.speaksHive() && !s.hiveSettingIs(dropMissingSetting, "false")
}

// OmitsHeader reports whether a script has asked for its results without the names of their columns.
func (s *Runner) OmitsHeader() bool { return s.hiveSettingIs(headerSetting, "false") }

// checkHiveValue refuses a value that mrq would not follow.
func checkHiveValue(property, value string) error {
	allowed, isLimited := allowedValues[strings.ToLower(property)]
	switch {
	case value == "auto":
	case isLimited && !slices.Contains(allowed, strings.ToLower(value)):
		return fmt.Errorf("%s = %s is not supported, and would change what queries give", property, value)
	case property == clockSetting && value != "":
		if _, ok := types.Parse(types.Timestamp, []byte(value)); !ok {
			return fmt.Errorf("%s takes a time, such as 2025-03-01 12:00:00", property)
		}
	}
	return nil
}

// followedSettings are read from the variables by the statements that they concern.
var followedSettings = []string{
	byPositionSetting, defaultFormatSetting, managedFormatSetting, rcfileSerdeSetting, dropMissingSetting,
	compressOutputSetting, outputCodecSetting, oldOutputCodecSetting, parquetCompressionSetting,
	orcByPositionSetting, avroCodecSetting, orcCompressionSetting, oldORCCompressionSetting,
	quotedNamesSetting, groupPositionSetting, orderPositionSetting, bothPositionsSetting,
	nullsLastSetting, clockSetting, substituteSetting, headerSetting,
	scriptEscapeSetting, partialConsumptionSetting,
}

func (s *Runner) speaksHive() bool { return s.settings.Dialect == settings.Hive }

func (s *Runner) dialect() parser.Dialect {
	if s.speaksHive() {
		return parser.Hive
	}
	return parser.Standard
}

// Set changes a setting, as SET does. The name may be one of Hive's, or hivevar:x for a variable.
func (s *Runner) Set(name, value string) error { return s.set(name, value, value) }

// set is also given the value as it was written, since a variable keeps its quotes.
func (s *Runner) set(name, value, written string) error {
	property := strings.TrimPrefix(name, hiveconf)
	switch _, unknown := s.settings.Get(name); {
	case unknown == nil:
		return s.settings.Set(name, value)
	case strings.HasPrefix(name, hivevar):
		s.variables[name] = written
		return nil
	case !s.speaksHive() && !strings.ContainsAny(name, ".:"):
		return unknown
	}
	if err := checkHiveValue(property, value); err != nil {
		return err
	}
	switch c, hasCounterpart := counterparts[strings.ToLower(property)]; {
	case hasCounterpart:
		if err := s.setCounterpart(c, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	case slices.Contains(followedSettings, property):
	case strings.Contains(property, "."):
		s.notify("mrq has no counterpart of " + property + ", so setting it changes nothing")
	case property == name:
		s.notify(fmt.Sprintf("%s is no setting of mrq's; it is kept as ${%s%[1]s}", name, hiveconf))
	}
	s.variables[hiveconf+property] = written
	if property == oldOutputCodecSetting {
		s.variables[hiveconf+outputCodecSetting] = written
	}
	return nil
}

func (s *Runner) setCounterpart(c counterpart, value string) error {
	if value == "-1" || strings.EqualFold(value, "local") {
		value = "auto"
	}
	if c.forces == "" {
		return s.settings.Set(c.name, value)
	}
	on, ok := lexical.ParseBool([]byte(value))
	current, err := s.settings.Get(c.name)
	switch {
	case !ok && value != "auto":
		return fmt.Errorf("use true or false, not %q", value)
	case ok && on == 1 == c.when:
		return s.settings.Set(c.name, string(c.forces))
	case current == string(c.forces):
		return s.settings.Set(c.name, "auto")
	}
	return err
}

// variable finds what is between ${ and }.
func (s *Runner) variable(name string) (string, bool) {
	if key, ok := strings.CutPrefix(name, "env:"); ok {
		return os.LookupEnv(key)
	}
	for _, prefix := range []string{"", hivevar, hiveconf} {
		if value, ok := s.variables[prefix+name]; ok {
			return value, true
		}
	}
	return "", false
}

// substituted fills in the variables of a script's next statement. Outside Hive's dialect ${...} may
// be plain text, so it is left alone until a variable has been set.
func (s *Runner) substituted(script string, from ast.Pos) (string, error) {
	if !s.speaksHive() && len(s.variables) == 0 || s.hiveSettingIs(substituteSetting, "false") {
		return script, nil
	}
	filled, err := parser.Substitute(script, from, s.dialect(), s.variable)
	if err != nil {
		return script, err
	}
	return filled, nil
}
