// Picture makes the README's picture of the HTML report. Run it from the top of the repository.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

// The picture shows split brain while both masters take writes.
const (
	scenario = "split-brain"
	place    = "at=24.5"
)

func main() {
	output := flag.String("o", filepath.Join("docs", "report.png"), "the file to write")
	flag.Parse()
	if err := makePicture(*output); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func makePicture(output string) (err error) {
	dir, err := os.MkdirTemp("", "sentsim-picture")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	page := filepath.Join(dir, "report.html")
	if err := writeReport(page); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	ctx, stop, err := browser.Start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := browser.Open(ctx, page, place, browser.Screen{Width: 1280, Height: 860, Scale: 1.5}); err != nil {
		return err
	}
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(output, picture, 0o644)
}

func writeReport(path string) error {
	s, err := scenarios.Load(scenario)
	if err != nil {
		return err
	}
	plan, err := s.Resolve()
	if err != nil {
		return err
	}
	var page bytes.Buffer
	history := sim.New(plan, plan.Seed, sim.Options{Playback: true}).History()
	history.Replay = "sentsim run " + scenario
	if err := html.WriteRun(&page, history); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o600)
}
