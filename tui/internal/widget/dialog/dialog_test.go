package dialog

import (
	"errors"
	"strings"
	"testing"

	"ranklab/tui/internal/look"
	"ranklab/tui/internal/looktest"
)

func TestPromptStaysOpenUntilItsTextIsAccepted(t *testing.T) {
	var got []string
	p := Ask("Name", looktest.Awkward, "old", func(text string) error {
		if got = append(got, text); len(got) == 1 {
			return errors.New("try again")
		}
		return nil
	})
	looktest.Press(p, "東 b enter")
	looktest.Shows(t, looktest.Text(p.View, 80, 24), "東b", "try again")
	looktest.Sizes(t, p.View)
	if looktest.Press(p, "left a enter"); !p.Closed() || strings.Join(got, " ") != "東b 東ab" {
		t.Errorf("got %q, closed %v", got, p.Closed())
	}
}

func TestConfirmTakesOnlyYForYes(t *testing.T) {
	yes := 0
	c := &Confirm{Question: looktest.Awkward, Verb: "delete", Yes: func() { yes++ }}
	if looktest.Press(c, "enter space x"); yes != 0 || c.Closed() {
		t.Error("it took another key for an answer")
	}
	if looktest.Press(c, "y"); yes != 1 || !c.Closed() {
		t.Error("it did not take y")
	}
	looktest.Sizes(t, c.View)
}

func TestPageScrolls(t *testing.T) {
	p := Message("Long", look.Plain, strings.Repeat("line\n", 50)+"the end")
	looktest.Sizes(t, p.View)
	looktest.Text(p.View, 40, 10)
	looktest.Press(p, "end")
	looktest.Shows(t, looktest.Text(p.View, 40, 10), "the end", "44–51 of 51")
}
