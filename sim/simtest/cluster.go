package simtest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"os"
	"strings"
	"time"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/live"
	"github.com/sentsim/sentsim/sim/record"
)

// T is what a Cluster needs of a *testing.T, *testing.B or *rapid.T.
type T interface {
	Helper()
	Name() string
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Options say what to show of a run.
type Options struct {
	Page   string // a file to which the run is written as a web page when it ends
	Values bool   // show the values in the application's commands, and not only their keys
}

// Cluster is a simulated cluster that the code under test connects to. Its Dialer is that of the application's first client.
type Cluster struct {
	Dialer
	t        T
	scenario *scenarios.Scenario
	options  Options
	history  *record.History // once it has ended
}

// Load reads a scenario file or a built-in.
func Load(t T, fileOrBuiltin string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Load(fileOrBuiltin)
	must(t, err)
	return scenario
}

// Start starts a settled cluster at time 0, on the clock of the synctest bubble that it is called in, or
// else on real time. When the test ends, it is failed if an expectation or invariant did not hold.
// The log of a failed test has the scenario, the verdict on the application's data, and the explanation.
//
// In a bubble, go-redis and valkey-go can stop the clock while a sentinel is down, slow or cut off from
// them. Start then ends the test program with the reason. For such faults, call it outside a bubble.
//
// The first call in a bubble replaces net.DefaultResolver, for the whole program, with Go's own
// resolver, made to ask no DNS server from a bubble.
func Start(t T, scenario *scenarios.Scenario) *Cluster {
	t.Helper()
	return StartWith(t, scenario, Options{})
}

// StartWith is Start with options.
func StartWith(t T, scenario *scenarios.Scenario, options Options) *Cluster {
	t.Helper()
	scenario = scenario.Clone()
	scenario.Name = cmp.Or(scenario.Name, "test")
	running, err := live.New(scenario, live.Options{Playback: options.Page != "", Values: options.Values})
	must(t, err)
	c := &Cluster{Dialer: Dialer{cluster: running}, t: t, scenario: scenario, options: options}
	if live.InBubble() {
		prepareForBubbles()
		clustersOpen.Add(1)
		t.Cleanup(func() { clustersOpen.Add(-1) })
		// A bubble fails if a goroutine outlives it, and a library's may be asleep before a retry.
		t.Cleanup(func() { time.Sleep(time.Minute) })
	}
	t.Cleanup(c.judge)
	c.Now() // starts the clock
	return c
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("sentsim: %v", err)
	}
}

// Sentinels gives the sentinels' addresses, as host:port.
func (c *Cluster) Sentinels() []string { return c.cluster.Sentinels() }

// Group is the name by which the sentinels know the first master.
func (c *Cluster) Group() string { return c.cluster.Plan().Groups[0].MasterName }

// Address gives a data node's or sentinel's address, as host:port.
func (c *Cluster) Address(node string) string {
	c.t.Helper()
	address, err := c.cluster.Address(node)
	must(c.t, err)
	return address
}

// Now is the time since Start.
func (c *Cluster) Now() time.Duration { return c.cluster.Now() }

// Node copies the present state of a node. It reports false if there is none, or the run has ended.
func (c *Cluster) Node(name string) (record.NodeState, bool) { return c.cluster.Node(name) }

// Apply carries out a step now. It is written as in a scenario, without a time: "pause: m1, for: 3s".
func (c *Cluster) Apply(step string) {
	c.t.Helper()
	parsed, err := c.cluster.Plan().ParseStep(step)
	must(c.t, err)
	c.ApplyStep(parsed)
}

// ApplyStep is Apply for a step that was built or drawn.
func (c *Cluster) ApplyStep(step scenarios.Step) {
	c.t.Helper()
	must(c.t, c.cluster.Apply(step))
}

// WaitFor waits for an event, unless it has been logged since the last Apply, and fails the test after
// the time-out. It is written as in expect.events: "+switch-master", or "event: +sdown, subject: m1".
func (c *Cluster) WaitFor(event string, timeout time.Duration) record.Event {
	c.t.Helper()
	found, err := c.cluster.WaitFor(event, timeout)
	must(c.t, err)
	return found
}

// Finish ends the run before the test ends, and returns it with the verdict on the application's data.
func (c *Cluster) Finish() *record.History {
	c.t.Helper()
	if c.history == nil {
		history, err := c.cluster.Finish()
		must(c.t, err)
		c.history, history.Replay = history, "go test -run "+reports.Quote(c.t.Name())
	}
	return c.history
}

func (c *Cluster) judge() {
	c.t.Helper()
	history := c.Finish()
	if c.options.Page != "" {
		var page bytes.Buffer
		must(c.t, html.WriteRun(&page, history))
		must(c.t, os.WriteFile(c.options.Page, page.Bytes(), 0o666))
	}
	if c.t.Failed() || !history.Passed() {
		var summary, story strings.Builder
		must(c.t, reports.WriteSummary(&summary, history))
		must(c.t, reports.WriteStory(&story, history))
		c.t.Logf("scenario:\n%s\n%s\n%s", c.scenario.Marshal(nil), &story, &summary)
	}
	for _, failure := range history.Failures {
		c.t.Fatalf("%s: expected %s; seen %s", failure.Check, failure.Expected, failure.Seen)
	}
}

// Dialer connects from one client of the scenario, and so through that client's partitions and delays.
type Dialer struct {
	cluster *live.Cluster
	client  string
}

// From gives the dialer of one of the scenario's clients, if the application plays several, such as app1 and app2.
func (c *Cluster) From(client string) Dialer { return Dialer{c.cluster, client} }

// Dial suits go-redis's Dialer and redigo's DialContextFunc.
func (d Dialer) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	return d.cluster.Dial(ctx, d.client, address)
}

// DialValkey suits valkey-go's DialCtxFn. The connection never speaks TLS.
func (d Dialer) DialValkey(ctx context.Context, address string, dialer *net.Dialer, _ *tls.Config) (net.Conn, error) {
	if dialer.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, dialer.Timeout)
		defer cancel()
	}
	return d.Dial(ctx, "tcp", address)
}
