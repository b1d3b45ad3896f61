package record

import (
	"slices"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
)

// Logs is what a History that was read from servers' logs knows of those logs.
type Logs struct {
	// Zero is time 0 by the clock that the others were set against. A log names no zone, so it is given as UTC.
	Zero    time.Time
	NoYear  bool          // the year of Zero is made up
	Untimed bool          // the lines had no times: those of the History give only their order
	Began   time.Duration // the first sign of trouble. What is before it tells who is who
	Nodes   []LoggedNode  // in the order of the plan
	// Known names the settings whose values in the plan were logged, configured or inferred. The others
	// are Redis's defaults, which may well be wrong.
	Known []string
}

// YearlessServer is the Server of logs that name no version, and whose lines have no year.
const YearlessServer = "Redis 4 or older"

// LoggedNode is a node that some log names.
type LoggedNode struct {
	Name  string
	Addr  sentinel.Addr // its last. The host is empty if no log gives it
	ID    sentinel.ID   // a sentinel's last, if a log gives it
	Files []string      // that hold its own log; none if that was not given
	Label string        // what sets its lines apart in a file of several nodes
	// Guessed: its log could as well be that of another node with the same role, so Addr and ID may be swapped.
	Guessed bool
	// From and To are the first and the last line of its log, within the run. A node may have run on
	// after To, and had nothing to log.
	From, To time.Duration
	// ClockOffset is how far its clock was ahead, time zone included, give or take ClockError. It has been
	// taken out of the History's times. ClockError is Never if no message ties the clock to the others.
	ClockOffset, ClockError time.Duration
}

// What only a log notes.
const (
	NoRoute         = "no route to host" // the Text of a SyncRefused entry
	StartedEmpty    = "with no data"     // the Text of a Started entry
	StartedByScript = 1                  // the Count of one: a start script chose its role
)

// Line is a place in a log.
type Line struct {
	File   string
	Number int
}

func (l Line) String() string { return l.File + ":" + strconv.Itoa(l.Number) }

// Knows reports whether the plan has the true value of a setting, as it has in any run that is not from logs.
func (h *History) Knows(setting string) bool {
	return h.Logs == nil || slices.Contains(h.Logs.Known, setting)
}

// HasLog reports whether the History holds what a node itself logged.
func (h *History) HasLog(node string) bool {
	i, ok := h.Plan.Index(node)
	return h.Logs == nil || ok && h.Logs.Nodes[i].Files != nil
}

// Clock writes a moment of the run: as the time of day if it was read from logs, or else in seconds.
func (h *History) Clock(at time.Duration) string {
	switch {
	case h.Logs == nil:
		return text.Seconds(at)
	case h.Logs.Untimed:
		return "#" + strconv.FormatInt(int64(at/UntimedGap), 10)
	}
	return h.Logs.Zero.Add(at).Format("15:04:05.000")
}

// UntimedGap is the time that is put between two lines which have none.
const UntimedGap = 10 * time.Millisecond
