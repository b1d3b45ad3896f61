package sentinel

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Line is the event as Redis logs it, after the mark of its level.
func (e *Event) Line() string {
	if e.Kind.Published() {
		return string(e.Kind) + " " + e.Text()
	}
	return e.Text()
}

// Text is what follows the event's name in Redis's log, and what is published. For the kinds that
// are not published it is the whole line.
func (e *Event) Text() string {
	switch e.Kind {
	case Tilt:
		return "#tilt mode entered"
	case TiltOver:
		return "#tilt mode exited"
	case NewEpoch:
		return fmt.Sprint(e.Epoch)
	case VoteForLeader:
		return fmt.Sprintf("%s %d", e.Subject.ID, e.Epoch)
	case PeerVoted:
		return fmt.Sprintf("%s voted for %s %d", e.Subject.ID, e.Why.Candidate, e.Epoch)
	case FailoverDelayed:
		return "Next failover delay: I will not start a failover before " + e.Why.RetryAt.ctime()
	case SwitchMaster:
		return fmt.Sprintf("%s %s %s", e.Group, e.Master.words(), e.Subject.Addr.words())
	case Monitor:
		return fmt.Sprintf("%s quorum %d", e.subjectText(), e.Why.Quorum)
	case ODown:
		return fmt.Sprintf("%s #quorum %d/%d", e.subjectText(), e.Why.Agreeing, e.Why.Quorum)
	}
	if e.Detail != "" {
		return e.subjectText() + " " + e.Detail
	}
	return e.subjectText()
}

func (e *Event) subjectText() string {
	subject := e.Subject
	if subject.Role == Master {
		return fmt.Sprintf("master %s %s", e.Group, subject.Addr.words())
	}
	name := subject.Addr.String()
	if subject.Role == Peer {
		name = subject.ID.String()
	}
	return fmt.Sprintf("%s %s %s @ %s %s", subject.Role, name, subject.Addr.words(), e.Group, e.Master.words())
}

func (a Addr) words() string { return fmt.Sprintf("%s %d", a.Host, a.Port) }

func (m Millis) ctime() string { return time.UnixMilli(int64(m)).UTC().Format(time.ANSIC) }

// ParseEvent reads a published event as Line writes it. Of the fields it fills those that the line holds.
func ParseEvent(line string) (*Event, bool) {
	kind, rest, _ := strings.Cut(line, " ")
	e := &Event{Kind: EventKind(kind)}
	// word takes the next word. What is missing or misspelled shows when the line is written again.
	word := func() (first string) {
		first, rest, _ = strings.Cut(rest, " ")
		return first
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return n
	}
	addr := func() Addr { return Addr{word(), number(word())} }
	switch e.Kind {
	case "":
		return nil, false
	case Tilt, TiltOver:
	case VoteForLeader:
		e.Subject.Role = Peer
		e.Subject.ID, _ = ParseID(word())
		fallthrough
	case NewEpoch:
		e.Epoch, _ = strconv.ParseInt(word(), 10, 64)
	case SwitchMaster:
		e.Group, e.Master, e.Subject = word(), addr(), Instance{Role: Master, Addr: addr()}
	default:
		role, name, at := word(), word(), addr()
		if e.Group, e.Master, e.Subject = name, at, (Instance{Role: Master, Addr: at}); role != Master.String() {
			e.Subject.Role, _, e.Group, e.Master = Replica, word(), word(), addr()
		}
		if role == Peer.String() {
			e.Subject.Role = Peer
			e.Subject.ID, _ = ParseID(name)
		}
		switch agreeing, quorum, _ := strings.Cut(strings.TrimPrefix(rest, "#quorum "), "/"); e.Kind {
		case Monitor:
			e.Why = &Reason{Quorum: number(strings.TrimPrefix(rest, "quorum "))}
		case ODown:
			e.Why = &Reason{Agreeing: number(agreeing), Quorum: number(quorum)}
		default:
			e.Detail = rest
		}
		// A replica keeps the name that it was found by, whatever its address becomes.
		if e.Subject.Role == Replica {
			line = strings.Replace(line, " "+name+" ", " "+at.String()+" ", 1)
		}
	}
	return e, e.Kind.Published() && e.Line() == line
}

// MarshalText writes an address as String does.
func (a Addr) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (a *Addr) UnmarshalText(text []byte) (err error) {
	colon := bytes.LastIndexByte(text, ':')
	a.Host = string(text[:max(colon, 0)])
	a.Port, err = strconv.Atoi(string(text[colon+1:]))
	return err
}

// MarshalText writes an id as String does.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (id *ID) UnmarshalText(text []byte) error {
	var ok bool
	if *id, ok = ParseID(string(text)); !ok && string(text) != "*" {
		return errors.New("an id has 40 hex digits")
	}
	return nil
}
