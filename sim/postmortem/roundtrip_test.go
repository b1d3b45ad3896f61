package postmortem_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/postmortem"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
)

var draws = flag.String("draws", "1..12", "the seeds of the round trip's scenarios, as N or A..B")

// wrappers put a line as the tools that keep logs do.
var wrappers = []func(node, line string) string{
	func(_, line string) string { return line },
	func(node, line string) string { return "redis-" + node + "-1  | " + line },
	func(node, line string) string { return "Jan 04 03:12:45 host-" + node + " redis-server[712]: " + line },
	func(_, line string) string { return "2027-01-04T03:12:45.123456789Z stdout F " + line },
	func(_, line string) string {
		written, _ := json.Marshal(map[string]string{"log": line + "\n", "stream": "stdout"})
		return string(written)
	},
}

// skewed gives the journal as nodes with wrong clocks would have it.
func skewed(journal []record.Entry, by map[string]sentinel.Millis) []record.Entry {
	journal = slices.Clone(journal)
	for i := range journal {
		entry := &journal[i]
		if entry.Wall += by[entry.Node]; entry.Event != nil && entry.Event.Why != nil {
			event, why := *entry.Event, *entry.Event.Why
			why.RetryAt += by[entry.Node]
			entry.Event, event.Why = &event, &why
		}
	}
	return journal
}

// printLogs writes the logs of a run to a folder: all, the sentinels', about half, or one sentinel's. Each
// clock is up to 100ms wrong, and in one draw of four a node's is some seconds or a time zone off.
func printLogs(t *testing.T, run *record.History, dice random.Stream) (folder string) {
	t.Helper()
	var given []string
	by, which := map[string]sentinel.Millis{}, dice.Below(4)
	for _, node := range run.Plan.Nodes {
		if node.Client == nil && (node.Name == "s1" || which == 0 || which == 1 && node.Sentinel != nil || which == 2 && dice.Below(2) == 0) {
			given, by[node.Name] = append(given, node.Name), sentinel.Millis(dice.Below(201)-100)
		}
	}
	if dice.Below(4) == 0 {
		by[given[dice.Below(int64(len(given)))]] += []sentinel.Millis{-4000, 2500, 3_600_000, -5 * 3_600_000}[dice.Below(4)]
	}
	wrong := *run
	wrong.Journal = skewed(run.Journal, by)
	return writeLogs(t, &wrong, given, wrappers[dice.Below(int64(len(wrappers)))])
}

func writeLogs(t *testing.T, run *record.History, nodes []string, wrap func(node, line string) string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for _, node := range nodes {
		var plain, wrapped bytes.Buffer
		if err := reports.WriteLog(&plain, run, []string{node}); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(plain.String()) {
			wrapped.WriteString(wrap(node, strings.TrimSuffix(line, "\n")) + "\n")
		}
		if err := os.WriteFile(filepath.Join(folder, node), wrapped.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// readBack gives the worst incident in a folder of logs; nil if they show none.
func readBack(t *testing.T, folder string) *record.History {
	t.Helper()
	all, err := logs.Read([]string{folder}, logs.Options{})
	if err != nil || len(all.Incidents) == 0 {
		return nil
	}
	h, err := all.History(all.Incidents[0])
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// trueName gives the run's name for a node of the logs; empty if the logs do not claim to know which it is.
func trueName(run, read *record.History, name string) string {
	i, ok := read.Plan.Index(name)
	if !ok || read.Logs.Nodes[i].Guessed {
		return ""
	}
	if owners := run.Directory.IDs[read.Logs.Nodes[i].ID]; len(owners) > 0 {
		return owners[0]
	}
	return run.Directory.Addrs[read.Logs.Nodes[i].Addr]
}

// falseClaims lists what is given as seen and did not happen, and the ranges that miss the truth.
func falseClaims(run, read *record.History, settings []postmortem.Setting) (claims []string) {
	for _, entry := range read.Journal {
		if entry.Inferred {
			continue
		}
		node, peer := filepath.Base(entry.Line.File), trueName(run, read, entry.Peer)
		if named := trueName(run, read, entry.Node); named != "" && named != node || !slices.ContainsFunc(run.Journal, func(truth record.Entry) bool {
			return truth.Node == node && truth.Kind == entry.Kind && (entry.Event == nil || entry.Event.Kind == truth.Event.Kind && (peer == "" || peer == truth.Peer))
		}) {
			claims = append(claims, fmt.Sprintf("%s is read as %s of %s about %s", entry.Line, entry.Kind, named, peer))
		}
	}
	// A finding with no cause only puts its lines into words.
	causes := []diagnose.Cause{""}
	for _, truth := range diagnose.Explain(run).Findings {
		causes = append(causes, truth.Cause)
	}
	for _, step := range run.Steps {
		causes = append(causes, map[scenarios.Action]diagnose.Cause{scenarios.Crash: diagnose.Crashed, scenarios.Restart: diagnose.Crashed, scenarios.Command: diagnose.Forced}[step.Action])
	}
	if slices.ContainsFunc(run.Journal, func(e record.Entry) bool { return e.Kind == record.SyncRefused && e.Text == "NOMASTERLINK" }) {
		causes = append(causes, diagnose.ClaimsReplica)
	}
	for _, f := range diagnose.Explain(read).Findings {
		if f.Certainty == diagnose.Seen && !slices.Contains(causes, f.Cause) {
			claims = append(claims, fmt.Sprintf("a finding (%s, %s) is seen: %s", f.Kind, f.Cause, f.Text))
		}
	}
	group := run.Plan.Groups[0]
	watch := run.Plan.Nodes[run.Plan.Members["s1"][0]].Sentinel.Watches[0]
	truth := map[string]int64{
		"quorum": int64(watch.Quorum), "down-after-milliseconds": int64(watch.DownAfter), "failover-timeout": int64(watch.FailoverTimeout), postmortem.DeadVoters: 0,
		postmortem.Replicas: int64(len(group.Replicas)), postmortem.Sentinels: int64(len(run.Plan.Nodes) - 1 - len(group.Replicas) - len(group.Clients)),
	}
	for _, s := range settings {
		if value, ok := truth[s.Name]; ok && (value < s.Low || value > s.High || s.Certainty == diagnose.Seen && s.Value != strconv.FormatInt(value, 10)) {
			claims = append(claims, fmt.Sprintf("%s is %d, and is given as %s in %d..%d: %v", s.Name, value, s.Value, s.Low, s.High, s.Evidence))
		}
	}
	return claims
}

// story is what a second, plain comparison looks at: the kinds of turn that the given sentinels
// logged, and their promotions, counted from their first attempt.
func story(events []record.Event, logged func(node string) bool) (turns []sentinel.EventKind, promoted []string, times []time.Duration) {
	kinds, first := []sentinel.EventKind{
		sentinel.ODown, sentinel.TryFailover, sentinel.ElectedLeader, sentinel.Tilt, sentinel.ConvertToReplica, sentinel.FailoverEndForTimeout,
		sentinel.AbortNotElected, sentinel.AbortNoGoodReplica, sentinel.AbortReplicaTimeout, sentinel.SwitchMaster,
	}, time.Duration(0)
	for _, e := range events {
		if !logged(e.Node) {
			continue
		}
		if slices.Contains(kinds, e.Kind) && !slices.Contains(turns, e.Kind) {
			if turns = append(turns, e.Kind); e.Kind == sentinel.TryFailover {
				first = e.At
			}
		}
		if e.Kind == sentinel.PromotedReplica {
			promoted, times = append(promoted, e.Subject), append(times, e.At-first)
		}
	}
	slices.Sort(turns)
	return turns, promoted, times
}

// whyNotReproduced is empty if the search says that it fits, and the saved file, run afresh, meets its
// own expectations and has the logs' turns, and the same promotions to within 300ms.
func whyNotReproduced(t *testing.T, read *record.History, report *postmortem.Report) string {
	t.Helper()
	if report.Replay == nil {
		return report.NoReplay
	}
	saved, err := scenarios.Parse("incident.yaml", report.Replay.Marshal(read.Clock))
	if err != nil {
		t.Fatal(err)
	}
	result, err := sim.Run(saved)
	if err != nil || !result.Passed() {
		t.Fatalf("the saved scenario does not pass: %v %v\n%s", err, result, saved.Marshal(nil))
	}
	if report.Replay.Verdict != postmortem.Reproduced {
		return "it departs " + report.Replay.Departure
	}
	turns, promoted, times := story(read.Events, read.HasLog)
	sameTurns, samePromoted, sameTimes := story(result.Events, read.HasLog)
	if !slices.Equal(turns, sameTurns) || !slices.Equal(promoted, samePromoted) ||
		!slices.EqualFunc(times, sameTimes, func(a, b time.Duration) bool { return (a - b).Abs() <= postmortem.PromotionSlack }) {
		t.Errorf("it is said to be reproduced, but the logs have %v %v %v and the replay %v %v %v", turns, promoted, times, sameTurns, samePromoted, sameTimes)
		return "the second comparison fails"
	}
	return ""
}

func steps(s *scenarios.Scenario, origin time.Duration) (all []string) {
	for _, step := range s.Steps[:min(len(s.Steps), 6)] {
		all = append(all, fmt.Sprint((step.At+origin).Round(time.Millisecond), " ", step.Describe(), ";"))
	}
	return all
}

// This half of the round trip needs no search, so it can have many more draws.
func TestNothingSeenIsFalse(t *testing.T) {
	t.Parallel()
	more, err := explore.ParseSeeds(*draws)
	if err != nil {
		t.Fatal(err)
	}
	seeds := []uint64{
		54, 2004, 2087, 3282, 10299, // a log also fits a node that did not write it
		190, 266, 629, // a node comes back, and no line says how
		1131, 1342, // a promotion is in no log, and a sentinel that is marked down is alive
		10353,      // a replica obeys one leader just as the next gives an order to another node
		7604, 7660, // the old master comes back unseen, and is lost again
		32115, 36075, 41319, // a promoted replica restarts before the switch
		32308, 32518, // a wrong clock shows a ring of replicas
		12690, 14652, 26869, 36451, // a replica's log is missing, and no line lists all replicas
		12558, 25489, 28802, 29401, 30662, // a replica changes its role just as another is told to
		15274, // the old master starts just before the switch
		57576, // a replica's clock is set back to before its first line
		96942, // +sdown comes between a forced failover and its vote
	}
	for seed := more.First; seed <= more.Last; seed++ {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		if _, run, read := draw(t, seed); read != nil {
			for _, claim := range falseClaims(run, read, postmortem.Infer(read, nil)) {
				t.Errorf("draw %d: %s", seed, claim)
			}
		}
	}
}

// draw runs a scenario, and reads back its logs. Read is nil if they show no incident.
func draw(t *testing.T, seed uint64) (scenario *scenarios.Scenario, run, read *record.History) {
	t.Helper()
	scenario = explore.Generate(seed, explore.Space{Stageable: true, MaxSteps: 3})
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	run = sim.Record(plan, seed)
	return scenario, run, readBack(t, printLogs(t, run, random.New(seed, "logs")))
}

// The scenarios are those that the fuzzer draws for real servers, with one to three steps.
func TestRoundTrip(t *testing.T) {
	t.Parallel()
	seeds, err := explore.ParseSeeds(*draws)
	if err != nil {
		t.Fatal(err)
	}
	var incidents, reproduced, claims int
	for seed := seeds.First; seed <= seeds.Last; seed++ {
		scenario, run, read := draw(t, seed)
		if read == nil {
			continue
		}
		report, err := postmortem.Investigate(t.Context(), read, postmortem.Options{Quick: true})
		if err != nil {
			t.Fatalf("draw %d: %v", seed, err)
		}
		for _, claim := range falseClaims(run, read, report.Settings) {
			claims++
			t.Errorf("draw %d: %s", seed, claim)
		}
		incidents++
		why := whyNotReproduced(t, read, report)
		if why == "" {
			reproduced++
		} else if t.Logf("draw %d: %s\ndrawn: %v %v", seed, why, scenario.Sentinel, steps(scenario, 0)); report.Replay != nil {
			t.Logf("found: %v %v", report.Replay.Scenario.Sentinel, steps(report.Replay.Scenario, report.Replay.Origin))
		}
		if incidents%50 == 0 {
			t.Logf("up to draw %d: %d of %d", seed, reproduced, incidents)
		}
	}
	t.Logf("%d draws, %d with an incident in the logs, %d of those reproduced, %d false claims", seeds.Count(), incidents, reproduced, claims)
	if incidents == 0 || 10*reproduced < 9*incidents {
		t.Errorf("%d of %d incidents are reproduced, which is under 90%%", reproduced, incidents)
	}
}

// In this draw, jitter brings a failover among many short +sdown. Few seeds repeat all of that with a steady network.
func TestAPoorNetworkMayChange(t *testing.T) {
	t.Parallel()
	_, _, read := draw(t, 3209)
	report := investigate(t, read, postmortem.Options{Quick: true})
	if why := whyNotReproduced(t, read, report); why != "" || !strings.Contains(faultsOf(report), ", and changes ") {
		t.Errorf("found %q. %s", faultsOf(report), why)
	}
}
