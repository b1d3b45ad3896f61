package logs

import (
	"cmp"
	"slices"
	"sort"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// This file finds, to within seconds, how far each log's clock is from the first's. That is enough to
// tell which lines belong to one incident. clocks.go then does it to the millisecond, for that incident.
const (
	widestShift = 27 * hour // between two zones
	zoneStep    = 15 * minute
	sameMoment  = 5 * second
	mostMarks   = 4096 // of each log, the latest
)

// shift is how far a clock is ahead, from one of its times on.
type shift struct{ from, by millis }

// shifted gives a time of the log by the common clock.
func (l *log) shifted(at millis) millis {
	if len(l.shifts) == 0 {
		return at
	}
	i := sort.Search(len(l.shifts)-1, func(i int) bool { return l.shifts[i+1].from > at })
	return at - l.shifts[i].by
}

// nearestZone rounds an offset to one that two time zones can have.
func nearestZone(offset millis) millis {
	return millis(offset.duration().Round(zoneStep.duration()).Milliseconds())
}

// happening is something that several nodes log at about one time.
type happening struct {
	what  string
	addr  sentinel.Addr
	id    sentinel.ID
	epoch int64
}

type mark struct {
	happening
	at millis
}

// unique reports whether it can hardly be taken for another like it.
func (h happening) unique() bool {
	return h.what == "vote" || h.what == "promotion" && h.addr.Host != ""
}

func (r *reader) marksOf(l *log, marked []bool) (marks []mark) {
	var latest []note
	for _, n := range l.notes() {
		if !marked[n.message] {
			continue
		} else if len(latest) == 2*mostMarks {
			latest = slices.Delete(latest, 0, mostMarks)
		}
		latest = append(latest, n)
	}
	for _, n := range latest {
		for _, h := range happeningsOf(&r.messages[n.message]) {
			if h.what == "vote" {
				h.epoch = n.number
			}
			marks = append(marks, mark{h, n.at})
		}
	}
	return marks
}

func happeningsOf(m *message) []happening {
	switch subject := m.event.Subject; {
	case m.event.Kind == sentinel.VoteForLeader:
		return []happening{{what: "vote", id: subject.ID}}
	case m.event.Kind == sentinel.SwitchMaster, m.event.Kind == sentinel.StateWaitPromotion:
		return []happening{{what: "switch", addr: subject.Addr}, {what: "promoted", addr: subject.Addr}, {what: "promoted"}}
	case m.event.Kind == sentinel.ConvertToReplica:
		return []happening{{what: "demoted", addr: m.event.Master}}
	case m.kind == record.BecameMaster:
		return []happening{{what: "promotion", addr: m.own}, {what: "promotion"}}
	case m.kind == record.BecameReplica:
		return []happening{{what: "follow", addr: m.addr}}
	case m.kind == record.LinkDown, m.event.Kind == sentinel.SDown && subject.Role == sentinel.Master:
		return []happening{{what: "down"}}
	case m.event.Kind == sentinel.SDown, m.event.Kind == sentinel.Reboot, m.event.Kind == sentinel.NewReplica:
		return []happening{{what: string(m.event.Kind), addr: subject.Addr}}
	case m.kind == record.LinkUp, m.kind == record.ReplicaOnline:
		return []happening{{what: "synced"}}
	}
	return nil
}

// counterparts are what other nodes log of it.
func (h happening) counterparts() []happening {
	switch h.what {
	case "promotion":
		return []happening{{what: "promoted", addr: h.addr}}
	case "follow":
		return []happening{{what: "switch", addr: h.addr}, {what: "demoted", addr: h.addr}}
	case "promoted":
		return nil
	}
	return []happening{h}
}

func (r *reader) findShifts() {
	if len(r.logs) < 2 || r.Untimed {
		return
	}
	placed, marked := map[happening][]millis{}, make([]bool, len(r.messages))
	for i := range r.messages {
		marked[i] = happeningsOf(&r.messages[i]) != nil
	}
	firstZone, firstKnown := r.firstLog().zone()
	for _, sentinels := range []bool{true, false} {
		for _, l := range r.logs {
			if l.sentinel != sentinels {
				continue
			}
			marks := r.marksOf(l, marked)
			l.followSummerTime(marks, placed, likeliestShift(marks, placed))
			if zone, known := l.zone(); l.shifts == nil && known && firstKnown {
				l.shifts = []shift{{by: zone - firstZone}}
			}
			if !sentinels && l.shifts == nil && len(placed) > 0 { // its own zone is not known, so it cannot tell others'
				continue
			}
			for _, m := range marks {
				if len(placed[m.happening]) < 2*mostMarks {
					placed[m.happening] = append(placed[m.happening], l.shifted(m.at))
				}
			}
			for _, times := range placed {
				slices.Sort(times)
			}
		}
	}
	r.takeUsualZone()
}

// firstLog is the one from whose clock the shifts are counted.
func (r *reader) firstLog() *log {
	return r.logs[max(0, slices.IndexFunc(r.logs, func(l *log) bool { return l.sentinel }))]
}

// takeUsualZone makes the common clock that of the zone which most logs are in. A log that shares
// nothing with the others is most likely in it too.
func (r *reader) takeUsualZone() {
	r.firstLog().shifts = []shift{{}}
	var usual millis
	count := map[millis]int{}
	for _, l := range r.logs {
		if l.shifts != nil {
			zone := nearestZone(l.shifts[0].by)
			if count[zone]++; count[zone] > count[usual] {
				usual = zone
			}
		}
	}
	for _, l := range r.logs {
		for i := range l.shifts {
			l.shifts[i].by -= usual
		}
	}
}

// gaps gives how much later a mark is than each of its counterparts that is near a time.
func (m mark) gaps(placed map[happening][]millis, around, within millis) (gaps []millis) {
	const most = 64 // on either side
	for _, other := range m.counterparts() {
		times := placed[other]
		i, _ := slices.BinarySearch(times, around)
		for _, at := range times[max(0, i-most):min(len(times), i+most)] {
			if (at - around).abs() <= within {
				gaps = append(gaps, m.at-at)
			}
		}
	}
	return gaps
}

// likeliestShift is the gap that most marks agree on. News can be late by any time, and one failover looks
// like another, so a gap counts only if it is that of a zone, or if it comes from what is unique.
func likeliestShift(marks []mark, placed map[happening][]millis) millis {
	weights := map[millis]int{0: 0}
	for _, m := range marks[max(0, len(marks)-512):] {
		own := map[millis]int{}
		for _, gap := range m.gaps(placed, m.at, widestShift) {
			switch zone := nearestZone(gap); {
			case m.unique() && (gap-zone).abs() <= sameMoment:
				own[zone] = 4
			case m.unique():
				own[gap/sameMoment*sameMoment] = 3
			case (gap - zone).abs() <= 30*second, zone == 0:
				own[zone] = 1
			}
		}
		for gap, weight := range own {
			weights[gap] += weight
		}
	}
	var best millis
	for gap, weight := range weights {
		if cmp.Or(weight-weights[best], int(best.abs()-gap.abs()), int(gap-best)) > 0 {
			best = gap
		}
	}
	return best
}

// followSummerTime lets the shift change by an hour where the marks do.
func (l *log) followSummerTime(marks []mark, placed map[happening][]millis, usual millis) {
	var before millis
	for _, m := range marks {
		for _, by := range []millis{usual, usual - hour, usual + hour} {
			if m.gaps(placed, m.at-by, 2*sameMoment) == nil || by != usual && !m.unique() {
				continue
			}
			if len(l.shifts) == 0 || l.shifts[len(l.shifts)-1].by != by {
				l.shifts = append(l.shifts, shift{max(before, m.at-hour), by})
			}
			before = m.at + 1
			break
		}
	}
	if l.shifts == nil && usual != 0 {
		l.shifts = []shift{{by: usual}}
	}
}
