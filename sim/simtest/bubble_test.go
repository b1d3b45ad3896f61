package simtest

import (
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

// The watchdog must not end a test that is only slow.
func TestABusyBubbleIsNotStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mutex sync.Mutex
		mutex.Lock()
		defer mutex.Unlock()
		go mutex.Lock()
		var stacks strings.Builder
		for !strings.Contains(stacks.String(), "[sync.Mutex.Lock, synctest bubble") {
			runtime.Gosched()
			stacks.Reset()
			_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2)
		}
		if waiter := stuckOnMutex(stacks.String()); waiter != "" {
			t.Errorf("the holder of the mutex is at work, yet this is taken for stuck:\n%s", waiter)
		}
	})
}
