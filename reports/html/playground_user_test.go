package html

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// ServePlayground starts a server as sentsim ui does, and gives its address. The scenario may be empty.
var ServePlayground func(t testing.TB, scenario string) string

// hands is what a user needs of a browser.
type hands interface {
	// script gives the value of an expression, which may use await, as JSON.
	script(expression string) string
	// mouse presses at the first point, moves through the others, and lets go.
	mouse(way ...browser.Point)
	press(keys string)
}

func (p *tab) script(expression string) string {
	p.Helper()
	return evaluate[string](p, "JSON.stringify((%s) ?? null)", expression)
}

func (p *tab) mouse(way ...browser.Point) {
	p.Helper()
	send := func(kind input.DispatchMouseEventType, at browser.Point) {
		_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: 1})
		p.check(err)
	}
	send(input.DispatchMouseEventTypeMousePressed, way[0])
	for _, at := range way[1:] {
		send(input.DispatchMouseEventTypeMouseMoved, at)
	}
	send(input.DispatchMouseEventTypeMouseReleased, way[len(way)-1])
}

// user is someone at the playground, in any browser.
type user struct {
	testing.TB
	hands
}

func visit(t testing.TB, address string, screen browser.Screen) (user, *tab) {
	t.Helper()
	p := openURL(t, address, screen)
	return user{t, p}, p
}

func read[T any](u user, format string, args ...any) (value T) {
	u.Helper()
	if err := json.Unmarshal([]byte(u.script(fmt.Sprintf(format, args...))), &value); err != nil {
		u.Fatal(err)
	}
	return value
}

func (u user) await(format string, args ...any) {
	u.Helper()
	condition := fmt.Sprintf(format, args...)
	u.until(condition, func() bool { return read[bool](u, "Boolean(%s)", condition) })
}

func (u user) until(what string, holds func() bool) {
	u.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			u.Fatalf("waited in vain for %s; the page says %q", what, u.words("#notice, #trouble, #starting"))
		}
	}
}

// rest waits for the engine, and stops the player.
func (u user) rest() {
	u.Helper()
	u.await(`!link.opening && !playground.working && !playground.errand`)
	u.script(`playground.player.pause()`)
}

type frame struct{ Left, Right, Top, Bottom float64 }

func (f frame) middle() browser.Point {
	return browser.Point{X: (f.Left + f.Right) / 2, Y: (f.Top + f.Bottom) / 2}
}

func (u user) frameOf(selector string) frame {
	u.Helper()
	return read[frame](u, `(find(%q).scrollIntoView({block: "nearest"}), find(%[1]q).getBoundingClientRect())`, selector)
}

func (u user) click(selector string) {
	u.Helper()
	u.mouse(u.frameOf(selector).middle())
	u.rest()
}

// item gives a selector for the menu's item with a label.
func (u user) item(label string) string {
	u.Helper()
	if !read[bool](u, `[...document.querySelectorAll("#menu .item")].filter((item) => item.toggleAttribute("data-wanted", item.firstElementChild.textContent === %q)).length === 1`, label) {
		u.Fatalf("the menu has no %q: %s", label, u.words("#menu"))
	}
	return "#menu [data-wanted]"
}

func (u user) choose(owner, label string) {
	u.Helper()
	u.click(owner)
	u.click(u.item(label))
}

func (u user) words(selector string) string {
	u.Helper()
	return read[string](u, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText.replace(/\s+/g, " ").trim()).join(" | ")`, selector)
}

func (u user) sees(selector, phrase string) {
	u.Helper()
	if words := u.words(selector); !strings.Contains(words, phrase) {
		u.Errorf("%s shows %q, which lacks %q", selector, words, phrase)
	}
}

func (u user) text() string {
	u.Helper()
	return read[string](u, `byId("yaml").value`)
}

// fill types over what a field holds.
func (u user) fill(selector, keys string) {
	u.Helper()
	u.script(fmt.Sprintf(`(find(%q).focus(), find(%[1]q).select())`, selector))
	u.press(keys)
	u.rest()
}

func (u user) seek(at time.Duration) {
	u.Helper()
	u.script(fmt.Sprintf(`playground.player.seek(%d)`, microsOf(at)))
}

// xOf gives where the timeline draws a time.
func (u user) xOf(at time.Duration) float64 {
	u.Helper()
	return read[float64](u, `byId("timeline").getBoundingClientRect().left + playground.player.timeline.x(%d)`, microsOf(at))
}

// run runs the editor's text apart from the page, and fails unless the page shows that run.
func (u user) run() *record.History {
	u.Helper()
	h := historyOf(must(must(scenarios.Parse("page.yaml", []byte(u.text()))).Resolve()))
	if shown := read[string](u, `byId("digest").textContent`); shown != h.Digest {
		u.Errorf("the page shows digest %s, but its text gives %s", shown, h.Digest)
	}
	if f := h.Groups[0].Failover; f != nil && len(h.Groups) == 1 {
		u.sees("#summary .figures", text.Seconds(f.Time()))
	}
	return h
}

// made fails unless the page shows the run of its text, and that has just these steps.
func (u user) made(want ...string) *record.History {
	u.Helper()
	h := u.run()
	var steps []string
	for _, step := range h.Steps {
		steps = append(steps, fmt.Sprint(step.At, " ", step.Text))
	}
	if !reflect.DeepEqual(steps, want) {
		u.Fatalf("the steps are %q, want %q; the page says %q", steps, want, u.words("#notice, #menu"))
	}
	return h
}

const (
	firstHandle = `#handles [data-step="0"]`
	quorumField = `#settings [name="sentinel.quorum"]`
)

// mainPath is a first visit: crash the master, move that, undo it, draw a partition, heal it, change a setting and type.
func (u user) mainPath() {
	u.rest()
	u.sees("#coach", "Click a node")
	u.choose(card("m1"), "Crash")
	u.made("5s crash m1")

	grip := u.frameOf(firstHandle).middle()
	by := u.xOf(15*time.Second) - u.xOf(5*time.Second)
	u.seek(15 * time.Second)
	u.mouse(grip, browser.Point{X: grip.X + by/2, Y: grip.Y}, browser.Point{X: grip.X + by + 2, Y: grip.Y + 30})
	u.rest()
	u.made("15s crash m1")
	u.click("#undo")
	u.made("5s crash m1")
	u.click("#undo")
	u.made()

	u.seek(10 * time.Second)
	sentinel, master := u.frameOf(card("s1")), u.frameOf(card("m1"))
	y := (sentinel.Bottom + master.Top) / 2
	u.mouse(browser.Point{X: sentinel.Left, Y: y}, browser.Point{X: master.Left, Y: y}, browser.Point{X: master.Right, Y: y + 4})
	u.rest()
	u.seek(30 * time.Second)
	u.click("#heal")
	u.made("10s partition s1 s2 s3 | others", "30s heal all")

	u.fill(quorumField, "3\r")
	if quorum := u.run().Plan.Scenario.Sentinel["quorum"]; quorum != "3" {
		u.Errorf("the quorum is %s", quorum)
	}
	u.script(`goToLine(3)`)
	u.press("\rseed: 7")
	u.rest()
	if seed := u.run().Seed; seed != 7 {
		u.Errorf("the seed is %d", seed)
	}
}
