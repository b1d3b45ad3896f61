package redistext

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Bool reads yes or no, in any letter case.
func Bool(word string) (bool, error) {
	yes := strings.EqualFold(word, "yes")
	if !yes && !strings.EqualFold(word, "no") {
		return false, errors.New("must be yes or no")
	}
	return yes, nil
}

// FormatBool is the inverse of Bool.
func FormatBool(on bool) string {
	if on {
		return "yes"
	}
	return "no"
}

// Number reads a whole number in a range. The unit, if there is one, is for the error.
func Number(word, unit string, low, high int64) (int64, error) {
	n, err := strconv.ParseInt(word, 10, 64)
	if err == nil && n >= low && n <= high {
		return n, nil
	}
	if unit != "" {
		unit = " of " + unit + ", with no unit,"
	}
	return 0, fmt.Errorf("must be a whole number%s from %d to %d", unit, low, high)
}

var sizeUnits = map[string]int64{"": 1, "b": 1, "k": 1e3, "kb": 1 << 10, "m": 1e6, "mb": 1 << 20, "g": 1e9, "gb": 1 << 30}

// Size reads a number of bytes. As in Redis, 1k is 1000 and 1kb is 1024, in any letter case.
func Size(word string) (int64, error) {
	suffix := strings.TrimLeft(word, "0123456789")
	unit, known := sizeUnits[strings.ToLower(suffix)]
	n, err := strconv.ParseInt(word[:len(word)-len(suffix)], 10, 64)
	if err != nil || !known || n > math.MaxInt64/unit {
		return 0, errors.New("must be a size: a whole number, then b, k, kb, m, mb, g, gb or nothing")
	}
	return n * unit, nil
}

// FormatSize writes a number of bytes in the largest unit of 1024s that divides it.
func FormatSize(bytes int64) string {
	for _, suffix := range []string{"gb", "mb", "kb"} {
		if unit := sizeUnits[suffix]; bytes != 0 && bytes%unit == 0 {
			return strconv.FormatInt(bytes/unit, 10) + suffix
		}
	}
	return strconv.FormatInt(bytes, 10)
}

var otherSpellings = map[string]string{
	"lua-time-limit":                   "busy-reply-threshold",
	"primaryauth":                      "masterauth",
	"primaryuser":                      "masteruser",
	"primary-reboot-down-after-period": "master-reboot-down-after-period",
}

// Canonical gives a directive's current name in Redis: in lower case, with replica for slave, and
// with master for Valkey's primary.
func Canonical(name string) string {
	name = strings.ReplaceAll(strings.ToLower(name), "slave", "replica")
	if current, ok := otherSpellings[name]; ok {
		return current
	}
	return name
}
