package html_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/audit"
)

// crowded has two of its three sentinels on the master's host, and long names.
const crowded = `sentinel resolve-hostnames yes
sentinel monitor cache redis-node-1.redis-headless.production.svc.cluster.local 6379 2
sentinel down-after-milliseconds cache 2000
sentinel failover-timeout cache 10000
sentinel known-replica cache redis-node-2.redis-headless.production.svc.cluster.local 6379
sentinel known-sentinel cache redis-node-1.redis-headless.production.svc.cluster.local 26380 2f1c0a7e5b9d4c3a8e6f1b2d7c9a0e4f5d3b8c61
sentinel known-sentinel cache redis-node-2.redis-headless.production.svc.cluster.local 26379 9b7e3d1f0c5a2e8b4d6f7a1c3e9b0d2f8a4c6e57
sentinel announce-ip redis-node-1.redis-headless.production.svc.cluster.local
`

type auditedRow struct {
	Cause       string
	Weakness    bool
	P50         *float64 `json:"outage_p50_ms"`
	P99         *float64 `json:"outage_p99_ms"`
	Lost        float64  `json:"lost_max_ms"`
	TwoWritable float64  `json:"two_writable_max_ms"`
	Redundancy  *float64 `json:"redundancy_max_ms"`
}

func TestTheAuditsPageShowsWhatItsJSONSays(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sentinel.conf")
	check(t, os.WriteFile(file, []byte(crowded), 0o600))
	imported, err := conf.Read([]string{file}, conf.Options{})
	check(t, err)
	plan, err := imported.Scenario.Resolve()
	check(t, err)
	report := reports.Audit{Files: imported.Files, Command: "sentsim audit sentinel.conf"}
	report.Report, err = audit.Run(t.Context(), plan, audit.Options{Seeds: 1, NoAdvice: true})
	check(t, err)
	var page, data bytes.Buffer
	check(t, report.WriteHTML(&page))
	check(t, report.WriteJSON(&data))
	var object struct {
		Weaknesses int
		Sections   []struct{ Rows []auditedRow }
	}
	check(t, json.Unmarshal(data.Bytes(), &object))

	p := html.Open(t, page.Bytes())
	terms, causes, weak := p.Texts("#key dt"), []string{}, 0
	for i, row := range object.Sections[0].Rows {
		cells := p.Texts(fmt.Sprintf("#row%d [data-label]", i+1))
		for column, value := range []*float64{row.P50, row.P99, &row.Lost, &row.TwoWritable, row.Redundancy} {
			shown, err := time.ParseDuration(regexp.MustCompile(`^\d[\d.ms]*`).FindString(cells[column]))
			if err != nil && !slices.Contains(terms, cells[column]) {
				t.Errorf("row %d: the key lacks %q", i+1, cells[column])
			} else if err == nil && (value == nil || (shown-time.Duration(*value)*time.Millisecond).Abs() > max(shown/40, 50*time.Millisecond)) {
				t.Errorf("row %d: column %d has %q", i+1, column, cells[column])
			}
		}
		if !row.Weakness {
			continue
		}
		if weak++; !slices.Contains(causes, row.Cause) {
			causes = append(causes, row.Cause)
		}
		if badge := p.Texts(fmt.Sprintf("#row%d .badge", i+1))[0]; badge != fmt.Sprint("weakness ", 1+slices.Index(causes, row.Cause)) {
			t.Errorf("row %d, caused by %s, is %q", i+1, row.Cause, badge)
		}
	}
	if heading := p.Texts(".kind")[0]; heading != fmt.Sprintf("%d weaknesses, seen in %d rows", object.Weaknesses, weak) {
		t.Errorf("%q is above %d rows with the causes %v", heading, weak, causes)
	}
	for _, column := range p.Texts(".rows thead a") {
		if !slices.Contains(terms, column) {
			t.Errorf("the key lacks %q", column)
		}
	}
	html.Evaluate[bool](p, `[...document.querySelectorAll("details:not([data-run])")].every((details) => details.open = true)`)
	p.OnEveryMedium(func(medium string) {
		if title := strings.Join(p.Texts("h1"), ""); title != "sentinel.conf" {
			t.Errorf("on a %s the title is %q", medium, title)
		}
	})
}
