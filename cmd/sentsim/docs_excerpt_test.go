package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const ellipsis = "..."

func isSkip(line string) bool { return strings.TrimSpace(line) == ellipsis }

// excerptOf reports whether the lines shown are those printed, but for what ellipses leave out.
func excerptOf(shown, printed []string) bool {
	switch {
	case len(shown) == 0:
		return len(printed) == 0
	case isSkip(shown[0]):
		for skipped := 0; skipped <= len(printed); skipped++ {
			if excerptOf(shown[1:], printed[skipped:]) {
				return true
			}
		}
		return false
	}
	return len(printed) > 0 && sameLine(shown[0], printed[0]) && excerptOf(shown[1:], printed[1:])
}

func sameLine(shown, printed string) bool {
	if !strings.Contains(shown, ellipsis) {
		return shown == printed
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), regexp.QuoteMeta(ellipsis), ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(printed)
}

// refreshExcerpt shows the same parts of a changed output. It finds each part by the lines that are
// most like its own, and fails if none is much like it.
func refreshExcerpt(shown, printed []string) (fresh []string, ok bool) {
	for start := 0; start < len(shown) || start == 0; {
		if start < len(shown) && isSkip(shown[start]) {
			fresh, start = append(fresh, shown[start]), start+1
			continue
		}
		end := len(shown)
		if skip := slices.IndexFunc(shown[start:], isSkip); skip >= 0 {
			end = start + skip
		}
		part := shown[start:end]
		from, until, found := locate(part, printed, start == 0, end == len(shown))
		if !found {
			return shown, false
		}
		for _, line := range printed[from:until] {
			// A line with an ellipsis in it stays while it still fits.
			if i := slices.IndexFunc(part, func(old string) bool { return sameLine(old, line) }); i >= 0 {
				line = part[i]
			}
			fresh = append(fresh, line)
		}
		printed, start = printed[until:], max(end, 1)
	}
	return fresh, true
}

// locate finds the printed lines that a part stands for. It may have to be the first or the last.
func locate(part, printed []string, first, last bool) (from, until int, found bool) {
	if first && last {
		return 0, len(printed), true
	}
	best := 0.0
	for i := range printed {
		if score := likenessOfLines(part, printed[i:]); score > best && (i == 0 || !first) {
			from, best = i, score
		}
	}
	if last {
		return from, len(printed), best > 0.4
	}
	// The part may have gained or lost a few lines.
	until, closest := min(from+len(part), len(printed)), 0.5
	for _, shift := range []int{0, 1, -1, 2, -2, 3, -3} {
		if end := from + len(part) + shift; end > from && end <= len(printed) {
			if score := likeness(part[len(part)-1], printed[end-1]); score > closest {
				until, closest = end, score
			}
		}
	}
	return from, until, first || best > 0.4
}

// likenessOfLines compares a part with the lines that follow. Its first line counts for half.
func likenessOfLines(part, printed []string) float64 {
	sum := 0.0
	for i := range min(len(part), len(printed)) {
		sum += likeness(part[i], printed[i])
	}
	return (likeness(part[0], printed[0]) + sum/float64(len(part))) / 2
}

var digits = regexp.MustCompile(`[0-9][0-9,.]*`)

// likeness is the share of words that two lines have in common, whatever their numbers.
func likeness(a, b string) float64 {
	if sameLine(a, b) {
		return 1.01
	}
	left, right := strings.Fields(digits.ReplaceAllString(a, "0")), strings.Fields(digits.ReplaceAllString(b, "0"))
	total, common := max(len(left), len(right)), 0
	for _, word := range left {
		if i := slices.Index(right, word); i >= 0 {
			right, common = slices.Delete(right, i, i+1), common+1
		}
	}
	return float64(common) / float64(max(total, 1))
}

func TestExcerpts(t *testing.T) {
	printed := []string{"title", "s2 is down at 10.2s", "took 3ms", "s1 leads epoch 2", "end"}
	for _, c := range []struct {
		shown   string
		matches bool
		fresh   string // empty if it cannot be refreshed
	}{
		{"title|...|end", true, "title|...|end"},
		{"...|took ...ms|...", true, "...|took ...ms|..."},
		{"title", false, strings.Join(printed, "|")},
		{"...|s3 is down at 9.95s|took ...ms|...", false, "...|s2 is down at 10.2s|took ...ms|..."},
		{"...|s3 leads epoch 1", false, "...|s1 leads epoch 2|end"},
		{"...|end|...|title", false, ""},
		{"...|something else|...", false, ""},
	} {
		shown := strings.Split(c.shown, "|")
		if got := excerptOf(shown, printed); got != c.matches {
			t.Errorf("%s matches: %v", c.shown, got)
		}
		if fresh, ok := refreshExcerpt(shown, printed); ok != (c.fresh != "") || ok && strings.Join(fresh, "|") != c.fresh {
			t.Errorf("%s is refreshed as %q, %v", c.shown, fresh, ok)
		}
	}
}
