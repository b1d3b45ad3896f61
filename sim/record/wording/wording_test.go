package wording

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func TestEveryEventHasWordsWithOrWithoutItsReason(t *testing.T) {
	for _, kind := range append(slices.Clone(sentinel.EventKinds), sentinel.RoleChange, sentinel.RoleMismatch, sentinel.PeerVoted, sentinel.FailoverDelayed) {
		entry := &record.Entry{Node: "s1", Peer: "m1", Event: &sentinel.Event{Kind: kind, Epoch: 4}}
		short := InFull(entry, nil)
		entry.Event.Why = &sentinel.Reason{Agreeing: 2, Quorum: 2, Votes: 2, Voters: 3}
		if full := InFull(entry, &record.Directory{}); events[kind].words == "" || short != Words(entry) || !strings.HasPrefix(full, short) {
			t.Errorf("%s reads %q, and with its reason %q", kind, short, full)
		}
	}
}

func standardPlan(t *testing.T) *scenarios.Plan {
	plan, err := (&scenarios.Scenario{Duration: time.Minute}).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTheSameNewsFromOthersIsOneMoment(t *testing.T) {
	down := func(at time.Duration, node, peer string, role sentinel.Role) record.Entry {
		return record.Entry{At: at * time.Second, Node: node, Peer: peer, Event: &sentinel.Event{Kind: sentinel.SDown, Subject: sentinel.Instance{Role: role}}}
	}
	var got []string
	for _, m := range Moments(&record.History{Plan: standardPlan(t), Journal: []record.Entry{
		down(1, "s1", "m1", sentinel.Master), down(1, "s1", "r2", sentinel.Replica), down(2, "s2", "m1", sentinel.Master), down(2, "s3", "r1", sentinel.Master),
		down(3, "s1", "m1", sentinel.Master), down(7, "s2", "m1", sentinel.Master),
	}}, Major) {
		got = append(got, fmt.Sprint(m.At, m.Nodes, Words(m.Entry)))
	}
	if want := []string{"1s [s1 s2]marks m1 down", "2s [s3]marks r1 down", "3s [s1]marks m1 down", "7s [s2]marks m1 down"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestElectionsOfDifferentEpochsAreDifferentMoments(t *testing.T) {
	for _, kind := range []sentinel.EventKind{sentinel.TryFailover, sentinel.ElectedLeader} {
		moments := Moments(&record.History{Plan: standardPlan(t), Journal: []record.Entry{
			{Node: "s1", Event: &sentinel.Event{Kind: kind, Epoch: 1}},
			{Node: "s2", Event: &sentinel.Event{Kind: kind, Epoch: 2}, At: time.Second},
		}}, Major)
		if len(moments) != 2 {
			t.Errorf("%s in two epochs makes %d moments", kind, len(moments))
		}
	}
}
