package explore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// The states, in the words of the coverage table.
const (
	splitVote      = "split vote"
	forcedWin      = "forced failover"
	lateVotes      = "elected on a later epoch's votes"
	secondFailover = "second failover"
	lostWrites     = "writes lost"
	stranded       = "client stranded"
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
	spells = map[record.IntervalKind]string{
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

// Landmarks are all that the fuzzer keeps count of: Sentinel's events, then states.
var Landmarks, landmarkIndex = listLandmarks()

func listLandmarks() (landmarks []string, index map[string]int) {
	for _, kind := range sentinel.EventKinds {
		landmarks = append(landmarks, string(kind))
	}
	landmarks = slices.Concat(landmarks,
		[]string{splitVote, forcedWin, lateVotes, secondFailover, lostWrites, stranded, partialSync},
		valuesByKey(spells), valuesByKey(downCauses), valuesByKey(exclusions), valuesByKey(notes))
	index = map[string]int{}
	for i, landmark := range landmarks {
		index[landmark] = i
	}
	return landmarks, index
}

func valuesByKey[K cmp.Ordered](names map[K]string) (values []string) {
	for _, key := range slices.Sorted(maps.Keys(names)) {
		values = append(values, names[key])
	}
	return values
}

// Marks is a set of Landmarks.
type Marks [2]uint64

func (m *Marks) has(i int) bool { return m[i/64]>>(i%64)&1 == 1 }

func (m *Marks) mark(name string, reached bool) {
	if !reached {
		return
	}
	if i, ok := landmarkIndex[name]; ok {
		m[i/64] |= 1 << (i % 64)
	}
}

func marksOf(result *record.History) (m Marks) {
	if result == nil {
		return m
	}
	for i := range result.Events {
		m.markEvent(result.Events[i].Raw)
	}
	for i := range result.Journal {
		if entry := &result.Journal[i]; entry.At >= 0 && entry.Kind != record.SentinelEvent {
			m.mark(notes[entry.Kind], true)
			m.mark(partialSync, entry.Kind == record.LinkUp && entry.Text == "partial")
		}
	}
	for i := range result.Groups {
		group := &result.Groups[i]
		for _, spell := range group.Intervals {
			m.mark(spells[spell.Kind], true)
		}
		m.mark(secondFailover, group.Failovers > 1)
		m.mark(stranded, group.Failover != nil && group.Failover.Unrecovered)
	}
	m.mark(splitVote, result.SplitVotes > 0)
	m.mark(lostWrites, result.Writes.Lost > 0)
	return m
}

func (m *Marks) markEvent(event *sentinel.Event) {
	m.mark(string(event.Kind), true)
	why := event.Why
	if why == nil {
		return
	}
	m.mark(downCauses[why.Cause], event.Kind == sentinel.SDown)
	if event.Kind == sentinel.ElectedLeader {
		m.mark(forcedWin, why.Forced)
		m.mark(lateVotes, !why.Forced && why.CountedEpoch > event.Epoch)
	}
	for _, contender := range why.Ranking {
		m.mark(exclusions[contender.Excluded], true)
	}
}
