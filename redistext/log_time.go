package redistext

import (
	"strings"
	"time"
)

// NoYear is the year of a time that was written without one. It is a leap year, before any Redis.
const NoYear = 1984

// stamp is a time, and where it stands in a line.
type stamp struct {
	time     time.Time
	from, to int
	dayFirst bool // its date is in Redis's own form
}

// FindTime reads the first time of day in a text, with the date before it. It takes the forms of Redis,
// ISO 8601, syslog and web consoles, to the millisecond. A zone is not applied.
func FindTime(text string) (time.Time, bool) {
	for i := range len(text) {
		if text[i] == ':' {
			if at, ok := stampAround(text, i); ok {
				return at.time, true
			}
		}
	}
	return time.Time{}, false
}

// stampAround reads the time of day that has its first colon at an index or, after the colon of "12:M ",
// Valkey's milliseconds since 1970. This runs for every line of a log, so it uses no pattern.
func stampAround(line string, colon int) (at stamp, ok bool) {
	rest := line[colon+1:]
	if len(rest) < 5 || colon == 0 || !isDigit(line[colon-1]) {
		return at, false
	} else if rest[1] == ' ' {
		at.from, at.to = colon+3, colon+3+millisDigits
		at.time, ok = unixMillis(rest[2:])
		return at, ok
	} else if rest[2] != ':' {
		return at, false
	}
	hour, _ := numberAtEnd(line[max(0, colon-2):colon])
	minute, second := number(rest[:2]), number(rest[3:5])
	if hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60 {
		return at, false
	}
	millis, rest := fraction(rest[5:])
	switch {
	case len(rest) >= 3 && rest[0] == ' ' && rest[2]|' ' == 'm' && (rest[1]|' ' == 'a' || rest[1]|' ' == 'p'):
		if hour %= 12; rest[1]|' ' == 'p' {
			hour += 12
		}
	case len(rest) >= 6 && (rest[0] == '+' || rest[0] == '-') && rest[3] == ':':
		rest = rest[6:]
	case len(rest) >= 1 && rest[0] == 'Z':
		rest = rest[1:]
	}
	_, head := numberAtEnd(line[:colon])
	year, month, day := at.readDate(head)
	at.time, at.to = time.Date(year, time.Month(month), day, hour, minute, second, millis*1e6, time.UTC), len(line)-len(rest)
	return at, true
}

// fraction reads the part of a second at the start of a text.
func fraction(text string) (millis int, rest string) {
	if len(text) < 2 || text[0] != '.' && text[0] != ',' || !isDigit(text[1]) {
		return 0, text
	}
	rest = text[1:]
	for worth := 100; rest != "" && isDigit(rest[0]); worth /= 10 {
		millis, rest = millis+worth*int(rest[0]-'0'), rest[1:]
	}
	return millis, rest
}

// readDate reads the date at the end of a text: 2027-01-04, 04 Jan 2027 or Jan 4 2027, the last two also with no year.
func (at *stamp) readDate(text string) (year, month, day int) {
	at.from = len(text)
	text = trimGap(strings.TrimSuffix(text, "T"))
	if n := len(text); n >= 10 && (text[n-3] == '-' || text[n-3] == '/') && text[n-6] == text[n-3] {
		if year, month, day = number(text[n-10:n-6]), number(text[n-5:n-3]), number(text[n-2:]); year > NoYear && month > 0 && day > 0 {
			at.from = n - 10
			return year, month, day
		}
	}
	if year, _ = numberAtEnd(text); year > NoYear && year <= 9999 {
		text = trimGap(text[:len(text)-4])
	} else {
		year = NoYear
	}
	if month = monthAtEnd(text); month > 0 {
		day, text = numberAtEnd(trimGap(text[:len(text)-3]))
		at.dayFirst = true
	} else if day, text = numberAtEnd(text); day > 0 {
		month = monthAtEnd(trimGap(text))
	}
	if month == 0 || day == 0 || day > 31 {
		at.dayFirst = false
		return NoYear, 1, 1
	}
	at.from = len(text)
	return year, month, day
}

func trimGap(text string) string {
	for n := len(text); n > 0 && (text[n-1] == ' ' || text[n-1] == ',' || text[n-1] == '@'); n-- {
		text = text[:n-1]
	}
	return text
}

func monthAtEnd(text string) int {
	const months = "JanFebMarAprMayJunJulAugSepOctNovDec"
	if i := strings.Index(months, text[max(0, len(text)-3):]); len(text) >= 3 && i%3 == 0 {
		return i/3 + 1
	}
	return 0
}

const millisDigits = 13

func unixMillis(text string) (time.Time, bool) {
	if len(text) < millisDigits || number(text[:4]) < 1000 || number(text[4:millisDigits]) < 0 {
		return time.Time{}, false
	}
	return time.UnixMilli(int64(number(text[:4]))*1e9 + int64(number(text[4:millisDigits]))).UTC(), true
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// number reads up to nine digits, and gives -1 for anything else.
func number(digits string) (n int) {
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return -1
		}
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// numberAtEnd takes up to nine digits off the end of a text.
func numberAtEnd(text string) (n int, before string) {
	i := len(text)
	for i > 0 && len(text)-i < 9 && isDigit(text[i-1]) {
		i--
	}
	return number(text[i:]), text[:i]
}
