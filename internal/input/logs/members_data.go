package logs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// How surely a data node's log is that of an address. A log names its own only in an order, from Redis 6.2 on.
const (
	byElimination = 1 + iota // it is a replica, and so is the address
	byRole                   // both are the first master
	byOrder                  // it followed a master as the address was told to
	byName                   // the file or label names the host, or only the address has its port
	byPromotion
	byOwnWord
)

// matchDataNodes gives the data nodes' logs to addresses, the surest first.
func (r *roster) matchDataNodes(onlyGroup bool) {
	var logs []*excerpt
	hasSentinels := len(r.members) > 0
	for _, x := range r.excerpts {
		if !x.sentinel && (!hasSentinels || onlyGroup || r.concerns(x)) {
			logs = append(logs, x)
		}
	}
	for _, x := range logs {
		for _, addr := range x.addressesNamed() {
			if !hasSentinels {
				r.dataNode(addr)
			}
		}
	}
	r.master = r.firstMaster(logs)
	type match struct {
		log    *excerpt
		member *member
		fit    int
	}
	var matches, made []match
	for _, x := range logs {
		for _, m := range r.members {
			if fit := r.fit(x, m); fit > 0 {
				matches = append(matches, match{x, m, fit})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return b.fit - a.fit })
	for i, one := range matches {
		if one.log.member != nil || one.log.log == nil {
			continue
		} else if first := one.member.excerpt; first != nil {
			if one.fit > byElimination {
				first.takeOver(one.log)
			}
			continue
		}
		one.member.Guessed = slices.ContainsFunc(matches, func(other match) bool {
			rival := other.log == one.log && (other.member.excerpt == nil || other.member.Guessed) || other.member == one.member && other.log.member == nil
			return other != matches[i] && other.fit >= one.fit && rival
		})
		one.member.wrote(one.log)
		made = append(made, one)
	}
	for _, one := range made {
		one.member.Guessed = one.member.Guessed || r.couldBeAnother(one.log, one.fit) || one.fit < byOwnWord && one.log.couldBeClockStep()
	}
	for _, x := range logs {
		if x.member == nil && slices.ContainsFunc(x.lines, func(own line) bool { return own.kind != "" }) {
			r.add(false).wrote(x)
			x.member.Addr = x.own
		}
		if x.member != nil && x.own.Host != "" && r.data[x.own] == nil {
			r.data[x.own] = x.member // its IP address, where the sentinels use its name
		}
	}
}

// couldBeAnother reports whether a replica's log could be that of one whose log seems to be missing. An order
// at the right time does not rule that out: the clock may be wrong, the order late, and another order in no log.
func (r *roster) couldBeAnother(x *excerpt, fit int) bool {
	if x.firstRole() == 'M' || fit != byElimination && fit != byOrder && fit != byPromotion {
		return false
	} else if fit == byElimination && !r.isSubject(x.member, sentinel.NewReplica) {
		return true // no sentinel has listed the replicas, so there may be more
	}
	return slices.ContainsFunc(r.members, func(m *member) bool {
		return !m.sentinel && m.excerpt == nil && m != r.master && !r.excludes(x, m) &&
			(fit != byPromotion || r.isSubject(m, sentinel.StateWaitPromotion, sentinel.SwitchMaster))
	})
}

// couldBeClockStep reports whether a log may be the rest of the one before it in the file, after its clock was set back.
func (x *excerpt) couldBeClockStep() bool {
	return x.parts[0].goesBack && x.parts[0].pid > lowPID
}

// isSubject reports whether any sentinel has logged an event of these kinds about a data node.
func (r *roster) isSubject(m *member, kinds ...sentinel.EventKind) bool {
	return r.anyLine(func(own line) bool { return own.event.Subject.Addr == m.Addr && slices.Contains(kinds, own.event.Kind) })
}

func (r *roster) anyLine(matches func(line) bool) bool {
	return slices.ContainsFunc(r.excerpts, func(x *excerpt) bool { return slices.ContainsFunc(x.lines, matches) })
}

// takeOver adds the log of a process that ran wholly before or after, such as a pod's previous container.
// That log is then empty.
func (x *excerpt) takeOver(other *excerpt) {
	early, late := x, other
	if other.parts[0].first < x.parts[0].first {
		early, late = other, x
	}
	if early.end().last > late.parts[0].first || !late.parts[0].starts {
		return
	}
	x.log = &log{parts: slices.Concat(early.parts, late.parts), shifts: x.shifts}
	x.lines, x.role, x.master = slices.Concat(early.lines, late.lines), early.role, early.master
	*other = excerpt{}
}

// concerns reports whether a data node's log has any address of the group.
func (r *roster) concerns(x *excerpt) bool {
	return r.data[x.own] != nil || slices.ContainsFunc(x.addressesNamed(), func(addr sentinel.Addr) bool { return r.data[addr] != nil })
}

// addressesNamed gives those of the masters and replicas of a data node.
func (x *excerpt) addressesNamed() (all []sentinel.Addr) {
	if x.master.Host != "" {
		all = append(all, x.master)
	}
	for i := range x.lines {
		if addr := x.lines[i].addr; addr.Host != "" && !slices.Contains(all, addr) {
			all = append(all, addr)
		}
	}
	return all
}

// firstMaster is the one that the first sign of trouble speaks of, or else that any line does.
func (r *roster) firstMaster(dataLogs []*excerpt) *member {
	var first *line
	rank := func(own *line) int { return min(1, int(signOf(&own.message))) }
	for _, x := range r.excerpts {
		for i := range x.lines {
			own := &x.lines[i]
			if x.sentinel && !own.context && r.data[own.event.Master] != nil && (first == nil || cmp.Or(rank(own)-rank(first), int(first.common-own.common)) > 0) {
				first = own
			}
		}
	}
	if first != nil {
		return r.data[first.event.Master]
	}
	for _, x := range r.excerpts {
		if x.master.Host != "" && (x.sentinel || x.role == 'S' && slices.Contains(dataLogs, x)) {
			return r.dataNode(x.master)
		}
	}
	for _, x := range dataLogs {
		if i := slices.IndexFunc(x.lines, func(own line) bool { return own.kind == follows }); i >= 0 && x.firstRole() != 'M' {
			return r.dataNode(x.lines[i].addr)
		}
	}
	return r.add(false)
}

// firstRole is M or S, or 0 if the log does not show it.
func (x *excerpt) firstRole() byte {
	role := x.role
	for i := 0; role != 'M' && role != 'S' && i < len(x.lines); i++ {
		if role = x.lines[i].role; x.lines[i].kind == record.LinkDown || x.lines[i].kind == record.BecameMaster || x.lines[i].kind == follows {
			role = 'S' // it writes M from the moment that it lets go of its master
		}
	}
	if role == 'C' {
		return 0
	}
	return role
}

// alwaysHadMaster reports whether a log begins with the loss of a master, and shows no promotion or
// start after that. +convert-to-slave is sent only to a master, so it was not sent to this node.
func (x *excerpt) alwaysHadMaster() bool {
	first := slices.IndexFunc(x.lines, func(own line) bool { return own.kind != "" })
	return first >= 0 && x.lines[first].kind == record.LinkDown &&
		!slices.ContainsFunc(x.lines, func(own line) bool { return own.kind == record.BecameMaster || own.kind == record.Started })
}

func (x *excerpt) hasPortOf(m *member) bool {
	return !m.sentinel && x.own.Port != 0 && m.Addr.Port == x.own.Port
}

// excludes reports whether a log names a member as another node, or has the port of another.
func (r *roster) excludes(x *excerpt, m *member) bool {
	return slices.Contains(x.addressesNamed(), m.Addr) || !x.hasPortOf(m) && slices.ContainsFunc(r.members, x.hasPortOf)
}

func (r *roster) fit(x *excerpt, m *member) int {
	switch {
	case m.sentinel:
		return 0
	case x.own.Host != "" && r.data[x.own] != nil:
		if r.data[x.own] == m {
			return byOwnWord
		}
		return 0
	case m == r.master && x.firstRole() == 'M' && slices.ContainsFunc(x.lines, func(own line) bool { return own.addr == m.Addr && own.text == record.Operator }):
		return byRole // a planned failover makes it a replica of itself
	case r.excludes(x, m):
		return 0
	case r.obeys(x, m, record.BecameMaster, sentinel.StateWaitPromotion, sentinel.PromotedReplica),
		r.obeys(x, m, record.BecameMaster, sentinel.SwitchMaster) && !r.isSubject(m, sentinel.PromotedReplica): // a switch can come much later
		return byPromotion
	case x.isNamedAfter(m.Addr), x.hasPortOf(m) && !slices.ContainsFunc(r.members, func(o *member) bool { return o != m && x.hasPortOf(o) }):
		return byName
	case r.obeys(x, m, record.BecameReplica, sentinel.ReconfSent, sentinel.FixReplicaConfig),
		!x.alwaysHadMaster() && r.obeys(x, m, record.BecameReplica, sentinel.ConvertToReplica):
		return byOrder
	case m == r.master && (x.firstRole() == 'M' || x.firstRole() == 0 && m.Addr.Host == ""):
		return byRole
	case m != r.master && x.firstRole() != 'M' && r.listed(m):
		return byElimination
	}
	return 0
}

// obeys reports whether a log has a change of role at about the time of an order to a member.
func (r *roster) obeys(x *excerpt, m *member, change record.EntryKind, orders ...sentinel.EventKind) bool {
	var changes []*line
	for i := range x.lines {
		if x.lines[i].kind == change && x.lines[i].text != record.Operator {
			changes = append(changes, &x.lines[i])
		}
	}
	for _, other := range r.excerpts {
		for i := 0; other.sentinel && changes != nil && i < len(other.lines); i++ {
			if own := &other.lines[i]; own.event.Subject.Addr == m.Addr && slices.Contains(orders, own.event.Kind) &&
				slices.ContainsFunc(changes, own.couldCause) {
				return true
			}
		}
	}
	return false
}

// couldCause reports whether an order could have led to a change of role. A failover's order names the
// old master, which it never tells a replica to follow.
func (l *line) couldCause(change *line) bool {
	return (change.common-l.common).abs() <= sameMoment && (l.event.Kind != sentinel.ReconfSent || change.addr != l.event.Master)
}

// listed reports whether a sentinel or a master lists a member among the replicas. It is then more than the subject of an event.
func (r *roster) listed(m *member) bool {
	return r.isSubject(m, sentinel.NewReplica) ||
		m.Addr.Host != "" && r.anyLine(func(own line) bool { return own.addr == m.Addr && own.kind != follows })
}

// isNamedAfter reports whether a log's path or label has an IP address, or the first word of a host's name.
func (x *excerpt) isNamedAfter(addr sentinel.Addr) bool {
	host := addr.Host
	if host == "" {
		return false
	} else if host[0] > '9' {
		host, _, _ = strings.Cut(host, ".")
	}
	for _, name := range []string{x.end().label, filepath.ToSlash(x.end().name)} {
		before, after, found := strings.Cut(name, host)
		if found && strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz0123456789-") == before && strings.TrimLeft(after, "0123456789-") == after && len(host) > len("redis") {
			return true
		}
	}
	return false
}
