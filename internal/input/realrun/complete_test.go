package realrun

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stripped is a simulated run as the shortest recording would have it.
func stripped(full *record.History) *record.Result {
	r := &record.Result{Scenario: full.Scenario, Server: "redis-8.8.0", Outcome: record.Outcome{Master: full.Master, Writes: full.Writes}}
	if full.Plan.Scenario.IsRunbook() { // no event shows when a wait ended
		r.Steps = full.Steps
	}
	for _, e := range full.Events {
		if len(full.Groups) == 1 || e.Kind == sentinel.VoteForLeader {
			e.Group = ""
		}
		r.Events = append(r.Events, record.Event{At: e.At.Truncate(time.Millisecond), Node: e.Node, Kind: e.Kind, Subject: e.Subject, Group: e.Group})
	}
	slices.SortStableFunc(r.Events, func(a, b record.Event) int { return cmp.Or(cmp.Compare(a.At, b.At), strings.Compare(a.Node, b.Node)) })
	return r
}

func inForce[T any](track []T, at func(T) time.Duration, now time.Duration) (last T) {
	for _, item := range track {
		if at(item) <= now {
			last = item
		}
	}
	return last
}

func stateAt(track record.Track, now time.Duration) record.State {
	s := inForce(track.States, func(s record.State) time.Duration { return s.At }, now)
	s.At, s.Linked, s.Loading, s.Refusal = 0, false, false, ""
	return s
}

func beliefAt(track record.Track, group string, now time.Duration) (b record.Belief) {
	if i := slices.IndexFunc(track.Watches, func(w record.Watch) bool { return w.Group == group }); i >= 0 {
		b = inForce(track.Watches[i].Beliefs, func(b record.Belief) time.Duration { return b.At }, now)
	}
	b.At, b.RetryAt, b.OthersDown = 0, 0, ""
	return b
}

// differences compares a run with what is inferred of it. It gives the first difference of each aspect.
func differences(plan *scenarios.Plan) map[string]string {
	full := sim.New(plan, plan.Seed, sim.Options{Playback: true}).History()
	inferred, found := must(Complete(plan, stripped(full))), map[string]string{}
	same := func(aspect, where string, got, want any) {
		guessed := inferred.Unknown.Votes && slices.Contains([]string{"groups", "epochs", "beliefs"}, aspect)
		if !guessed && fmt.Sprint(got) != fmt.Sprint(want) && found[aspect] == "" {
			found[aspect] = fmt.Sprintf("%s: inferred %+v, and it was %+v", where, got, want)
		}
	}
	steps := func(h *record.History) (texts []string) {
		for _, step := range h.Steps {
			texts = append(texts, fmt.Sprint(step.At.Milliseconds(), step.Text, step.Sides))
		}
		return texts
	}
	same("steps", "all", steps(inferred), steps(full))
	byNode := func(h *record.History) []record.Event {
		return slices.SortedStableFunc(slices.Values(h.Events), func(a, b record.Event) int { return strings.Compare(a.Node, b.Node) })
	}
	seen := byNode(full)
	for i, e := range byNode(inferred) {
		where, want := fmt.Sprint(e.At, " ", e.Node, " ", e.Kind, " ", e.Subject), seen[i].Raw
		same("roles", where, e.Raw.Subject.Role, want.Subject.Role)
		same("groups", where, e.Group, seen[i].Group)
		if slices.Contains([]sentinel.EventKind{sentinel.NewEpoch, sentinel.TryFailover, sentinel.VoteForLeader, sentinel.ElectedLeader, sentinel.PromotedReplica, sentinel.SwitchMaster}, e.Kind) {
			same("epochs", where, e.Raw.Epoch, want.Epoch)
		}
	}
	// An order takes a moment to arrive and a shutdown waits for a tick, so a short difference does not count.
	for now := 1500 * time.Microsecond; now < full.Duration-time.Second; now += full.Duration / 50 {
		for i, node := range plan.Nodes {
			got, want, where := inferred.Tracks[i], full.Tracks[i], fmt.Sprint(node.Name, " at ", now)
			if s := stateAt(got, now); node.Client == nil && !s.RoleUnknown && s != stateAt(want, now+time.Second) {
				same("states", where, s, stateAt(want, now))
			}
			for _, watch := range want.Watches {
				if b := beliefAt(got, watch.Group, now); b != beliefAt(want, watch.Group, now+200*time.Millisecond) {
					same("beliefs", where, b, beliefAt(want, watch.Group, now))
				}
			}
		}
	}
	same("causes", "all", causes(inferred, full), causes(full, inferred))
	return found
}

// broader gives the cause that takes in another, where only a data node's notes or a sentinel's lists tell them apart.
var broader = map[diagnose.Cause]diagnose.Cause{
	diagnose.OrderRefused: diagnose.PromotionUnseen, diagnose.StaleSentinels: diagnose.NoMajority,
	diagnose.NoKnownReplica: diagnose.NoGoodReplica, diagnose.StillLoading: diagnose.BackInTime,
}

// causes lists what a story gives as the causes of its elections and promotions and of a missing
// failover, unless it or the other story cannot tell.
func causes(h, other *record.History) (list []string) {
	told := func(f diagnose.Finding) bool {
		return f.Kind == diagnose.Election || f.Kind == diagnose.Promotion || f.Kind == diagnose.NoFailover
	}
	findings := diagnose.Explain(h).Findings
	unknown := slices.DeleteFunc(slices.Concat(findings, diagnose.Explain(other).Findings), func(f diagnose.Finding) bool { return f.Certainty != diagnose.Unknown })
	for _, f := range findings {
		if told(f) && !slices.ContainsFunc(unknown, func(u diagnose.Finding) bool { return u.Kind == f.Kind }) {
			list = append(list, fmt.Sprint(f.Kind, ":", cmp.Or(broader[f.Cause], f.Cause)))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func TestWhatIsInferredOfTheBuiltInsIsWhatHappened(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		t.Run(builtin.Name, func(t *testing.T) {
			t.Parallel()
			plan := must(must(scenarios.Load(builtin.Name)).Resolve())
			if len(plan.Workloads) > 0 {
				t.Skip("verify stages no pods, so there is no real run to complete")
			}
			for aspect, difference := range differences(plan) {
				t.Errorf("%s, %s", aspect, difference)
			}
		})
	}
}

// Events do not show everything: a command that waits in a paused node, an epoch in a late hello. So
// a few drawn runs may differ, and the shares below are the limits that docs/report.md states.
func TestWhatIsInferredOfDrawnRunsIsMostlyWhatHappened(t *testing.T) {
	const runs = 300
	wrong := map[string]int{}
	for seed := range uint64(runs) {
		for aspect, difference := range differences(must(explore.Generate(seed, explore.Space{}).Resolve())) {
			wrong[aspect]++
			t.Logf("scenario %d: %s, %.400s", seed, aspect, difference)
		}
	}
	for aspect, count := range wrong {
		if t.Logf("%s: %d", aspect, count); count > runs/20 && aspect != "causes" || count > runs/10 {
			t.Errorf("%s differ in %d of %d runs", aspect, count, runs)
		}
	}
}

// sampleLogs reads the servers' own logs of a recording's first run, from time 0 on.
func sampleLogs(name string) map[string][]redistext.LogLine {
	_, zeroText, _ := strings.Cut(string(must(os.ReadFile("testdata/"+name+"/nodes.txt"))), "time 0: ")
	zero, logs := must(time.Parse("02 Jan 2006 15:04:05.000", zeroText[:24])), map[string][]redistext.LogLine{}
	for _, path := range must(filepath.Glob("testdata/" + name + "/*.log")) {
		node := strings.TrimSuffix(filepath.Base(path), ".log")
		for lines := bufio.NewScanner(bytes.NewReader(must(os.ReadFile(path)))); lines.Scan(); {
			if line, ok := redistext.ParseLogLine(lines.Text()); ok && !line.Time.Before(zero) {
				line.Time = time.Time{}.Add(line.Time.Sub(zero))
				logs[node] = append(logs[node], line)
			}
		}
	}
	return logs
}

func TestWhatIsInferredOfRealRunsIsInTheirLogs(t *testing.T) {
	for _, name := range []string{"master-crash", "vote-split"} {
		dir := "../../../testdata/recordings/" + name
		h := must(Complete(must(must(scenarios.Load(dir+"/scenario.yaml")).Resolve()), must(resultjson.ReadFile(dir + "/runs.jsonl.gz"))[0]))
		logs := sampleLogs(name)
		for _, entry := range h.Journal {
			words := map[record.EntryKind]string{record.BecameMaster: "MASTER MODE enabled", record.BecameReplica: "REPLICAOF "}[entry.Kind]
			if entry.Event == nil && words == "" {
				continue
			}
			line := logs[entry.Node][0]
			logs[entry.Node] = logs[entry.Node][1:]
			// An order is dated when it is given, a trip across the network before it is obeyed.
			late := line.Time.Sub(time.Time{}) - entry.At
			right := late >= 0 && late <= h.Plan.Quality.Latency+h.Plan.Quality.Jitter+5*time.Millisecond && strings.HasPrefix(line.Text, words) && entry.Inferred == (words != "")
			if got := entry.Event; got != nil {
				want, ok := sentinel.ParseEvent(line.Text)
				right = right && ok && got.Kind == want.Kind && got.Subject.Role == want.Subject.Role &&
					(want.Epoch == 0 || got.Epoch == want.Epoch) && (want.Group == "" || got.Group == want.Group)
			}
			if !right {
				t.Errorf("%s: %+v (%+v) does not match %s", name, entry, entry.Event, line)
			}
		}
		for node, rest := range logs {
			if len(rest) > 0 && rest[0].Time.Sub(time.Time{}) < h.Duration {
				t.Errorf("%s: nothing matches %s's %s", name, node, rest[0])
			}
		}
	}
}

func TestARunOfAnotherScenarioIsRefused(t *testing.T) {
	plan := must(must(scenarios.Load("crash")).Resolve())
	for _, run := range []*record.Result{
		{Events: []record.Event{{Node: "s9", Kind: sentinel.SDown}}}, {Events: []record.Event{{Node: "m1", Kind: sentinel.SDown}}},
		{Events: []record.Event{{Node: "s1", Kind: sentinel.SDown, At: time.Hour}}}, {Groups: []record.GroupResult{{Name: "other"}}},
	} {
		if _, err := Complete(plan, run); err == nil || !strings.Contains(err.Error(), "not of this scenario") {
			t.Errorf("%+v gives the error %v", run, err)
		}
	}
}
