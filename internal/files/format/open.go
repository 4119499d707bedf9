package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mrq/internal/data/types"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// Open finds a table's files, checks its options, and infers whatever they leave open. What it
// infers with some doubt it tells to notify.
func Open(ctx context.Context, def source.Definition, notify func(string)) (*source.Table, error) {
	if notify == nil {
		notify = func(string) {}
	}
	def, typed, err := takeTypes(def)
	if err != nil {
		return nil, err
	}
	t := &source.Table{Name: cmp.Or(def.Name, def.Location), Serde: def.Serde,
		BucketKeys: def.BucketKeys, BucketVersion: def.BucketVersion}
	stated, err := applyOptions(t, def.Options)
	if err != nil {
		return nil, err
	}
	if def.Serde != nil {
		t.Options.Encoding = cmp.Or(def.Serde.Encoding, t.Options.Encoding)
	}
	entries, err := locateAll(ctx, def, notify)
	if err != nil {
		return nil, err
	}
	if err := refuseTransactional(t, entries); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		file := source.File{Path: entry.Path, Size: entry.Size, Version: entry.Version}
		for _, block := range entry.Blocks {
			file.Blocks = append(file.Blocks, source.Block(block))
		}
		t.Files = append(t.Files, file)
	}
	parts, declared, err := findPartitions(t, entries, def)
	if err != nil {
		return nil, err
	}
	d := &scan.Inference{Inference: &source.Inference{
		Table: t, Declared: declared, Typed: typed, Widened: def.Widened, SearchKeys: def.SearchKeys,
		Stated: stated, Notify: notify,
	}}
	if err := infer(ctx, d); err != nil {
		return nil, err
	}
	if err := skipFooters(ctx, t); err != nil {
		return nil, err
	}
	if err := parts.addColumns(t, notify); err != nil {
		return nil, err
	}
	if err := inferShapes(ctx, d); err != nil {
		return nil, err
	}
	if err := checkTyped(d); err != nil {
		return nil, err
	}
	return t, addFilename(t)
}

func infer(ctx context.Context, d *scan.Inference) error {
	f, err := chooseFormat(ctx, d)
	if err != nil {
		return err
	}
	if name := refusedOption(d, f); name != "" {
		return fmt.Errorf("option %s doesn't apply to %s, whose format is %s", name, d.Name, f.name)
	}
	d.Format = f.name
	if len(d.Files) == 0 {
		if d.Declared == nil {
			return fmt.Errorf("no files in the folder %s", d.Name)
		}
		d.Columns, d.ColumnFormats = slices.Clone(d.Declared), make([]source.ColumnFormat, len(d.Declared))
		return nil
	}
	var start []byte // of the first file
	d.Sniff = func(file int) (scan.Head, error) {
		head, err := probe(ctx, d, file)
		if file == 0 {
			start = head.Text
		}
		return head, err
	}
	err = f.infer(ctx, d)
	if f == csvFormat {
		return reconsiderCSV(ctx, d, start, err)
	}
	return err
}

func skipFooters(ctx context.Context, t *source.Table) error {
	if t.Serde == nil || t.Serde.FooterLines == 0 {
		return nil
	}
	return scan.EachFile(ctx, t, len(t.Files), func(file int) error {
		return scan.SkipFooter(ctx, &t.Files[file], t.Serde.FooterLines)
	})
}

// refusedOption returns a stated option that doesn't apply to a format, or "".
func refusedOption(d *scan.Inference, f *format) string {
	for _, o := range options {
		if d.Stated[o.name] && !f.takes(o.name) {
			return o.name
		}
	}
	return ""
}

func addFilename(t *source.Table) error {
	if !t.Options.Filename {
		return nil
	}
	if _, found := scan.Match(t.Columns, []string{"filename"}); found > 0 {
		return fmt.Errorf("%s has a column named filename already", t.Name)
	}
	t.Columns = append(t.Columns, types.Column{Name: "filename", Type: types.Text})
	for i := range t.Files {
		f := &t.Files[i]
		f.Constants = append(f.Constants, types.TextValue(f.Path))
	}
	return nil
}
