package logs

import (
	"regexp"
	"slices"
	"time"
)

var zonedTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)`)

// writtenZone gives how far a line's time is ahead of UTC, if the line also has that moment with a zone:
// as its own time, or as its wrapper's.
func writtenZone(line string, at millis) (zone millis, known bool) {
	written := zonedTime.FindString(line)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if moment, err := time.Parse(layout, written); err == nil {
			ahead := at - millis(moment.UnixMilli())
			return nearestZone(ahead), ahead.abs() < 15*hour && (ahead-nearestZone(ahead)).abs() <= 2*second
		}
	}
	return 0, false
}

// noteZone looks at the first line of each day. The zone stays known for as long as they all agree.
func (s *stream) noteZone(line string, at millis) {
	if s.count == 0 {
		s.zone, s.zoneKnown = writtenZone(line, at)
	} else if s.zoneKnown && at/day != s.latest.at/day {
		zone, known := writtenZone(line, at)
		s.zoneKnown = known && zone == s.zone
	}
}

// zone is the one that all of a log is written in.
func (l *log) zone() (zone millis, known bool) {
	zone = l.end().zone
	return zone, !slices.ContainsFunc(l.parts, func(p part) bool { return !p.zoneKnown || p.zone != zone })
}
