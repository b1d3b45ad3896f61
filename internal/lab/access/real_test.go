//go:build real && linux

package access

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/sentsim/sentsim/internal/lab"
	"github.com/sentsim/sentsim/sim/explore"
)

var (
	drawn   = flag.String("draw", "", "draw the clusters of these `seeds`, such as 1..150, and record them")
	servers = flag.String("servers", "redis-server", "the `programs` to take in turn, with commas between")
	atOnce  = flag.Int("at-once", 25, "clusters at a time")
	logs    = flag.String("logs", "", "keep the servers' logs in this `directory`")
)

func TestMain(m *testing.M) {
	lab.ServePart()
	m.Run()
}

// TestRecord adds to the recordings, or replaces those of the same seeds.
func TestRecord(t *testing.T) {
	if *drawn == "" {
		t.Skip("give -draw")
	}
	seeds, err := explore.ParseSeeds(*drawn)
	must(t, err)
	programs := strings.Split(*servers, ",")
	var made []*recording
	var runs errgroup.Group
	runs.SetLimit(*atOnce)
	for seed := seeds.First; seed <= seeds.Last; seed++ {
		server, err := lab.FindServer(t.Context(), programs[seed%uint64(len(programs))])
		must(t, err)
		r := &recording{Seed: seed, Server: server.Name, Cluster: drawCluster(seed)}
		staged, err := lab.New(t.Context(), r.plan(t, withCrash), lab.Setup{Server: server, KeepLog: *logs != ""})
		must(t, err)
		made = append(made, r)
		runs.Go(func() error {
			batch, err := staged.RunMany(t.Context(), 1, 1, func() {})
			if err != nil {
				t.Errorf("%v\n%s", err, r)
				r.Server = ""
				return nil
			}
			if r.Outcome = outcomeOf(batch.Runs[0].Result); *logs == "" {
				return nil
			}
			return os.WriteFile(filepath.Join(*logs, fmt.Sprint(seed)), []byte(strings.Join(batch.Runs[0].Log, "\n")), 0o600)
		})
		time.Sleep(time.Second) // so that the clusters do not all start, and crash, together
	}
	must(t, runs.Wait())
	all := slices.DeleteFunc(readRecordings(t), func(r recording) bool { return r.Seed >= seeds.First && r.Seed <= seeds.Last })
	for _, r := range made {
		if r.Server != "" {
			all = append(all, *r)
		}
	}
	slices.SortFunc(all, func(a, b recording) int { return int(a.Seed) - int(b.Seed) })
	file, err := yaml.Marshal(all)
	must(t, err)
	must(t, os.WriteFile(recordingsFile, file, 0o600))
}
