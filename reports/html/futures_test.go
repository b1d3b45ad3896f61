package html

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// splitVote ends before the second election in some futures, so that they never fail over.
const splitVote = `seed: 2
duration: 12s
cluster: {clients: 1}
sentinel: {down-after-milliseconds: 3000, failover-timeout: 2000}
network: {latency: 60ms}
steps:
  - {at: 3s, crash: m1}
`

func (u user) runFutures(at time.Duration) {
	u.Helper()
	u.rest()
	u.seek(at)
	u.click("#tab-futures")
	u.script(`byId("futures-count").value = 30`)
	u.sees("#futures-start", text.Seconds(at))
	u.click("#futures-start")
	u.await(`byId("futures-answer").checkVisibility()`)
}

func (u user) pick(id, value string) {
	u.Helper()
	u.script(fmt.Sprintf(`(byId(%q).value = %q, byId(%[1]q).dispatchEvent(new Event("change")))`, id, value))
}

// checkFutures reads each dot, with the label that lies beside it, and holds them to the futures.
func (u user) checkFutures(want *explore.Outlook, m record.Measure) {
	u.Helper()
	u.pick("futures-measure", m.Key())
	dots := read[[]struct {
		Future       int
		Bad          bool
		Name, Beside string
		Count, InRow int
	}](u, `[...document.querySelectorAll("#futures-chart button")].map((dot) => {
		const level = (selector) => [...document.querySelectorAll(selector)].findLast((e) => e.getBoundingClientRect().top <= dot.getBoundingClientRect().top).textContent;
		return {future: +dot.dataset.future, bad: dot.matches(".bad"), name: dot.ariaLabel, beside: level("#futures-chart .range"),
			count: +level("#futures-chart .count"), inRow: dot.parentElement.querySelectorAll(".dot").length};
	})`)
	seen := map[int]bool{}
	for _, dot := range dots {
		future := explore.Future{Sample: want.Sample, Bad: want.Happened}
		if seen[dot.Future] = true; dot.Future > 0 {
			future = want.Futures[dot.Future-1]
		}
		figure := explore.Figure{Measure: m, Value: future.Values[m], Open: future.Open[m]}
		if dot.Bad != future.Bad || !strings.Contains(dot.Name, m.String()+" "+figure.String()) || !rowHolds(dot.Beside, figure) || dot.Count != dot.InRow {
			u.Errorf("%+v, but its %s is %s, and bad is %t", dot, m, figure, future.Bad)
		}
	}
	if len(seen) != len(dots) || len(dots) != len(want.Futures)+1 {
		u.Errorf("%d dots, of which %d differ, for %d futures", len(dots), len(seen), len(want.Futures))
	}
}

func rowHolds(label string, figure explore.Figure) bool {
	if figure.Value == explore.Never {
		return label == "never"
	} else if figure.Open {
		return label == "until the end"
	}
	from, to, isRange := strings.Cut(label, " to ")
	if !figure.Measure.IsTime() {
		return label == text.Number(figure.Value)
	}
	value := time.Duration(figure.Value) * time.Millisecond
	return !isRange && must(time.ParseDuration(from)) == value || isRange && must(time.ParseDuration(from)) <= value && value < must(time.ParseDuration(to))
}

func TestFuturesShowWhatTheCommandFinds(t *testing.T) {
	u, p := visit(t, ServePlayground(t, splitVote), laptop)
	u.runFutures(4 * time.Second)
	asked := explore.Futures{Plan: must(must(scenarios.Parse("", []byte(splitVote))).Resolve()), At: 4 * time.Second, Count: 30}
	want := must(asked.Look(t.Context()))
	check := func() {
		t.Helper()
		u.sees("#futures-sentence", fmt.Sprintf("%d of 30 futures from 4.000s have %s", want.Spread().Count, want.Mishap.Name))
		u.sees("#futures-when", text.Seconds(want.NoReturn.At))
		for _, m := range []record.Measure{record.Rounds, record.Outage, record.FailoverTime} {
			u.checkFutures(want, m)
		}
		if x := u.frameOf("#no-return").middle().X; math.Abs(x-u.xOf(want.NoReturn.At)) > 1 {
			t.Errorf("the mark is at %.1f, and %v at %.1f", x, want.NoReturn.At, u.xOf(want.NoReturn.At))
		}
	}
	check()
	p.shoot("laptop")

	asked.Mishap = "split-vote"
	want = must(asked.Look(t.Context()))
	u.pick("futures-outcome", asked.Mishap)
	u.await(`byId("futures-answer").checkVisibility()`)
	u.script(`playground.player.zoom({from: 5e6, to: 7e6})`)
	check()
	u.click("#futures-go")
	if at := read[micros](u, `playground.cursor`); at != microsOf(want.NoReturn.At) {
		t.Errorf("the cursor is at %d", at)
	}

	// One future takes the place of another, and the run itself is a click away.
	for _, future := range []int{7, 2} {
		u.click(fmt.Sprintf(`[data-future="%d"]`, future))
		if h := u.made("3s crash m1", fmt.Sprint("4s reseed ", future)); h.Digest != want.Futures[future-1].Digest {
			t.Errorf("future %d opens as another run", future)
		}
	}
	u.await(`find("#futures-chart [aria-pressed=true]").dataset.future === "2" && byId("no-return").hidden`)
	u.click("#futures-escape")
	if h := u.run(); h.SplitVotes > 0 || h.Steps[1].At != want.NoReturn.Before.At {
		t.Errorf("the escape has %d split votes, and the steps %v", h.SplitVotes, h.Steps)
	}
	u.script(`byId("theme").click()`)
	p.shoot("escape-dark")
	u.click(`[data-future="0"]`)
	u.made("3s crash m1")
	u.await(`!byId("no-return").hidden`)

	// They are not the futures of another scenario.
	u.choose(card("s1"), "Crash")
	u.await(`byId("futures-result").hidden && byId("no-return").hidden`)
	u.click("#undo")
	u.await(`!byId("futures-result").hidden`)

	u.script(`(playground.player.showRun(), byId("theme").click())`)
	p.use(phone)
	check()
	if faults := read[[]string](u, `[...byId("panel-futures").querySelectorAll("*")].filter((e) => e.getBoundingClientRect().right > 390).map((e) => e.outerHTML)`); len(faults) > 0 {
		t.Errorf("off the screen: %q", faults)
	}
	p.shoot("phone")
	p.tap(`[data-future="3"]`)
	u.await(`playground.text.includes("reseed: 3")`)
}

func TestFuturesByKeyboard(t *testing.T) {
	slow(t)
	u, _ := visit(t, ServePlayground(t, splitVote), laptop)
	u.runFutures(time.Second)
	u.script(`byId("futures-outcome").focus()`)
	u.press(kb.Tab + kb.Home + kb.ArrowDown + kb.ArrowUp + kb.ArrowRight + kb.ArrowLeft + kb.Enter)
	u.rest()
	first := read[string](u, `find("#futures-chart button").dataset.future`)
	u.made("1s reseed "+first, "3s crash m1")
	u.await(`document.activeElement.matches("#futures-chart [aria-pressed=true]")`)
	if at := read[micros](u, `playground.cursor`); at != microsOf(time.Second) {
		t.Errorf("the arrows moved the cursor to %d", at)
	}
}

func TestFuturesComeInAndCanBeCancelled(t *testing.T) {
	slow(t)
	u, _ := visit(t, ServePlayground(t, "duration: 2h\n"), laptop)
	u.rest()
	u.click("#tab-futures")
	u.script(`byId("futures-count").value = 300`)
	u.click("#futures-start")
	u.await(`find("#futures-chart .dot") && byId("futures-progress").value > 0`)
	u.sees("#futures-start", "Cancel")
	u.click("#futures-start")
	u.sees("#futures-status", "Cancelled")
	if dots := read[int](u, `byId("futures-chart").querySelectorAll(".dot").length`); dots == 300 || u.words("#futures-answer") != "" {
		t.Errorf("%d futures, and the answer %q", dots, u.words("#futures-answer"))
	}
}
