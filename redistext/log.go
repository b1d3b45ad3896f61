package redistext

import (
	"fmt"
	"strings"
	"time"
)

// LogLine is a line of a server's log.
type LogLine struct {
	PID   int
	Role  byte      // M, S, X for a sentinel, or C for a child or a server that is starting. 0 if the line has none
	Time  time.Time // as it is written, taken as UTC. Up to Redis 4 it has no year, and is in NoYear
	Level byte      // . - * or #
	Text  string
}

const logTime = "02 Jan 2006 15:04:05.000"

func (l LogLine) String() string {
	return fmt.Sprintf("%d:%c %s %c %s", l.PID, l.Role, l.Time.Format(logTime), l.Level, l.Text)
}

// ParseLogLine reads a line that is just as String writes it.
func ParseLogLine(line string) (LogLine, bool) {
	logged, _, ok := FindLogLine(line)
	logged.Text = strings.TrimRight(logged.Text, "\r")
	return logged, ok && logged.String() == strings.TrimRight(line, "\r")
}

// FindLogLine finds a server's own line within a longer one, and gives what stands before it. It knows
// the forms of Redis 2.8 to 8, of the Windows ports and of Valkey. Text runs to the end of the longer line.
func FindLogLine(line string) (logged LogLine, before string, ok bool) {
	for colon := 0; ; colon++ {
		next := strings.IndexByte(line[colon:], ':')
		if next < 0 {
			return findFields(line)
		}
		colon += next
		at, found := stampAround(line, colon)
		if !found {
			continue
		}
		rest := strings.TrimLeft(line[at.to:], " ")
		if colon = at.to - 1; len(rest) < 2 || rest[1] != ' ' || strings.IndexByte(".-*#", rest[0]) < 0 {
			continue
		}
		logged = LogLine{Time: at.time, Level: rest[0], Text: rest[2:]}
		if logged.PID, logged.Role, before = processBefore(line[:at.from]); logged.Role != 0 || at.dayFirst {
			return logged, before, true
		}
	}
}

// processBefore takes "12:M " or "[12] " off the end of a text.
func processBefore(text string) (pid int, role byte, before string) {
	head := strings.TrimRight(text, " ")
	switch n := len(head); {
	case n > 1 && head[n-2] == ':' && strings.IndexByte("MSXC", head[n-1]) >= 0:
		pid, before = numberAtEnd(head[:n-2])
		return pid, head[n-1], before
	case n > 1 && head[n-1] == ']':
		if pid, before = numberAtEnd(head[:n-1]); strings.HasSuffix(before, "[") {
			return pid, 0, before[:len(before)-1]
		}
	}
	return 0, 0, text
}

var (
	fieldRoles  = map[string]byte{"sentinel": 'X', "primary": 'M', "master": 'M', "replica": 'S', "slave": 'S', "RDB/AOF": 'C'}
	fieldLevels = map[string]byte{"debug": '.', "info": '-', "notice": '*', "warning": '#'}
)

// findFields reads Valkey's JSON and logfmt, whose quotes a wrapper may have escaped.
func findFields(line string) (logged LogLine, before string, ok bool) {
	role := field(line, "role")
	if logged.Role = fieldRoles[firstValue(role)]; logged.Role == 0 {
		return LogLine{}, "", false
	}
	// A wrapper may have fields of the same names. Valkey's own follow the role, but for the pid.
	own := func(name string) string {
		if value := field(role, name); value != "" {
			return value
		}
		return field(line, name)
	}
	before = line[:len(line)-len(role)]
	if i := strings.LastIndex(before, "pid"); i >= 0 {
		logged.PID, _ = numberAtEnd(firstValue(field(before[i:], "pid")))
		before = before[:i]
	}
	written := own("timestamp")
	if logged.Time, ok = unixMillis(written); !ok {
		logged.Time, ok = FindTime(written[:min(len(written), len(time.RFC3339Nano))])
	}
	logged.Level, logged.Text = fieldLevels[firstValue(own("level"))], own("message")
	return logged, before, ok && logged.Text != ""
}

// field gives the rest of a line from the value of a field on.
func field(line, name string) string {
	for {
		_, after, found := strings.Cut(line, name)
		if !found {
			return ""
		}
		if line = skipQuotes(after); line != "" && (line[0] == ':' || line[0] == '=') {
			return skipQuotes(line[1:])
		}
	}
}

func skipQuotes(text string) string {
	for text != "" && (text[0] == '"' || text[0] == '\\' || text[0] == ' ') {
		text = text[1:]
	}
	return text
}

func firstValue(text string) string {
	for i := range len(text) {
		if c := text[i]; c == '"' || c == '\\' || c == ' ' || c == ',' {
			return text[:i]
		}
	}
	return text
}
