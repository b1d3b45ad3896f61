package html

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/sentsim/sentsim/internal/tools/browser"
)

// settle waits until the page has answered a new size or a gesture.
func (p *tab) settle() {
	p.Helper()
	evaluate[bool](p, `await (async () => { for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame); return true; })()`)
}

func (p *tab) use(screen browser.Screen) {
	p.Helper()
	p.check(browser.Use(p.ctx, screen))
	p.settle()
}

func (p *tab) touch(strokes ...browser.Stroke) {
	p.Helper()
	p.check(browser.Touch(p.ctx, strokes...))
	p.settle()
}

func (p *tab) tap(selector string) {
	p.Helper()
	at := p.middle(selector)
	p.touch(browser.Stroke{From: at, To: at})
}

// usePaper lays the page out as for printing, so that it can be measured.
func (p *tab) usePaper() {
	p.Helper()
	evaluate[bool](p, `dispatchEvent(new Event("beforeprint"))`)
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}} // which paper must not follow
	must(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print", Features: dark}))
	p.do(chromedp.EmulateViewport(browser.PaperWidth, 1000))
	p.settle()
}

// printed gives the first sheet that the browser prints, a dot for each CSS pixel.
func (p *tab) printed() image.Image {
	p.Helper()
	if _, err := exec.LookPath("pdftoppm"); err != nil {
		p.Skip(err)
	}
	pdf := must(browser.Print(p.ctx))
	p.keep("printed.pdf", pdf)
	draw := exec.CommandContext(p.ctx, "pdftoppm", "-png", "-r", "96", "-singlefile", "-")
	draw.Stdin = bytes.NewReader(pdf)
	return must(png.Decode(bytes.NewReader(must(draw.Output()))))
}

// shoot saves a picture of the whole page, if $SCREENSHOTS names a directory for it.
func (p *tab) shoot(name string) {
	p.Helper()
	if os.Getenv("SCREENSHOTS") != "" {
		p.keep(name+".png", must(chromedp.Run(p.ctx, chromedp.FullScreenshot(100))))
	}
}

func (p *tab) keep(name string, content []byte) {
	p.Helper()
	if directory := os.Getenv("SCREENSHOTS"); directory != "" {
		p.check(os.WriteFile(filepath.Join(directory, strings.ReplaceAll(p.Name(), "/", "-")+"-"+name), content, 0o600))
	}
}

// fits fails for each text that lies beside the window, is cut off at the side, or is squeezed to a few letters a line.
func (p *tab) fits() {
	p.Helper()
	faults := evaluate[[]string](p, `(() => {
		const width = document.documentElement.clientWidth;
		const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
		const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
		for (let text; (text = walker.nextNode()); ) {
			const [words, parent, range] = [text.data.trim(), text.parentElement, document.createRange()];
			range.selectNodeContents(text);
			const box = range.getBoundingClientRect();
			if (!words || box.width === 0 || !parent.checkVisibility({visibilityProperty: true})) continue;
			let [left, right, forReaders] = [0, width, false];
			for (let e = parent; e; e = e.parentElement) {
				if (getComputedStyle(e).overflowX === "visible") continue;
				const frame = e.getBoundingClientRect();
				[left, right] = [Math.max(left, frame.left), Math.min(right, frame.right)];
				forReaders ||= frame.width <= 1;
			}
			const lines = new Set([...range.getClientRects()].map((line) => Math.round(line.top))).size;
			const inked = range.getBoundingClientRect().right - (getComputedStyle(parent).whiteSpace === "pre-wrap" ? 12 : 1);
			if (forReaders) continue;
			if (box.left < left - 1 || inked > right) faults.push("cut off: " + words.slice(0, 60));
			else if (lines > 2 && words.length / lines < 6) faults.push("squeezed: " + words.slice(0, 60));
		}
		return faults.slice(0, 10);
	})()`)
	for _, fault := range faults {
		p.Error(fault)
	}
}
