package audit_test

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func TestNamingTheLibraryKeepsItsOptions(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.Freeze, audit.PowerOff), Load: audit.Load{Client: "jedis"}, Objectives: audit.Objectives{MaxOutage: new(15 * time.Second)}, NoAdvice: true}
	for client, passes := range map[string]bool{
		"{}":                             true,
		"{timeout: 60s}":                 false,
		"{kind: jedis, timeout: 60s}":    false,
		"{kind: go-redis, timeout: 60s}": true,
	} {
		if report := run(t, parse(t, fenced+"client: "+client), options); report.Passed() != passes {
			t.Errorf("with the client %s:\n%s", client, listRows(report.Rows()))
		}
	}
}

func TestRareWritesHideNoFailure(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.Restart, audit.Cut), Load: audit.Load{Rate: audit.MinRate}, NoAdvice: true}
	report := run(t, parse(t, threeZones+`redis: {save: "", min-replicas-to-write: 1}`), options)
	rowWith(t, report, diagnose.NoPersistence)
	if row := rowWith(t, report, diagnose.LagWindow); row.OutageP50 < 5*time.Second || row.OutageP50 > 15*time.Second || len(report.Assumed) != 1 {
		t.Errorf("the cut has %+v, and it assumed %q", row.Figures, report.Assumed)
	}
}
