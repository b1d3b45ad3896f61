package explore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// CoveragePoints are all that the fuzzer keeps count of: Sentinel's events, then states.
var CoveragePoints = append(texts(sentinel.EventKinds), slices.Concat(
	[]string{splitVote, forcedWin, lateVotes, secondFailover, lostWrites, unrecovered, partialSync},
	valuesByKey(intervals), valuesByKey(downCauses), valuesByKey(exclusions), valuesByKey(notes))...)

// The states, in the words of the coverage table.
const (
	splitVote      = "split vote"
	forcedWin      = "forced failover"
	lateVotes      = "elected on a later epoch's votes"
	secondFailover = "second failover"
	lostWrites     = "writes lost"
	unrecovered    = "client stranded"
	partialSync    = "partial sync"
)

var (
	downCauses = map[sentinel.DownCause]string{
		sentinel.ClaimsToBeReplica: "SDOWN: master reports slave",
		sentinel.Rebooted:          "SDOWN: master rebooted",
	}
	exclusions = map[sentinel.Exclusion]string{
		sentinel.IsDown:          "passed over: SDOWN",
		sentinel.IsDisconnected:  "passed over: disconnected",
		sentinel.PingTooOld:      "passed over: old PING",
		sentinel.PriorityZero:    "passed over: priority 0",
		sentinel.InfoTooOld:      "passed over: old INFO",
		sentinel.LinkDownTooLong: "passed over: link long down",
	}
	intervals = map[record.IntervalKind]string{
		record.TwoMasters:  "two masters",
		record.TwoWritable: "two writable masters",
		record.NoMaster:    "no master",
	}
	notes = map[record.EntryKind]string{
		record.FullSyncStarted: "full sync",
		record.SyncRefused:     "sync refused",
		record.OrderRefused:    "role change refused",
		record.WritesRefused:   "master refuses writes",
		record.DataDiscarded:   "data discarded",
		record.ConfigUnsaved:   "config not saved",
		record.Blocked:         "blocked by DNS",
	}
)

func texts[T ~string](items []T) (names []string) {
	for _, item := range items {
		names = append(names, string(item))
	}
	return names
}

func valuesByKey[K cmp.Ordered](names map[K]string) (values []string) {
	for _, key := range slices.Sorted(maps.Keys(names)) {
		values = append(values, names[key])
	}
	return values
}

// Coverage is a set of CoveragePoints.
type Coverage [2]uint64

func (c *Coverage) has(i int) bool { return c[i/64]>>(i%64)&1 == 1 }

func coverageOf(history *record.History) (c Coverage) {
	reached := map[string]bool{splitVote: history.SplitVotes > 0, lostWrites: history.Writes.Lost > 0}
	mark := func(name string, happened bool) {
		if happened && name != "" {
			reached[name] = true
		}
	}
	for i := range history.Events {
		event := history.Events[i].Raw
		mark(string(event.Kind), true)
		if why, elected := event.Why, event.Kind == sentinel.ElectedLeader; why != nil {
			mark(downCauses[why.Cause], event.Kind == sentinel.SDown)
			mark(forcedWin, elected && why.Forced)
			mark(lateVotes, elected && !why.Forced && why.CountedEpoch > event.Epoch)
			for _, contender := range why.Ranking {
				mark(exclusions[contender.Excluded], true)
			}
		}
	}
	for i := range history.Journal {
		entry := &history.Journal[i]
		mark(notes[entry.Kind], true)
		mark(partialSync, entry.Kind == record.LinkUp && entry.Text == "partial")
	}
	for _, group := range history.Groups {
		for _, interval := range group.Intervals {
			mark(intervals[interval.Kind], true)
		}
		mark(secondFailover, group.Failovers > 1)
		mark(unrecovered, group.Failover != nil && group.Failover.Unrecovered)
	}
	for i, point := range CoveragePoints {
		if reached[point] {
			c[i/64] |= 1 << (i % 64)
		}
	}
	return c
}
