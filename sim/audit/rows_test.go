package audit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func TestALongHandOverIsNotHarmless(t *testing.T) {
	t.Parallel()
	report := run(t, parse(t, fenced+"client: {wait-replicas: 2, wait-timeout: 500ms}"), audit.Options{Faults: only(audit.Manual)})
	if row := rowWith(t, report, diagnose.Forced); row.Kind != audit.TradeOff || row.Lost > 0 || row.OutageP50 < 10*time.Second {
		t.Errorf("the row is %+v", row)
	}
	if got := recommended(report.Sections[0]); !strings.Contains(got, "recipe") {
		t.Errorf("it recommends %q", got)
	}
}

func TestTheLongestOutageOutranksASmallLoss(t *testing.T) {
	t.Parallel()
	rows := run(t, parse(t, fenced), audit.Options{Faults: only(audit.Restart, audit.Manual), Load: audit.Load{DataSize: 20 << 30}, NoAdvice: true}).Rows()
	if rows[0].Cause != diagnose.StillLoading || rows[1].Cause != diagnose.Forced || !rows[0].Worse(rows[1]) {
		t.Errorf("the rows are\n%s", listRows(rows))
	}
}

func TestARowThatMissesTheOutageSaysWhy(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.Cut), Objectives: audit.Objectives{MaxOutage: new(time.Second)}, NoAdvice: true}
	if row := rowWith(t, run(t, parse(t, fenced), options), diagnose.LagWindow); !strings.Contains(row.Why, "down-after-milliseconds") {
		t.Errorf("its cause is %q", row.Why)
	}
}

func TestASmallGainThatMeetsALimitIsListed(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.PowerOff), Load: audit.Load{Client: "jedis"}, Objectives: audit.Objectives{MaxOutage: new(8200 * time.Millisecond)}}
	section := run(t, parse(t, fenced), options).Sections[0]
	if len(section.Advice) == 0 || len(section.Advice[0].Helps) == 0 || len(section.Remaining()) > 0 {
		t.Errorf("the advice is %+v", section.Advice)
	}
}

// With appendonly the old master loads for minutes, which is worse for go-redis until its options are changed.
func TestARemedyIsTriedAgainWhenItsObstacleIsGone(t *testing.T) {
	t.Parallel()
	const file = `duration: 30s
version: redis-6.2
hosts: {a: [m1, s1], b: [r1, s2], c: [r2, s3]}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
redis: {appendonly: no, save: "", min-replicas-to-write: 1}`
	section := run(t, parse(t, file), audit.Options{Seeds: 8, Load: audit.Load{Rate: 1000, DataSize: 10 << 30, Client: "go-redis"}}).Sections[0]
	if got := recommended(section); !strings.Contains(got, "appendonly yes") {
		t.Errorf("it recommends %q", got)
	}
}
