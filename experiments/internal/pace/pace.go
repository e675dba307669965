// Package pace estimates the time that a list of runs still needs.
package pace

import "time"

// Meter takes the work that is left to go as fast as the work that has been done.
// Work that turns out to be in the store counts as neither.
type Meter struct {
	total, done, skipped float64
	start                time.Time
}

// Start begins to time so much work, in any unit.
func Start(total float64, now time.Time) Meter { return Meter{total: total, start: now} }

// Do records work that was carried out.
func (m *Meter) Do(work float64) { m.done += work }

// Skip records work that was not needed.
func (m *Meter) Skip(work float64) { m.skipped += work }

// Share returns how far the work is, from 0 to 1.
func (m Meter) Share() float64 { return min(1, (m.done+m.skipped)/m.total) }

// Left returns the time still needed, or 0 while there is nothing to go by.
func (m Meter) Left(now time.Time) time.Duration {
	if m.done <= 0 {
		return 0
	}
	return time.Duration(float64(now.Sub(m.start)) * max(0, m.total-m.done-m.skipped) / m.done)
}
