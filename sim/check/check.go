// Package check judges runs. Expectations holds a finished result against its scenario's expect
// section. A Checker follows a simulated run and asserts the invariants I1 to I12, which are what
// Sentinel and replication really guarantee.
//
// The Checker shares no logic with the code that it judges. It keeps its own books from what it is
// told, and works out again what each decision should have been. It does work only when something
// changes, and always applies every invariant. Where real Redis breaks one too, for a reason that
// the run contains, it notes an exemption in place of a failure.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Invariant names one of the guarantees.
type Invariant struct {
	Name, Claim string
}

// OneMasterPerEpoch is the invariant from which a tie of config epochs is exempt.
const OneMasterPerEpoch = "I5"

var (
	oneVote     = Invariant{"I1", "a sentinel votes at most once in an epoch, and its vote epochs rise"}
	epochsRise  = Invariant{"I2", "the current epoch never falls, and no other epoch is above it"}
	enoughVotes = Invariant{"I3", "a leader has the votes of the quorum and of a majority"}
	oneLeader   = Invariant{"I4", "an epoch has at most one leader"}
	oneAddress  = Invariant{OneMasterPerEpoch, "equal config epochs name the same master"}
	newerConfig = Invariant{"I6", "a sentinel changes master only for a higher config epoch"}
	downFirst   = Invariant{"I7", "ODOWN needs SDOWN, and an unforced attempt needs ODOWN"}
	stillInTilt = Invariant{"I8", "a sentinel in TILT judges nothing and orders nothing"}
	bestReplica = Invariant{"I9", "the selected replica is eligible and ranks first"}
	retryDelay  = Invariant{"I10", "an unforced attempt comes twice failover-timeout after the last attempt or vote for another"}
	sameData    = Invariant{"I11", "data nodes with the same replication id and offset hold the same data"}
	keepsNodes  = Invariant{"I12", "a sentinel keeps every node that it knows across a switch, and across a restart"}
)

// Names is what the Checker may ask about addresses.
type Names interface {
	Owner(sentinel.Addr) int // the node that has the address or last had it; negative if none
	Resolves(host string) bool
}

// Sentinel is what the Checker may ask of a running sentinel, also in the middle of an event.
type Sentinel interface {
	ID() sentinel.ID
	CurrentEpoch() int64
	View() sentinel.View
	GroupOver(name string, old *sentinel.GroupView) sentinel.GroupView
}

// Checker checks one run at a time. In its methods, node is an index in Plan.Nodes and at is true
// time, which is negative during the warm-up.
type Checker struct {
	Exemptions []record.Exemption // each once

	plan     *scenarios.Plan
	names    Names
	monitors []monitor // by node; used for sentinels only
	looked   sentinel.GroupView
	groups   []group // the plan's, then those added by SENTINEL MONITOR
	groupOf  map[string]int
	grants   map[grant]int
	contents map[position]content
	settling settling
	failures []record.Failure
}

// group is what has been seen of one group, across all sentinels. Its strings are reasons for an
// exemption, and are empty while there is none.
type group struct {
	name       string
	elections  []election
	promotions []promotion
	claims     []claim

	doubtfulVotes string // why a vote may be given or counted twice, up to doubtfulEpoch
	doubtfulEpoch int64
	namesVary     string // why the text of an address may not say which node it is
	diverged      string // why data may differ within one stream
}

// New returns a Checker that is ready for a run of the plan.
func New(plan *scenarios.Plan, names Names) *Checker {
	c := &Checker{
		plan: plan, names: names, monitors: make([]monitor, len(plan.Nodes)), settling: newSettling(plan),
		groupOf: make(map[string]int, len(plan.Groups)), grants: map[grant]int{}, contents: map[position]content{},
	}
	for _, g := range plan.Groups {
		c.groupIndex(g.Name)
	}
	return c
}

// Reset makes the Checker ready for another run. Failures returned earlier stay valid.
func (c *Checker) Reset() {
	for i := range c.monitors {
		c.monitors[i] = monitor{watches: c.monitors[i].watches[:0], known: c.monitors[i].known[:0]}
	}
	for i := range c.groups {
		g := &c.groups[i]
		*g = group{name: g.name, elections: g.elections[:0], promotions: g.promotions[:0], claims: g.claims[:0]}
	}
	clear(c.grants)
	clear(c.contents)
	c.settling.reset()
	c.failures, c.Exemptions = nil, nil
}

// Fired notes a step, before it takes effect. Until is when it ends.
func (c *Checker) Fired(step *scenarios.Step, until time.Duration) {
	c.Booted(step)
	c.settling.stepEnds(until)
}

// Booted is Fired for a step that Kubernetes takes, which does not start the wait for convergence anew.
func (c *Checker) Booted(step *scenarios.Step) {
	if boot := &step.Boot; boot.Watch != nil && boot.Watch.Monitor.Host != "" && !boot.WipeDisk && !boot.OriginalConfig {
		for i := range c.plan.Groups {
			if c.plan.Groups[i].MasterName == boot.Watch.Group {
				c.groups[i].namesVary = "a start script has edited a monitor line, and kept its config epoch"
			}
		}
	}
	// A link is looked up only when it is dialled, so it can go on leading to the name's old address.
	if node, taken := c.plan.Index(step.Boot.Address); taken && c.plan.Scenario.DNS != nil {
		c.monitors[node].addressTaken = true
		if group := c.plan.Nodes[node].Group; group >= 0 {
			c.groups[group].namesVary = "two names have had one address"
		}
	}
}

// Command notes an operator's command that a node is about to run.
func (c *Checker) Command(node int, words []string) {
	line := strings.ToLower(strings.Join(words, " "))
	m := &c.monitors[node]
	switch {
	case strings.HasPrefix(line, "sentinel failover"):
		m.ordered = true
	case strings.HasPrefix(line, "sentinel debug"):
		m.retuned = true
	case strings.HasPrefix(line, "sentinel config set") && strings.Contains(line, "-hostnames"):
		m.mixesNames = true
	}
}

// Finish takes a last look at the running sentinels and returns what did not hold, in order of
// time: the first violation of each invariant, and of converges in each group. Events are the run's.
func (c *Checker) Finish(at time.Duration, events []record.Event) []record.Failure {
	for node := range c.monitors {
		c.inspect(node, at)
	}
	failures := slices.Concat(c.failures, c.settling.finish(at))
	slices.SortStableFunc(failures, func(a, b record.Failure) int { return cmp.Compare(a.At, b.At) })
	for i := range failures {
		failures[i].Leading = Leading(events, &failures[i])
	}
	return failures
}

// site is where and when an invariant is being checked.
type site struct {
	at    time.Duration
	node  int
	group int // -1 if none
}

func (c *Checker) name(node int) string { return c.plan.Nodes[node].Name }

// failUnless is fail, or an exemption if there is a reason for one.
func (c *Checker) failUnless(reason string, broken Invariant, where site, other int, seen string, args ...any) {
	if reason == "" {
		c.fail(broken, where, other, seen, args...)
	} else if e := (record.Exemption{Invariant: broken.Name, Group: c.groups[where.group].name, Reason: reason}); !slices.Contains(c.Exemptions, e) {
		c.Exemptions = append(c.Exemptions, e)
	}
}

// fail notes a violation, in which other may be a second node or -1. Seen follows the node's name.
func (c *Checker) fail(broken Invariant, where site, other int, seen string, args ...any) {
	if slices.ContainsFunc(c.failures, func(f record.Failure) bool { return f.Check == broken.Name }) {
		return
	}
	failure := record.Failure{
		Check: broken.Name, Invariant: true, Expected: broken.Claim, At: where.at,
		Seen:  c.name(where.node) + " " + fmt.Sprintf(seen, args...),
		Nodes: []string{c.name(where.node)},
	}
	if other >= 0 && other != where.node {
		failure.Nodes = append(failure.Nodes, c.name(other))
	}
	if where.group >= 0 {
		failure.Group = c.groups[where.group].name
	}
	c.failures = append(c.failures, failure)
}

const maxLeading = 12

// Leading picks the events that led to a failure: the last few of its group that mark a turn.
func Leading(events []record.Event, failure *record.Failure) []record.Event {
	var leading []record.Event
	for _, event := range slices.Backward(events) {
		elsewhere := event.Group != "" && failure.Group != "" && event.Group != failure.Group
		if event.At > failure.At || elsewhere || routine(event.Kind) {
			continue
		}
		if leading = append(leading, event); len(leading) == maxLeading {
			break
		}
	}
	slices.Reverse(leading)
	return leading
}

func routine(kind sentinel.EventKind) bool {
	switch kind {
	case sentinel.NewReplica, sentinel.NewEpoch, sentinel.StateSelect, sentinel.StateSendPromotion,
		sentinel.StateReconf, sentinel.ReconfInProgress, sentinel.ConfigUpdateFrom:
		return true
	}
	return false
}
