//go:build real && linux

package access

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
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
	drawn   = flag.String("draw", "", "draw the clusters of these `seeds`, such as 1..150,160..170, and record them")
	servers = flag.String("servers", "redis-server", "the `programs` to take in turn, with commas between")
	runs    = flag.Int("runs", 1, "real runs of each cluster")
	atOnce  = flag.Int("at-once", 25, "clusters at a time")
	logs    = flag.String("logs", "", "keep the servers' logs in this `directory`")
)

func TestMain(m *testing.M) {
	lab.ServePart()
	m.Run()
}

// TestRecord runs clusters on real servers. One that is recorded already is run again as it was drawn then.
func TestRecord(t *testing.T) {
	if *drawn == "" {
		t.Skip("give -draw")
	}
	var found []lab.Server
	for program := range strings.SplitSeq(*servers, ",") {
		server, err := lab.FindServer(t.Context(), program)
		must(t, err)
		found = append(found, server)
	}
	all := map[uint64]*recording{}
	for _, r := range readRecordings(t) {
		all[r.Seed] = &r
	}
	var clusters errgroup.Group
	clusters.SetLimit(*atOnce)
	for part := range strings.SplitSeq(*drawn, ",") {
		seeds, err := explore.ParseSeeds(part)
		must(t, err)
		for seed := seeds.First; seed <= seeds.Last; seed++ {
			r := cmp.Or(all[seed], &recording{Seed: seed, Server: found[seed%uint64(len(found))].Name, Cluster: drawCluster(seed)})
			all[seed] = r
			i := slices.IndexFunc(found, func(server lab.Server) bool { return server.Name == r.Server })
			if i < 0 {
				t.Fatalf("seed %d was recorded on %s, which is not among -servers", seed, r.Server)
			}
			staged, err := lab.New(t.Context(), r.plan(t, withCrash), lab.Setup{Server: found[i], KeepLog: *logs != ""})
			must(t, err)
			clusters.Go(func() error { return r.record(t.Context(), staged) })
			time.Sleep(time.Second) // so that the clusters do not all start, and crash, together
		}
	}
	must(t, clusters.Wait())
	file, err := yaml.Marshal(slices.SortedFunc(maps.Values(all), func(a, b *recording) int { return cmp.Compare(a.Seed, b.Seed) }))
	must(t, err)
	must(t, os.WriteFile(recordingsFile, file, 0o600))
}

func (r *recording) record(ctx context.Context, staged *lab.Lab) error {
	batch, err := staged.RunMany(ctx, *runs, *runs, func() {})
	if err != nil {
		return fmt.Errorf("%w\n%s", err, r)
	}
	r.Outcome, r.Others = outcomeOf(batch.Runs[0].Result), nil
	for _, result := range batch.Results() {
		if o := outcomeOf(result); o != r.Outcome && !slices.Contains(r.Others, o) {
			r.Others = append(r.Others, o)
		}
	}
	if *logs == "" {
		return nil
	}
	return os.WriteFile(filepath.Join(*logs, fmt.Sprint(r.Seed)), []byte(batch.Runs[0].Log.String()), 0o600)
}
