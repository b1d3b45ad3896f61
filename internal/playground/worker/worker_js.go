// Package worker answers the page's requests inside a Web Worker. The other half is
// reports/html/assets/playground/worker.js.
package worker

import (
	"context"
	"errors"
	"runtime/debug"
	"runtime/metrics"
	"syscall/js"

	"github.com/sentsim/sentsim/internal/playground"
)

// mostMemory is well under what a browser gives a tab.
const mostMemory = 1 << 30

var errTooLarge = errors.New("this needs more than the 1 GiB of memory that it may use in a browser: " +
	"give a shorter duration, or fewer nodes or steps, or use the sentsim command")

// Serve defines the global function ask, and never returns.
func Serve(engine playground.Engine) {
	debug.SetGCPercent(800) // the heap is small, and the collector has no core of its own
	debug.SetMemoryLimit(mostMemory)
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
	if metrics.Read(live); live[0].Value.Uint64() > mostMemory/4*3 {
		p.stop(errTooLarge)
		debug.FreeOSMemory() // or the next request would be judged by this one's heap
	}
	return len(line), nil
}
