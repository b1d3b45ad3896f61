// Picture writes the README's picture of the playground: go run ./internal/tools/picture FILE. It needs Chromium.
package main

import (
	"bytes"
	"context"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sentsim/sentsim/internal/course"
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/server"
	"github.com/sentsim/sentsim/internal/tools/browser"
	"github.com/sentsim/sentsim/reports/html"
)

// scene draws a partition and heals it, and stops while both masters take writes.
const scene = `(async () => {
	await playground.apply({set: {path: "cluster.clients", value: "2"}});
	await cutOff(["m1", "c1"]);
	playground.player.pause();
	playground.player.seek(28e6);
	await act({action: "heal"});
	playground.player.pause();
	playground.player.seek(21e6);
	dismissNotice();
	coach("crash");
	coach("drag");
	for (const animation of document.getAnimations()) animation.cancel();
	await new Promise(requestAnimationFrame);
})()`

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("picture: name the file to write")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal("picture: ", err)
	}
}

func write(file string) error {
	var page bytes.Buffer
	if err := course.WritePlayground(&page, html.Playground{}); err != nil {
		return err
	}
	web := httptest.NewUnstartedServer(nil)
	web.Config.Handler = server.New(web.Listener.Addr().(*net.TCPAddr).Port, page.Bytes(), playground.New("", ""))
	web.Start()
	defer web.Close()

	limited, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	ctx, stop, err := browser.Start(limited)
	if err != nil {
		return err
	}
	defer stop()
	screen := browser.Screen{Width: 1366, Height: 712}
	if err := browser.Open(ctx, web.URL, screen); err != nil {
		return err
	}
	sharp := chromedp.EmulateViewport(screen.Width, screen.Height, chromedp.EmulateScale(1.5))
	if err := chromedp.Do(ctx, sharp, chromedp.Evaluate[chromedp.Void](scene, chromedp.EvalAwaitPromise)); err != nil {
		return err
	}
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(file, picture, 0o644)
}
