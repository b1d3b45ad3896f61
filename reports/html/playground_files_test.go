//go:build browsers

package html

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const sentinelConf = "sentinel monitor cache 10.0.0.1 6379 2\nsentinel down-after-milliseconds cache 1234\nsentinel auth-pass cache " + password + "\n"

func (p *tab) fileOf(name, content string) string {
	p.Helper()
	path := filepath.Join(p.TempDir(), name)
	p.check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// drop lets go of files or folders over the page.
func (p *tab) drop(paths ...string) {
	p.Helper()
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		must(chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 300, Y: 300, Data: data}))
	}
}

// report waits for a report, and gives the reader of its frame, which is a process of its own.
func (u user) report(p *tab, title string) user {
	u.Helper()
	u.await(`byId("report").open || find("#notice.trouble span")`)
	u.sees("#report-title", title)
	inside := &tab{TB: u.TB}
	u.until("the frame", func() bool {
		for _, target := range must(chromedp.Targets(p.ctx)) {
			if target.Type == "iframe" && target.ParentFrameID == cdp.FrameID(chromedp.FromContext(p.ctx).Target.TargetID) {
				inside.ctx, _ = chromedp.NewContext(p.ctx, chromedp.WithTargetID(target.TargetID), chromedp.WithListener(p.hear)) // it ends with the tab
			}
		}
		return inside.ctx != nil
	})
	reader := user{u.TB, inside}
	reader.await(`typeof unpack === "function"`) // its script was allowed to run
	if containsPassword(read[string](reader, `document.documentElement.outerHTML`)) {
		u.Error("the report holds the password")
	}
	return reader
}

func (u user) opensFromReport(option int) {
	u.Helper()
	u.script(fmt.Sprintf(`byId("report-scenarios").selectedIndex = %d`, option))
	u.click("#report-open")
	if len(u.run().Steps) == 0 || containsPassword(u.text()) {
		u.Errorf("the report's scenario is\n%s", u.text())
	}
}

func TestPlaygroundAuditsDroppedConfigs(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), laptop)
	p.drop(p.fileOf("sentinel.conf", "sentinel monitor\n"))
	u.await(`find("#notice.trouble span")`)
	u.sees("#notice", "sentinel.conf:1")
	u.click("#notice button")

	folder := filepath.Dir(p.fileOf("sentinel.conf", sentinelConf))
	p.drop(folder)
	reader := u.report(p, "Audit of "+filepath.Base(folder))
	reader.script(`document.querySelector('a[href^="#"]').click()`)
	reader.await(`scrollY > 0 && location.href === "about:srcdoc"`)
	reader.script(`document.querySelector("details[data-run]").open = true`)
	reader.await(`document.querySelector("details[data-run] iframe")`)
	p.shoot("report")
	u.opensFromReport(1)
	u.sees("#yaml-lines", "1234")
	u.click("#last-report")
	u.sees("#report-title", "Audit")
}

func TestPlaygroundReadsChosenFiles(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), phone)
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{p.fileOf("mine.yaml", "duration: 20s\r\nsteps: [{at: 3s, crash: r1}]\r\n")}))
	u.await(`playground.reply.steps.length === 1`)
	u.made("3s crash r1")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{must(filepath.Abs("../../internal/input/logs/testdata/master-paused/s1.log"))}))
	reader := u.report(p, "Post-mortem of s1.log")
	reader.await(`document.querySelector(".card")`)
	p.shoot("report")
	u.opensFromReport(0)
}
