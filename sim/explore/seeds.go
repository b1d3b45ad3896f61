package explore

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Seeds are First to Last, both included.
type Seeds struct {
	First, Last uint64
}

// FirstSeeds are 1 to n.
func FirstSeeds(n uint64) Seeds { return Seeds{1, n} }

// ParseSeeds reads N, which means 1..N, or A..B. Digits may be grouped by commas or underscores.
func ParseSeeds(s string) (Seeds, error) {
	first, last, isRange := strings.Cut(s, "..")
	if !isRange {
		first, last = "1", s
	}
	a, firstErr := parseGrouped(first)
	b, lastErr := parseGrouped(last)
	switch {
	case firstErr != nil || lastErr != nil:
		return Seeds{}, errors.New("give a number of seeds, such as 1000, or a range, such as 501..1000")
	case !isRange && b == 0:
		return Seeds{}, errors.New("at least 1 seed is needed")
	case b < a:
		return Seeds{}, fmt.Errorf("the range runs backwards; did you mean %d..%d?", b, a)
	case b-a >= math.MaxInt64:
		return Seeds{}, errors.New("that is too many seeds to count")
	}
	return Seeds{a, b}, nil
}

func parseGrouped(s string) (uint64, error) {
	groups := strings.Split(strings.ReplaceAll(strings.TrimSpace(s), "_", ","), ",")
	for _, group := range groups[1:] {
		if len(group) != 3 { // 1,2,3 is a list, and must not pass for 123
			return 0, strconv.ErrSyntax
		}
	}
	return strconv.ParseUint(strings.Join(groups, ""), 10, 64)
}

// Count is the number of seeds.
func (s Seeds) Count() uint64 {
	if s.Last < s.First {
		return 0
	}
	return s.Last - s.First + 1
}

func (s Seeds) String() string { return fmt.Sprintf("%d..%d", s.First, s.Last) }
