package html

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func card(name string) string { return fmt.Sprintf(".card[data-node=%q]", name) }

func firstEvent(result *record.History, kind sentinel.EventKind) record.Event {
	return result.Events[slices.IndexFunc(result.Events, func(e record.Event) bool { return e.Kind == kind })]
}

func TestScrubbingShowsSplitBrain(t *testing.T) {
	plan := planOf("split-brain")
	result := historyOf(plan)
	p := openTab(t, pageOf(plan))
	p.sees(".summary", text.Seconds(result.Failover.Time()), text.Number(result.Writes.Lost), "detect "+text.Seconds(result.Failover.Detect))
	p.sees("#timeline text", "two masters", " lost", "partition")
	p.sees("#legend", "SDOWN", "ODOWN", "candidate")
	p.sees(card("m1"), "master")
	p.sees(card(result.Master), "replica of m1")

	both := result.Groups[0].Intervals[0].From + 5*time.Second
	p.set("scrubber", microsOf(both))
	p.sees("#now", text.Seconds(both))
	p.sees(".walled .box:first-child", "m1 ★ master", "c1 to m1 will be lost")
	p.sees(".walled .box:last-child", result.Master+" ★ master", "master: "+result.Master)

	end := evaluate[[2]float64](p, `((box) => [box.right - 2, box.top + 60])(byId("timeline").getBoundingClientRect())`)
	p.do(chromedp.MouseClickXY(end[0], end[1]))
	p.sees(card("m1"), "replica of "+result.Master)
	if p.count(".walled") > 0 || p.count(".card.is-master") != 1 {
		t.Error("at the end there should be no partition, and one master")
	}
}

func TestKeysStepThroughAFailover(t *testing.T) {
	plan := planOf("crash")
	result := historyOf(plan)
	p := openTab(t, pageOf(plan))
	p.press(kb.ArrowRight)
	p.sees("#moment", "crash m1")
	p.sees(card("m1"), "down")
	for _, stop := range []struct {
		kind          sentinel.EventKind
		caption, card string
	}{
		{sentinel.SDown, "marks m1 down", "DOWN"},
		{sentinel.TryFailover, "starts an election", "candidate"},
		{sentinel.ElectedLeader, "is elected", "leader"},
		{sentinel.PromotedReplica, "is promoted", "master: " + result.Master},
	} {
		event := firstEvent(result, stop.kind)
		for p.cursor() < microsOf(event.At) {
			p.press(kb.ArrowRight)
		}
		p.sees("#now", text.Seconds(event.At))
		p.sees("#moment", stop.caption)
		p.sees(card(event.Node), stop.card)
		p.sees("#log li:not(.ahead)", string(stop.kind))
	}
	here := p.cursor()
	p.click("#next")
	p.press(kb.ArrowLeft)
	if back := p.cursor(); back != here {
		t.Errorf("a step on and a step back led from %d to %d", here, back)
	}
}

func TestDraggingZoomsAndPans(t *testing.T) {
	p := openTab(t, pageOf(planOf("crash")))
	drag := func(from, to time.Duration, y float64, held chromedp.Modifier) {
		p.dragMouse(p.onTimeline(from, y), p.onTimeline(to, y), held)
	}
	near := func(got micros, want time.Duration) bool { return near(got, want, 100*time.Millisecond) }
	drag(10*time.Second, 20*time.Second, 100, chromedp.ModifierShift)
	if shown := p.shown(); !near(shown.From, 10*time.Second) || !near(shown.To, 20*time.Second) {
		t.Errorf("a drag with Shift zoomed to %v", shown)
	}
	drag(15*time.Second, 12*time.Second, 5, 0)
	if shown := p.shown(); !near(shown.From, 13*time.Second) || !near(shown.To, 23*time.Second) {
		t.Errorf("a drag on the axis panned to %v", shown)
	}
	drag(15*time.Second, 18*time.Second, 100, 0)
	if at := p.cursor(); !near(at, 18*time.Second) {
		t.Errorf("a drag scrubbed to %v", at)
	}
}

func TestPlayAndPause(t *testing.T) {
	p := openTab(t, pageOf(planOf("crash")))
	p.press(" ")
	p.sees("#play", "Pause")
	evaluate[bool](p, `await new Promise((resolve) => { const wait = () => (player.at > 50000 ? resolve(true) : requestAnimationFrame(wait)); wait(); })`)
	p.press(" ")
	paused := p.cursor()
	evaluate[float64](p, `(await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame))`)
	p.sees("#play", "Play")
	if now := p.cursor(); now != paused {
		t.Errorf("the cursor went on from %d to %d", paused, now)
	}
}

func TestZoomingToAnElection(t *testing.T) {
	plan := planOf("vote-split")
	attempt := firstEvent(historyOf(plan), sentinel.TryFailover)
	p := openTab(t, pageOf(plan))
	whole := p.shown()
	if p.count("#timeline .arrow") > 0 {
		t.Error("the whole run has arrows")
	}

	p.press("e")
	election := p.shown()
	if election.From > microsOf(attempt.At) || election.To < microsOf(attempt.At) || election.To-election.From > microsOf(2*time.Second) {
		t.Errorf("the election at %v is shown as %v", attempt.At, election)
	}
	if requests, votes := p.count("#timeline .arrow.vote-request"), p.count("#timeline .arrow.vote"); requests < 2 || votes < 2 {
		t.Errorf("%d requests and %d votes are drawn", requests, votes)
	}
	p.set("scrubber", microsOf(attempt.At+30*time.Millisecond))
	if p.count("#flights .dot.vote-request") < 2 {
		t.Error("the cluster shows no requests on their way")
	}
	all := p.count("#timeline .arrow")
	p.click(card("s1"))
	if own := p.count("#timeline .arrow"); own == 0 || own >= all {
		t.Errorf("s1 has %d of %d messages", own, all)
	}
	p.set("messages", 0)
	if p.count("#timeline .arrow, #flights .dot") > 0 {
		t.Error("messages are still drawn")
	}

	p.press("+")
	if closer := p.shown(); closer.From < election.From || closer.To-closer.From > (election.To-election.From)/2 {
		t.Errorf("zooming in on %v gave %v", election, closer)
	}
	p.press("0")
	if p.shown() != whole {
		t.Errorf("the whole run is %v, but %v is shown", whole, p.shown())
	}
	p.click("#story [data-election]")
	if p.shown() != election {
		t.Errorf("the story's link shows %v, want %v", p.shown(), election)
	}
}

func TestTheStoryMovesTheCursor(t *testing.T) {
	p := openTab(t, pageOf(planOf("tilt-pause")))
	tilt := slices.IndexFunc(p.texts("#story > li"), func(finding string) bool { return strings.Contains(finding, "TILT") })
	finding := fmt.Sprintf("#story > li:nth-child(%d)", tilt+1)
	p.click(finding + " p")
	p.sees("#now", p.texts(finding + " .time")[0])
	p.sees(".card.is-tilt", "TILT")
	p.sees("#story [aria-current]", "TILT")
}

func TestTheAddressKeepsThePlace(t *testing.T) {
	p := openTab(t, pageOf(planOf("crash")))
	p.do(chromedp.Navigate("about:blank"))
	p.check(browser.Open(p.ctx, p.address+"#at=10.5&from=10&to=12", laptop))
	if at, shown := p.cursor(), p.shown(); at != 10_500_000 || shown != (stretch{10_000_000, 12_000_000}) {
		t.Errorf("the page opened at %d, showing %v", at, shown)
	}
}

func TestGroupsZonesAndReplies(t *testing.T) {
	p := openTab(t, pageOf(must(must(scenarios.Parse("shop.yaml", []byte(`
duration: 20s
groups: {cache: {replicas: 1, clients: 1}, carts: {replicas: 1, clients: 1}}
hosts: {big: [carts-m1, s1]}
zones: {east: [big, cache-m1, cache-c1, carts-c1], west: [cache-r1, carts-r1, s2, s3]}
sentinel: {down-after-milliseconds: 2000}
steps:
  - {at: 1s, command: SENTINEL CKQUORUM carts, node: s2}
  - {at: 2s, power-off: big}
`))).Resolve())))
	p.sees(".summary", "carts")
	p.sees(".box:first-child", "east", "m1 big")
	p.sees("#clients", "carts-c1")
	p.sees("#replies", "SENTINEL CKQUORUM carts", "3 usable Sentinels")
	p.click(`#groups [data-show="cache"]`)
	p.sees(".summary", "cache", "none")
	p.sees("#clients", "cache-c1")
	if lanes := strings.Join(p.texts(".names .node"), " "); !strings.Contains(lanes, "cache-r1 · west") || strings.Contains(lanes, "carts") {
		t.Errorf("the lanes of cache are %q", lanes)
	}
}

const hostile = `</script><script>document.title="taken"</script><img src=x onerror='alert(1)'> "q" &amp; <!--`

func TestUsersTextStaysText(t *testing.T) {
	plan := planOf("crash")
	scenario := plan.Scenario.Clone()
	scenario.Name, scenario.Description = hostile, "\x1b[31mred\x1b]0;title\a "+hostile
	scenario.Steps = append(scenario.Steps, scenarios.Step{
		At: time.Second, Action: scenarios.Command, Targets: []string{"s1"}, Command: `SENTINEL SET mymaster notification-script "<img src=x></script>"`,
	})
	plan = must(scenario.Resolve())
	var run bytes.Buffer
	history := historyOf(plan)
	history.Replay = hostile
	must(0, WriteRun(&run, history))
	for name, page := range map[string][]byte{"run": run.Bytes(), "sweep": sweepOf(5, map[string]*scenarios.Plan{hostile: plan, "b": plan})} {
		t.Run(name, func(t *testing.T) {
			if bytes.ContainsAny(page, "\x1b\a") {
				t.Error("the file holds a terminal's escapes")
			}
			p := openTab(t, page)
			p.sees("h1", hostile)
			p.sees(".description", `\x1b[31mred`, hostile)
			p.sees("#scenario", "</script>")
			p.sees("code", hostile)
			if name == "run" {
				p.press(kb.ArrowRight)
				for _, part := range []string{"#moment", "#story", "#replies", "#timeline text"} {
					p.sees(part, "<img src=x></script>")
				}
			}
			if title := evaluate[string](p, "document.title"); p.count("img") > 0 || !strings.HasPrefix(title, hostile) {
				t.Errorf("the text became markup; the title is %q", title)
			}
		})
	}
}

func TestThePageMayLoadNothing(t *testing.T) {
	p := openTab(t, pageOf(planOf("crash")))
	if evaluate[bool](p, `await fetch("data:,").then(() => true, () => false)`) {
		t.Error("the page may fetch")
	}
	if logged := strings.Join(p.console(), "\n"); !strings.Contains(logged, "Content Security Policy") {
		t.Errorf("the console has %q", logged)
	}
}

// Each page is taken through all its key moments and zooms, which must raise no error.
func TestOddRunsPlay(t *testing.T) {
	slow(t)
	for name, plan := range map[string]*scenarios.Plan{
		"nothing happens": must((&scenarios.Scenario{Duration: time.Millisecond}).Resolve()),
		"odd steps":       planOf("testdata/odd.yaml"),
		"cold start":      planOf("crash", "start=cold"),
		"ghosts":          planOf("ghost-sentinels"),
	} {
		t.Run(name, func(t *testing.T) {
			p := openTab(t, pageOf(plan))
			p.set("messages", 3)
			evaluate[bool](p, `(player.playback.groups.forEach((group) => {
				player.showGroup(group);
				player.showFailover();
				group.elections.forEach((election) => player.frame(election));
				player.run.moments.slice(0, 40).forEach(({at}) => player.seek(at));
			}), true)`)
			if p.count(".card") == 0 || evaluate[bool](p, `/NaN|undefined/.test(byId("workspace").innerHTML)`) {
				t.Error("the page is not drawn right")
			}
		})
	}
}

// BenchmarkHourInChromium gives the CPU time of the page's main thread for an hour with 20 nodes: to
// open it, and for one frame of scrubbing and of zooming, each to a distant time.
func BenchmarkHourInChromium(b *testing.B) {
	p := openTab(b, pageOf(planOf("testdata/hour.yaml")))
	spent := p.threadTime()
	const frames = 50
	frame := func(move string) float64 {
		before := spent()
		evaluate[bool](p, `await (async () => {
			for (let i = 0; i < %d; i++) {
				const t = ((i * 0.618) %% 1) * player.playback.duration;
				%s;
				await new Promise(requestAnimationFrame);
			}
			return true;
		})()`, frames, move)
		return (spent() - before) / frames
	}
	p.do(chromedp.Reload())
	p.cursor()
	opening := spent()
	var scrub, zoom float64
	for b.Loop() {
		scrub += frame("player.seek(t)")
		zoom += frame("player.zoom({from: t, to: t + player.playback.duration / 2 ** (i % 16)})")
		p.press("0")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(opening, "open-ms")
	b.ReportMetric(scrub/float64(b.N), "scrub-ms")
	b.ReportMetric(zoom/float64(b.N), "zoom-ms")
}

// BenchmarkShowInChromium gives the CPU time of the page's main thread to read another run's View and paint it.
func BenchmarkShowInChromium(b *testing.B) {
	p := openTab(b, pageOf(planOf("crash")))
	view := must(json.Marshal(must(ViewOf(historyOf(planOf("split-brain"))))))
	evaluate[bool](p, `(globalThis.another = %s, true)`, must(json.Marshal(string(view))))
	spent := p.threadTime()
	before := spent()
	for b.Loop() {
		evaluate[bool](p, `(player.show(JSON.parse(another)), await new Promise((go) => requestAnimationFrame(() => setTimeout(go))), true)`)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((spent()-before)/float64(b.N), "show-ms")
}

// threadTime gives a clock of the milliseconds of CPU that the page's main thread has used.
func (p *tab) threadTime() func() float64 {
	must(chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	return func() float64 {
		metrics := must(chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})).Metrics
		return 1000 * metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value
	}
}
