package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/ast"
	"mrq/internal/codec"
	"mrq/internal/format"
	"mrq/internal/lexical"
	"mrq/internal/output"
	"mrq/internal/plan"
	"mrq/internal/storage"
	"mrq/internal/suggest"
)

// destination is where a COPY writes, and how.
type destination struct {
	path        string
	format      output.Format
	compression string
	overwrite   bool
	partitionBy []string
	spelling    []output.Option // of CSV and TSV
	delimiter   string
	quote       byte

	undoable bool // nothing of a failed attempt has reached a device or pipe
}

var copyOptions = []string{"format", "overwrite", "partition_by", "compression", "header", "delimiter", "quote", "null", "excel"}

// set applies one option, and returns as its error what the value should have been.
func (d *destination) set(name, value string) error {
	truth, isBoolean := lexical.ParseBool([]byte(value))
	if slices.Contains([]string{"overwrite", "header", "excel"}, name) && !isBoolean {
		return errors.New("true or false")
	}
	switch name {
	case "format":
		if d.format = output.Format(strings.ToLower(value)); d.format != output.Parquet && !slices.Contains(output.Formats, d.format) {
			return errors.New("csv, tsv, json, jsonl, markdown or parquet")
		}
	case "overwrite":
		d.overwrite = truth == 1
	case "partition_by":
		if d.partitionBy = format.SplitNames(value); d.partitionBy == nil {
			return errors.New("the names of some columns")
		}
	case "compression":
		d.compression = strings.Replace(strings.ToLower(value), "uncompressed", "none", 1)
	case "header":
		d.spelling = append(d.spelling, output.Header(truth == 1))
	case "excel":
		d.spelling = append(d.spelling, output.Excel(truth == 1))
	case "null":
		d.spelling = append(d.spelling, output.Null(value))
	case "delimiter":
		if d.delimiter = format.Unescape(value); d.delimiter == "" || strings.ContainsAny(d.delimiter, "\r\n") {
			return errors.New(`a character or a few, such as ';' or '\t', and no line end`)
		}
		d.spelling = append(d.spelling, output.Delimiter(d.delimiter))
	case "quote":
		if len(value) != 1 || value[0] <= ' ' {
			return errors.New("one ASCII character")
		}
		d.quote, d.spelling = value[0], append(d.spelling, output.Quote(value[0]))
	}
	return nil
}

func destinationOf(statement *ast.Copy) (*destination, error) {
	named, err := output.FormatOf(statement.Path)
	if statement.Path == "" {
		err = errors.New("COPY needs the name of a file")
	}
	if err != nil {
		return nil, at(statement.Pos, err)
	}
	d := &destination{path: statement.Path, format: cmp.Or(named, output.CSV), quote: '"'}
	for _, option := range statement.Options {
		if !slices.Contains(copyOptions, option.Name) {
			return nil, ast.Errorf(option.Pos, "unknown option %s%s", option.Name,
				cmp.Or(suggest.Hint(option.Name, copyOptions), "; COPY's options are "+strings.Join(copyOptions, ", ")))
		}
		if err := d.set(option.Name, option.Value); err != nil {
			return nil, ast.Errorf(option.Pos, "option %s must be %v, not %q", option.Name, err, option.Value)
		}
	}
	return d, at(statement.Pos, d.check())
}

func (d *destination) check() error {
	compressed, _ := codec.OfPath(d.path)
	switch {
	case d.spelling != nil && d.format != output.CSV && d.format != output.TSV:
		return fmt.Errorf("options header, delimiter, quote, null and excel don't apply to %s", d.format)
	case strings.IndexByte(cmp.Or(d.delimiter, ","), d.quote) >= 0:
		return errors.New("options delimiter and quote must differ")
	case d.format == output.Parquet && (compressed != nil || d.compression != "" && !slices.Contains(output.ParquetCompressions, d.compression)):
		return fmt.Errorf("the compression of Parquet is an option, and one of %s", strings.Join(output.ParquetCompressions, ", "))
	case d.format == output.Parquet || d.compression == "" || d.compression == "none" && compressed == nil:
	case d.partitionBy == nil && (compressed == nil || compressed.Name != d.compression):
		return errors.New("a text file is compressed as its name says: end that in .gz or .zst")
	case d.compression != "gzip" && d.compression != "zstd":
		return errors.New("option compression must be gzip, zstd or none")
	}
	return nil
}

// checkFree is asked before the query runs, and again before its result is put in place.
func (d *destination) checkFree(ctx context.Context) error {
	if d.overwrite || ctx.Err() != nil {
		return ctx.Err()
	}
	kind, err := storage.Stat(ctx, d.path)
	if kind != storage.Nothing {
		return fmt.Errorf("%s exists already; add the option (overwrite) to replace it", d.path)
	}
	return err
}

// copy writes a query's rows to a file, or a folder of partitions, that appears only once it is whole.
func (s *Session) copy(ctx context.Context, statement *ast.Copy) error {
	d, err := destinationOf(statement)
	if err != nil {
		return err
	}
	if err := d.checkFree(ctx); err != nil {
		return at(statement.Pos, err)
	}
	result, err := s.query(ctx, statement.Query)
	if err != nil {
		return err
	}
	write := d.writeFile
	if d.partitionBy != nil {
		write = d.writeFolder
	}
	return result.Read(ctx, func() error { return write(ctx, result) }, func() bool { return d.undoable })
}

func (d *destination) layout() output.Layout {
	return output.Layout{Format: d.format, Compression: d.compression, Spelling: output.Spell(append(d.spelling, output.Stored(true))...)}
}

// Drain runs the query into a sink, and closes that.
func (r *outcome) Drain(ctx context.Context, sink output.Sink) error {
	if err := r.Batches(ctx, sink.Add); err != nil {
		return err
	}
	return sink.Close()
}

func (d *destination) writeFile(ctx context.Context, result *outcome) error {
	file, err := output.CreateFileContext(ctx, d.path)
	if err != nil {
		return err
	}
	defer file.Abort()
	undo, err := file.Mark()
	if err != nil {
		return err
	}
	if d.format == output.Parquet {
		err = result.Drain(ctx, d.layout().NewSink(file, result.columns))
	} else {
		w := d.layout().NewWriter(file, result.columns)
		if err = result.Encode(ctx, w); err == nil {
			err = w.Close()
		}
	}
	if err == nil {
		err = d.checkFree(ctx)
	}
	if err != nil {
		d.undoable = undo()
		return err
	}
	return file.Commit()
}

func (d *destination) writeFolder(ctx context.Context, result *outcome) error {
	folder, err := storage.CreateFolder(ctx, d.path, storage.ReplaceTable)
	if d.undoable = true; err != nil {
		return err
	}
	defer folder.Abort()
	how := output.Partitioning{By: d.partitionBy, Extension: "." + string(d.format), Layout: d.layout()}
	if c := codec.Named(d.compression); c != nil && d.format != output.Parquet {
		how.Extension += c.Extensions[0]
	}
	if err := result.partition(ctx, folder, how); err != nil {
		return err
	}
	if err := d.checkFree(ctx); err != nil {
		return err
	}
	return folder.Commit()
}

// partition runs the query into the partitions of a folder.
func (r *outcome) partition(ctx context.Context, folder *storage.Folder, how output.Partitioning) error {
	return r.run(func(p *plan.Plan) ([]string, error) { return r.session.executor.Partition(ctx, p, folder, how) })
}
