package postmortem_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/postmortem"
	"github.com/sentsim/sentsim/sim/record"
)

const cluster = "duration: 45s\nsentinel: {quorum: 2, down-after-milliseconds: 3000, failover-timeout: 10000}\n"

// logsOf runs a scenario, and reads back the logs of some of its nodes.
func logsOf(t *testing.T, file string, nodes ...string) *record.History {
	t.Helper()
	scenario, err := scenarios.Parse("test.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return readBack(t, writeLogs(t, sim.Record(plan, plan.Seed), nodes, wrappers[0]))
}

func investigate(t *testing.T, h *record.History, options postmortem.Options) *postmortem.Report {
	t.Helper()
	report, err := postmortem.Investigate(t.Context(), h, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func faultsOf(report *postmortem.Report) string {
	var all []string
	for _, f := range report.Replay.Faults {
		all = append(all, f.Text)
	}
	return strings.Join(all, "; ")
}

func figuresOf(report *postmortem.Report) string {
	all := fmt.Sprint(report.Prevention.AsItWas, report.Prevention.Useless)
	for _, remedy := range report.Prevention.Remedies {
		all += fmt.Sprint(remedy.Changes[0].Text, remedy.Figures)
	}
	return all
}

var sentinels, everyone = []string{"s1", "s2", "s3"}, []string{"m1", "r1", "r2", "s1", "s2", "s3"}

func TestThePlantedFaultIsFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		steps string
		logs  []string
		want  string
	}{
		{"{at: 5s, crash: m1}", everyone, "m1 crashes"},
		{"{at: 5s, stop: m1}", everyone, "m1 is shut down"},
		{"{at: 5s, pause: s2, for: 6s}", sentinels, "s2 freezes"},
		{"{at: 5s, cut: [s1, m1]}, {at: 15s, heal: all}", sentinels, "m1 is cut off from s1"},
		{"{at: 5s, partition: [[m1, s1], [others]]}, {at: 20s, heal: all}", sentinels, "cut off from the rest"},
		{"{at: 5s, command: SENTINEL FAILOVER mymaster, node: s2}", sentinels, "s2 is sent SENTINEL FAILOVER mymaster"},
		{"{at: 5s, command: SENTINEL FAILOVER mymaster, node: s2}", []string{"s1"}, "is sent SENTINEL FAILOVER mymaster"},
		{"{at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}", []string{"s1"}, "s1 is sent SENTINEL FAILOVER mymaster"},
		// s1 only votes and never marks the master down, yet the sentinels chose this failover.
		{"{at: 5s, partition: [[m1], [s2, s3]]}", []string{"s1"}, "m1 is cut off from"},
	} {
		h := logsOf(t, cluster+"steps: ["+c.steps+"]", c.logs...)
		report := investigate(t, h, postmortem.Options{Quick: true})
		if why := whyNotReproduced(t, h, report); why != "" || !strings.Contains(faultsOf(report), c.want) || len(report.Replay.Faults) != 1 {
			t.Errorf("%s in the logs of %v: found %q, want %q. %s", c.steps, c.logs, faultsOf(report), c.want, why)
		}
	}
}

func TestFaultsThatOnlyOtherLogsShowAreFound(t *testing.T) {
	t.Parallel()
	for steps, want := range map[string]string{
		"{at: 2s, cut: [s1, m1]}, {at: 12s, cut: [s3, m1]}":                                 "m1 is cut off from s",
		"{at: 2s, cut: [s1, m1]}, {at: 12s, command: SENTINEL FAILOVER mymaster, node: s2}": "is sent SENTINEL FAILOVER",
	} {
		h := logsOf(t, cluster+"steps: ["+steps+"]", "s1")
		report := investigate(t, h, postmortem.Options{Quick: true})
		if why := whyNotReproduced(t, h, report); why != "" || len(report.Replay.Faults) != 2 || !strings.Contains(report.Replay.Faults[1].Text, want) {
			t.Errorf("%s: found %q, want %q second. %s", steps, faultsOf(report), want, why)
		}
	}
}

func TestFaultsThatLookAlikeAreAllNamed(t *testing.T) {
	t.Parallel()
	file := cluster + "steps: [{at: 5s, pause: m1, for: 15s}]"
	one := investigate(t, logsOf(t, file, sentinels...), postmortem.Options{Workers: 1})
	fault := one.Replay.Faults[0]
	for _, want := range []string{"m1 crashes", "m1 freezes", "m1 is cut off from the rest"} {
		if fault.Text != want && !slices.Contains(fault.Others, want) || fault.ToTell == "" {
			t.Errorf("%q is not among %+v", want, fault)
		}
	}
	several := investigate(t, logsOf(t, file, sentinels...), postmortem.Options{Workers: 5}.Thorough())
	if !reflect.DeepEqual(one.Replay.Scenario, several.Replay.Scenario) || figuresOf(one) != figuresOf(several) || one.Runs != several.Runs {
		t.Error("the number of workers, or the early end of runs, changes the report")
	}
}

func TestDeadVotersAreFoundAndResetHelps(t *testing.T) {
	t.Parallel()
	file := strings.Replace(cluster, "quorum: 2", "quorum: 2, stale-sentinels: 3", 1) + "steps: [{at: 5s, crash: m1}]"
	report := investigate(t, logsOf(t, file, everyone...), postmortem.Options{})
	if report.Replay.Verdict != postmortem.Reproduced || report.Replay.Scenario.Sentinel["stale-sentinels"] != "3" {
		t.Fatalf("it %s with\n%s", report.Replay.Verdict, report.Replay.Scenario.Marshal(nil))
	}
	p := report.Prevention
	if best := p.Remedies[0]; !strings.Contains(best.Changes[0].Text, "SENTINEL RESET") || best.Figures.Unrecovered > 0 || p.AsItWas.Unrecovered < 1 || p.Likely.Rate() < 0.9 {
		t.Errorf("the prevention is %+v", p)
	}
	if costs := p.Remedies[0].Costs; slices.Contains(costs, "failovers") {
		t.Errorf("the failover that it allows is among its costs: %v", costs)
	}
}

// A leader asks for INFO each second, so nothing quiet makes it see a promotion 5s late.
func TestLogsThatNoRunGivesAreNotReproduced(t *testing.T) {
	t.Parallel()
	h := logsOf(t, cluster+"steps: [{at: 5s, crash: m1}]", sentinels...)
	promoted := slices.IndexFunc(h.Journal, func(e record.Entry) bool { return e.Event != nil && e.Event.Kind == "+promoted-slave" })
	for i := promoted; i < len(h.Journal); i++ {
		h.Journal[i].At += 5e9
	}
	h.Duration += 5e9
	replay := investigate(t, h, postmortem.Options{Quick: true}).Replay
	if replay.Verdict == postmortem.Reproduced || replay.Departure == "" || !strings.Contains(string(replay.Marshal(h.Clock)), "NOT the same") {
		t.Errorf("it is %s: %s", replay.Verdict, replay.Departure)
	}
}

func TestConfigFilesReplaceGuessesButNotEvidence(t *testing.T) {
	t.Parallel()
	h := logsOf(t, cluster+"steps: [{at: 5s, cut: [s1, r1]}, {at: 9s, crash: m1}]", "s2")
	files := &postmortem.Configured{Sentinel: scenarios.Settings{"down-after-milliseconds": "8000", "failover-timeout": "10100"}}
	for _, s := range postmortem.Infer(h, files) {
		switch last := s.Evidence; s.Name {
		case "down-after-milliseconds":
			if s.Value != "3000" || s.Certainty != diagnose.Inferred || !strings.Contains(last[len(last)-1].Text, "8000") || filepath.Base(last[0].Line.File) != "s2" {
				t.Errorf("%+v", s)
			}
		case "failover-timeout":
			if s.Value != "10100" || !s.Configured {
				t.Errorf("%+v", s)
			}
		}
	}
}

func TestAnOldVersionIsGuessedWithItsReason(t *testing.T) {
	t.Parallel()
	h := logsOf(t, cluster+"steps: [{at: 5s, crash: m1}]", "s1")
	h.Server = record.YearlessServer
	if s := postmortem.Infer(h, nil)[0]; s.Certainty == diagnose.Seen || len(s.Evidence) != 1 || !strings.Contains(s.Evidence[0].Text, "no year") {
		t.Errorf("%+v", s)
	}
}

func TestWholeSecondsWidenTheRange(t *testing.T) {
	t.Parallel()
	h := logsOf(t, strings.Replace(cluster, "3000", "2500", 1)+"steps: [{at: 5s, crash: m1}]", "s1")
	for i := range h.Journal {
		h.Journal[i].Wall -= h.Journal[i].Wall % 1000
	}
	for _, s := range postmortem.Infer(h, nil) {
		if s.Name == "down-after-milliseconds" && (s.Low > 2500 || s.High < 2500 || s.High > 4100) {
			t.Errorf("%+v", s)
		}
	}
}

// Each second fault leaves no line, and makes a wait look longer than it is. Some of the times make it look round too.
func TestRangesHoldWhatTheLogsMiss(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		steps    string
		logs     []string
		from, to time.Duration
	}{
		{"{at: 2s, pause: m1, for: 6s}, {at: %v, crash: m1}", sentinels[:1], 9 * time.Second, 12 * time.Second},
		{"{at: 2s, crash: m1}, {at: %v, pause: s1, for: 1.8s}", sentinels[:1], 7 * time.Second, 10 * time.Second},
		{"{at: 1s, cut: [r1, r2]}, {at: 2s, crash: m1}, {at: %v, pause: s1, for: 1.8s}", sentinels, 14 * time.Second, 17 * time.Second},
	} {
		for at := c.from; at < c.to; at += 130 * time.Millisecond {
			steps := fmt.Sprintf(c.steps, at)
			file := strings.Replace(cluster, "45s", "20s", 1) + "steps: [" + steps + "]"
			for _, s := range postmortem.Infer(logsOf(t, file, c.logs...), nil) {
				if truth, ok := map[string]int64{"down-after-milliseconds": 3000, "failover-timeout": 10000}[s.Name]; ok && (truth < s.Low || truth > s.High) {
					t.Errorf("%s: %+v", steps, s)
				}
			}
		}
	}
}
