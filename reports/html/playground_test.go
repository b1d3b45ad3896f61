package html

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sentsim/sentsim/internal/tools/browser"
)

// smallLaptop is what a browser's own bars leave of a laptop's screen.
var smallLaptop = browser.Screen{Width: 1366, Height: 660}

func (p *tab) pressWith(modifiers chromedp.Modifier, keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers)))
}

// tabTo presses Tab until what a selector matches has the focus.
func (u user) tabTo(selector string) {
	u.Helper()
	for presses := 0; !read[bool](u, `document.activeElement.matches(%q)`, selector); presses++ {
		if presses > 80 {
			u.Fatalf("Tab does not reach %s", selector)
		}
		u.press(kb.Tab)
	}
}

func (u user) keys(keys string) {
	u.Helper()
	u.press(keys)
	u.rest()
}

func (u user) offers(name string, want ...string) {
	u.Helper()
	u.click(card(name))
	if got := u.words("#menu .item b"); got != strings.Join(want, " | ") {
		u.Errorf("%s offers %s, want %q", name, got, want)
	}
	u.press(kb.Escape)
}

func TestPlaygroundMainPath(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), smallLaptop)
	p.shoot("first")
	if hint := read[string](u, `getComputedStyle(find(%q), "::after").content`, card("m1")); hint != `"Click me"` {
		t.Errorf("the master shows %s", hint)
	}
	u.mainPath()
	u.seek(20 * time.Second)
	p.shoot("last")
	for _, part := range []string{"#summary .figures", "#cluster", "#timeline", "#editor"} {
		if !read[bool](u, `(scrollTo(0, 0), find(%q).getBoundingClientRect().bottom <= innerHeight)`, part) {
			t.Errorf("%s is not on the first screen", part)
		}
	}
}

func TestPlaygroundShowsWhatComesOfAnAct(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, ""), laptop)
	u.offers("m1", "Crash", "Power off", "Freeze", "Restart", "Cut off")
	u.click(card("m1"))
	p.click(u.item("Power off"))
	u.await(`playground.cursor > 5e6`)
	u.script(`playground.player.seek(playground.player.run.group.phases[1].from)`) // to spare the wait
	u.await(`byId("play").textContent === "Play"`)
	h := u.made("5s power-off m1")
	u.sees(card(h.Groups[0].Master), "★ master")
	u.sees("#summary .was", "was none")
	if at := read[micros](u, `Math.round(playground.cursor)`); at > microsOf(30*time.Second) {
		t.Errorf("it played on to %d, which leaves little room for the next act", at)
	}
	p.shoot("played")

	u.offers("m1", "Restart", "Restart with an empty disk")
	u.seek(20040 * time.Millisecond)
	u.choose(card("m1"), "Restart with an empty disk")
	u.seek(40 * time.Second)
	u.choose(card("r2"), "Crash")
	u.offers("r2", "Restart", "Power off", "Restart with an empty disk")
	u.click("#undo")
	u.seek(40 * time.Second)
	u.click(card("s1"))
	u.fill("#menu [list]", "SENTINEL FAILOVR mymaster\r")
	u.sees("#menu [role=alert]", "FAILOVR")
	p.shoot("refused")
	u.fill("#menu [list]", "SENTINEL CKQUORUM mymaster\r")
	u.sees("#notice", "s: OK 3 usable Sentinels")
	u.seek(50 * time.Second)
	u.click(card("s2"))
	u.fill("#menu .length input", "2.5\r")
	u.made("5s power-off m1", "20.1s restart m1 (disk wiped)", "40s SENTINEL CKQUORUM mymaster on s1", "50s pause s2 for 2.5s")

	before := u.words("#summary .figures dd")
	u.fill(`[name="sentinel.down-after-milliseconds"]`, "1000\r")
	u.sees("#summary .was", "was "+strings.Split(before, " | ")[0])
	p.script(`((field) => (field.value = "go-redis", field.dispatchEvent(new Event("change", {bubbles: true}))))(find('[name="client.kind"]'))`)
	u.fill(`[name="cluster.replicas"]`, "3\r")
	u.fill(`[name="network.latency"]`, "soon\r")
	u.sees("#notice", "network.latency: must be")
	h = u.run()
	if kind := h.Clients[0].Kind; kind != "go-redis" || p.count("#cluster .card") != 8 {
		t.Errorf("the client is %s, and there are %d nodes", kind, p.count("#cluster .card"))
	}
	if latency := read[string](u, `find('[name="network.latency"]').value`); latency != "200us" {
		t.Errorf("the form shows a latency of %q, which was refused", latency)
	}
}

func TestPlaygroundByKeyboard(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, ""), laptop)
	u.tabTo("#split")
	u.press(kb.Enter)
	for _, name := range []string{"m1", "c1"} {
		u.tabTo(card(name))
		u.press(kb.Enter)
	}
	p.shoot("picking")
	for !read[bool](u, `document.activeElement.id === "split-done"`) {
		p.pressWith(chromedp.ModifierShift, kb.Tab)
	}
	u.keys(kb.Enter)
	u.seek(8 * time.Second)
	u.tabTo(card("s1"))
	u.keys(kb.Enter + kb.ArrowDown + kb.Enter)
	u.made("5s partition m1 c1 | others", "8s power-off s1")
	if !read[bool](u, `document.activeElement.matches(%q)`, card("s1")) {
		t.Error("the node lost the focus")
	}

	u.tabTo(firstHandle)
	u.keys(strings.Repeat(kb.ArrowRight, 5))
	p.pressWith(chromedp.ModifierShift, kb.ArrowLeft)
	u.rest()
	u.made("8s power-off s1", "9.9s partition m1 c1 | others")
	u.keys(kb.Enter)
	p.shoot("step")
	u.fill("#menu input", "12.25\r")
	u.made("8s power-off s1", "12.25s partition m1 c1 | others")
	u.keys(kb.Delete)
	u.made("8s power-off s1")
	p.pressWith(chromedp.ModifierCtrl, "z")
	u.rest()
	u.made("8s power-off s1", "12.25s partition m1 c1 | others")
	p.pressWith(chromedp.ModifierCtrl, "Z")
	u.rest()
	u.made("8s power-off s1")

	u.script(`byId("redo").previousElementSibling.focus()`)
	u.tabTo("#examples")
	u.press(kb.Enter + "brain fenc")
	p.shoot("examples")
	u.keys(kb.Enter)
	u.await(`playground.reply.name === "split-brain-fenced"`)
	u.sees("h1", "split-brain-fenced")
	u.run()
	u.script(`byId("tab-why").focus()`)
	u.press(kb.ArrowRight)
	u.sees("#panel-tables", "longest outage")
}

func TestPlaygroundByTouch(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, ""), phone)
	tap := func(selector string) {
		p.tap(selector)
		p.settle()
		u.rest()
	}
	p.shoot("first")
	p.fits()
	tap("#examples")
	p.shoot("examples")
	p.fits()
	tap("#gallery .heading button")

	tap(card("r2"))
	p.shoot("menu")
	p.fits()
	tap(u.item("Crash"))
	u.made("5s crash r2")
	p.fits()
	grip := p.middle(firstHandle)
	u.seek(20 * time.Second)
	p.touch(browser.Stroke{From: grip, To: browser.Point{X: grip.X + u.xOf(20*time.Second) - u.xOf(5*time.Second), Y: grip.Y}})
	u.rest()
	u.made("20s crash r2")

	u.seek(10 * time.Second)
	p.middle(card("m1"))
	y := u.frameOf(card("m1")).Top - 15
	p.touch(browser.Stroke{From: browser.Point{X: 30, Y: y}, To: browser.Point{X: 330, Y: y + 5}})
	u.rest()
	u.seek(30 * time.Second)
	tap("#heal")
	u.seek(40 * time.Second)
	for _, selector := range []string{"#split", card("c1"), card("s3"), "#split-done"} {
		tap(selector)
	}
	u.made("10s partition s1 s2 s3 | others", "20s crash r2", "30s heal all", "40s partition c1 s3 | others")
	p.use(browser.Screen{Width: phone.Width, Height: phone.Height, Touch: true, Dark: true})
	p.shoot("dark")

	from, scrolled := p.middle("#cluster"), read[float64](u, `scrollY`)
	p.touch(browser.Stroke{From: from, To: browser.Point{X: from.X + 2, Y: from.Y - 150}})
	u.await(`scrollY > %f`, scrolled)
	if steps := u.run().Steps; len(steps) != 4 {
		t.Errorf("a swipe to scroll left %d steps", len(steps))
	}
}

func TestAStrokeCutsOffWhatItGoesAround(t *testing.T) {
	slow(t)
	u, _ := visit(t, ServePlayground(t, ""), laptop)
	r1, r2, s1 := u.frameOf(card("r1")), u.frameOf(card("r2")), u.frameOf(card("s1"))
	left, right, top, bottom := r1.Left-4, r2.Right+4, r1.Top-8, r1.Bottom+2
	for name, c := range map[string]struct {
		way  [][2]float64
		want []string
	}{
		"a loop":      {[][2]float64{{left, top}, {right, top}, {right, bottom}, {left, bottom}, {left, top + 10}}, []string{"r1", "r2"}},
		"a corner":    {[][2]float64{{left, top}, {right - 30, top}, {right, top}, {right, bottom}}, []string{"r1", "r2"}},
		"a short one": {[][2]float64{{s1.Right + 3, s1.Top}, {s1.Right + 3, s1.Top + 30}}, []string{"s1", "r1"}},
		"beside all":  {[][2]float64{{left - 9, top}, {left - 9, bottom}}, []string{}},
	} {
		var points []string
		for _, point := range c.way {
			points = append(points, fmt.Sprintf("{x: %f, y: %f}", point[0], point[1]))
		}
		if got := read[[]string](u, `cutOffBy([%s])`, strings.Join(points, ",")); !slices.Equal(got, c.want) {
			t.Errorf("%s cuts off %q, want %q", name, got, c.want)
		}
	}
}

func TestPlaygroundOnPaper(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, withPassword), browser.Screen{Width: laptop.Width, Height: laptop.Height, Dark: true})
	u.seek(20 * time.Second)
	p.shoot("dark")
	sheet := p.printed()
	if corner := color.GrayModel.Convert(sheet.At(60, 45)).(color.Gray); corner.Y < 200 {
		t.Errorf("the paper is dark: %v", corner)
	}
	p.usePaper()
	p.shoot("paper")
	p.fits()
	u.sees("#printed", "partition")
	u.sees("#story", "elect")
	if shown := u.words("#toolbar, #yaml, #handles, #coach, #split"); shown != "" || containsPassword(u.words("body")) {
		t.Errorf("the paper shows the password, or %q", shown)
	}
}

func BenchmarkEditOnServer(b *testing.B) { benchmarkEdit(b, ServePlayground(b, "")) }

// benchmarkEdit times, inside the page, a move of the master's crash until the frame that shows it is painted.
func benchmarkEdit(b *testing.B, address string) {
	u, p := visit(b, address, laptop)
	u.choose(card("m1"), "Crash")
	must(chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{}))
	cpu := func() float64 { // of the page's process, which holds its workers
		metrics := must(chromedp.Call(p.ctx, performance.GetMetrics, struct{}{})).Metrics
		return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ProcessTime" })].Value * 1000
	}
	times, before := []float64{}, cpu()
	for b.Loop() {
		times = append(times, read[float64](u, `await (async (start) => {
			if (!(await playground.apply({move: {index: 0, at: %d}}))) throw new Error("the edit was refused");
			await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
			return performance.now() - start;
		})(performance.now())`, microsOf(6*time.Second+time.Duration(len(times)%100)*100*time.Millisecond)))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((cpu()-before)/float64(len(times)), "page-cpu-ms")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "most-ms")
}
