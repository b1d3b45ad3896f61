package lab

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/tunnet"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// cluster is one run, inside its sandbox. One goroutine owns it, and the others post work to that.
type cluster struct {
	job
	Scenario *scenarios.Scenario
	plan     *scenarios.Plan
	zero     time.Time
	work     chan func()
	finished chan struct{} // closed once no more work is done
	over     bool
	failure  error

	network  *tunnet.Network
	paths    *script.Paths // changed only through network.Change
	names    *node.Names
	nowhere  []string // the hosts in the scenario that are no nodes
	resolver script.Resolver
	schedule *script.Schedule
	alarm    time.Duration // when fireSteps is next called
	looking  bool          // a look for the steps that wait is planned, or under way
	members  []*member
	groups   []groupWatch
	sentTo   map[string]int // the node that each key last went to; used only through network.Change

	run Run
}

// member is one node of the plan.
type member struct {
	*scenarios.Node
	index        int
	port         *tunnet.Port  // nil while its machine is off
	process      *process      // nil while none runs
	lastAnswered chan struct{} // closed once the operator's last command is
	disk
	identity
	ledger ledger
}

func runCluster(j job) error {
	scenario, err := scenarios.Parse("the scenario", j.ScenarioFile)
	if err != nil {
		return err
	}
	plan, err := scenario.Resolve()
	if err != nil {
		return err
	}
	if err := sandbox.Seal(resolverFiles); err != nil {
		return err
	}
	c, err := newCluster(j, plan)
	if err != nil || j.DryRun {
		return err
	}
	c.warmUp()
	c.at(0, c.begin)
	c.at(plan.Scenario.Duration, func() { c.over = true })
	for !c.over && c.failure == nil {
		(<-c.work)()
	}
	close(c.finished)
	if c.failure == nil {
		c.finish()
	}
	if c.failure != nil {
		return c.failure
	}
	return gob.NewEncoder(os.Stdout).Encode(c.run)
}

func newCluster(j job, plan *scenarios.Plan) (_ *cluster, err error) {
	c := &cluster{
		job: j, Scenario: plan.Scenario, plan: plan, sentTo: map[string]int{}, work: make(chan func(), 1<<12), finished: make(chan struct{}),
		paths: script.NewPaths(plan), names: node.NewNames(plan), schedule: script.NewSchedule(plan.Scenario.Steps),
		groups: slices.Repeat([]groupWatch{{leader: -1}}, len(plan.Groups)),
		run:    Run{Result: &record.Result{Scenario: plan.Scenario.Name, Server: j.Server.Name, Duration: plan.Scenario.Duration}},
	}
	c.names.Replace = c.leadNowhere
	c.resolver = script.Resolver{Plan: plan, Master: c.masterOf, Leader: func(group int) int { return c.groups[group].leader }}
	c.resolver.Fired = func() []record.FiredStep { return c.run.Result.Steps }
	c.paths.RecordIn(&record.History{Result: c.run.Result, Plan: plan})
	c.names.Reset()
	c.zero = time.Now().Add(time.Second + c.slowStart())
	if !plan.Scenario.ColdStart || j.StartUp > 0 {
		c.zero = c.zero.Add(Warmup)
	}
	if c.network, err = tunnet.New(c.route); err != nil {
		return nil, err
	}
	for i := range plan.Nodes {
		m := &member{Node: &plan.Nodes[i], index: i}
		m.dir, m.attempts = filepath.Join(sandbox.Scratch, fmt.Sprint("node", i)), map[string]int64{}
		c.members = append(c.members, m)
		c.install(m)
		if !m.Absent {
			c.powerOn(m)
		}
	}
	c.publishAddresses()
	c.must(errors.Join(unix.Mkfifo(gate, 0o600), writeCertificate()))
	return c, c.failure
}

// must ends the run with the first error.
func (c *cluster) must(err error) {
	if c.failure == nil {
		c.failure = err
	}
}

func (c *cluster) now() time.Duration { return time.Since(c.zero) }

// at does work at a time, and notes how late that was.
func (c *cluster) at(at time.Duration, work func()) {
	at = max(at, c.now())
	time.AfterFunc(at-c.now(), func() {
		c.work <- func() {
			c.run.WorstDelay = max(c.run.WorstDelay, c.now()-at)
			work()
		}
	})
}

func (c *cluster) after(wait time.Duration, work func()) { c.at(c.now()+wait, work) }

func (c *cluster) route(from, to int, packet []byte) (delay time.Duration, arrives bool) {
	quality := c.paths.Between(from, to)
	if c.paths.Cut(from, to) || c.now() >= 0 && rand.Float64() < quality.Loss {
		return 0, false
	}
	c.noteWrite(from, to, packet)
	return quality.Latency + rand.N(quality.Jitter+1), true
}

// warmUp starts the servers at random moments, so that at time 0 their timers are out of step.
func (c *cluster) warmUp() {
	for _, m := range c.members {
		if m.Client != nil || m.Absent || c.Scenario.ColdStart {
			continue
		}
		age := allStarted + rand.N(10*time.Second)
		if m.Data != nil && c.plan.Groups[m.Group].Master == m.index {
			age = Warmup - rand.N(time.Second)
		}
		c.at(-age-c.slowStart(), func() { c.start(m) })
	}
	c.startPrograms()
	// The rest take a moment to load, and then wait for time 0.
	const loadTime = 15 * time.Millisecond
	c.at(-time.Duration(len(c.members))*loadTime, func() {
		for _, m := range c.members {
			if (m.Client != nil || c.Scenario.ColdStart) && !m.Absent && m.process == nil {
				c.start(m)
			}
		}
	})
}

// begin is time 0.
func (c *cluster) begin() {
	c.must(openGate())
	c.must(c.checkPrograms())
	c.network.ForgetLateness()
	c.run.WorstDelay = c.now()
	if dns := c.Scenario.DNS; dns != nil {
		c.names.Configure(*dns)
	}
	for _, guest := range c.Guests {
		c.at(guest.At, func() { c.invite(guest) })
	}
	c.fireSteps()
}

// gate lets the servers of a cold start begin at time 0, although they take longer than that to load.
// It is a named pipe that they include in their config, and so wait on.
const gate = sandbox.Scratch + "/gate"

func openGate() error {
	pipe, err := os.OpenFile(gate, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(gate+".open", nil, 0o600), os.Rename(gate+".open", gate), pipe.Close())
}

const synLinearTimeouts = "/proc/sys/net/ipv4/tcp_syn_linear_timeouts"

// powerOn gives a machine that is off a fresh network stack.
func (c *cluster) powerOn(m *member) {
	if m.port != nil {
		return
	}
	port, err := c.network.Attach(m.index, netip.MustParseAddr(c.names.IP(m.index)))
	if err != nil {
		c.must(err)
		return
	}
	m.port = port
	c.must(errors.Join(port.Enter(c.tuneTCP), port.Enter(addOtherAddress)))
	if c.names.InUse() {
		c.must(port.Enter(c.serveDNS))
	}
}

func (c *cluster) tuneTCP() error {
	linear := 4
	if set := c.Scenario.Network.SynLinearTimeouts; set != nil {
		linear = *set
	}
	if _, err := os.Stat(synLinearTimeouts); err == nil {
		return os.WriteFile(synLinearTimeouts, fmt.Append(nil, linear), 0)
	}
	if linear != 0 {
		return errors.New("this kernel is older than 6.5, and repeats a SYN on another schedule; add --set network.tcp-syn-linear-timeouts=0")
	}
	return nil
}

func (c *cluster) powerOff(m *member) {
	if m.port != nil {
		c.network.Detach(m.port)
		m.port = nil
	}
}

// leadNowhere replaces a host that is no node's by an address or name of the lab's own, so that users'
// addresses are never dialled or looked up.
func (c *cluster) leadNowhere(text string) string {
	if !slices.Contains(c.nowhere, text) {
		c.nowhere = append(c.nowhere, text)
	}
	n := slices.Index(c.nowhere, text)
	if c.names.IsName(text) {
		return fmt.Sprintf("nowhere-%d.invalid", n)
	}
	return fmt.Sprintf("10.255.%d.%d", n/250, n%250+1)
}

// slowStart is how much earlier the servers start if twenty trips across the network take long, or
// if libraries need them for a rehearsal.
func (c *cluster) slowStart() time.Duration {
	return max(c.StartUp, 20*c.paths.Slowest()-4*time.Second)
}
