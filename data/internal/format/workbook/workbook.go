// Package workbook reads a sheet of an .xlsx file as a table.
package workbook

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"ranklab/data/internal/format/array"
	"ranklab/data/internal/format/packed"
	"ranklab/data/internal/format/table"
)

// Read reads the first visible sheet that has a known column, or else the first that
// is not empty. Its cells' values go through the reader of text tables, so titles,
// blank rows and ids are treated alike, and a line there is the sheet's row.
func Read(ctx context.Context, r io.ReaderAt, size int64, known func(name string) bool) (t *table.Table, err error) {
	defer array.Recover(&err)
	book, err := open(r, size)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	var sheets, headed []string
	texts := map[string][]byte{}
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible { // the name is the book's own, so this cannot fail
			continue
		}
		rows, err := readRows(ctx, book, name, packed.Limit(size))
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		if len(rows) == 0 {
			continue
		}
		const headerWithin = 50
		if sheets = append(sheets, name); slices.ContainsFunc(rows[:min(len(rows), headerWithin)], func(row []string) bool { return slices.ContainsFunc(row, known) }) {
			headed = append(headed, name)
		}
		texts[name] = asText(rows)
	}
	if sheets == nil {
		return nil, errors.New("its sheets are empty")
	}
	chosen := slices.Concat(headed, sheets)[0]
	if t, err = table.Read(ctx, bytes.NewReader(texts[chosen]), int64(len(texts[chosen])), known); err != nil {
		return nil, fmt.Errorf("sheet %q: %w", chosen, err)
	}
	if len(headed) > 1 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("only the sheet %q is read, and not %s: put all rows in one sheet, with a column named split if they are sides", chosen, array.Listed(headed[1:])))
	} else if len(sheets) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("of its %d sheets, %q is read", len(sheets), chosen))
	}
	return t, nil
}

func open(r io.ReaderAt, size int64) (*excelize.File, error) {
	archive, err := packed.OpenArchive(r, size, ".xlsx")
	if err != nil {
		return nil, fmt.Errorf("%w, without a password", err)
	}
	var unpacked int64
	for _, member := range archive.File {
		if _, err := archive.Member(member); err != nil {
			return nil, err
		}
		unpacked += int64(member.UncompressedSize64)
	}
	if err := packed.CheckUnpacked(unpacked, size); err != nil {
		return nil, err
	}
	// With both limits alike, the library writes no temporary files.
	book, err := excelize.OpenReader(io.NewSectionReader(r, 0, size), excelize.Options{UnzipSizeLimit: packed.Limit(size), UnzipXMLSizeLimit: packed.Limit(size)})
	if err != nil {
		return nil, fmt.Errorf("it is not a workbook that can be read (%.200s): save the sheet as CSV", err.Error())
	}
	return book, nil
}

// readRows returns a sheet's values, up to its last filled row. One far cell or one
// shared text can stand for much, so the sheet as text must stay within the limit.
func readRows(ctx context.Context, book *excelize.File, sheet string, limit int64) (rows [][]string, err error) {
	reader, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	filled, width, letters := 0, 0, 0
	for reader.Next() && ctx.Err() == nil {
		row, err := reader.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); len(row) > 0 {
			filled, width = len(rows), max(width, len(row))
		}
		for _, cell := range row {
			letters += len(cell)
		}
		const bytesPerCell = 16
		if need := int64(letters + bytesPerCell*filled*width); need > limit {
			return nil, fmt.Errorf("its %d rows of %d cells are past the limit for a file of its size: save the sheet as CSV", filled, width)
		} else if len(rows)%1024 == 0 {
			if err := array.CheckMemory(2 * need); err != nil {
				return nil, err
			}
		}
	}
	return rows[:filled], errors.Join(reader.Error(), ctx.Err())
}

// asText writes rows of one width, a line each, with tabs between the cells.
func asText(rows [][]string) []byte {
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	w.Comma = '\t'
	line := make([]string, len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) })))
	oneLine := strings.NewReplacer("\n", " ", "\r", " ")
	for _, row := range rows {
		clear(line)
		for j, cell := range row {
			line[j] = oneLine.Replace(cell)
		}
		_ = w.Write(line) // a buffer takes everything
	}
	w.Flush()
	return text.Bytes()
}
