package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ranklab/internal/safetext"
)

// printColumns writes rows of text in left-aligned columns.
func printColumns(out io.Writer, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for j := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			if row[j] = safetext.Line(row[j]); j < len(row)-1 { // a long last cell may run on
				widths[j] = max(widths[j], ansi.StringWidth(row[j]))
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for j, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", 2+max(0, widths[j]-ansi.StringWidth(cell))))
		}
		fmt.Fprintln(out, strings.TrimRight(line.String(), " "))
	}
}
