package logs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// line is a note of an incident, with its own copy of the message.
type line struct {
	note
	message
	part      *part
	common    millis // its time by the common clock
	context   bool   // it is older than the incident, and still holds
	clock     int    // which of the incident's clocks gave its time
	lastGroup string // that its sentinel last had trouble with
}

// excerpt is what one log says of an incident.
type excerpt struct {
	*log
	lines []line
	// What is known of the node itself, and what it took for the master before the first line:
	version string
	own     sentinel.Addr
	ids     []sentinel.ID
	role    byte
	master  sentinel.Addr
	quorum  int
	member  *member
}

// excerpts gives the lines of an incident from each log that runs through it or has lines in it.
func (l *Logs) excerpts(in Incident) (all []*excerpt) {
	from, to := max(in.from-leadIn, l.from), min(in.to+quiet, l.to)
	if in.unresolved() {
		to = min(to+quiet, l.to)
	}
	for _, one := range l.logs {
		x := l.excerpt(one, in.Group, from, to)
		if n := len(x.lines); n > 0 && !x.lines[n-1].context || x.goesOn(from, to, in.Group) {
			all = append(all, x)
		}
	}
	l.cutAtMostLines(all)
	for _, x := range all {
		if len(l.groups) > 1 {
			x.keepVotesOf(in.Group, all)
		}
	}
	for _, x := range all {
		x.lines = slices.DeleteFunc(x.lines, func(own line) bool { return own.event.Group != "" && own.event.Group != in.Group })
		if x.tellMaskedApart() {
			l.warn("The addresses are masked alike, so each new master is taken for another node, and the other replicas are left out. Mask each address differently.")
		}
		if mixed := x.dropEchoes(); mixed != nil {
			l.warn("%s holds several sentinels that cannot be told apart (see line %d), so they are told as one. Give each its own file, or begin each "+
				"line with its node's name, as kubectl logs --prefix does.", mixed.part.name, mixed.line)
		}
	}
	dropComingUp(all)
	return all
}

// dropComingUp drops the refusals that a replica meets when it is started a moment before its master. They are
// no trouble if its log begins with that start, and it gets its first sync before anything else goes wrong.
func dropComingUp(all []*excerpt) {
	waits, trouble := make([][]line, len(all)), unbounded
	for i, x := range all {
		waits[i] = x.beforeFirstSync()
		for j := len(waits[i]); j < len(x.lines); j++ {
			if own := &x.lines[j]; !own.context && signOf(&own.message) > started {
				trouble = min(trouble, own.common)
			}
		}
	}
	for _, wait := range waits {
		for i := range wait {
			if wait[i].kind == record.SyncRefused && wait[len(wait)-1].common < trouble && trouble < unbounded {
				wait[i].message = message{}
			}
		}
	}
}

// beforeFirstSync gives the lines from the start with which a replica's log begins to its first sync, if it
// only waited for its master in between.
func (x *excerpt) beforeFirstSync() []line {
	if first := &x.parts[0]; x.sentinel || !first.starts || len(x.lines) == 0 || x.lines[0].at != first.first {
		return nil
	}
	for i := range x.lines {
		switch own := &x.lines[i]; {
		case own.part != &x.parts[0], own.kind == record.SyncRefused && own.text != "connection refused" && own.text != "LOADING":
			return nil
		case own.kind == record.FullSyncStarted || own.kind == record.LinkUp:
			return x.lines[:i+1]
		case own.kind != record.SyncRefused && signOf(&own.message) > started:
			return nil
		}
	}
	return nil
}

// goesOn reports whether a log that has no line in a window began before it, and has more after it.
func (x *excerpt) goesOn(from, to millis, group string) bool {
	return x.shifted(x.parts[0].first) < from && x.shifted(x.end().last) > to && (!x.sentinel || x.master.Host != "" || group == "")
}

func (l *Logs) excerpt(of *log, group string, from, to millis) *excerpt {
	x := &excerpt{log: of}
	type older struct {
		note
		part  *part
		place int
	}
	latest, place := make([]older, len(l.messages)), 0 // of each message, only the last time counts
	var inside []line
	lastGroup := ""
	for p, n := range of.notes() {
		place++
		if at := of.shifted(n.at); at < from && inside == nil {
			latest[n.message] = older{n, p, place}
		} else if at > to || len(inside) > mostLines {
			break
		} else if m := &l.messages[n.message]; m.event.Group == "" || m.event.Group == group || m.event.Subject.Role == sentinel.Master {
			lastGroup = cmp.Or(m.event.Group, lastGroup)
			inside = append(inside, line{note: n, message: *m, part: p, common: at, lastGroup: lastGroup})
		}
	}
	latest = slices.DeleteFunc(latest, func(o older) bool { return o.part == nil })
	slices.SortFunc(latest, func(a, b older) int { return a.place - b.place })
	for _, o := range latest {
		if m := &l.messages[o.message]; m.event.Group == "" || m.event.Group == group {
			x.remember(line{note: o.note, message: *m, part: o.part, common: from, context: true})
		}
	}
	x.ids = x.ids[max(0, len(x.ids)-1):]
	for i := range inside {
		if own := &inside[i]; own.event.Group == "" || own.event.Group == group {
			x.learn(own)
		}
	}
	x.lines = append(x.lines, inside...)
	return x
}

// learn takes from a line what it says of the node itself.
func (x *excerpt) learn(own *line) {
	if own.stage > 0 && strings.Contains(own.text, ".") {
		x.version = own.text
	} else if own.stage > 0 && !own.id.IsZero() {
		x.ids = append(x.ids, own.id)
	}
	x.own = sentinel.Addr{Host: cmp.Or(own.own.Host, x.own.Host), Port: cmp.Or(own.own.Port, x.own.Port)}
	if value, ok := strings.CutPrefix(own.event.Detail, "quorum "); ok && own.context {
		x.quorum = parseAddr(":" + value).Port
	} else if own.quorum > 0 && (own.context || x.quorum == 0) {
		x.quorum = own.quorum
	}
}

// remember keeps an older line for as long as what it says holds.
func (x *excerpt) remember(own line) {
	e := &own.event
	forget := func(gone func(old *sentinel.Event) bool) {
		x.lines = slices.DeleteFunc(x.lines, func(old line) bool { return gone(&old.event) })
	}
	judged := func(old *sentinel.Event) bool {
		return old.Kind == sentinel.SDown || old.Kind == sentinel.ODown || old.Kind == sentinel.Tilt
	}
	if own.stage > 0 {
		x.own.Host = "" // it may have moved
		forget(judged)
	}
	x.learn(&own)
	x.role, x.master = cmp.Or(own.role, x.role), cmp.Or(own.event.Master, x.master)
	switch e.Kind {
	case sentinel.SwitchMaster:
		x.master = e.Subject.Addr
		forget(func(old *sentinel.Event) bool {
			return old.Subject.Role != sentinel.Peer && old.Kind != sentinel.OptionSet
		})
	case sentinel.ResetMaster, sentinel.Unmonitor:
		forget(func(old *sentinel.Event) bool { return old.Kind != sentinel.OptionSet })
	case sentinel.SDownOver, sentinel.TiltOver:
		forget(func(old *sentinel.Event) bool { return judged(old) && old.Subject == e.Subject })
	case sentinel.ODownOver:
		forget(func(old *sentinel.Event) bool { return old.Kind == sentinel.ODown })
	case sentinel.NewPeer:
		forget(func(old *sentinel.Event) bool {
			return old.Subject.Addr == e.Subject.Addr || !e.Subject.ID.IsZero() && old.Subject.ID == e.Subject.ID
		})
		fallthrough
	case sentinel.Monitor, sentinel.NewReplica, sentinel.SDown, sentinel.ODown, sentinel.Tilt, sentinel.OptionSet:
		x.lines = append(x.lines, own)
	default:
		if own.kind == follows || own.kind == record.BecameReplica {
			x.master = own.addr
		}
	}
}

func (l *Logs) cutAtMostLines(all []*excerpt) {
	var times []millis
	for _, x := range all {
		for i := range x.lines {
			times = append(times, x.lines[i].common)
		}
	}
	if len(times) <= mostLines {
		return
	}
	slices.Sort(times)
	end := times[mostLines]
	l.warn("The incident has too many lines, and is told only up to %s. For the rest, use --from.", end.time().Format("15:04:05"))
	for _, x := range all {
		x.lines = slices.DeleteFunc(x.lines, func(own line) bool { return own.common > end })
	}
}

// keepVotesOf drops the lines that name no group and are about another. An epoch's votes are for the group
// in which some log shows it begun, or else for the one that their sentinel last had trouble with.
func (x *excerpt) keepVotesOf(group string, all []*excerpt) {
	ours := map[int64]bool{}
	for _, other := range all {
		var epoch int64
		for i := range other.lines {
			if own := &other.lines[i]; own.event.Kind == sentinel.NewEpoch {
				epoch = own.number
			} else if own.event.Kind == sentinel.TryFailover {
				ours[epoch] = ours[epoch] || own.event.Group == group
			}
		}
	}
	x.lines = slices.DeleteFunc(x.lines, func(own line) bool {
		isOurs, known := ours[own.number]
		switch own.event.Kind {
		case sentinel.VoteForLeader, sentinel.PeerVoted:
			return known && !isOurs || !known && own.lastGroup != group
		case sentinel.FailoverDelayed:
			return own.lastGroup != group
		default:
			return false
		}
	})
}

func isMasked(host string) bool {
	host = strings.ToLower(host)
	return strings.ContainsAny(host, "*<#?") || strings.Contains(host, "xx") || strings.Contains(host, "redacted") || slices.Contains(strings.Split(host, "."), "x")
}

// tellMaskedApart gives each master in turn its own address, if the log writes one for them all.
func (x *excerpt) tellMaskedApart() (masked bool) {
	if !slices.ContainsFunc(x.lines, func(own line) bool {
		e := &own.event
		return e.Subject.Addr == e.Master && (e.Kind == sentinel.SwitchMaster || e.Subject.Role == sentinel.Replica && isMasked(e.Master.Host))
	}) {
		return false
	}
	marks := ""
	for i := range x.lines {
		e := &x.lines[i].event
		alike := e.Subject.Addr == e.Master && e.Master.Host != ""
		if e.Master.Host != "" {
			e.Master.Host += marks
		}
		switch kind := string(e.Kind); {
		case e.Kind == sentinel.SwitchMaster:
			marks += "'"
			e.Subject.Addr.Host += marks
		case !alike:
		case e.Subject.Role == sentinel.Master:
			e.Subject.Addr = e.Master
		case e.Kind == sentinel.SelectedReplica || e.Kind == sentinel.PromotedReplica || strings.HasPrefix(kind, "+failover-state"):
			e.Subject.Addr.Host += marks + "'"
		case e.Kind == sentinel.ConvertToReplica && marks != "":
			e.Subject.Addr.Host += marks[1:]
		case e.Subject.Role == sentinel.Replica:
			x.lines[i].message = message{}
		}
	}
	return true
}

// dropEchoes drops what one sentinel cannot have logged twice, and gives the first such line.
func (x *excerpt) dropEchoes() (first *line) {
	said := map[sentinel.Event]bool{}
	for i := range x.lines {
		own := &x.lines[i]
		e := own.event
		switch e.Epoch = own.number; e.Kind {
		case sentinel.NewEpoch, sentinel.SwitchMaster, sentinel.SDown:
			if e.Kind == sentinel.SDown && e.Subject.Role != sentinel.Master {
				continue
			} else if said[e] {
				first, own.message = cmp.Or(first, own), message{}
			} else if e.Kind == sentinel.SwitchMaster {
				clear(said)
			}
			said[e] = true
		case sentinel.SDownOver, sentinel.Monitor, sentinel.ResetMaster:
			clear(said)
		default:
			if own.stage > 0 {
				clear(said)
			}
		}
	}
	return first
}
