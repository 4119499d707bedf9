package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mrq/internal/data/lexical"
	"mrq/internal/files/field"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
	"mrq/internal/report/display"
	"mrq/internal/report/suggest"
)

// option is one name of an option list.
type option struct {
	name    string
	aliases []string // DuckDB's spellings
	// set returns, as its error, what the value should have been.
	set  func(t *source.Table, value string) error
	show func(t *source.Table) (value string, shown bool)
}

// commonOptions apply to every format.
var commonOptions = []string{"format", "partition_by", "hive_partitioning", "filename", "union_by_name"}

var options = []option{
	{"format", nil, setFormat, func(t *source.Table) (string, bool) { return t.Format, true }},
	{"delimiter", []string{"delim", "sep"},
		func(t *source.Table, v string) error { return setDelimiter(&t.Options.Delimiter, v) },
		func(t *source.Table) (string, bool) { return escape(t.Options.Delimiter), true }},
	{"quote", nil,
		func(t *source.Table, v string) error { return setByte(&t.Options.Quote, v) },
		func(t *source.Table) (string, bool) { return showByte(t.Options.Quote), true }},
	{"escape", nil,
		func(t *source.Table, v string) error { return setByte(&t.Options.Escape, v) },
		func(t *source.Table) (string, bool) { return showByte(t.Options.Escape), t.Options.Escape != 0 }},
	{"header", nil,
		func(t *source.Table, v string) error { return setBool(&t.Options.Header, v) },
		func(t *source.Table) (string, bool) {
			return strconv.FormatBool(t.Options.Header), t.Options.Header || formatNamed(t.Format).infersHeader
		}},
	{"skip", nil, setSkip,
		func(t *source.Table) (string, bool) { return strconv.Itoa(t.Options.Skip), t.Options.Skip > 0 }},
	flag("trim", func(o *source.Options) *bool { return &o.Trim }),
	{"null", []string{"nullstr"},
		func(t *source.Table, v string) error {
			t.Options.Nulls, t.Options.Markers = []string{v}, false
			return nil
		},
		func(t *source.Table) (string, bool) {
			word := cmp.Or(t.Options.Nulls...)
			return word, word != "" || !t.Options.Markers
		}},
	{"encoding", nil,
		func(t *source.Table, v string) (err error) {
			t.Options.Encoding, err = scan.CheckEncoding(v)
			return err
		},
		showEncoding},
	{"decimal", []string{"decimal_separator"}, setDecimal,
		func(t *source.Table) (string, bool) { return ",", t.Options.Decimal == ',' }},
	{"date_format", []string{"dateformat", "timestampformat"},
		func(t *source.Table, v string) error { t.Options.DateFormat = v; return field.CheckDateFormat(v) },
		showDateFormat},
	{"empty_rows", nil, setEmptyRows, func(t *source.Table) (string, bool) { return "keep", t.Options.KeepEmpty }},
	{"on_error", nil, setOnError,
		func(t *source.Table) (string, bool) {
			return onErrorNames[t.Options.OnError], t.Options.OnError != source.Fail
		}},
	{"collection_delimiter", nil,
		func(t *source.Table, v string) error { return setDelimiter(&t.Options.Collection, v) },
		func(t *source.Table) (string, bool) { return escape(t.Options.Collection), t.Options.Collection != "" }},
	flag("all_text", func(o *source.Options) *bool { return &o.AllText }, "all_varchar"),
	flag("row_names", func(o *source.Options) *bool { return &o.RowNames }),
	flag("null_padding", func(o *source.Options) *bool { return &o.NullPadding }),
	flag("allow_quoted_nulls", func(o *source.Options) *bool { return &o.QuotedNulls }),
	{"union_by_name", nil, setUnionByName, func(*source.Table) (string, bool) { return "", false }},
	{"partition_by", nil,
		func(t *source.Table, v string) error { t.Options.PartitionBy = SplitNames(v); return nil },
		func(t *source.Table) (string, bool) {
			return strings.Join(t.Options.PartitionBy, ", "), len(t.Options.PartitionBy) > 0
		}},
	{"hive_partitioning", nil, setHivePartitioning, func(*source.Table) (string, bool) { return "", false }},
	flag("by_position", func(o *source.Options) *bool { return &o.ByPosition }),
	flag("filename", func(o *source.Options) *bool { return &o.Filename }),
}

// flag is an option that is true or false, and is shown only when true.
func flag(name string, value func(*source.Options) *bool, aliases ...string) option {
	return option{name, aliases,
		func(t *source.Table, v string) error { return setBool(value(&t.Options), v) },
		func(t *source.Table) (string, bool) { return "true", *value(&t.Options) }}
}

// applyOptions sets t's options to their defaults and then to those given, and returns which were.
func applyOptions(t *source.Table, given []source.Option) (stated map[string]bool, err error) {
	t.Options = source.Options{Quote: '"', Nulls: []string{""}, Markers: true}
	stated = map[string]bool{}
	for _, g := range given {
		name := strings.ToLower(g.Name)
		if isNeedless(name, g.Value) {
			continue
		}
		i := slices.IndexFunc(options,
			func(o option) bool { return o.name == name || slices.Contains(o.aliases, name) })
		if i < 0 {
			return nil, unknownOption(g.Name)
		}
		name = options[i].name
		// read_json states the format, and leaves the option free to say how the rows are laid out.
		refines := false
		if current := formatNamed(t.Format); name == "format" && current != nil && current.hasLayouts() {
			if strings.EqualFold(g.Value, "auto") {
				continue
			}
			f, alias := resolveFormat(g.Value)
			refines = f == current && alias.layout != source.InferredLayout
		}
		if stated[name] && !refines {
			return nil, fmt.Errorf("option %s is given twice", name)
		}
		if err := options[i].set(t, g.Value); err != nil {
			return nil, fmt.Errorf("option %s must be %w, not %s", name, err, display.Excerpt([]byte(g.Value)))
		}
		stated[name] = true
	}
	o := &t.Options
	stated["delimiter"] = o.Delimiter != ""
	if o.Escape == o.Quote {
		o.Escape = 0
	}
	if o.Quote != 0 && strings.IndexByte(o.Delimiter, o.Quote) >= 0 {
		return nil, errors.New("options delimiter and quote must differ")
	}
	return stated, nil
}

// isNeedless reports an option of DuckDB's that asks for what is done anyway.
func isNeedless(name, value string) bool {
	on, _ := lexical.ParseBool([]byte(value))
	return slices.Contains([]string{"sample_size", "parallel", "maximum_object_size", "max_line_size"}, name) ||
		on == 1 && slices.Contains([]string{"auto_detect", "records"}, name)
}

// counterparts says what to use for others of DuckDB's options.
var counterparts = map[string]string{
	"ignore_errors": "on_error = 'skip' drops the bad rows, and null_padding = true keeps the short ones",
	"compression":   "that is found from the file itself",
	"names":         "name the columns in an alias, as in AS t(a, b)",
	"auto_detect":   "what is stated is never inferred",
}

func unknownOption(name string) error {
	if instead := counterparts[name]; instead != "" {
		return fmt.Errorf("option %s is not supported; %s", name, instead)
	}
	var names []string
	for _, o := range options {
		names = append(names, o.name)
	}
	return fmt.Errorf("unknown option %s%s", name,
		cmp.Or(suggest.Hint(name, names), "; the options are "+strings.Join(names, ", ")))
}

func (f *format) takes(option string) bool {
	return slices.Contains(commonOptions, option) || slices.Contains(f.options, option)
}

// OptionNames lists the options for reading a format, or any format if it is given no known name.
func OptionNames(formatName string) (names []string) {
	f, _ := resolveFormat(formatName)
	for _, o := range options {
		if f == nil || f.takes(o.name) && o.name != "format" {
			names = append(names, o.name)
		}
	}
	return names
}

// Describe lists the format and the options that are in force, whether stated or inferred.
func Describe(t *source.Table) (list []source.Option) {
	for _, o := range options {
		if value, shown := o.show(t); shown && formatNamed(t.Format).takes(o.name) {
			list = append(list, source.Option{Name: o.name, Value: value})
		}
	}
	return list
}

// SplitNames reads an option's list of column names, such as 'dt, city'.
func SplitNames(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// isNameable reports whether the format option can name f.
func (f *format) isNameable() bool { return f.read != nil && f.serdes == nil && f.container == "" }

func (f *format) hasLayouts() bool {
	return slices.ContainsFunc(f.aliases, func(a alias) bool { return a.layout != source.InferredLayout })
}

// resolveFormat returns the format that a value of the format option names, or nil, and what else the value implies.
func resolveFormat(value string) (*format, alias) {
	value = strings.ToLower(value)
	for _, f := range formats {
		if i := slices.IndexFunc(f.aliases, func(a alias) bool { return a.name == value }); i >= 0 {
			return f, f.aliases[i]
		}
	}
	return formatNamed(value), alias{}
}

func setFormat(t *source.Table, value string) error {
	if f, alias := resolveFormat(value); f != nil && f.isNameable() {
		t.Format, t.Options.JSONLayout = f.name, alias.layout
		t.Options.Delimiter = cmp.Or(t.Options.Delimiter, alias.delimiter)
		return nil
	}
	var names []string
	for _, f := range formats {
		if f.isNameable() {
			names = append(names, f.name)
		}
	}
	return errors.New("one of " + strings.Join(names, ", "))
}

// Unescape reads the \t, \001, \x01 or \u0001 by which an option spells a control character.
func Unescape(value string) string {
	if plain, err := strconv.Unquote(`"` + value + `"`); err == nil {
		return plain
	}
	return value
}

func escape(value string) string {
	if quoted := strconv.Quote(value); strings.ContainsFunc(value, func(c rune) bool { return c < ' ' }) {
		return quoted[1 : len(quoted)-1]
	}
	return value
}

func setDelimiter(to *string, value string) error {
	if *to = Unescape(value); *to == "" || len(*to) > 16 || strings.ContainsAny(*to, "\r\n") || !utf8.ValidString(*to) {
		return errors.New(`a character or a few, such as ';' or '\t', and no line end`)
	}
	return nil
}

func setByte(to *byte, value string) error {
	switch value = Unescape(value); {
	case value == "":
		*to = 0
	case len(value) == 1 && ' ' < value[0] && value[0] < utf8.RuneSelf:
		*to = value[0]
	default:
		return errors.New("one ASCII character, or '' for none")
	}
	return nil
}

func showByte(b byte) string { return strings.TrimPrefix(string(rune(b)), "\x00") }

func setBool(to *bool, value string) error {
	truth, ok := lexical.ParseBool([]byte(value))
	*to = truth == 1
	if !ok {
		return errors.New("true or false")
	}
	return nil
}

func setUnionByName(t *source.Table, value string) error {
	if setBool(&t.Options.UnionByName, value) != nil || !t.Options.UnionByName {
		return errors.New("true, since columns are always matched by name")
	}
	return nil
}

func setHivePartitioning(t *source.Table, value string) error {
	if setBool(&t.Options.KeysInPath, value) != nil || !t.Options.KeysInPath {
		return errors.New("true, since partition_by names the folders that are columns")
	}
	return nil
}

func setSkip(t *source.Table, value string) (err error) {
	if t.Options.Skip, err = strconv.Atoi(value); err != nil || t.Options.Skip < 0 {
		return errors.New("a number of lines")
	}
	return nil
}

func setDecimal(t *source.Table, value string) error {
	if value != "." && value != "," {
		return errors.New("'.' or ','")
	}
	t.Options.Decimal = value[0]
	return nil
}

func setEmptyRows(t *source.Table, value string) error {
	if t.Options.KeepEmpty = strings.EqualFold(value, "keep"); !t.Options.KeepEmpty &&
		!strings.EqualFold(value, "skip") {
		return errors.New("'skip' or 'keep'")
	}
	return nil
}

var onErrorNames = []string{source.Fail: "fail", source.SkipRow: "skip", source.SetNull: "null"}

func setOnError(t *source.Table, value string) error {
	i := slices.Index(onErrorNames, strings.ToLower(value))
	t.Options.OnError = source.OnError(max(i, 0))
	if i < 0 {
		return errors.New("'fail', 'skip' or 'null'")
	}
	return nil
}

func showEncoding(t *source.Table) (string, bool) {
	if len(t.Files) > 0 && t.Files[0].Encoding != "" {
		return cmp.Or(t.Options.Encoding, "utf-16"), true
	}
	return "", false
}

func showDateFormat(t *source.Table) (string, bool) {
	var inUse []string
	for _, r := range t.ColumnFormats {
		if r.DateFormat != "" && r.Unreadable == "" && !slices.Contains(inUse, r.DateFormat) {
			inUse = append(inUse, r.DateFormat)
		}
	}
	return strings.Join(inUse, " and "), inUse != nil
}
