package lab

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/sentinel"
)

// allStarted is how long before time 0 the last server starts, at the latest.
const allStarted = 15 * time.Second

// lateTicks is how many times MaxDelay a library's tick may be late. Libraries take turns on a core.
const lateTicks = 5

func (m *member) runsProgram() bool { return m.Client != nil && writer.IsProgram(m.Client.Kind) }

// priority keeps a JVM, which loads classes for tenths of a second at a time, from holding up the rest.
func (m *member) priority() sandbox.Priority {
	if m.Client != nil && writer.StartUp(m.Client.Kind) > time.Second {
		return sandbox.Library
	}
	return sandbox.Player
}

// startPrograms gives real libraries the whole warm-up to load.
func (c *cluster) startPrograms() {
	for _, m := range c.members {
		if m.runsProgram() && !m.Absent && (!c.Scenario.ColdStart || writer.StartUp(m.Client.Kind) > 0) {
			c.at(-Warmup-c.slowStart()+c.StartUp/staggerShare, func() { c.start(m) })
		}
	}
}

// firstConnectionMatters reports whether a simulated client, which connects for its first write, could
// take long over that. Otherwise a real library keeps the connection that it made in the warm-up.
func (c *cluster) firstConnectionMatters() bool {
	firstStep, found := c.schedule.Next()
	return c.paths.Slowest() > time.Millisecond || found && firstStep < time.Second/2
}

func (c *cluster) checkPrograms() error {
	for _, m := range c.members {
		if m.runsProgram() && m.process != nil && !m.process.reported && !c.Scenario.ColdStart {
			return fmt.Errorf("%s: the real %s was not ready at time 0. Either it cannot connect to the cluster, or the machine is busy: try a lower --at-once", m.Name, m.Client.Kind)
		}
	}
	return nil
}

// noteWrite sees where a write goes, since most libraries do not tell.
func (c *cluster) noteWrite(from, to int, packet []byte) {
	if c.plan.Nodes[from].Client == nil {
		return
	}
	if key := writer.KeyIn(packet); key != "" {
		c.sentTo[key] = to
	}
}

func (c *cluster) readClient(m *member, p *process, at time.Duration, report writer.Report) {
	if report.Key != "" {
		m.ledger.note(at, report.Key, c.acknowledgedBy(report))
	}
	if p.reported = true; m.runsProgram() && p.pausedTo == 0 {
		c.run.WorstDelay = max(c.run.WorstDelay, report.Late/lateTicks)
	}
	if report.Error == "" && m.process == p {
		m.ledger.expect(report.NextDue.Sub(c.zero))
	}
}

// acknowledgedBy names a node, or is empty if the write failed.
func (c *cluster) acknowledgedBy(report writer.Report) (node string) {
	switch addr, err := netip.ParseAddrPort(report.Server); {
	case report.Error != "":
	case err == nil:
		node = c.names.Name(sentinel.Addr{Host: addr.Addr().String()})
	case report.Server != "":
		node, _, _ = strings.Cut(report.Server, ":")
	default:
		c.network.Change(func() { node = c.plan.Nodes[c.sentTo[report.Key]].Name })
	}
	return node
}
