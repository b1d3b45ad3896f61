package logs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
)

// shownOptions are those of +set whose value is a number, and so no password.
var shownOptions = []string{"quorum", "down-after-milliseconds", "failover-timeout", "parallel-syncs", "master-reboot-down-after-period"}

// namedOptions are those of +set of which only the name is kept.
var namedOptions = []string{"auth-pass", "auth-user"}

// readEvent reads an event whose line may be cut short or masked. What is missing stays empty.
func (m *message) readEvent(kind sentinel.EventKind, words []string) {
	word := func(i int) string { return words[min(i, len(words)-1)] }
	words = append(words, "")
	switch m.event.Kind = kind; kind {
	case sentinel.FailoverDelayed, sentinel.NewEpoch, sentinel.Tilt, sentinel.TiltOver:
	case sentinel.VoteForLeader:
		m.event.Subject = peerNamed(word(1))
	case sentinel.PeerVoted:
		if m.event.Subject, m.candidate = peerNamed(word(0)), parseID(word(3)); len(word(0)) < 6 || len(word(3)) < 6 {
			*m = message{}
		}
	case sentinel.SwitchMaster:
		if m.readSubject(words); m.event.Subject.Addr.Host == "" {
			*m = message{}
		}
	default:
		role := strings.NewReplacer("primary", "master", "replica", "slave").Replace(word(1))
		if !slices.Contains([]string{"master", "slave", "sentinel"}, role) || word(2) == "" || role == "master" && word(3) == "" {
			*m = message{}
			return
		}
		words[1] = role
		m.readSubject(words)
		switch subject := &m.event.Subject; {
		case subject.Role == sentinel.Peer:
			subject.ID = peerNamed(word(2)).ID
		case subject.Role == sentinel.Replica && word(5) == "" && strings.Contains(word(2), ":"):
			subject.Addr = parseAddr(word(2))
		}
		if role != "master" && word(7) == "" { // the line ends within the group's name, or before
			m.event.Group = ""
		}
	}
}

func (m *message) readSubject(words []string) {
	e, _ := sentinel.ParseEvent(strings.TrimSpace(strings.Join(words, " ")))
	if e.Why != nil {
		m.agreeing, m.quorum = e.Why.Agreeing, e.Why.Quorum
	}
	detail := strings.Fields(e.Detail)
	if e.Why, e.Detail = nil, ""; len(detail) >= 2 && e.Kind == sentinel.OptionSet && slices.Contains(shownOptions, strings.ToLower(detail[0])) {
		if value, err := strconv.Atoi(detail[1]); err == nil {
			e.Detail = strings.ToLower(detail[0]) + " " + strconv.Itoa(value)
		}
	} else if len(detail) >= 1 && e.Kind == sentinel.OptionSet && slices.Contains(namedOptions, strings.ToLower(detail[0])) {
		e.Detail = strings.ToLower(detail[0])
	} else if len(detail) >= 5 && (e.Kind == sentinel.RoleChange || e.Kind == sentinel.RoleMismatch) && (detail[4] == "master" || detail[4] == "slave") {
		e.Detail = "new reported role is " + detail[4]
	}
	e.Master.Host, e.Subject.Addr.Host = strings.Trim(hostOf(e.Master.Host), "[]"), strings.Trim(hostOf(e.Subject.Addr.Host), "[]")
	m.event = *e
}

// peerNamed reads a sentinel's name: its id or, in Redis 3.0, its address.
func peerNamed(name string) sentinel.Instance {
	if strings.Contains(name, ":") {
		return sentinel.Instance{Role: sentinel.Peer, Addr: parseAddr(name)}
	}
	return sentinel.Instance{Role: sentinel.Peer, ID: parseID(name)}
}
