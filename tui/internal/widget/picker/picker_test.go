package picker

import (
	"strings"
	"testing"

	"ranklab/tui/internal/looktest"
)

var items = []Item{
	{Name: "lssh", Group: "Hashing", Summary: "unlike lsh " + looktest.Awkward},
	{Name: "lsh", Group: "Hashing"},
	{Name: "cvh", Group: "Hashing", WhyNot: "needs tags"},
	{Name: "xqda", Group: "Re-id"},
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		many       bool
		keys, want string
	}{
		{false, "enter", "xqda"},
		{false, "l s h enter", "lsh"},
		{false, "c v enter", ""},
		{false, "z z down enter", ""},
		{true, "home space down down space enter", "xqda lssh"},
		{true, "space h a s h ctrl+a enter", "lssh lsh"},
		{true, "esc", ""},
	} {
		got := ""
		p := One("", items, "xqda", func(name string) { got = name })
		if c.many {
			p = Many("", items, []string{"xqda", "cvh"}, func(names []string) { got = strings.Join(names, " ") })
		}
		if looktest.Press(p, c.keys); got != c.want {
			t.Errorf("%q chose %q, want %q", c.keys, got, c.want)
		}
		looktest.Sizes(t, p.View)
	}
}

func TestSaysWhyNot(t *testing.T) {
	looktest.Shows(t, looktest.Text(One("Method", items, "", nil).View, 80, 24), "Re-id", "✗ cvh   needs tags")
}
