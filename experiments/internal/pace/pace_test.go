package pace

import (
	"testing"
	"time"
)

func TestStoredWorkDoesNotQuickenThePace(t *testing.T) {
	start := time.Unix(0, 0)
	m := Start(10, start)
	m.Skip(4)
	if left := m.Left(start.Add(time.Second)); left != 0 {
		t.Errorf("%v left before any work was timed", left)
	}
	m.Do(2)
	if left := m.Left(start.Add(6 * time.Second)); left != 12*time.Second || m.Share() != 0.6 {
		t.Errorf("%v left at a share of %v; want 4 units at 3 s each, and 0.6", left, m.Share())
	}
}
