package access

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

const (
	lookAt      = 5 * time.Second
	crashAt     = 6 * time.Second
	restartAt   = 70 * time.Second // time for five elections
	lookAgainAt = 100 * time.Second
)

// withTimings completes a drawn cluster.
func withTimings(c cluster) *scenarios.Scenario {
	s := (&scenarios.Scenario{Redis: c.Redis, Sentinel: c.Sentinel, Client: c.Client, Nodes: c.Nodes}).Clone()
	s.Name, s.Duration = "access", lookAgainAt+time.Second
	for _, set := range [][2]string{{"cluster.clients", "1"}, {"client.write-every", "500ms"}, {"sentinel.down-after-milliseconds", "3000"}, {"sentinel.failover-timeout", "6000"}} {
		if err := s.Set(set[0], set[1]); err != nil {
			panic(err)
		}
	}
	return s
}

// withCrash looks at every server, kills the master, and much later starts it again.
func withCrash(c cluster) *scenarios.Scenario {
	s := withTimings(c)
	s.Steps = []scenarios.Step{
		{At: lookAt, Action: scenarios.Command, Command: "ROLE", Targets: dataNodes},
		{At: lookAt, Action: scenarios.Command, Command: "SENTINEL MASTER mymaster", Targets: sentinels},
		{At: crashAt, Action: scenarios.Crash, Targets: []string{"m1"}},
		{At: restartAt, Action: scenarios.Restart, Targets: []string{"m1"}},
		{At: lookAgainAt, Action: scenarios.Command, Command: "ROLE", Targets: dataNodes},
	}
	return s
}

// outcome is what came of withCrash. It holds no times, which a loaded machine would bend.
type outcome struct {
	// Before the crash.
	Stays     bool   `yaml:"stays"`     // no other node has become master
	Writes    bool   `yaml:"writes"`    // the client's are taken
	InSync    string `yaml:"in-sync"`   // the replicas whose link is up
	Sentinels string `yaml:"sentinels"` // of each: its view of m1, and how many replicas and peers it knows
	// After it.
	Promoted  bool `yaml:"promoted"`
	FailsOver bool `yaml:"fails-over"` // the client's writes are taken again
	// After the restart, if it failed over: one master, and two replicas whose link is up.
	Redundant bool `yaml:"redundant,omitempty"`
}

func (o outcome) works() bool { return o.Stays && o.Writes && o.InSync == "r1 r2" }

func outcomeOf(r *record.Result) outcome {
	o := outcome{Stays: true}
	var inSync, views []string
	masters, linked := 0, 0
	for _, reply := range r.Replies {
		field := func(name string) string { return reply.Lines[slices.Index(reply.Lines, name)+1] }
		switch {
		case reply.At >= lookAgainAt && reply.Lines[0] == "master":
			masters++
		case reply.At >= lookAgainAt && slices.Contains(reply.Lines, "connected"):
			linked++
		case reply.At >= lookAgainAt:
		case slices.Contains(sentinels, reply.Node):
			view := map[bool]string{false: "up", true: "down"}[strings.Contains(field("flags"), "s_down")]
			views = append(views, fmt.Sprintf("%s %s+%s", view, field("num-slaves"), field("num-other-sentinels")))
		case (reply.Lines[0] == "master") != (reply.Node == "m1"):
			return outcome{} // the rest depends on when it happened
		case slices.Contains(reply.Lines, "connected"):
			inSync = append(inSync, reply.Node)
		}
	}
	o.InSync, o.Sentinels = strings.Join(inSync, " "), strings.Join(views, ", ")
	o.Promoted = slices.ContainsFunc(r.Events, func(e record.Event) bool { return e.Kind == sentinel.PromotedReplica && e.At < restartAt })
	for _, span := range r.Clients[0].Spans {
		if span.Fate != record.Failed && span.From < restartAt {
			o.Writes, o.FailsOver = o.Writes || span.Node == "m1", o.FailsOver || span.Node != "m1"
		}
	}
	o.Redundant = o.FailsOver && masters == 1 && linked == 2
	return o
}
