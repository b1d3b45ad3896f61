package logs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

const (
	// quiet ends an incident. With Redis's defaults, six minutes pass between two elections.
	quiet           = 7 * minute
	leadIn          = 2 * minute // of an incident, in which its cause may show
	longestIncident = day
)

// Incident is a time of trouble in one group.
type Incident struct {
	Group    string // empty if the logs name none
	from, to millis

	longestDown, downSince, answered millis // downSince is 0 once the master is replaced or answers
	failovers, failedAttempts        int32
	signs                            sign
}

// sign is a set of the things that happened in an incident, from the least to the worst.
type sign uint16

const (
	started sign = 1 << iota
	otherDown
	linkDown
	roleChanged
	tilted
	masterDown
	masterRestarted
	attempted

	minorSigns = started | otherDown | linkDown
)

// From is the time of its first line, by the clock that most logs have.
func (in *Incident) From() time.Time { return in.from.time() }

// Length is the time from its first line to its last.
func (in *Incident) Length() time.Duration { return (in.to - in.from).duration() }

func (in *Incident) unresolved() bool { return in.downSince > in.answered }

func (in *Incident) severity() int {
	switch {
	case in.unresolved() && in.signs&attempted != 0:
		return 1 << 12
	case in.failovers > 1 || in.failedAttempts > 0:
		return 1 << 11
	case in.failovers > 0 || in.signs&masterRestarted != 0:
		return 1 << 10
	}
	return int(in.signs)
}

// Summary says in a few words what happened.
func (in *Incident) Summary() string {
	var all []string
	say := func(holds bool, words string) {
		if holds {
			all = append(all, words)
		}
	}
	say(in.failovers > 0, text.Count(int(in.failovers), "failover"))
	say(in.failedAttempts > 0, text.Count(int(in.failedAttempts), "failed attempt"))
	say(in.unresolved(), "master still marked down at the end")
	say(in.signs&masterDown != 0 && !in.unresolved() && in.from > day, "master marked down for "+text.ShortSeconds(in.longestDown.duration()))
	say(in.signs&masterDown != 0 && all == nil, "master marked down") // in lines with no times
	say(in.signs&masterRestarted != 0, "master restarted")
	say(in.signs&tilted != 0, "a sentinel in TILT")
	say(all == nil && in.signs&attempted != 0, "an election")
	say(all == nil && in.signs&roleChanged != 0, "a change of role")
	say(all == nil && in.signs&otherDown != 0, "a replica or sentinel marked down")
	say(all == nil && in.signs&linkDown != 0, "a replica lost its master")
	say(all == nil, "a node started or stopped")
	return strings.Join(all, ", ")
}

var entrySigns = map[record.EntryKind]sign{
	record.Started: started, record.Stopped: started, record.LinkDown: linkDown, record.SyncRefused: linkDown,
	record.BecameMaster: roleChanged, record.BecameReplica: roleChanged, record.Unresolved: otherDown,
}

// signOf says what a message is a sign of; 0 if it is no trouble.
func signOf(m *message) sign {
	ofMaster := m.event.Subject.Role == sentinel.Master
	switch m.event.Kind {
	case "":
		return entrySigns[m.kind]
	case sentinel.SDown, sentinel.SDownOver, sentinel.ODown:
		if ofMaster {
			return masterDown
		}
		return otherDown
	case sentinel.Reboot:
		if ofMaster {
			return masterRestarted
		}
		return otherDown
	case sentinel.Tilt, sentinel.TiltOver:
		return tilted
	case sentinel.ConvertToReplica, sentinel.FixReplicaConfig:
		return roleChanged
	case sentinel.TryFailover, sentinel.VoteForLeader, sentinel.ElectedLeader, sentinel.SelectedReplica, sentinel.PromotedReplica, sentinel.FailoverEnd, sentinel.SwitchMaster,
		sentinel.AbortNotElected, sentinel.AbortNoGoodReplica, sentinel.AbortReplicaTimeout, sentinel.AbortMasterTimeout:
		return attempted
	default:
		return 0
	}
}

// note takes in a line of one node.
func (in *Incident) note(at millis, m *message, s sign) {
	in.from, in.to = min(in.from, at), max(in.to, at)
	if in.signs |= s; in.downSince != 0 {
		in.longestDown = max(in.longestDown, at-in.downSince)
	}
	switch kind := m.event.Kind; {
	case kind == sentinel.SwitchMaster:
		in.failovers++
		fallthrough
	case kind == sentinel.PromotedReplica, kind == sentinel.SDownOver && s == masterDown:
		in.downSince, in.answered = 0, at
	case s == masterDown:
		in.downSince = cmp.Or(in.downSince, at)
	case strings.HasPrefix(string(kind), "-failover-abort"):
		in.failedAttempts++
		in.downSince = cmp.Or(in.downSince, at)
	}
}

// merge takes in another node's view of the same trouble.
func (in *Incident) merge(other Incident) {
	in.from, in.to, in.signs = min(in.from, other.from), max(in.to, other.to), in.signs|other.signs
	in.failovers, in.failedAttempts = max(in.failovers, other.failovers), in.failedAttempts+other.failedAttempts
	in.longestDown, in.downSince, in.answered = max(in.longestDown, other.longestDown), max(in.downSince, other.downSince), max(in.answered, other.answered)
}

// kindOfTrouble keeps minor trouble apart, so that a replica which flaps for months does not join all else.
type kindOfTrouble struct {
	group string
	minor bool
}

// troubleIn adds the times of trouble in one log.
func (r *reader) troubleIn(all []Incident, l *log, signs []sign, kinds []int, count int) []Incident {
	open, major := make([]int, count), 0 // 1 more than places in all: of each kind's last, and of the last in a group that is not minor
	for _, n := range l.notes() {
		s := signs[n.message]
		if s == 0 {
			continue
		}
		at, m, place := l.shifted(n.at), &r.messages[n.message], &open[kinds[n.message]]
		if at < r.from || at > r.to {
			continue
		}
		if major > 0 && (at-all[major-1].to).abs() <= quiet && at-all[major-1].from <= longestIncident {
			// It would be absorbed later. Doing so now saves most of the memory.
			if in := &all[major-1]; s&minorSigns != 0 && (m.event.Group == "" || m.event.Group == in.Group) {
				continue
			} else if m.event.Group == "" {
				in.note(at, m, s)
				continue
			}
		}
		if *place > 0 {
			if in := &all[*place-1]; at > in.to+quiet && in.downSince == 0 || (at-in.from).abs() > longestIncident {
				*place = 0
			}
		}
		if *place == 0 {
			all = append(all, Incident{Group: m.event.Group, from: at, to: at})
			*place = len(all)
		}
		if all[*place-1].note(at, m, s); s&minorSigns == 0 && m.event.Group != "" {
			major = *place
		}
	}
	return all
}

func (r *reader) findIncidents(options Options) error {
	r.from, r.to = r.onLogsDate(options.From, math.MinInt64/2), r.onLogsDate(options.To, math.MaxInt64/2)
	signs, kinds, numbers := make([]sign, len(r.messages)), make([]int, len(r.messages)), map[kindOfTrouble]int{}
	for i := range r.messages {
		signs[i] = signOf(&r.messages[i])
		kind := kindOfTrouble{r.messages[i].event.Group, signs[i]&minorSigns != 0}
		if _, known := numbers[kind]; !known {
			numbers[kind], r.groups = len(numbers), append(r.groups, kind.group)
		}
		kinds[i] = numbers[kind]
	}
	slices.Sort(r.groups)
	r.groups = slices.Compact(r.groups)[1:] // the first is no group
	if options.Group != "" && !slices.Contains(r.groups, options.Group) {
		return fmt.Errorf("the logs name no master %q; they name: %s", options.Group, cmp.Or(text.List(r.groups, 10), "none"))
	}
	var all []Incident
	for _, l := range r.logs {
		all = merged(r.troubleIn(all, l, signs, kinds, len(numbers)), quiet)
	}
	if options.Group != "" {
		all = slices.DeleteFunc(all, func(in Incident) bool { return in.Group != "" && in.Group != options.Group })
	}
	r.Incidents = absorbed(all)
	for i := range r.Incidents {
		if in := &r.Incidents[i]; in.Group == "" && len(r.groups) > 0 {
			in.Group = cmp.Or(options.Group, r.groups[0])
		}
	}
	if !options.From.IsZero() && !options.To.IsZero() { // the user has said what belongs together
		r.Incidents = merged(r.Incidents, longestIncident)
	}
	if len(r.Incidents) == 0 && (!options.From.IsZero() || !options.To.IsZero()) {
		r.warn("Only the range of --from and --until was searched. Without them, --list shows each incident with its time by the logs' own clock.")
	}
	slices.SortStableFunc(r.Incidents, func(a, b Incident) int {
		return cmp.Or(b.severity()-a.severity(), cmp.Compare(b.longestDown, a.longestDown), cmp.Compare(b.from, a.from))
	})
	return nil
}

func (in *Incident) minor() bool { return in.signs&^minorSigns == 0 }

// merged joins the incidents of one kind that are no more than a gap apart.
func merged(all []Incident, gap millis) []Incident {
	slices.SortStableFunc(all, func(a, b Incident) int { return cmp.Compare(a.from, b.from) })
	last, kept := map[kindOfTrouble]int{}, all[:0]
	for _, in := range all {
		kind := kindOfTrouble{in.Group, in.minor() && gap == quiet}
		if i, ok := last[kind]; ok && in.from <= kept[i].to+gap && in.from-kept[i].from < longestIncident {
			if in.from > kept[i].to+sameMoment && gap > quiet {
				in.failovers += kept[i].failovers
			}
			kept[i].merge(in)
		} else {
			last[kind], kept = len(kept), append(kept, in)
		}
	}
	return kept
}

// absorbed leaves out the trouble that is minor, or of no one group, where it is part of greater. All is by time.
func absorbed(all []Incident) []Incident {
	const furthest = 64 // incidents to look through, either way
	rank, gone := make([]int8, len(all)), make([]bool, len(all))
	for i := range all {
		rank[i] = int8(2*min(1, int(all[i].signs&^minorSigns)) + min(1, len(all[i].Group)))
	}
	for i := range all {
		in := &all[i]
		for j := max(0, i-furthest); rank[i] < 3 && j < min(len(all), i+furthest); j++ {
			other := &all[j]
			if rank[j] <= rank[i] || in.Group != "" && other.Group != "" && in.Group != other.Group || in.to < other.from-leadIn || in.from > other.to+quiet {
				continue
			}
			if gone[i] = true; !in.minor() || other.minor() {
				other.merge(*in)
			}
			other.Group = cmp.Or(other.Group, in.Group)
		}
	}
	kept := all[:0]
	for i, in := range all {
		if !gone[i] {
			kept = append(kept, in)
		}
	}
	return kept
}

// ParseTime reads an end of a range of time. It may lack the seconds, the year or the whole date.
func ParseTime(written string) (time.Time, error) {
	for _, date := range []string{"2006-01-02 ", "2006-01-02T", "2 Jan 2006 ", "2 Jan ", "Jan 2 ", ""} {
		for _, clock := range []string{"15:04:05", "15:04", ""} {
			at, err := time.Parse(strings.TrimSpace(date+clock), strings.TrimSpace(written))
			switch {
			case err != nil || date+clock == "":
			case date == "":
				return at.AddDate(noDate, 0, 0), nil
			case at.Year() == 0:
				return at.AddDate(redistext.NoYear, 0, 0), nil
			default:
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf(`%q is no time: write "2027-01-04 03:10", "4 Jan 03:10" or "03:10", by the logs' own clock`, written)
}

// noDate is the year of a time of day.
const noDate = 4

// onLogsDate completes a time that lacks its date or year, as the last such before the logs end.
func (r *reader) onLogsDate(at time.Time, open millis) millis {
	if at.IsZero() || r.Untimed {
		return open
	}
	var end millis
	for _, l := range r.logs {
		end = max(end, l.shifted(l.end().last))
	}
	given := millis(at.UnixMilli())
	switch {
	case at.Year() == noDate:
		given = end/day*day + (given%day+day)%day
		if open < 0 && given > end {
			given -= day
		} else if open > 0 && given-day > r.from && r.from > 0 {
			given -= day
		}
	case at.Year() == redistext.NoYear || r.NoYear:
		if given = given.addYears(end.time().Year() - at.Year()); given > end+31*day {
			given = given.addYears(-1)
		}
	}
	return given
}
