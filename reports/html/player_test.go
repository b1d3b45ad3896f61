package html

import (
	"encoding/json"
	"fmt"
	"image/color"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/sentinel"
)

// onTimeline gives the place of a time in the window, some pixels below the timeline's top.
func (p *tab) onTimeline(at time.Duration, y float64) browser.Point {
	p.Helper()
	return evaluate[browser.Point](p, `(({left, top}) => ({X: left + player.timeline.x(%d), Y: top + %f}))(byId("timeline").getBoundingClientRect())`, microsOf(at), y)
}

func (p *tab) dragMouse(from, to browser.Point, held chromedp.Modifier) {
	p.Helper()
	options := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ButtonModifiers(held), chromedp.ClickCount(1)}
	p.do(chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, options...),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, options...),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, options...))
}

func near(got micros, want, within time.Duration) bool {
	return (time.Duration(got)*time.Microsecond - want).Abs() < within
}

func TestALinkGivesTheViewThatWasLeft(t *testing.T) {
	slow(t)
	p := openTab(t, pageOf(planOf("crash")))
	const view = `JSON.stringify([player.at, Math.round(player.shown.from), Math.round(player.shown.to), byId("messages").value, byId("only").innerText])`
	p.set("messages", 3)
	p.click(card("s1"))
	p.dragMouse(p.onTimeline(10*time.Second, 100), p.onTimeline(12*time.Second, 100), chromedp.ModifierShift) // the cursor stays at 0
	left := evaluate[string](p, view)
	p.do(chromedp.Reload())
	if got := evaluate[string](p, view); got != left || !strings.Contains(got, `"3","Only s1`) || !near(p.shown().From, 10*time.Second, time.Second) {
		t.Errorf("left %s, and came back to %s", left, got)
	}

	evaluate[string](p, `location.hash = "at=20&from=19&to=23&messages=junk&only=nobody&other=kept"`)
	p.waitFor(`player.at === 20e6`)
	if got, want := evaluate[string](p, view), `[20000000,19000000,23000000,"1",`; !strings.HasPrefix(got, want) || len(p.texts("#only")) > 0 {
		t.Errorf("a second link gave %s, want %s", got, want)
	}
	p.press("0")
	if got := evaluate[string](p, `location.hash`); got != "#at=20&other=kept" {
		t.Errorf("the address ends in %s", got)
	}
}

func TestLinksWorkWhileTextIsSelected(t *testing.T) {
	slow(t)
	p := openTab(t, pageOf(planOf("crash")))
	p.click(".copyable .copy")
	evaluate[bool](p, `(getSelection().selectAllChildren(byId("replay")), true)`) // as Copy does without a clipboard
	p.click("#story > li:nth-child(2) .time")
	p.sees("#now", p.texts("#story > li:nth-child(2) .time")[0])

	at, words := p.cursor(), p.middle("#story > li:nth-child(3) p")
	words.Y = evaluate[float64](p, `document.querySelector("#story > li:nth-child(3) p").getBoundingClientRect().top + 8`)
	p.dragMouse(browser.Point{X: words.X - 200, Y: words.Y}, words, 0)
	if evaluate[bool](p, `getSelection().isCollapsed`) || p.cursor() != at {
		t.Error("a drag over a finding should select its words, and leave the cursor")
	}
}

func TestKeysGoWhereTheReaderMeansThem(t *testing.T) {
	slow(t)
	p := openTab(t, pageOf(planOf("testdata/odd.yaml")))
	p.set("group", "cache")
	p.click("#zoom-in")
	zoomed := p.shown()
	p.press(" ")
	p.sees("#play", "Pause")
	p.press(" ")
	if now := p.shown(); now.To-now.From != zoomed.To-zoomed.From {
		t.Errorf("Space pressed the button that was clicked: %v became %v", zoomed, now)
	}

	p.press("0")
	whole := p.shown()
	evaluate[bool](p, `(byId("zoom-out").focus(), true)`)
	p.press(kb.Tab + " ")
	if p.sees("#play", "Play"); p.shown() == whole {
		t.Error("Space did not press the button that Tab reached")
	}

	p.press("0")
	evaluate[bool](p, `(byId("group").focus(), true)`)
	p.press("que")
	if p.sees(".summary", "queue"); p.shown() != whole {
		t.Errorf("typing a group's name zoomed to %v", p.shown())
	}
	p.press(kb.ArrowUp + "cache") // the e of a name is no shortcut either
	if p.sees(".summary", "cache"); p.shown() != whole {
		t.Errorf("typing a group's name zoomed to %v", p.shown())
	}
}

func TestAGroupsPageTellsOfThatGroup(t *testing.T) {
	slow(t)
	p := openTab(t, pageOf(planOf("many-groups-one-epoch")))
	h := historyOf(planOf("many-groups-one-epoch"))
	group := h.Groups[h.WorstFirst()[0]].Name
	own := map[string]bool{}
	for _, e := range h.Events {
		if e.Kind == sentinel.TryFailover && e.Group == group {
			own[fmt.Sprint(e.Raw.Epoch)] = true
		}
	}
	p.set("scrubber", microsOf(h.Duration))
	last := p.texts("#log li")
	p.waitFor(`(byId("log").scrollTop = 0, byId("log").children.length === player.run.log.length)`)
	lines := p.texts("#log li")
	if len(lines) <= len(last) || !slices.Equal(lines[len(lines)-len(last):], last) {
		t.Errorf("scrolling back from %d lines gave %d, with another end", len(last), len(lines))
	}
	p.sees("#log", "marks "+group+"-m1 down", "+switch-master", "+new-epoch")
	for _, entered := range regexp.MustCompile(`enters epoch (\d+)`).FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		if !own[entered[1]] {
			t.Fatalf("the log has %q, in which %s had no election", entered[0], group)
		}
	}
	p.sees("#story", group+"-m1 loses power", "99 nodes of other groups")
	for _, name := range regexp.MustCompile(`shard\d+`).FindAllString(strings.Join(p.texts("#story, #log"), "\n"), -1) {
		if name != group {
			t.Fatalf("the page of %s tells of %s", group, name)
		}
	}
	captions := evaluate[[]string](p, `player.playback.groups.slice(0, 20).concat(player.run.group).flatMap((group) => groupRunOf(player.playback, group).moments.map((m) => m.text))`)
	for _, caption := range captions {
		if sentences := strings.SplitAfter(caption+" ", ". "); strings.Count(caption+" ", sentences[0]) > 1 {
			t.Fatalf("a caption repeats itself: %s", caption)
		}
	}
	p.shoot("log")
}

func TestEachGroupHasItsOwnSteps(t *testing.T) {
	content := contentOf(planOf("testdata/groups.yaml", "groups.shard.count=3", "duration=9s", `steps=[
		{at: 1s, crash: [shard1-r1, shard2-r1]}, {at: 2s, command: SENTINEL CKQUORUM shard2, node: s1},
		{at: 3s, partition: [[shard3-r1], [others]]}, {at: 4s, crash: s5}, {at: 5s, partition: [[s1, shard1-r2], [others]]}]`))
	for i, want := range [][]micros{{1e6, 4e6, 5e6}, {1e6, 2e6, 4e6, 5e6}, {3e6, 4e6, 5e6}} {
		group := content.Groups[i]
		var drawn, told []micros
		for _, f := range content.Faults {
			if f.Groups == nil || slices.Contains(f.Groups, group.Name) {
				drawn = append(drawn, f.From)
			}
			if slices.ContainsFunc(group.Story, func(found finding) bool { return found.At == f.From }) {
				told = append(told, f.From)
			}
		}
		if !slices.Equal(drawn, want) || !slices.Equal(told, want) {
			t.Errorf("%s has steps at %v in its timeline and %v in its story, want %v", group.Name, drawn, told, want)
		}
	}
}

func TestLongNamesAreReadableEverywhere(t *testing.T) {
	slow(t)
	plan := planOf("testdata/long-names.yaml")
	p := openTab(t, pageOf(plan))
	read := func(medium string) {
		for _, at := range []time.Duration{3 * time.Second, 5 * time.Second, 20 * time.Second} {
			p.set("scrubber", microsOf(at))
			p.fits()
		}
		for _, node := range plan.Nodes {
			p.sees(".names", node.Name)
			p.sees(card(node.Name), node.Name)
		}
		p.sees(".faults", "crash redis-sentinel-3.prod.svc")
		p.shoot(medium)
	}
	read("laptop")
	p.use(phone)
	read("phone")
	p.usePaper()
	read("paper")
}

func TestFingersScrollPanAndZoom(t *testing.T) {
	slow(t)
	p := openOn(t, pageOf(planOf("crash")), phone)
	p.fits()
	p.shoot("phone")
	const within = 300 * time.Millisecond
	at := func(seconds time.Duration) browser.Point { return p.onTimeline(seconds*time.Second, 120) }
	p.middle("#timeline")
	p.touch(browser.Stroke{From: at(12), To: at(5)}, browser.Stroke{From: at(18), To: at(23)})
	if shown := p.shown(); !near(shown.From, 10333*time.Millisecond, within) || !near(shown.To, 20333*time.Millisecond, within) {
		t.Errorf("a pinch to three times the size shows %v", shown)
	}
	p.touch(browser.Stroke{From: at(18), To: at(14)})
	if shown := p.shown(); !near(shown.From, 14333*time.Millisecond, within) || !near(shown.To, 24333*time.Millisecond, within) {
		t.Errorf("a swipe of 4s to the left shows %v", shown)
	}
	if p.cursor() != 0 {
		t.Errorf("the cursor jumped to %d", p.cursor())
	}
	p.touch(browser.Stroke{From: at(20), To: at(20)})
	tapped, shown, top := p.cursor(), p.shown(), evaluate[float64](p, `scrollY`)
	if !near(tapped, 20*time.Second, within) {
		t.Errorf("a tap at 20s moved the cursor to %d", tapped)
	}
	p.touch(browser.Stroke{From: at(17), To: browser.Point{X: at(17).X + 3, Y: at(17).Y - 150}})
	if p.waitFor(`scrollY > %f + 50`, top); p.cursor() != tapped || p.shown() != shown {
		t.Errorf("a swipe upwards moved the cursor to %d, and the timeline to %v", p.cursor(), p.shown())
	}
}

func TestADarkPagePrintsInLightColours(t *testing.T) {
	slow(t)
	p := openOn(t, pageOf(planOf("split-brain")), browser.Screen{Width: 1366, Height: 768, Dark: true})
	p.set("scrubber", 24_500_000)
	p.shoot("dark")
	p.click("#theme")
	p.click("#theme") // dark by choice, too
	sheet, dots := p.printed(), map[color.RGBA]int{}
	for y := range sheet.Bounds().Dy() {
		for x := range sheet.Bounds().Dx() {
			dots[color.RGBAModel.Convert(sheet.At(x, y)).(color.RGBA)]++
		}
	}
	master, darkPanel := color.RGBA{0x1d, 0x5f, 0xc2, 0xff}, color.RGBA{0x18, 0x1e, 0x26, 0xff}
	if dots[master] < 5000 || dots[darkPanel] > 100 {
		t.Errorf("the sheet has %d dots in the masters' light blue, and %d of dark panels", dots[master], dots[darkPanel])
	}
	bar := 0 // the timeline has this colour too, but lower down
	for x := range sheet.Bounds().Dx() {
		for y := range 220 {
			if color.RGBAModel.Convert(sheet.At(x, y)) == (color.RGBA{0xf2, 0xc0, 0x57, 0xff}) {
				bar++
			}
		}
	}
	if bar < 1000 {
		t.Errorf("the phase bar has %d dots for detect", bar)
	}
	if p.fits(); evaluate[bool](p, `player.timeline.width !== byId("timeline").clientWidth`) {
		t.Error("after printing, the timeline is still drawn for paper")
	}
}

func TestThePlayerShowsAnotherRunInPlace(t *testing.T) {
	p := openTab(t, pageOf(planOf("crash")))
	evaluate[bool](p, `(player.goTo(new URLSearchParams("at=11&from=9&to=13&only=s1&messages=2")), true)`)
	place := evaluate[string](p, `String(player.place())`)
	view := must(json.Marshal(must(ViewOf(historyOf(planOf("split-brain"))))))
	evaluate[bool](p, `(player.show(%s), true)`, view)
	if now := evaluate[string](p, `String(player.place())`); now != place {
		t.Errorf("the place %s became %s", place, now)
	}
	p.sees(".faults", "partition")
	p.sees("#clients", "c1")
	p.press("+")
	if shown := p.shown(); !near(shown.To-shown.From, 4*time.Second/3, time.Millisecond) {
		t.Errorf("one + on 4s shows %v", shown)
	}
}
