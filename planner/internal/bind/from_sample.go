package bind

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"mrq/internal/data/types"
	"mrq/internal/files/source"
	"mrq/internal/sql/ast"
	"mrq/internal/sql/expr"
	"mrq/internal/sql/function"
	"mrq/planner/internal/logical"
)

// sampled returns a sample of some rows, whose columns are in s.
func (b *binder) sampled(n logical.Node, s *scope, sample *ast.Sample) (logical.Node, error) {
	switch sample.Unit {
	case ast.SampleRows:
		return b.sampledRows(n, sample)
	case ast.SampleBuckets:
		kept, err := b.inBucket(n, s, sample)
		if err != nil {
			return nil, at(sample.Size.Position(), err)
		}
		return logical.Where(n, kept), nil
	case ast.SamplePercent, ast.SampleBytes:
	}
	share, err := b.shareOf(n, sample)
	if err != nil {
		return nil, at(sample.Size.Position(), err)
	}
	kept, err := compare("<", expr.NewRandom(rand.Int64()), expr.Const(types.FloatValue(share)))
	return logical.Where(n, kept), err
}

// sampledRows draws a number for each row, and keeps the rows that have the lowest.
func (b *binder) sampledRows(n logical.Node, sample *ast.Sample) (logical.Node, error) {
	count, err := b.count(sample.Size, "the size of a sample", 0)
	if count == 0 {
		return logical.Where(n, expr.AnyOf()), err
	}
	draw := expr.NewRandom(rand.Int64())
	key := b.ids.Define(draw, draw.String())
	sorted := &logical.Sort{Over: logical.Over{In: logical.With(n, key)}, Keys: []logical.SortKey{{Col: key.Col}}}
	return &logical.Limit{Over: logical.Over{In: sorted}, Count: count}, err
}

// shareOf returns the chance that a row is in a sample of a percentage, or of some bytes.
func (b *binder) shareOf(n logical.Node, sample *ast.Sample) (float64, error) {
	size, err := b.constant(sample.Size, "the size of a sample", types.Double)
	switch table := scannedTable(n); {
	case err != nil:
		return 0, err
	case sample.Unit == ast.SamplePercent && size.Float > 100:
		return 0, errors.New("a sample can be at most 100%")
	case sample.Unit == ast.SamplePercent:
		return size.Float / 100, nil
	case table == nil:
		return 0, errors.New("only a table's files have a size in bytes; sample a query by PERCENT or ROWS")
	default:
		return size.Float / float64(max(table.Size(), 1)), nil
	}
}

// scannedTable returns the table that n reads, if it does nothing else.
func scannedTable(n logical.Node) *source.Table {
	switch n := n.(type) {
	case *logical.Named:
		return scannedTable(n.In)
	case *logical.Scan:
		return n.Table
	}
	return nil
}

// inBucket returns the condition that Hive would put a row in the sample's bucket. It goes by the row's keys, and not
// by its file, so it holds whether or not the table was written in buckets.
func (b *binder) inBucket(n logical.Node, s *scope, sample *ast.Sample) (*expr.Expr, error) {
	bucket, err := b.count(sample.Size, "the bucket of a sample", 0)
	if err != nil {
		return nil, err
	}
	buckets, err := b.count(sample.OutOf, "the number of buckets", 0)
	if err != nil {
		return nil, err
	}
	if bucket < 1 || bucket > buckets {
		return nil, fmt.Errorf("there is no bucket %d out of %d; they are numbered from 1", bucket, buckets)
	}
	table := cmp.Or(scannedTable(n), &source.Table{})
	written := sample.On
	if written == nil {
		for _, name := range table.BucketKeys {
			written = append(written, &ast.Column{Pos: sample.Size.Position(), Name: name})
		}
	}
	if written == nil {
		return nil, errors.New("this sample needs ON, with columns or rand(), since the table is not CLUSTERED BY any")
	}
	b.learn(n)
	c := b.scalarContext(s, "TABLESAMPLE")
	keys, err := c.exprs(written)
	if err != nil {
		return nil, err
	}
	hash, err := c.bucketHash(keys, table.BucketVersion)
	if err != nil {
		return nil, err
	}
	return c.expand("TABLESAMPLE", "(a & 2147483647) % b = c", []*expr.Expr{hash, integer(buckets), integer(bucket - 1)})
}

// bucketHash returns the hash by which Hive puts rows in the buckets of a table that has some bucketing_version.
func (c exprContext) bucketHash(keys []*expr.Expr, version int) (*expr.Expr, error) {
	for _, key := range keys {
		if t := key.Type; t.IsNested() || isDecimal(key) || t == types.Timestamp || t.IsUnknownToHive() ||
			t == types.Blob && version == 2 {
			return nil, fmt.Errorf("a sample by BUCKET can't be ON %s; cast that to a STRING", t.WithArticle())
		}
	}
	switch version {
	case 0, 1:
		return c.javaBucketHash(keys)
	case 2:
		f, _ := function.Lookup("murmur_hash")
		return c.murmurHash(f, keys)
	}
	return nil, fmt.Errorf("a sample by BUCKET is not supported in a table whose bucketing_version is %d", version)
}

func (c exprContext) javaBucketHash(keys []*expr.Expr) (*expr.Expr, error) {
	for i, key := range keys {
		var err error
		switch width := c.declaredColumn("", key).Width; {
		case key.Type == types.BigInt && width.Bits == 0:
			// java_hash takes a small negative number for an INT. A BIGINT hashes as its complement does.
			keys[i], err = c.expand("TABLESAMPLE", "if(a < 0, -1 - a, a)", keys[i:i+1])
		case key.Type == types.Text && width.Chars > 0:
			// A CHAR or VARCHAR hashes as bytes do, and not as a STRING.
			keys[i], err = c.expand("TABLESAMPLE", "encode(a, 'UTF-8')", keys[i:i+1])
		}
		if err != nil {
			return nil, err
		}
	}
	return expr.NewCall("java_hash", keys...)
}
