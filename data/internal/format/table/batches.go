package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"ranklab/internal/parallel"
)

const batchBytes = 1 << 20

// batch is some data rows, cut to the table's width, with their lines.
type batch struct {
	rows  [][]string
	lines []int
}

// eachBatch hands over the data rows in order. Cutting a batch into cells takes
// about as long as using it, so the next is cut while do runs.
func (t *Table) eachBatch(ctx context.Context, do func(rows [][]string, lines []int) error) error {
	r := batchReader{table: t, records: t.records(t.separator)}
	step := parallel.Follow(ctx, "reading", float64(t.size))
	defer step.End()
	next, err := r.read()
	for err == nil && len(next.rows) > 0 {
		current := next
		step.Count(batchBytes)
		err = parallel.Try(ctx, 2, func(task int) (err error) {
			if task == 0 {
				return do(current.rows, current.lines)
			}
			next, err = r.read()
			return err
		})
	}
	return err
}

type batchReader struct {
	table   *Table
	records records
	seen    int  // rows so far, those before the data included
	sums    int  // data rows that start like a summary
	last    cell // the first cell of the latest data row after the first
}

// read returns the next batch, which is empty at the table's end.
func (r *batchReader) read() (b batch, err error) {
	t := r.table
	for start := r.records.csv.InputOffset(); len(b.rows) == 0 || r.records.csv.InputOffset()-start < batchBytes; {
		fields, line, err := r.records.next()
		r.seen++
		switch {
		case errors.Is(err, io.EOF):
			return b, r.refuseSummary()
		case r.seen <= t.skip && line > 0:
			continue
		case err != nil:
			return b, err
		case len(fields) < t.width && filled(t.headerFrom(len(fields))) > 0, len(fields) > t.width && filled(fields[t.width:]) > 0:
			return b, fmt.Errorf("line %d has %d cells where the table has %d columns: mend the row, and put in quotes any cell that holds %q",
				line, len(fields), t.width, t.separator)
		}
		if r.seen > t.skip+1 {
			r.last = cell{line, fields[0]}
		}
		if isSum(fields[0]) {
			r.sums++
		}
		fields = append(fields, make([]string, max(0, t.width-len(fields)))...)
		b.rows, b.lines = append(b.rows, fields[:t.width]), append(b.lines, line)
	}
	return b, nil
}

// refuseSummary refuses a last row that is alone in starting with a word like "total".
func (r *batchReader) refuseSummary() error {
	if r.sums == 1 && isSum(r.last.text) {
		return fmt.Errorf("line %d starts with %q, so it looks like a summary and not an image: remove it", r.last.line, r.last.text)
	}
	return nil
}

func isSum(firstCell string) bool {
	return slices.ContainsFunc([]string{"total", "sum", "mean", "average"}, func(word string) bool { return strings.EqualFold(firstCell, word) })
}

// headerFrom returns the names that a row of n cells leaves without a value.
func (t *Table) headerFrom(n int) []string {
	if t.header == nil {
		return []string{t.columns[n].name}
	}
	return t.header[n:]
}
