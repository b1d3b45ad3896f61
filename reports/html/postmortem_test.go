package html_test

import (
	"bytes"
	"testing"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/postmortem"
)

func TestThePostmortemsPageIsReadableWithLongNames(t *testing.T) {
	html.Slow(t)
	all, err := logs.Read([]string{"testdata/redis-node-3.redis-headless.production.svc.log"}, logs.Options{})
	check(t, err)
	history, err := all.History(all.Incidents[0])
	check(t, err)
	found, err := postmortem.Investigate(t.Context(), history, postmortem.Options{Quick: true})
	check(t, err)
	report := reports.Postmortem{Logs: all, History: history, Replay: &reports.Replay{Report: found, History: history}}
	var page bytes.Buffer
	check(t, report.WriteHTML(&page))
	p := html.Open(t, page.Bytes())
	p.OnEveryMedium(func(medium string) {
		settings, events := p.Texts(`[data-label="setting"]`), p.Texts(`[data-label="event"]`)
		if len(settings) != len(found.Settings) || len(events) == 0 {
			t.Errorf("a %s shows the settings %q and the events %q", medium, settings, events)
		}
	})
}
