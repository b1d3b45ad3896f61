package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// The limits of a run on real servers.
const (
	MaxNodes      = 64
	MaxDuration   = time.Hour
	maxWritten    = 64 << 20              // bytes of one client, which each data node holds in memory
	minWriteEvery = 10 * time.Millisecond // a real timer is up to a millisecond late
	maxLookup     = 29 * time.Second      // the C library waits 30 s at most
)

// Stageable tells why real servers cannot run a plan, if they cannot.
func Stageable(plan *scenarios.Plan) error {
	s := plan.Scenario
	var reasons []string
	refuse := func(where string, err error) {
		if err != nil {
			reasons = append(reasons, where+": "+err.Error())
		}
	}
	if len(plan.Nodes) > MaxNodes {
		return fmt.Errorf("%s has %d nodes, and real servers are run for %d at most", s.Name, len(plan.Nodes), MaxNodes)
	}
	if len(s.Workloads) > 0 {
		return fmt.Errorf("%s cannot be staged on real servers: it has workloads, and verify runs no pods or containers; "+
			"docs/kubernetes.md tells how the presets were compared with the charts' real scripts", s.Name)
	}
	if s.Duration > MaxDuration {
		refuse("duration", fmt.Errorf("runs take real time, and may last %s at most", scenarios.FormatDuration(MaxDuration)))
	}
	if s.DNS != nil {
		refuse("dns", checkDNS(s.DNS))
	}
	for i := range plan.Nodes {
		refuse(plan.Nodes[i].Name, checkNode(plan, &plan.Nodes[i]))
	}
	for i := range s.Steps {
		refuse(fmt.Sprintf("step %d (%s)", i+1, s.Steps[i].Describe()), checkStep(plan, &s.Steps[i]))
	}
	if len(reasons) == 0 {
		return nil
	}
	return fmt.Errorf("%s cannot be staged on real servers:\n  %s", s.Name, strings.Join(reasons, "\n  "))
}

var errDataSize = errors.New("data-size, load-rate and sync-rate cannot be imposed on a real server")

func checkNode(plan *scenarios.Plan, node *scenarios.Node) error {
	switch client := node.Client; {
	case client != nil && client.WriteEvery < minWriteEvery:
		return fmt.Errorf("a real client writes every %v at most", minWriteEvery)
	case client != nil && client.Pipeline > 1:
		return errors.New("a real client sends one write at a time, so pipeline must be 1")
	case client != nil && client.ValueSize*int64(plan.Scenario.Duration/client.WriteEvery+1) > maxWritten:
		return fmt.Errorf("a real client may write %s in a run at most", redistext.FormatSize(maxWritten))
	case client != nil:
		return writer.Check(node, usesTLS(plan))
	case node.Sentinel != nil && node.Sentinel.SaveTime != scenarios.DefaultSaveTime:
		return errors.New("save-time cannot be imposed on a real sentinel")
	case node.Data != nil && setsDataSize(node.Settings):
		return errDataSize
	}
	return nil
}

func setsDataSize(settings scenarios.Settings) bool {
	for name := range settings {
		if slices.Contains([]string{"data-size", "load-rate", "sync-rate"}, redistext.Canonical(name)) {
			return true
		}
	}
	return false
}

func checkDNS(dns *scenarios.DNS) error {
	for _, wait := range []*time.Duration{dns.Lookup, dns.FailedLookup} {
		if wait != nil && *wait > maxLookup {
			return fmt.Errorf("a real look-up can be made to take %v at most", maxLookup)
		}
	}
	return nil
}

func checkStep(plan *scenarios.Plan, step *scenarios.Step) error {
	appends := func(i int) bool { return plan.Nodes[i].Data != nil && plan.Nodes[i].Data.AppendOnly }
	switch {
	case step.Action == scenarios.FailDisk && slices.ContainsFunc(mayTouch(plan, step), appends):
		return errors.New("writes to an open append-only file cannot be made to fail")
	case setsDataSize(step.Boot.Set):
		return errDataSize
	case step.Action == scenarios.Command:
		return checkCommand(step.Command)
	}
	return checkDNS(&step.DNS)
}

// checkCommand keeps a scenario from making a server run a program.
func checkCommand(line string) error {
	words, _ := redistext.Split(line)
	if slices.ContainsFunc(words, func(word string) bool {
		return strings.EqualFold(word, "notification-script") || strings.EqualFold(word, "client-reconfig-script")
	}) {
		return errors.New("a real sentinel would run the script")
	}
	return nil
}

// mayTouch lists the nodes that a step could act on. A role could be anyone's.
func mayTouch(plan *scenarios.Plan, step *scenarios.Step) []int {
	if !slices.ContainsFunc(step.Targets, func(name string) bool { return plan.Members[name] == nil }) {
		return (&script.Resolver{Plan: plan}).Resolve(step, &record.Event{}).Nodes
	}
	all := make([]int, len(plan.Nodes))
	for i := range all {
		all[i] = i
	}
	return all
}

// mayJump reports whether a step could move the clock of a server.
func mayJump(plan *scenarios.Plan, node int) bool {
	return plan.Nodes[node].Client == nil && slices.ContainsFunc(plan.Scenario.Steps, func(step scenarios.Step) bool {
		return step.Action == scenarios.ClockJump && slices.Contains(mayTouch(plan, &step), node)
	})
}

// usesTLS reports whether the servers need certificates. Otherwise they may be built without TLS.
func usesTLS(plan *scenarios.Plan) bool {
	return slices.ContainsFunc(plan.Nodes, func(node scenarios.Node) bool {
		return node.Access() != nil && (node.Access().TLSPort > 0 || node.Access().TLSReplication)
	}) || slices.ContainsFunc(plan.Scenario.Steps, func(step scenarios.Step) bool {
		return strings.Contains(strings.ToLower(step.Describe()), "tls-") // in an edit or a CONFIG SET
	})
}

func needsRealServer(a *sentinel.Access) bool {
	return a.TLSPort > 0 || a.TLSReplication || a.ProtectedMode || a.IdleTimeout > 0 || len(a.Bind)+len(a.Users) > 0
}

func (l *Lab) checkOwnSentinels() error {
	for _, name := range l.OwnSentinels {
		i := slices.IndexFunc(l.plan.Nodes, func(node scenarios.Node) bool { return node.Name == name && node.Sentinel != nil })
		switch {
		case i < 0:
			return fmt.Errorf("--own-sentinels: the scenario has no sentinel %q", name)
		case needsRealServer(l.plan.Nodes[i].Access()):
			return fmt.Errorf("--own-sentinels: %s has TLS, bind, protected mode, ACL users or a timeout, which only a real server has", name)
		case mayJump(l.plan, i):
			return fmt.Errorf("--own-sentinels: a step may move the clock of %s, which can be done only to a real server", name)
		}
	}
	return nil
}
