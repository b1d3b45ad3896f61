package html

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/sentsim/sentsim/internal/tools/browser"
)

var (
	laptop = browser.Screen{Width: 1366, Height: 768}
	phone  = browser.Screen{Width: 390, Height: 844, Touch: true}
)

// chromium is the one browser that the tests share.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

// slowToo is set by the browsers tag.
var slowToo bool

// slow leaves a test to make test-browsers, so that make test stays short.
func slow(t testing.TB) {
	t.Helper()
	if !slowToo {
		t.Skip("make test-browsers runs this")
	}
}

// tab is a page in the browser. Its test fails if anything is logged to the console.
type tab struct {
	testing.TB
	ctx     context.Context
	address string

	lock   sync.Mutex
	logged []string
}

func openTab(t testing.TB, page []byte) *tab {
	t.Helper()
	return openOn(t, page, laptop)
}

func openOn(t testing.TB, page []byte, screen browser.Screen) *tab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	must(0, os.WriteFile(path, page, 0o600))
	return openURL(t, browser.FileURL(path), screen)
}

func openURL(t testing.TB, address string, screen browser.Screen) *tab {
	t.Helper()
	chromium.once.Do(func() { chromium.ctx, chromium.stop, chromium.err = browser.Start(context.Background()) })
	if errors.Is(chromium.err, browser.ErrMissing) {
		t.Skip(chromium.err)
	}
	p := &tab{TB: t, address: address}
	p.check(chromium.err)
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithListener(p.hear))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	p.ctx = ctx
	t.Cleanup(func() {
		for _, message := range p.console() {
			t.Error("console:", message)
		}
		closeTab()
		cancel()
	})
	p.check(browser.Open(ctx, address, screen))
	return p
}

func (p *tab) hear(event any) {
	p.lock.Lock()
	defer p.lock.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.logged = append(p.logged, fmt.Sprint(e.ExceptionDetails))
	case *runtime.EventConsoleAPICalled:
		p.logged = append(p.logged, fmt.Sprint(e.Type, e.Args))
	case *log.EventEntryAdded:
		p.logged = append(p.logged, e.Entry.Text)
	}
}

func (p *tab) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.check(chromedp.Do(p.ctx, actions...))
}

// evaluate gives the value of an expression, which may use await and player.
func evaluate[T any](p *tab, format string, args ...any) T {
	p.Helper()
	script := fmt.Sprintf(`(async (player) => (%s))`, fmt.Sprintf(format, args...))
	script = `Promise.resolve(typeof ready === "undefined" || ready).then` + script
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	p.check(err)
	return value
}

// texts gives the words of each element on show that a selector matches.
func (p *tab) texts(selector string) []string {
	p.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility())
		.map((e) => (e.innerText ?? e.textContent).replace(/\s+/g, " ").trim())`, selector)
}

// sees fails unless the elements that a selector matches hold each of the phrases.
func (p *tab) sees(selector string, phrases ...string) {
	p.Helper()
	shown := strings.Join(p.texts(selector), "\n")
	for _, phrase := range phrases {
		if !strings.Contains(shown, phrase) {
			p.Errorf("%s shows %q, which lacks %q", selector, shown, phrase)
		}
	}
}

func (p *tab) count(selector string) int {
	p.Helper()
	return evaluate[int](p, `document.querySelectorAll(%q).length`, selector)
}

func (p *tab) press(keys string) {
	p.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// middle scrolls to the first match, and gives its middle.
func (p *tab) middle(selector string) browser.Point {
	p.Helper()
	return evaluate[browser.Point](p, `((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})(document.querySelector(%q))`, selector)
}

// click clicks the first match with the mouse, so it fails to work if something covers that.
func (p *tab) click(selector string) {
	p.Helper()
	at := p.middle(selector)
	p.do(chromedp.MouseClickXY(at.X, at.Y))
}

// waitFor returns once an expression is true.
func (p *tab) waitFor(format string, args ...any) {
	p.Helper()
	condition := fmt.Sprintf(format, args...)
	if !evaluate[bool](p, `await (async () => {
		for (const end = Date.now() + 60_000; Date.now() < end; await new Promise((go) => setTimeout(go, 20))) if (%s) return true;
		return false;
	})()`, condition) {
		p.Fatalf("%s did not come true", condition)
	}
}

// set changes a control as its user would.
func (p *tab) set(id string, value any) {
	p.Helper()
	evaluate[bool](p, `((e) => (e.value = %q, ["input", "change"].every((kind) => e.dispatchEvent(new Event(kind, {bubbles: true})))))(byId(%q))`, fmt.Sprint(value), id)
}

func (p *tab) cursor() micros {
	p.Helper()
	return evaluate[micros](p, `Math.round(player.at)`)
}

func (p *tab) shown() stretch {
	p.Helper()
	return evaluate[stretch](p, `{from: Math.round(player.shown.from), to: Math.round(player.shown.to)}`)
}

// console takes what has been logged so far.
func (p *tab) console() []string {
	p.Helper()
	evaluate[bool](p, `await new Promise((resolve) => setTimeout(resolve, 0, true))`)
	p.lock.Lock()
	defer p.lock.Unlock()
	logged := p.logged
	p.logged = nil
	return logged
}
