package clock

import "time"

// Time is a moment counted from time 0, or a length of time, in microseconds.
type Time int64

// Lengths of time.
const (
	Microsecond Time = 1
	Millisecond      = 1000 * Microsecond
	Second           = 1000 * Millisecond
)

// The range of a Clock: an hour before time 0, and some 50 days after.
const (
	Earliest = -3600 * Second
	Never    = Earliest + 1<<(64-rankBits) - 1
)

// Of converts a duration, dropping what is below a microsecond.
func Of(d time.Duration) Time { return Time(d / time.Microsecond) }

// Duration converts back.
func (t Time) Duration() time.Duration { return time.Duration(t) * time.Microsecond }

// Wall is a host's wall clock: true time plus an offset that can step.
type Wall struct {
	offset Time
}

// Origin is what every wall clock reads at time 0, to the second, unless it has been stepped.
var Origin = time.Date(2027, time.January, 1, 12, 0, 0, 0, time.UTC)

// NewWall returns a clock that reads Origin plus ahead at time 0.
func NewWall(ahead Time) Wall { return Wall{offset: Time(Origin.UnixMicro()) + ahead} }

// Step moves the clock forward or back.
func (w *Wall) Step(by Time) { w.offset += by }

// Millis is the reading at a true time, in whole milliseconds since 1970.
func (w *Wall) Millis(at Time) int64 { return int64(uint64(at+w.offset) / uint64(Millisecond)) }

// Seconds is the reading in whole seconds since 1970.
func (w *Wall) Seconds(at Time) int64 { return int64(uint64(at+w.offset) / uint64(Second)) }

// When is the true time at which the clock will first read millis, if it does not step.
func (w *Wall) When(millis int64) Time { return Time(millis)*Millisecond - w.offset }
