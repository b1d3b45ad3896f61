//go:build browsers

package html

import (
	"os"
	"path/filepath"
	"testing"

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

// opensFromReport waits for a report, whose script the tab would log as refused, and opens its first scenario.
func (u user) opensFromReport(p *tab, title string) {
	u.Helper()
	u.await(`byId("report").open || find("#notice.trouble span")`)
	u.sees("#report-title", title)
	if page := read[string](u, `find("#report iframe").srcdoc`); len(page) < 10_000 || containsPassword(page) {
		u.Errorf("the report has %d bytes, or the password", len(page))
	}
	p.settle()
	p.shoot("report")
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
	u.opensFromReport(p, "Audit of "+filepath.Base(folder))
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
	u.opensFromReport(p, "Post-mortem of s1.log")
}
