package html

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const (
	password     = "hunter2-very-secret"
	withPassword = `# <img src=x> stays text
name: guarded
description: A master with a password is <b>cut off</b>.
duration: 60s
cluster: {replicas: 2, sentinels: 3, clients: 1}
sentinel: {quorum: 2, down-after-milliseconds: 5000, auth-pass: ` + password + `}
redis: {requirepass: ` + password + `, masterauth: ` + password + `}
client: {password: ` + password + `}
steps:
  - {at: 5s, partition: [[m1, c1], [others]]}
  - {at: 25s, heal: all}
`
	heavy = "duration: 7d\ncluster: {replicas: 3, sentinels: 9}\nnetwork: {jitter: 1ms}\n"
)

func containsPassword(text string) bool { return strings.Contains(text, password) }

// paste puts a text in place of the editor's, and does not wait for its run.
func (p *tab) paste(text string) {
	p.Helper()
	p.script(`(byId("yaml").focus(), byId("yaml").select())`)
	must(chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

func TestAnErrorIsShownAtItsLineBesideTheLastGoodRun(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, withPassword), laptop)
	u.sees(".facts", "<b>cut off</b>")
	u.sees("#yaml-lines", "<img src=x>")
	good := u.words("#summary .figures")
	p.paste(strings.Replace(withPassword, "heal", "hael", 1))
	u.rest()
	u.sees("#yaml-lines .wrong", "hael")
	u.sees("#trouble", "Line 11")
	u.sees("#stale", "last good run")
	u.sees("#summary .figures", good)
	p.shoot("error")
	u.choose(card("r1"), "Crash")
	u.sees("#notice", "text")
	u.click("#trouble button")
	if caret := read[int](u, `byId("yaml").selectionStart`); caret != len(withPassword)-1 {
		t.Errorf("the caret is at %d", caret)
	}
	p.pressWith(chromedp.ModifierCtrl, "z")
	u.rest()
	if shown := u.words("#stale, #trouble, #yaml-lines .wrong"); shown != "" || u.text() != withPassword {
		t.Errorf("after undo the page shows %q for\n%s", shown, u.text())
	}

	folder := t.TempDir()
	must(chromedp.Call(p.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder}))
	u.click("#download")
	file := filepath.Join(folder, "guarded.yaml")
	u.until(file, func() bool { _, err := os.Stat(file); return err == nil })
	u.sees("#digest", historyOf(planOf(file)).Digest)
}

func TestAFirstTextThatDoesNotRunCanBePutRight(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, "duration: 60s\nsteps: [{at: 5s, crash: zz}]\n"), phone)
	u.sees("#trouble", "Line 2")
	p.shoot("empty")
	p.fits()
	p.paste("duration: 60s\nsteps: [{at: 5s, crash: m1}]\n")
	u.rest()
	u.made("5s crash m1")
	u.sees("#side-tabs", "Course")
}

func TestALinkHoldsTheScenarioAndTheView(t *testing.T) {
	slow(t)
	address := ServePlayground(t, withPassword)
	u, p := visit(t, address, laptop)
	linked := func() string {
		u.click("#copy-link")
		u.await(`byId("notice").textContent.includes("link")`)
		return read[string](u, `location.href`)
	}
	const view = `[playground.reply.digest, playground.player.place().toString(), ...[...document.querySelectorAll("[aria-selected=true]")].map((tab) => tab.id)].join(" ")`
	u.click("#zoom-failover")
	u.seek(9 * time.Second)
	u.click("#tab-tables")
	first, firstView := linked(), read[string](u, view)
	u.sees("#notice", "Passwords are left out")
	held := read[string](u, `await unpackText(address.read().get("scenario"))`)
	if !strings.Contains(held, "requirepass") || containsPassword(held+first) {
		t.Errorf("the link holds\n%s", held)
	}

	u.click("#tab-why")
	u.click("#zoom-run")
	u.choose(card("s1"), "Crash")
	second, secondView := linked(), read[string](u, view)
	for _, c := range [][2]string{{first, firstView}, {second, secondView}} {
		u.script(`location.href = "` + c[0] + `"`)
		u.await(`%s === %q`, view, c[1])
		u.rest()
		u.run()
	}

	keys := must(url.ParseQuery(must(url.Parse(first)).Fragment))
	cutShort := "#scenario=" + keys.Get("scenario")[:len(keys.Get("scenario"))-5]
	u.script(`location.hash = "` + cutShort + `"`)
	u.await(`byId("notice").textContent.includes("damaged")`)
	u.made("5s partition m1 c1 | others", "9s crash s1", "25s heal all")
	p.shoot("damaged")

	other := ServePlayground(t, "")
	if u, _ = visit(t, other+strings.TrimPrefix(first, address), laptop); read[string](u, view) != firstView {
		t.Errorf("the link opens %s, want %s", read[string](u, view), firstView)
	}
	u, _ = visit(t, other+cutShort, laptop)
	u.sees("#notice", "damaged")
	u.made()
}

func TestALateReplyNeverOverwritesANewerOne(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), laptop)
	// The first reply is held back, and takes no notice of being cancelled.
	u.script(`((ask) => void (engine.ask = async (request) => {
		engine.ask = ask;
		const reply = await ask(request);
		return new Promise((resolve) => (window.release = () => resolve(reply)));
	}))(engine.ask)`)
	p.paste("duration: 30s\nsteps: [{at: 1s, crash: m1}]\n")
	u.await(`window.release`)
	p.paste("duration: 30s\nsteps: [{at: 2s, crash: r1}]\n")
	u.rest()
	u.script(`release()`)
	u.made("2s crash r1")

	u.script(`[3, 4].map((i) => playground.apply({add: {at: i * 1e6, action: "crash", nodes: ["s" + (i - 2)]}}))`)
	u.rest()
	u.made("2s crash r1", "3s crash s1", "4s crash s2")
	u.script(`[playground.apply({remove: 0}), playground.undo()]`)
	u.rest()
	u.made("2s crash r1", "3s crash s1", "4s crash s2")
}

func TestAHeavyScenarioCanBeCancelled(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, ""), laptop)
	u.cancelsAHeavyRun(p)
}

func (u user) cancelsAHeavyRun(p *tab) {
	u.seek(0)
	p.paste(heavy)
	u.await(`byId("progress").checkVisibility() && byId("progress").value > 0`)
	p.shoot("busy")
	p.click("#next")
	if !read[bool](u, `playground.cursor > 0 && Boolean(playground.working)`) {
		u.Error("the player does not answer during a run")
	}
	u.click("#cancel")
	u.sees("#stale", "cancelled")
	u.click("#undo")
	u.seek(time.Second)
	before := len(u.run().Steps)
	u.choose(card("r2"), "Crash")
	if steps := u.run().Steps; len(steps) != before+1 || u.words("#stale, #busy") != "" {
		u.Errorf("after cancelling, a crash gave %v and %q", steps, u.words("#stale, #busy"))
	}
}
