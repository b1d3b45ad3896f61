package simtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"runtime"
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

var mutexWaiter = regexp.MustCompile(`(?s)goroutine \d+ \[sync\.(RW)?Mutex\.R?Lock[^\]]*synctest bubble[^\]]*\]:.*?(\n\n|$)`)

var clustersOpen, secondsPassed atomic.Int64 // in all bubbles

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
	resolver := func(refuses func() bool) *net.Resolver {
		return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if refuses() {
				return nil, errors.New("sentsim: there is no DNS under testing/synctest")
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}}
	}
	_, _ = resolver(func() bool { return true }).LookupHost(context.Background(), "makes-the-channels.invalid")
	net.DefaultResolver = resolver(live.InBubble)
}

// watchForHang ends the process with the reason if the bubble hangs, which nothing inside it could notice or end.
func watchForHang() (stop func()) {
	done := make(chan struct{})
	clustersOpen.Add(1)
	go func() {
		defer clustersOpen.Add(-1)
		for seconds := time.Tick(time.Second); ; secondsPassed.Add(1) {
			select {
			case <-seconds:
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

func watchdog() {
	var lastSeconds int64
	var lastWaiter string
	for range time.Tick(hangTime / 2) {
		seconds, waiter := secondsPassed.Load(), ""
		if seconds == lastSeconds && clustersOpen.Load() > 0 {
			stacks := make([]byte, 4<<20)
			waiter = string(mutexWaiter.Find(stacks[:runtime.Stack(stacks, true)]))
		}
		if waiter != "" && waiter == lastWaiter {
			panic(fmt.Sprintf(hangAdvice, waiter))
		}
		lastSeconds, lastWaiter = seconds, waiter
	}
}
