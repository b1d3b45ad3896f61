package reports

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/sentsim/sentsim/internal/terminal"
)

// clipFailure shortens who fails, and keeps how: a long host name must not push out "is cut off".
func clipFailure(failure string, columns int) string {
	const leastSubject = 12
	for _, at := range []int{strings.Index(failure, " ("), strings.LastIndex(failure, ") ") + 1} {
		if at <= 0 {
			continue
		}
		if room := columns - runewidth.StringWidth(failure[at:]); room >= leastSubject {
			return terminal.Clip(failure[:at], room) + failure[at:]
		}
	}
	return terminal.Clip(failure, columns)
}
