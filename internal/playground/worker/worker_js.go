// Package worker answers the page's requests inside a Web Worker. The other half is
// reports/html/assets/playground/worker.js.
package worker

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"syscall/js"

	"github.com/sentsim/sentsim/internal/playground"
)

const (
	// mostLive is for what a run keeps. The heap grows to twice that, which is still less than a browser gives a tab.
	mostLive = 384 << 20
	// ballastSize keeps the collector, which has no core of its own here, from running in every request.
	ballastSize = 24 << 20
)

var errTooLarge = errors.New("this needs more memory than it may use in a browser: " +
	"give a shorter duration, or fewer nodes or steps, or use sentsim ui")

// Serve defines the global function ask, and never returns.
func Serve(engine playground.Engine) {
	defer runtime.KeepAlive(make([]byte, ballastSize))
	js.Global().Set("ask", js.FuncOf(func(_ js.Value, args []js.Value) any {
		request := []byte(args[0].String())
		go func() {
			ctx, stop := context.WithCancelCause(context.Background())
			defer stop(nil)
			_ = engine.Ask(ctx, request, poster{stop}) // posting cannot fail
		}()
		return nil
	}))
	select {}
}

// poster sends lines to the page. No goroutine can run beside a run, so it also looks at the heap.
type poster struct{ stop context.CancelCauseFunc }

func (p poster) Write(line []byte) (int, error) {
	js.Global().Call("postMessage", string(line))
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); live[0].Value.Uint64() > mostLive {
		p.stop(errTooLarge)
		runtime.GC() // or the next request would be judged by this one's heap
	}
	return len(line), nil
}
