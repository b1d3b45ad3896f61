package html

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/sim/record"
)

const toCompare = `duration: 40s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 5000, auth-pass: hunter2}
redis: {requirepass: hunter2, masterauth: hunter2}
steps:
  - {at: 5s, crash: m1}
`

// compared waits for the comparison, and gives its rows.
func (u user) compared() []string {
	u.Helper()
	u.rest()
	u.await(`byId("compare").checkVisibility() && !byId("compare-scenario").ariaBusy`)
	return strings.Split(u.words("#compare tbody tr"), " | ")
}

// drawsFailover fails unless a timeline ends its last phase of a failover where the present run's axis has that time.
func (u user) drawsFailover(timeline string, h *record.History) {
	u.Helper()
	drawn := read[float64](u, `find("%s .span.promote").getBoundingClientRect().right`, timeline)
	if want := u.xOf(h.Failover.Start + h.Failover.Time()); drawn < want-3 || drawn > want+3 {
		u.Errorf("%s ends the failover at pixel %.1f, want %.1f", timeline, drawn, want)
	}
}

func TestAPinnedRunIsComparedAndLinked(t *testing.T) {
	slow(t)
	address := ServePlayground(t, toCompare)
	u, p := visit(t, address, laptop)
	u.rest()
	before := u.run()
	u.script(`byId("pin").focus()`)
	u.press(kb.Enter)
	if rows := u.compared(); !strings.HasPrefix(rows[0], "The scenarios are alike") || !strings.HasSuffix(rows[1], "same") {
		t.Errorf("a run differs from itself: %q", rows)
	}

	u.script(fmt.Sprintf(`playground.type(%q)`, strings.NewReplacer("5000", "2000", "40s", "30s").Replace(toCompare)+"  - {at: 20s, restart: m1}\n"))
	rows, after := u.compared(), u.run()
	was, is := before.Failover.Time(), after.Failover.Time()
	for _, want := range []string{
		"duration 40s 30s", "sentinel.down-after-milliseconds 5000 2000", "restart m1 no such step at 20s", "lost writes 0 0 same",
		fmt.Sprintf("failover time %s %s ▼ %s", text.Seconds(was), text.Seconds(is), text.Seconds(was.Truncate(time.Millisecond)-is.Truncate(time.Millisecond))),
	} {
		if !slices.Contains(rows, want) {
			t.Errorf("the rows are %q, and lack %q", rows, want)
		}
	}
	u.sees("#compare .good", "▼")
	u.sees("#compare-parting", text.Seconds(after.Events[0].At))
	p.sees("#timeline", "ended")
	p.shoot("laptop")
	for _, key := range []string{"0", "+"} {
		u.seek(9 * time.Second)
		u.press(key)
		u.drawsFailover("#timeline", after)
		u.drawsFailover("#pinned-timeline", before)
	}

	u.seek(38 * time.Second) // only the pinned run lasts so long
	u.sees("#moment", "This run ends")
	u.sees(card("c1"), "writes OK")
	u.script(`await link.save()`)
	shared, place := read[string](u, `location.href`), read[string](u, `String(playground.player.place())`)
	if pinned := read[string](u, `await unpackText(address.read().get("pinned"))`); strings.Contains(pinned, "hunter2") || !strings.Contains(pinned, "5000") {
		t.Errorf("the link holds %q", pinned)
	}
	u.click("#swap")
	if swapped := u.compared(); u.text() != toCompare || !slices.Contains(swapped, "restart m1 at 20s no such step") {
		t.Errorf("after a swap the text is %q, and the rows %q", u.text(), swapped)
	}
	u.sees("#compare .bad", "▲")
	u.click("#unpin")
	u.script(`await link.save()`)
	if u.words("#compare, #pinned") != "" || strings.Contains(read[string](u, `location.hash`), "pinned") {
		t.Error("the run is still pinned")
	}

	u, p = visit(t, shared, browser.Screen{Width: 390, Height: 844, Touch: true, Dark: true})
	if linked, now := u.compared(), read[string](u, `String(playground.player.place())`); !slices.Equal(linked, rows) || now != place {
		t.Errorf("the link gives %q at %s, want %q at %s", linked, now, rows, place)
	}
	u.press("0")
	p.shoot("phone")
	p.fits()
	u.script(`location.hash = location.hash.replace(/(pinned=[^&]+)[^&]{9}/, "$1")`)
	u.await(`byId("notice").textContent.includes("pinned run cannot be shown") && byId("compare").hidden`)
}

func TestAWaitThatNeverEndedIsNotCalledShorter(t *testing.T) {
	u, _ := visit(t, ServePlayground(t, toCompare), laptop)
	u.rest()
	u.click("#pin")
	u.script(fmt.Sprintf(`playground.type(%q)`, strings.Replace(toCompare, "40s", "8s", 1)))
	rows := u.compared()
	outage := rows[slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "write outage") })]
	if !strings.Contains(outage, "over") || strings.Contains(outage, "▼") {
		t.Errorf("the row is %q", outage)
	}
}
