package simtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sentsim/sentsim/sim/live"
)

// hangTime is how long, in real time, a bubble's clock may stand still because of a mutex.
const hangTime = 5 * time.Second

const hangAdvice = `sentsim: virtual time has stopped. Under testing/synctest the clock stands still while a goroutine waits for a
mutex, and the one that holds this mutex waits for the clock. go-redis and valkey-go can do that while a sentinel is
down, slow or cut off from them. Keep faults off the sentinels, as simtest.DataFaults does, or call simtest.Start
outside the bubble, where it runs on real time. This goroutine waits:

%s`

var clustersOpen atomic.Int64 // in all bubbles

// prepareForBubbles does what must be done outside any bubble. From inside one, a cleanup is the only way there.
var prepareForBubbles = sync.OnceFunc(func() {
	var unfinished sync.Mutex // a channel would belong to this bubble
	unfinished.Lock()
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		defer unfinished.Unlock()
		keepLookUpsOutOfBubbles()
		go watchdog()
	}, struct{}{})
	for !unfinished.TryLock() {
		runtime.GC()
	}
})

// keepLookUpsOutOfBubbles is for go-redis, which looks up the name "FailoverClient" for each client that it makes.
// That would wait for the real network, and crash in the second bubble if the first had made the resolver's channels.
func keepLookUpsOutOfBubbles() {
	dial := net.DefaultResolver.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	resolver := func(refuses func() bool) *net.Resolver {
		return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if refuses() {
				return nil, errors.New("sentsim: there is no DNS under testing/synctest")
			}
			return dial(ctx, network, address)
		}}
	}
	_, _ = resolver(func() bool { return true }).LookupHost(context.Background(), "makes-the-channels.invalid")
	net.DefaultResolver = resolver(live.InBubble)
}

// watchdog ends the program with the reason if a bubble hangs, which nothing inside it could notice or end.
func watchdog() {
	var last string
	for range time.Tick(hangTime / 2) {
		var stacks strings.Builder
		if clustersOpen.Load() > 0 {
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2)
		}
		waiter := stuckOnMutex(stacks.String())
		if waiter != "" && waiter == last {
			panic(fmt.Sprintf(hangAdvice, waiter))
		}
		last = waiter
	}
}

// stuckOnMutex gives the stack of a bubble's goroutine that waits for a mutex, unless another is at work and may unlock it.
func stuckOnMutex(stacks string) (waiter string) {
	for stack := range strings.SplitSeq(stacks, "\n\n") {
		switch state, _, _ := strings.Cut(stack, "\n"); {
		case !strings.Contains(state, "synctest bubble"), strings.Contains(state, "(durable)"):
		case strings.Contains(state, "Mutex."):
			waiter = stack
		default:
			return ""
		}
	}
	return waiter
}
