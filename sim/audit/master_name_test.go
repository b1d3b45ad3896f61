package audit

import (
	"strings"
	"testing"
)

const withMasterName = `
duration: 60s
groups: {shop: {master-name: cache, master: m1, replicas: [r1, r2]}}
sentinel: {quorum: 3, down-after-milliseconds: 2000, failover-timeout: 5000}
hosts: {a: [m1, s1], b: [r1, s2], c: [r2, s3]}
`

func TestAdviceUsesTheMasterName(t *testing.T) {
	t.Parallel()
	report, err := Run(t.Context(), planOf(t, withMasterName), Options{Seeds: 2, Faults: []Fault{PowerOff, Manual}})
	if err != nil {
		t.Fatal(err)
	}
	var lines string
	for _, advice := range report.Sections[0].Advice {
		for _, change := range advice.Changes {
			lines += strings.Join(change.Lines, "\n") + "\n"
		}
	}
	if !strings.Contains(lines, "SENTINEL SET cache quorum 2") || strings.Contains(lines, "shop") {
		t.Errorf("got:\n%s", lines)
	}
}

func TestABuiltinRunbookUsesTheMasterName(t *testing.T) {
	t.Parallel()
	report := auditRunbook(t, withMasterName, Runbook{Builtin: "host-migration"}, Options{PlainOnly: true})
	if written := string(report.Scenario.Marshal(nil)); report.Faults != nil || !strings.Contains(written, "SENTINEL FAILOVER cache") {
		t.Errorf("%v in:\n%s", report.Faults, written)
	}
}
