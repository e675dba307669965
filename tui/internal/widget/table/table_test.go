package table

import (
	"fmt"
	"strings"
	"testing"

	"ranklab/tui/internal/looktest"
)

func sample() *Table {
	t := &Table{}
	t.Set([]Column{{Title: "name"}, {Title: "score", Numeric: true}, {Title: "note"}}, []Row{
		{Key: "a", Cells: []Cell{Text("東京"), Number("9.0", 9), Text("one")}},
		{Key: "b", Cells: []Cell{Text(looktest.Awkward), Text("failed")}},
		{Key: "c", Cells: []Cell{Text("e\u0301"), Number("10.0", 10), Text("two")}},
	})
	return t
}

func order(t *Table) (keys string) {
	for _, row := range t.Rows() {
		keys += row.Key
	}
	return keys
}

func TestSortsByValueAndKeepsTheSelection(t *testing.T) {
	table := sample()
	for _, step := range [][2]string{{"s s", "cab"}, {"S", "acb"}, {"s s", "abc"}} {
		if looktest.Press(table, step[0]); order(table) != step[1] || table.Selected() != "a" {
			t.Errorf("after %q: order %s, selected %s", step[0], order(table), table.Selected())
		}
	}
	looktest.Click(t, table.View, "score")
	looktest.Click(t, table.View, "two")
	if order(table) != "cab" || table.Selected() != "c" {
		t.Errorf("after clicks: order %s, selected %s", order(table), table.Selected())
	}
}

func TestWideAndCombiningCharactersStayAligned(t *testing.T) {
	screen := looktest.Text(sample().View, 80, 5)
	x1, _, _ := looktest.Find(screen, "one")
	x2, _, _ := looktest.Find(screen, "two")
	if x1 != x2 || x1 == 0 {
		t.Errorf("columns start at %d and %d:\n%s", x1, x2, screen)
	}
	looktest.Sizes(t, sample().View)
	looktest.Sizes(t, new(Table).View)
}

func TestScrollsBothWays(t *testing.T) {
	columns, rows := []Column{{Title: "name"}}, make([]Row, 500)
	for c := range 20 {
		columns = append(columns, Column{Title: fmt.Sprint("column", c), Numeric: true})
	}
	for i := range rows {
		rows[i] = Row{Key: fmt.Sprint(i), Cells: []Cell{Text(fmt.Sprint("row", i))}}
	}
	table := &Table{}
	table.Set(columns, rows)
	for range 30 {
		looktest.Text(table.View, 40, 6)
		looktest.Press(table, "right end")
	}
	screen := looktest.Text(table.View, 40, 6)
	looktest.Shows(t, screen, "▸ row499", "column18", "column19")
	if strings.Contains(screen, "column0") {
		t.Errorf("it did not scroll:\n%s", screen)
	}
}
