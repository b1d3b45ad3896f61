package access

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

func (r recording) compare(t *testing.T, health audit.Health) {
	t.Helper()
	failsOver := r.always(func(o outcome) bool { return o.FailsOver })
	sound := r.always(func(o outcome) bool { return o.works() && o.Redundant })
	if health.FailsOver != failsOver || (health.Works && health.Redundant) != sound {
		t.Errorf("\n%saudit: %+v", r, health)
	}
}

func TestTheAuditJudgesAsRealServers(t *testing.T) {
	for _, r := range readRecordings(t) {
		health, err := audit.Check(t.Context(), r.plan(t, withTimings))
		must(t, err)
		r.compare(t, health)
	}
}

// Config files do not say how clients log in. So the verdict on them must be right where the real
// client was no obstacle, and where no replica was promoted.
func TestTheAuditJudgesConfigFilesAsRealServers(t *testing.T) {
	compared := 0
	for _, r := range readRecordings(t) {
		dir := t.TempDir()
		if !r.Cluster.writeFiles(t, dir) || r.Outcome.Promoted && (!r.Outcome.Writes || !r.Outcome.FailsOver) {
			continue
		}
		compared++
		imported, err := conf.Read([]string{dir}, conf.Options{})
		if err != nil {
			t.Errorf("\n%s%v", r, err)
			continue
		}
		imported.Scenario.Steps, imported.Scenario.Version = nil, ""
		health, err := audit.Check(t.Context(), r.plan(t, func(cluster) *scenarios.Scenario { return imported.Scenario }))
		must(t, err)
		r.compare(t, health)
	}
	t.Logf("compared %d", compared)
	if compared < 150 {
		t.Error("want 150 or more")
	}
}

// writeFiles writes a cluster as an operator would: a data node and a sentinel on each of three hosts.
// It reports false for bind other, since no file says that an address has no route.
func (c cluster) writeFiles(t *testing.T, dir string) bool {
	settings := func(shared scenarios.Settings, node string) scenarios.Settings {
		merged := scenarios.Settings{}
		maps.Copy(merged, shared)
		maps.Copy(merged, c.Nodes[node])
		return merged
	}
	masterFor := func(caller scenarios.Settings) string {
		master := settings(c.Redis, "m1")
		if master["tls-port"] != "" && (caller["tls-replication"] == "yes" || master["port"] == "0") {
			return "192.0.2.1 " + master["tls-port"]
		}
		return "192.0.2.1 6379"
	}
	for i := range dataNodes {
		host := fmt.Sprint("192.0.2.", i+1)
		data, watcher := settings(c.Redis, dataNodes[i]), settings(c.Sentinel, sentinels[i])
		if strings.Contains(data["bind"]+watcher["bind"], "other") {
			return false
		}
		data["protected-mode"] = cmp.Or(data["protected-mode"], "no") // as in a scenario
		if i > 0 {
			data["replicaof"] = masterFor(data)
		}
		head := "sentinel monitor mymaster " + masterFor(watcher) + " 2\nsentinel down-after-milliseconds mymaster 3000\nsentinel failover-timeout mymaster 6000\n"
		must(t, os.Mkdir(filepath.Join(dir, host), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, host, "redis.conf"), []byte(configLines(data, host)), 0o600))
		must(t, os.WriteFile(filepath.Join(dir, host, "sentinel.conf"), []byte(head+configLines(watcher, host)), 0o600))
	}
	return true
}

func configLines(settings scenarios.Settings, host string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		directive := name
		if strings.HasPrefix(name, "auth-") {
			directive = "sentinel " + name + " mymaster"
		} else if strings.HasPrefix(name, "sentinel-") {
			directive = "sentinel " + name
		}
		for value := range strings.SplitSeq(settings[name], "\n") {
			lines = append(lines, directive+" "+strings.ReplaceAll(value, "self", host))
		}
	}
	if settings["tls-port"] != "" || settings["tls-replication"] == "yes" {
		lines = append(lines, "tls-cert-file tls.pem", "tls-key-file tls.pem", "tls-ca-cert-file tls.pem")
	}
	return strings.Join(lines, "\n") + "\n"
}
