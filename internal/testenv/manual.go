package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// InManual fails the test unless a page under docs holds the table with this header
// and these rows, and prints the table to paste. It keeps the manual's tables equal
// to the declared entries.
func InManual(tb testing.TB, page string, header []string, rows [][]string) {
	tb.Helper()
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	table := line(header) + strings.Repeat("| --- ", len(header)) + "|\n"
	for _, row := range rows {
		table += line(row)
	}
	path := filepath.Join("docs", page)
	text, err := os.ReadFile(path)
	for depth := 0; err != nil && depth < 8; depth++ { // a test runs in its own package's folder
		path = filepath.Join("..", path)
		text, err = os.ReadFile(path)
	}
	if !strings.Contains(strings.ReplaceAll(string(text), "\r\n", "\n")+"\n", table+"\n") {
		tb.Errorf("docs/%s should have this table:\n%s", page, table)
	}
}
