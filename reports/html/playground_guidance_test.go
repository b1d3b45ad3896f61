package html

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

const inZones = `duration: 60s
groups:
  cache: {replicas: 1, clients: 1}
  queue: {replicas: 1, clients: 1, sentinel: {down-after-milliseconds: 2000}}
zones: {east: [cache-m1, queue-m1, s1], west: [cache-r1, queue-r1, s2, s3]}
sentinel: {down-after-milliseconds: 5000}
steps:
  - {when: +tilt, crash: leader}
expect: {failovers: 2}
`

func (u user) seesNo(selector string) {
	u.Helper()
	if read[bool](u, `[...document.querySelectorAll(%q)].some((e) => e.checkVisibility({visibilityProperty: true}))`, selector) {
		u.Errorf("%s is on show: %q", selector, u.words(selector))
	}
}

func TestAnOperatorIsLedToWhatIsOutOfSight(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, inZones), smallLaptop)
	u.sees("#summary .pointer", "failed checks 1 ↓ | steps not fired 1 ↓")
	u.click("#summary .summary:not([hidden]) .pointer .warn")
	u.keys(kb.Enter)
	u.click(u.item("Delete"))
	u.made()

	u.seesNo(`[name="groups.queue.sentinel.down-after-milliseconds"]`)
	p.set("group", "queue")
	u.sees("#main-settings", "down-after, ms of queue")

	u.seek(5 * time.Second)
	u.click(card("queue-m1"))
	u.fill("#menu [list]", "FLUSHALL\r")
	if refusal := u.words("#menu [role=alert]"); !strings.HasPrefix(refusal, "unknown") {
		t.Errorf("the menu says %q", refusal)
	}
	u.click("#menu summary")
	u.click(u.item("Power off its zone"))
	u.made("5s power-off east")
	u.seesNo("#summary .pointer")
}

func TestThePageShowsNothingThatIsNoLongerTrue(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, ""), laptop)
	u.sees(".caption", "5.000s No key moment so far")
	u.choose(card("m1"), "Crash")
	u.seek(10200 * time.Millisecond)
	if read[int](u, `(playground.player.togglePlay(), byId("flights").childElementCount)`) == 0 {
		t.Error("while it plays, the votes do not linger")
	}
	u.rest()
	u.seesNo("#flights .arrived")

	u.click("#pin")
	u.fill(`#settings [name="sentinel.down-after-milliseconds"]`, "1000\r")
	u.fill(`#settings [name="sentinel.down-after-milliseconds"]`, "2000\r")
	u.sees(`[data-figure="failover time"]`, "pinned 6.347s")
	u.click("#unpin")
	u.seesNo("#summary .was")

	u.choose(card("r2"), "Cut off")
	u.seek(30 * time.Second)
	u.click("#heal")
	u.sees(":focus", "Split…")

	p.paste("duration: soon")
	u.rest()
	u.seesNo("#digest")
	u.click("#undo")
	u.click("#pin")
	u.click("#open-course")
	u.click(`#lessons [data-go="2"]`)
	u.seesNo("#compare")
}

func TestHandlesAndToolsFitAPhone(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, `duration: 60s
sentinel: {down-after-milliseconds: 5000}
steps: [{at: 5s, crash: m1}, {at: 6s, pause: s1, for: 3s}, {at: 20s, restart: m1}, {at: 58s, crash: r2}]
`), phone)
	u.seek(21 * time.Second)
	if n := read[int](u, `nodeCards().filter((card) => getComputedStyle(card, "::after").content !== "none").length`); n != 0 || p.count(".card.is-master") != 2 {
		t.Errorf("%d labels lie between two masters", n)
	}
	if cut := read[[]string](u, `[...byId("handles").children].filter((handle) => handle.scrollWidth > handle.clientWidth).map((handle) => handle.textContent)`); len(cut) > 0 {
		t.Errorf("these are cut off: %q", cut)
	}
	if !read[bool](u, `[...byId("handles").children].every((handle) => handle.offsetTop + handle.offsetHeight <= playground.player.timeline.rows[playground.player.timeline.faultRows].top)`) {
		t.Error("a handle lies over the row below")
	}
	if first, last := u.frameOf("#pin"), u.frameOf("#copy-link"); first.Top != last.Top {
		t.Errorf("the tools take two rows: %v and %v", first, last)
	}
	p.fits()
	p.shoot("handles")
}

func TestThePodOfADeadHostCanBeDeleted(t *testing.T) {
	slow(t)
	u, _ := visit(t, ServePlayground(t, ""), laptop)
	u.click("#examples")
	u.fill("#search", "dead-node\r")
	if !read[bool](u, `find("#yaml-lines :not(.comment)").getBoundingClientRect().bottom < byId("editor").getBoundingClientRect().top + 50`) {
		t.Error("the editor shows the comment, and not the scenario")
	}
	u.seek(20 * time.Second)
	u.click(card("m1"))
	u.click("#menu summary")
	u.click(u.item("force-delete"))
	u.sees("#notice", "At 20.000s: force-delete m1")
}
