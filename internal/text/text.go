// Package text writes safe strings, numbers, times and lists, the same way everywhere.
package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Safe spells out whatever a terminal would obey and not show, line breaks included, as Go escapes.
func Safe(s string) string {
	if isPlainASCII(s) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func isPlainASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// SafeLines is Safe for text of several lines. It keeps line feeds and tabs.
func SafeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = Safe(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

// Seconds prints a time as 12.345s. It drops what is below a millisecond, as Redis's log does.
func Seconds(d time.Duration) string {
	sign, ms := "", d.Milliseconds()
	if ms < 0 {
		sign, ms = "-", -ms
	}
	return fmt.Sprintf("%s%d.%03ds", sign, ms/1000, ms%1000)
}

// ShortSeconds is Seconds without the zeros at the end.
func ShortSeconds(d time.Duration) string {
	return strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(Seconds(d), "s"), "0"), ".") + "s"
}

// Duration prints a round length of time as one would type it: 200us, 1.5s, 2m, 1h30m.
func Duration(d time.Duration) string {
	s := strings.Replace(d.String(), "µ", "u", 1)
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

// Number prints a count with its thousands set apart.
func Number[N int | int64 | uint64](n N) string { return humanize.Comma(int64(n)) }

// Count prints "1 write" or "1,200 writes". The noun must take a plain s.
func Count[N int | int64 | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Percent prints a share of 0 to 1, with enough digits that only none reads 0% and only all 100%.
func Percent(share float64) string {
	if share <= 0 || share >= 1 {
		return fmt.Sprintf("%.0f%%", share*100)
	}
	digits := 1
	for rest := min(share, 1-share); rest < 0.001; rest *= 10 {
		digits++
	}
	return fmt.Sprintf("%.*f%%", digits, share*100)
}

// List joins names with commas. Past the first few it only counts them: "s1, s2 and 48 more".
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Names writes names as "a, b and c", and a long list as its start and a count.
func Names(names []string) string {
	const most = 9
	names = slices.SortedFunc(slices.Values(names), CompareNames)
	if len(names) > most {
		names = append(names[:most-1], fmt.Sprintf("%d more", len(names)-most+1))
	}
	return english.WordSeries(names, "and")
}

// CompareNames puts s2 before s10.
func CompareNames(a, b string) int {
	stem := func(name string) string {
		if i := strings.IndexAny(name, "0123456789"); i >= 0 {
			return name[:i]
		}
		return name
	}
	return cmp.Or(strings.Compare(stem(a), stem(b)), len(a)-len(b), strings.Compare(a, b))
}
