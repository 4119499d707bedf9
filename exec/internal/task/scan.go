package task

import (
	"mrq/internal/format"
	"mrq/internal/vector"
)

// scan reads the task's split.
func (t *task) scan(next vector.Consumer) (err error) {
	scan := t.spec.Scan
	t.report.Read, err = format.Read(t.ctx, scan.Table, t.spec.Split, scan.Columns, next)
	return err
}
