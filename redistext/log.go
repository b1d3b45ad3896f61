package redistext

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// LogLine is a line of a server's log.
type LogLine struct {
	PID   int
	Role  byte // M, S, X for a sentinel, or C for a child or a server that is starting
	Time  time.Time
	Level byte // . - * or #
	Text  string
}

const logTime = "02 Jan 2006 15:04:05.000"

func (l LogLine) String() string {
	return fmt.Sprintf("%d:%c %s %c %s", l.PID, l.Role, l.Time.Format(logTime), l.Level, l.Text)
}

var logLine = regexp.MustCompile(`^(\d{1,9}):([MSXC]) (\d\d \w{3} \d{4} [\d:.]{12}) ([-.*#]) (.*?)\r*$`)

// ParseLogLine reads a line of a log. A log names no time zone, so its time is taken as UTC.
func ParseLogLine(line string) (LogLine, bool) {
	parts := logLine.FindStringSubmatch(line)
	if parts == nil {
		return LogLine{}, false
	}
	pid, _ := strconv.Atoi(parts[1]) // the pattern has checked it
	at, err := time.Parse(logTime, parts[3])
	return LogLine{pid, parts[2][0], at, parts[4][0], parts[5]}, err == nil
}
