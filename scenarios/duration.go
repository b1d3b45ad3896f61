package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a length of time such as 200us, 1.5s, 2m30s or 7d. Only 0 needs no unit.
func ParseDuration(text string) (time.Duration, error) {
	compact := strings.ToLower(spacesAtUnit.ReplaceAllString(strings.TrimSpace(text), "$1"))
	if n, err := strconv.ParseFloat(compact, 64); err == nil && n != 0 && !math.IsNaN(n) && !math.IsInf(n, 0) {
		return 0, fmt.Errorf("%[1]s needs a unit, such as %[1]ss or %[1]sms", compact)
	}
	var days float64
	if count, rest, found := strings.Cut(compact, "d"); found {
		var err error
		if days, err = strconv.ParseFloat(count, 64); err != nil || !(math.Abs(days) < 36500) || strings.ContainsAny(rest, "+-") {
			return 0, errNoDuration
		}
		if compact = cmp.Or(rest, "0"); math.Signbit(days) {
			compact = "-" + compact
		}
	}
	rest, err := time.ParseDuration(compact)
	if err != nil || rest.Abs() > 36500*day {
		return 0, errNoDuration
	}
	return time.Duration(days*float64(day)) + rest, nil
}

var spacesAtUnit = regexp.MustCompile(`\pZ*(\pL+)\pZ*`)

var errNoDuration = errors.New("must be a length of time, such as 500ms or 1m30s; the units are us, ms, s, m, h and d")

// FormatDuration writes a length of time as a scenario file would have it.
func FormatDuration(d time.Duration) string {
	whole := func(unit time.Duration, suffix string) string { return strconv.FormatInt(int64(d/unit), 10) + suffix }
	switch {
	case d%time.Second != 0:
		return strings.Replace(d.String(), "µ", "u", 1)
	case d.Abs() < 10*time.Minute || d%time.Minute != 0:
		return whole(time.Second, "s")
	case d%day == 0:
		return whole(day, "d")
	case d%time.Hour == 0:
		return whole(time.Hour, "h")
	}
	return whole(time.Minute, "m")
}
