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
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// ErrMissing is returned when there is no browser to start.
var ErrMissing = errors.New("found no Chromium on PATH: install it, or name the program in $CHROMIUM")

// unused are features that cost a third of the tests' CPU. Most are the browser's own toolbar, which is a web page too.
var unused = []string{
	"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI",
	"SpareRendererForSitePerProcess", "BackForwardCache", "Translate",
}

// Start starts a browser that makes no connections of its own, and reaches only 127.0.0.1. Stop ends it and
// removes its profile.
func Start(parent context.Context) (ctx context.Context, stop func(), err error) {
	program, err := find()
	if err != nil {
		return nil, nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root with its sandbox
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", strings.Join(unused, ",")),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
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
	Dark, Touch   bool
}

// FileURL is the address of a file, by its absolute path.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Open shows a page, and returns once it has drawn itself: a page that takes time for that has a promise named ready.
func Open(ctx context.Context, address string, screen Screen) error {
	if err := Use(ctx, screen); err != nil {
		return err
	}
	return chromedp.Do(ctx,
		chromedp.Navigate(address),
		chromedp.Evaluate[chromedp.Void](`typeof ready === "undefined" || ready.then(() => true)`, chromedp.EvalAwaitPromise))
}

// Use puts the page on another screen.
func Use(ctx context.Context, screen Screen) error {
	scheme := "light"
	if screen.Dark {
		scheme = "dark"
	}
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
	if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
		return err
	}
	var options []chromedp.EmulateViewportOption
	if screen.Touch {
		options = append(options, chromedp.EmulateTouch)
	}
	return chromedp.Do(ctx, chromedp.EmulateViewport(screen.Width, screen.Height, options...))
}

// Point is a place in the window, in CSS pixels.
type Point struct{ X, Y float64 }

// Stroke is the way of one finger. That of a tap ends where it begins.
type Stroke struct{ From, To Point }

// Touch puts down a finger for each stroke, moves them together, and lifts them.
func Touch(ctx context.Context, strokes ...Stroke) error {
	const moves, lifted = 4, 240 * time.Millisecond
	// The events carry their own times. A finger that is lifted on the move flings, and the next tap only stops that.
	start, kind := time.Now().Add(-lifted), input.DispatchTouchEventTypeTouchStart
	at := func(since time.Duration) input.TimeSinceEpoch {
		return input.TimeSinceEpoch(float64(start.Add(since).UnixMicro()) / 1e6)
	}
	isTap := len(strokes) == 1 && strokes[0].From == strokes[0].To
	for move := 0; move == 0 || move <= moves && !isTap; move++ {
		touch, share := input.DispatchTouchEventParams{Type: kind, Timestamp: at(time.Duration(move) * 10 * time.Millisecond)}, float64(move)/moves
		for id, s := range strokes {
			touch.TouchPoints = append(touch.TouchPoints,
				&input.TouchPoint{ID: new(float64(id)), X: s.From.X + share*(s.To.X-s.From.X), Y: s.From.Y + share*(s.To.Y-s.From.Y)})
		}
		if _, err := chromedp.Call(ctx, input.DispatchTouchEvent, touch); err != nil {
			return err
		}
		kind = input.DispatchTouchEventTypeTouchMove
	}
	_, err := chromedp.Call(ctx, input.DispatchTouchEvent,
		input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}, Timestamp: at(lifted)})
	return err
}

// PaperWidth is how many CSS pixels fit between the margins of what Print gives.
const PaperWidth = 717

// Print gives the page as a PDF on A4, with a browser's default of no background graphics.
func Print(ctx context.Context) ([]byte, error) {
	printed, err := chromedp.Call(ctx, page.PrintToPDF, page.PrintToPDFParams{PaperWidth: 8.27, PaperHeight: 11.69})
	return printed.Data, err
}
