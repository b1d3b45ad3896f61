package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// site is a deployment's config files. Host N is 10.0.0.N, and the first data node is the master.
type site struct {
	data, sentinels []int
	quorum          int
	redis, sentinel string // more lines for each file of the kind
	cloned          bool
	zones           []scenarios.Place
}

// sound has three hosts, each with a data node and a sentinel, and settings that leave no weakness.
func sound() site {
	return site{
		data: []int{1, 2, 3}, sentinels: []int{1, 2, 3}, quorum: 2,
		redis:    "appendonly yes\nmin-replicas-to-write 1\n",
		sentinel: "sentinel down-after-milliseconds cache 5000\nsentinel failover-timeout cache 15000\n",
	}
}

func (s site) plan(t testing.TB) *scenarios.Plan {
	t.Helper()
	dir := t.TempDir()
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(dir, name+".conf"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, host := range s.data {
		content := fmt.Sprintf("bind 10.0.0.%d\nprotected-mode no\nport %d\n", host, 6379+i)
		if i > 0 {
			content += fmt.Sprintf("replicaof 10.0.0.%d 6379\n", s.data[0])
		}
		write(fmt.Sprint("redis", i), content+s.redis)
	}
	for i, host := range s.sentinels {
		id := strings.Repeat(fmt.Sprint(i), 40)
		if s.cloned {
			id = strings.Repeat("c", 40)
		}
		write(fmt.Sprint("sentinel", i), fmt.Sprintf("bind 10.0.0.%d\nport %d\nsentinel myid %s\nsentinel monitor cache 10.0.0.%d 6379 %d\n%s",
			host, 26379+i, id, s.data[0], s.quorum, s.sentinel))
	}
	imported, err := conf.Read([]string{dir}, conf.Options{Zones: s.zones})
	if err != nil {
		t.Fatal(err)
	}
	return resolve(t, imported.Scenario)
}

func resolve(t testing.TB, scenario *scenarios.Scenario) *scenarios.Plan {
	t.Helper()
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func parse(t testing.TB, file string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("test.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return resolve(t, scenario)
}

// fewSeeds keeps the tests quick. Causes rest on what most runs do, so they need no more.
const fewSeeds = 3

// noLibraries names the plain client, which spares the table of libraries.
var noLibraries = audit.Load{Client: "sentinel"}

func run(t testing.TB, plan *scenarios.Plan, options audit.Options) *audit.Report {
	t.Helper()
	if options.Seeds == 0 {
		options.Seeds = fewSeeds
	}
	report, err := audit.Run(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func rowWith(t *testing.T, report *audit.Report, cause diagnose.Cause) *audit.Row {
	t.Helper()
	rows := report.Rows()
	i := slices.IndexFunc(rows, func(row *audit.Row) bool { return row.Cause == cause })
	if i < 0 {
		t.Fatalf("no row has the cause %s:\n%s", cause, listRows(rows))
	}
	return rows[i]
}

func listRows(rows []*audit.Row) string {
	var out strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&out, "%s: %s (%s) %+v\n", row.Failures[0], row.Cause, row.Why, row.Figures)
	}
	return out.String()
}

func recommended(section *audit.Section) string {
	var changes []string
	for _, advice := range section.Advice {
		if advice.Recommended {
			changes = append(changes, advice.Text())
		}
	}
	return strings.Join(changes, "\n")
}
