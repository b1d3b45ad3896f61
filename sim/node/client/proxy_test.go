package client_test

import (
	"slices"
	"testing"

	"github.com/sentsim/sentsim/sim/record"
)

func TestHAProxyNeedsRiseGoodChecks(t *testing.T) {
	for client, outage := range map[string][2]int64{"rise: 1": {5, 9}, "rise: 5": {13, 17}} {
		story{client: "kind: haproxy, " + client, steps: crash}.each(t, func(o outcome) {
			within(o, "the outage in seconds", int64(o.Outage/second), outage[0], outage[1])
			within(o, "lost", o.Writes.Lost, 0, 0)
		})
	}
}

func TestHAProxyKeepsConnectionsToANodeThatIsDown(t *testing.T) {
	story{client: "kind: haproxy, timeout: none", steps: freeze, duration: "50s"}.each(t, func(o outcome) {
		o.tells("acked m1, lost m1, failed closed, acked new")
	})
	story{client: "kind: haproxy, timeout: none, shutdown-sessions: yes", steps: freeze, duration: "50s"}.each(t, func(o outcome) {
		within(o, "lost", o.Writes.Lost, 0, 0)
		within(o, "the outage", o.Outage, 8*second, 16*second)
	})
}

// The old master comes back, and says that it is a master until it is demoted.
func TestSentinelsVotesKeepHAProxyOffAnOldMaster(t *testing.T) {
	const steps = crash + ", {at: 25s, restart: m1}, {at: 30s, every: 1s, command: CLIENT KILL TYPE normal, node: current-master}"
	for votes, loses := range map[string]bool{"0": true, "2": false} {
		client := "kind: haproxy, check-every: 1s, rise: 1, sentinel-votes: " + votes
		story{client: client, steps: steps}.each(t, func(o outcome) {
			if slices.ContainsFunc(o.Spans, func(s record.WriteSpan) bool { return s.Fate == record.Lost }) != loses {
				o.Errorf("with %s votes, %d writes are lost", votes, o.Writes.Lost)
			}
		})
	}
}
