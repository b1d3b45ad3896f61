package record_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/simtest"
)

const (
	second    = time.Second
	downAfter = 5 * second
)

// planOf makes a plan from some top-level keys and steps.
func planOf(t rapid.TB, keys string, steps ...string) *scenarios.Plan {
	t.Helper()
	file := fmt.Sprintf("duration: 120s\nsentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}\n%s\nsteps: [%s]", keys, strings.Join(steps, ", "))
	scenario, err := scenarios.Parse("test", []byte(file))
	if err != nil {
		t.Fatalf("%v in\n%s", err, file)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatalf("%v in\n%s", err, file)
	}
	return plan
}

// asLogged works the measures out again from no more than a real server's log shows.
func asLogged(h *record.History) *record.Failover {
	for i := range h.Events {
		h.Events[i].Raw = nil
	}
	h.Model, h.Groups[0].Silences = 0, nil
	h.Summarize()
	return h.Failover
}

func TestFailoverStartsWhenTheMasterStopsAnswering(t *testing.T) {
	for name, c := range map[string]struct {
		keys, steps string
		want, late  time.Duration // by up to late, if the step takes time to act
		noLog       bool          // a log does not show enough
	}{
		"crash":               {steps: "{at: 10s, crash: m1}", want: 10 * second},
		"crash on slow path":  {keys: "network: {latency: 300ms}", steps: "{at: 10s, crash: m1}", want: 10 * second},
		"power-off":           {steps: "{at: 10000500us, power-off: m1}", want: 10*second + 500*time.Microsecond},
		"pause":               {steps: "{at: 10s, pause: m1, for: 30s}", want: 10 * second},
		"script":              {keys: "redis: {rename-command: SCRIPT x}", steps: "{at: 10s, busy: m1, for: 30s}", want: 10 * second},
		"pauses that overlap": {steps: "{at: 10s, pause: m1, for: 3s}, {at: 12s, pause: m1, for: 30s}", want: 10 * second},
		"cut, then crash":     {steps: "{at: 10s, partition: [[m1], [others]]}, {at: 12s, crash: m1}", want: 10 * second},
		"crash, then cut":     {steps: "{at: 10s, crash: m1}, {at: 10100ms, partition: [[m1], [others]]}", want: 10 * second},
		"cuts that add up":    {steps: "{at: 10s, cut: [m1, s1]}, {at: 30s, cut: [m1, s2]}", want: 30 * second},
		"cuts close by":       {steps: "{at: 10s, cut: [m1, s1]}, {at: 12s, cut: [m1, s2]}", want: 12 * second},
		"a cut that healed":   {steps: "{at: 2s, cut: [m1, s1]}, {at: 20s, heal: all}, {at: 40s, crash: m1}", want: 40 * second},
		"a witness is gone":   {steps: "{at: 2s, cut: [m1, s1]}, {at: 10s, crash: s1}, {at: 20s, cut: [m1, s2]}, {at: 30s, cut: [m1, s3]}", want: 30 * second},
		"one way out":         {steps: "{at: 10s, cut-one-way: [m1, others]}", want: 10 * second},
		"one way in":          {steps: "{at: 10s, cut-one-way: [all-sentinels, m1]}", want: 10 * second},
		"loss": {steps: "{at: 1s, pause: m1, for: 100ms}, {at: 40s, network: {loss: 100%, between: [m1, s1]}}, " +
			"{at: 40s, network: {loss: 100%, between: [m1, s2]}}, {at: 40200ms, network: {latency: 1ms}}", want: 40 * second},
		"links override loss": {keys: "network: {links: [{between: [m1, s1], loss: 0}, {between: [m1, s2], loss: 0}, {between: [r1, s1], loss: 0}, " +
			"{between: [r1, s2], loss: 0}, {between: [s1, s2], loss: 0}, {between: [m1, r1], loss: 0}]}",
			steps: "{at: 5s, network: {loss: 100%}}, {at: 30s, crash: m1}", want: 30 * second},
		"latency":                {steps: "{at: 10s, network: {latency: 20s, between: [m1, s1]}}, {at: 10s, network: {latency: 20s, between: [m1, s2]}}", want: 10 * second},
		"MISCONF":                {keys: "cluster: {clients: 1}\nredis: {appendonly: yes, hz: 100}", steps: "{at: 10s, fail-disk: m1, for: 100s}", want: 10 * second, late: 1200 * time.Millisecond, noLog: true},
		"stop":                   {steps: "{at: 10s, stop: m1}", want: 10 * second, late: 1200 * time.Millisecond},
		"new password":           {steps: "{at: 10s, restart: m1, set: {requirepass: x}}", want: 10 * second},
		"new address":            {steps: "{at: 10s, crash: m1}, {at: 12s, restart: m1, address: new}", want: 10 * second},
		"calls itself a replica": {steps: "{at: 10s, command: REPLICAOF r1 6379, node: m1}, {at: 10s, command: REPLICAOF NO ONE, node: r1}", want: 10 * second},
		"crash, restart, crash":  {steps: "{at: 5s, crash: m1}, {at: 7s, restart: m1}, {at: 30s, crash: m1}", want: 30 * second},
		"a killed script":        {keys: "nodes: {s2: {down-after-milliseconds: 9000}, s3: {down-after-milliseconds: 9000}}", steps: "{at: 5s, busy: m1, for: 100s}, {at: 70s, crash: m1}", want: 70 * second, noLog: true},
		"sentinels were down":    {steps: "{at: 5s, crash: all-sentinels}, {at: 10s, crash: m1}, {at: 20s, restart: all-sentinels}", want: 10 * second},
		"sentinels were paused":  {steps: "{at: 8s, pause: all-sentinels, for: 10s}, {at: 10s, crash: m1}", want: 10 * second},
		"clocks jumped ahead":    {steps: "{at: 10s, crash: m1}, {at: 12s, clock-jump: all-sentinels, by: 1h}", want: 10 * second},
		"clocks jumped back":     {steps: "{at: 10s, crash: m1}, {at: 12s, clock-jump: all-sentinels, by: -10s}", want: 10 * second},
	} {
		t.Run(name, func(t *testing.T) {
			plan, failovers := planOf(t, c.keys, c.steps), 0
			for seed := range uint64(20) {
				h := sim.Record(plan, seed)
				f := h.Failover
				if f == nil {
					continue
				}
				failovers++
				want := c.want
				if f.Start < want || f.Start > want+c.late || f.Detect < downAfter-2*plan.Quality.Latency-2*time.Millisecond {
					t.Errorf("seed %d: starts at %s and detects in %s; want a start at %s", seed, f.Start, f.Detect, want)
				}
				if plain := sim.New(plan, seed, sim.Options{}).Finish().Failover; *plain != *f {
					t.Errorf("seed %d: %+v without a journal, %+v with one", seed, plain, f)
				}
				if logged := asLogged(h); !c.noLog && (logged.Start < want || logged.Start > want+c.late) {
					t.Errorf("seed %d: by the log alone it starts at %s, want %s", seed, logged.Start, want)
				}
			}
			if failovers < 10 {
				t.Errorf("only %d of 20 runs have a failover", failovers)
			}
		})
	}
}

// Among steps that cause no failover, the one without which there is none dates it.
func TestFailoverStartsAtTheStepThatItNeeds(t *testing.T) {
	harmless := rapid.SampledFrom([]string{
		"pause: m1, for: 50ms", "busy: m1, for: 20ms", "crash: r2", "cut: [r1, r2]", "network: {latency: 1ms}", "cut: [m1, s3]",
		"command: PING, node: m1", "fail-disk: m1, for: 20s", "clock-jump: m1, by: 5s", "pause: s3, for: 500ms",
	})
	harmful := rapid.SampledFrom([]string{
		"crash: m1", "power-off: m1", "leave: m1", "pause: m1, for: 60s", "partition: [[m1], [others]]", "cut-one-way: [m1, others]",
	})
	rapid.Check(t, func(t *rapid.T) {
		var steps []string
		for _, step := range rapid.SliceOfN(harmless, 0, 5).Draw(t, "harmless") {
			steps = append(steps, fmt.Sprintf("{at: %dms, %s}", 100*rapid.IntRange(50, 160).Draw(t, "at"), step))
		}
		seed, at := simtest.Seeds().Draw(t, "seed"), 10*second+70*time.Millisecond
		if sim.New(planOf(t, "", steps...), seed, sim.Options{}).Finish().Failovers > 0 {
			t.Fatal("a failover without the harmful step")
		}
		steps = append(steps, fmt.Sprintf("{at: %s, %s}", at, harmful.Draw(t, "harmful")))
		if f := sim.New(planOf(t, "", steps...), seed, sim.Options{}).Finish().Failover; f != nil && f.Start != at {
			t.Fatalf("starts at %s, want %s, with %s", f.Start, at, steps)
		}
	})
}

// The messages are a witness that the measure does not use.
func TestFailoverStartAgreesWithThePings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scenario := simtest.Scenarios(explore.Space{}).Draw(t, "scenario")
		plan, err := scenario.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(scenario.Steps, func(s scenarios.Step) bool { return s.Boot.Address != "" }) {
			return // the trace names nodes, and a sentinel watches addresses
		}
		var replies []record.Message
		result := sim.New(plan, plan.Seed, sim.Options{Trace: func(m record.Message) {
			if m.Kind == "PONG" || strings.Contains(m.Text, "LOADING") || strings.Contains(m.Text, "MASTERDOWN") {
				replies = append(replies, m)
			}
		}}).Finish()
		for _, g := range result.Groups {
			if problem := checkAgainstReplies(result, &g, replies, longestRoundTrip(plan)); problem != "" {
				t.Fatalf("%s: %+v\n%s", problem, g.Failover, scenario.Marshal(nil))
			}
		}
	})
}

// longestRoundTrip bounds how long a PING that left before the fault can be on its way.
func longestRoundTrip(plan *scenarios.Plan) time.Duration {
	latency, jitter := plan.Quality.Latency, plan.Quality.Jitter
	networks := []scenarios.Network{plan.Scenario.Network}
	for _, step := range plan.Scenario.Steps {
		networks = append(networks, step.Network)
	}
	for _, network := range networks {
		for _, link := range append([]scenarios.Link{{Quality: network.Quality}, {Quality: network.CrossZone}}, network.Links...) {
			q := plan.Quality.With(link.Quality)
			latency, jitter = max(latency, q.Latency), max(jitter, q.Jitter)
		}
	}
	return 2 * (latency + jitter)
}

func checkAgainstReplies(result *record.Result, g *record.GroupResult, replies []record.Message, inFlight time.Duration) string {
	f := g.Failover
	if f == nil || f.Forced {
		return ""
	}
	if min(f.Start, f.Detect, f.Agree, f.Elect, f.Promote) < 0 {
		return "a negative time"
	}
	// lastValid is when the last reply left that reached a sentinel before it marked the master down.
	lastValid := func(sdown record.Event) (sent time.Duration) {
		for _, m := range replies {
			if m.From == f.From && m.To == sdown.Node && m.At < sdown.At {
				sent = m.Sent
			}
		}
		return sent
	}
	agreed := f.Start.Truncate(time.Millisecond) + f.Detect + f.Agree + time.Millisecond
	sdowns := slices.DeleteFunc(slices.Clone(result.Events), func(e record.Event) bool {
		return e.Kind != sentinel.SDown || e.Subject != f.From || e.At > agreed
	})
	detectors := slices.DeleteFunc(slices.Clone(sdowns), func(e record.Event) bool {
		return e.At.Truncate(time.Millisecond) != f.Start.Truncate(time.Millisecond)+f.Detect
	})
	if len(sdowns) == 0 || slices.ContainsFunc(sdowns, func(e record.Event) bool { return e.Raw.Why.Cause != sentinel.Silent }) {
		return "" // it was down before time 0, or it did answer
	}
	for _, e := range slices.Backward(sdowns) {
		if e.Node == f.Leader {
			if sent := lastValid(e); sent > f.Start+inFlight {
				return fmt.Sprintf("too early: the master answered the leader at %s", sent)
			}
			break
		}
	}
	if len(detectors) == 0 {
		return "no +sdown ends the detection"
	}
	e := detectors[0]
	jumped := slices.ContainsFunc(result.Steps, func(s record.FiredStep) bool { return s.By > 0 && slices.Contains(s.Nodes, e.Node) })
	if limit := time.Duration(e.Raw.Why.Limit) * time.Millisecond; f.Start > 0 && !jumped && f.Detect < limit-inFlight-2*time.Millisecond {
		return fmt.Sprintf("too late: %s detects faster than its down-after of %s", e.Node, limit)
	}
	return ""
}
