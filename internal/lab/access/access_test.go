package access

import (
	"os"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

const recordingsFile = "testdata/recordings.yaml"

// recording is a drawn cluster, and what real servers did with it.
type recording struct {
	Seed    uint64  `yaml:"seed"`
	Server  string  `yaml:"server"`
	Cluster cluster `yaml:"cluster"`
	Outcome outcome `yaml:"outcome,flow"`
	// Others are the different outcomes of further runs, as when it matters which replica is chosen.
	Others []outcome `yaml:"others,flow,omitempty"`
}

// cluster is kept as it was drawn, so that the generator can change. A saved scenario would have
// labels in place of its hashes.
type cluster struct {
	Redis    scenarios.Settings            `yaml:"redis,flow,omitempty"`
	Sentinel scenarios.Settings            `yaml:"sentinel,flow,omitempty"`
	Client   scenarios.Settings            `yaml:"client,flow,omitempty"`
	Nodes    map[string]scenarios.Settings `yaml:"nodes,flow,omitempty"`
}

func readRecordings(t *testing.T) (recordings []recording) {
	t.Helper()
	file, err := os.ReadFile(recordingsFile)
	must(t, err)
	must(t, yaml.Unmarshal(file, &recordings))
	return recordings
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r recording) plan(t *testing.T, complete func(cluster) *scenarios.Scenario) *scenarios.Plan {
	t.Helper()
	plan, err := fidelity.ForServer(complete(r.Cluster), r.Server)
	if err != nil {
		t.Fatalf("seed %d: %v", r.Seed, err)
	}
	return plan
}

// always reports whether something held in every real run.
func (r recording) always(holds func(outcome) bool) bool {
	return holds(r.Outcome) && !slices.ContainsFunc(r.Others, func(o outcome) bool { return !holds(o) })
}

func (r recording) String() string {
	text, _ := yaml.Marshal(r)
	return string(text)
}

func TestTheRecordingsAreAFairMix(t *testing.T) {
	recordings, sound, stuck := readRecordings(t), 0, 0
	for _, r := range recordings {
		if r.always(func(o outcome) bool { return o.works() && o.Redundant }) {
			sound++
		} else if !r.Outcome.FailsOver {
			stuck++
		}
	}
	t.Logf("of %d, %d are sound and %d cannot fail over", len(recordings), sound, stuck)
	if len(recordings) < 150 || 3*sound < len(recordings) || 4*stuck < len(recordings) {
		t.Error("want 150 or more, a third of them sound and a quarter unable to fail over")
	}
}

// Who leads, and who starts first, is a matter of chance. So the real outcome must be that of some seed.
func TestTheModelDoesAsRealServers(t *testing.T) {
	const seeds = 20
	for _, r := range readRecordings(t) {
		plan, seen := r.plan(t, withCrash), map[outcome]int{}
		seed := uint64(0)
		for _, observed := range append(r.Others, r.Outcome) {
			for ; seed < seeds && seen[observed] == 0; seed++ {
				seen[outcomeOf(sim.New(plan, seed, sim.Options{}).Finish())]++
			}
			if seen[observed] == 0 {
				t.Errorf("\n%ssimulated: %+v", r, seen)
			}
		}
	}
}
