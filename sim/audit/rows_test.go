package audit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func TestALongHandOverIsNotHarmless(t *testing.T) {
	report := run(t, parse(t, fenced+"client: {wait-replicas: 2, wait-timeout: 500ms}"), audit.Options{Faults: only(audit.Manual)})
	if row := rowWith(t, report, diagnose.Forced); row.Kind != audit.TradeOff || row.Lost > 0 || row.OutageP50 < 10*time.Second {
		t.Errorf("the row is %+v", row)
	}
	if got := recommended(report.Sections[0]); !strings.Contains(got, "recipe") {
		t.Errorf("it recommends %q", got)
	}
}

func TestTheLongestOutageOutranksASmallLoss(t *testing.T) {
	rows := run(t, parse(t, fenced), audit.Options{Faults: only(audit.Restart, audit.Manual), Load: audit.Load{DataSize: 20 << 30}, NoAdvice: true}).Rows()
	if rows[0].Cause != diagnose.StillLoading || rows[1].Cause != diagnose.Forced || !rows[0].Worse(rows[1]) {
		t.Errorf("the rows are\n%s", listRows(rows))
	}
}

func TestARowThatMissesTheOutageSaysWhy(t *testing.T) {
	options := audit.Options{Faults: only(audit.Cut), Objectives: audit.Objectives{MaxOutage: new(time.Second)}, NoAdvice: true}
	if row := rowWith(t, run(t, parse(t, fenced), options), diagnose.LagWindow); !strings.Contains(row.Why, "down-after-milliseconds") {
		t.Errorf("its cause is %q", row.Why)
	}
}

func TestASmallGainThatMeetsALimitIsListed(t *testing.T) {
	options := audit.Options{Faults: only(audit.PowerOff), Load: audit.Load{Client: "jedis"}, Objectives: audit.Objectives{MaxOutage: new(8200 * time.Millisecond)}}
	section := run(t, parse(t, fenced), options).Sections[0]
	if len(section.Advice) == 0 || len(section.Advice[0].Helps) == 0 || len(section.Remaining()) > 0 {
		t.Errorf("the advice is %+v", section.Advice)
	}
}
