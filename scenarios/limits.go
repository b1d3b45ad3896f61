package scenarios

import (
	"fmt"
	"time"
)

const day = 24 * time.Hour

// The limits of a scenario. The simulated clock has a range of 50 days, which MaxDuration and
// MaxWait together stay within.
const (
	MaxFileSize   = 8 << 20   // bytes
	MaxValues     = 1_000_000 // in a file, with its aliases expanded
	MaxNameLength = 253

	MaxDuration   = 30 * day
	MaxWait       = 15 * day       // for, every and after
	MaxDelay      = time.Hour      // latency, jitter, and the time of a look-up or a save
	MaxClockShift = 20 * 365 * day // all clock jumps together
	MinEvery      = time.Millisecond

	MaxGroups      = 2000
	MaxSentinels   = 200
	MaxReplicas    = 200 // in one group
	MaxDataNodes   = 10_000
	MaxClients     = 60_000
	MaxPeerRecords = 5_000_000 // over all groups, the square of the sentinels that each one knows

	MaxSteps   = 10_000
	MaxFirings = 1_000_000 // of all steps together
)

func checkRange(path string, value, low, high time.Duration) error {
	if value < low || value > high {
		return faultAt(path, "must be from %s to %s, not %s", FormatDuration(low), FormatDuration(high), FormatDuration(value))
	}
	return nil
}

func checkDelay(path string, delay *time.Duration) error {
	if delay == nil {
		return nil
	}
	return checkRange(path, *delay, 0, MaxDelay)
}

func checkCount(path, what string, count, limit int) error {
	if count < 0 || count > limit {
		return within(path, fmt.Errorf("the number of %s must be from 0 to %d, not %d", what, limit, count))
	}
	return nil
}
