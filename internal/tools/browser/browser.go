// Package browser opens pages in headless Chromium, for the tests of the HTML reports. The sentsim
// command does not use it.
package browser

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// ErrMissing is returned when there is no browser to start.
var ErrMissing = errors.New("found no Chromium on PATH: install it, or name the program in $CHROMIUM")

// Start starts a browser that makes no connections of its own. Stop ends it and removes its profile.
func Start(parent context.Context) (ctx context.Context, stop func(), err error) {
	program, err := find()
	if err != nil {
		return nil, nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root with its sandbox
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	allocator, release := chromedp.NewExecAllocator(parent, options...)
	ctx, cancel := chromedp.NewContext(allocator)
	stop = func() {
		cancel()
		release()
	}
	if err := chromedp.Do(ctx); err != nil {
		stop()
		return nil, nil, err
	}
	return ctx, stop, nil
}

func find() (string, error) {
	if program := os.Getenv("CHROMIUM"); program != "" {
		return exec.LookPath(program)
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", ErrMissing
}

// Screen is what a page is shown on.
type Screen struct {
	Width, Height int64
	Dark          bool
}

// Open shows a report, by its absolute path, and returns once it has drawn itself. Place is what
// follows # in its address.
func Open(ctx context.Context, path, place string, screen Screen) error {
	scheme := "light"
	if screen.Dark {
		scheme = "dark"
	}
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), Fragment: place}
	return chromedp.Do(ctx,
		chromedp.EmulateViewport(screen.Width, screen.Height),
		chromedp.Navigate(address.String()),
		chromedp.Evaluate[chromedp.Void](`typeof ready === "undefined" || ready.then(() => true)`, chromedp.EvalAwaitPromise))
}
