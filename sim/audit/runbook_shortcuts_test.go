package audit

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var allRunbooks = flag.Bool("all-runbooks", false, "audit each built-in runbook with shortcuts and without, with every fault")

// exposuresOf lists each failure's harm at each step.
func exposuresOf(r *RunbookReport) []string {
	all := []string{fmt.Sprint(r.Passed(), r.LessSafe(), r.BadBefore)}
	for _, row := range r.Rows() {
		for _, failure := range row.Failures {
			all = append(all, fmt.Sprint(failure, ": ", row.Harm, row.Steps, row.Missed))
		}
	}
	slices.Sort(all)
	return all
}

func TestLikeNodesChangeNoExposure(t *testing.T) {
	t.Parallel()
	const apart = `
duration: 60s
cluster: {replicas: 3, sentinels: 5}
sentinel: {quorum: 3, down-after-milliseconds: 2000, failover-timeout: 5000, auth-pass: old}
redis: {appendonly: yes, requirepass: old, masterauth: old}
`
	compare := func(file, name string, faults ...Fault) (saved bool) {
		options := Options{Faults: faults}
		thrifty, thorough := auditRunbook(t, file, Runbook{Builtin: name}, options), auditRunbook(t, file, Runbook{Builtin: name}, options.Thorough())
		t.Logf("%s: %d runs of %d, %d rows", name, thrifty.Runs, thorough.Runs, len(thorough.Rows()))
		if diff := cmp.Diff(exposuresOf(thorough), exposuresOf(thrifty)); diff != "" {
			t.Errorf("%s on %s(-without shortcuts +with):\n%s", name, file, diff)
		}
		return thrifty.Runs < thorough.Runs && len(thorough.Rows()) > 0
	}
	if !compare(apart, "rolling-upgrade", Restart, Crash) {
		t.Error("no run was saved, or there was no row to compare")
	}
	if *allRunbooks {
		for name := range builtinRunbooks {
			compare(threeHosts, name)
			if name != "host-migration" {
				compare(apart, name)
			}
			compare(strings.NewReplacer("replicas: 3, sentinels: 5", "replicas: 2, sentinels: 3", "quorum: 3", "quorum: 2").Replace(apart), name)
		}
	}
}
