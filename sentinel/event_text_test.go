package sentinel_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sentinel"
)

// sampleEvents has every kind of event, about every kind of subject that it can have.
func sampleEvents() (events []*sentinel.Event) {
	master, other, id := sentinel.Addr{Host: "10.0.0.1", Port: 6379}, sentinel.Addr{Host: "redis-1.example", Port: 7000}, sentinel.ID{1, 2, 19: 0xff}
	for _, kind := range sentinel.EventKinds {
		e := sentinel.Event{Kind: kind, Group: "shard.1", Master: master, Subject: sentinel.Instance{Role: sentinel.Master, Addr: master}}
		switch kind {
		case sentinel.Tilt, sentinel.TiltOver:
			e = sentinel.Event{Kind: kind}
		case sentinel.NewEpoch:
			e = sentinel.Event{Kind: kind, Epoch: 1 << 40}
		case sentinel.VoteForLeader:
			e = sentinel.Event{Kind: kind, Epoch: 7, Subject: sentinel.Instance{Role: sentinel.Peer, ID: id}}
		case sentinel.SwitchMaster:
			e.Subject.Addr = other
		case sentinel.Monitor:
			e.Why = &sentinel.Reason{Quorum: 2}
		case sentinel.ODown:
			e.Why = &sentinel.Reason{Agreeing: 3, Quorum: 2}
		case sentinel.OptionSet:
			e.Detail = "quorum 3"
		default:
			replica, peer := e, e
			replica.Subject, peer.Subject = sentinel.Instance{Role: sentinel.Replica, Addr: other}, sentinel.Instance{Role: sentinel.Peer, Addr: other, ID: id}
			events = append(events, &replica, &peer)
		}
		events = append(events, &e)
	}
	return events
}

func TestAnEventIsReadBackFromItsLine(t *testing.T) {
	for _, want := range sampleEvents() {
		if got, ok := sentinel.ParseEvent(want.Line()); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v; want %+v", want.Line(), got, ok, want)
		}
	}
}

func TestOtherLinesAreNoEvents(t *testing.T) {
	for _, line := range []string{
		"", " ", "+sdown", "+sdown master mymaster 10.0.0.1", "+sdown slave a:1 a 1 at mymaster b 2", "+new-epoch one", "+vote-for-leader s1 1",
		"+odown master mymaster 10.0.0.1 6379", "Sentinel ID is 4d43", "voted-for master m a 1", "next-failover-delay master m a 1",
	} {
		if e, ok := sentinel.ParseEvent(line); ok {
			t.Errorf("%q gives %+v", line, e)
		}
	}
}

func FuzzParseEvent(f *testing.F) {
	for _, e := range sampleEvents() {
		f.Add(e.Line())
	}
	f.Fuzz(func(t *testing.T, line string) {
		e, ok := sentinel.ParseEvent(line)
		if !ok {
			return
		}
		if again, ok := sentinel.ParseEvent(e.Line()); !ok || !reflect.DeepEqual(again, e) || !strings.HasPrefix(line, string(e.Kind)) {
			t.Errorf("%q gives %+v, whose line gives %+v", line, e, again)
		}
	})
}
