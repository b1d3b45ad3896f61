package memory

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var small = limits{&TooLarge{Limit: 100}, 150}

// heap stands in for the collector's count, and is watched on the clock of a synctest bubble.
type heap struct {
	*jobs
	live   atomic.Int64
	exited atomic.Bool
}

func watchedHeap(t *testing.T) *heap {
	h := &heap{jobs: newJobs()}
	go func() {
		for {
			select {
			case <-t.Context().Done():
				return
			case <-time.After(time.Millisecond):
				if h.mustExit(small, func() uint64 { return uint64(h.live.Load()) }) {
					h.exited.Store(true)
				}
			}
		}
	}()
	return h
}

// hold takes some bytes for a second, or until it is stopped.
func (h *heap) hold(ctx context.Context, bytes int64) error {
	return h.within(ctx, func(ctx context.Context) error {
		h.live.Add(bytes)
		defer h.live.Add(-bytes)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		return ctx.Err()
	})
}

func TestOnlyWorkThatIsTooLargeAloneFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := watchedHeap(t)
		var all sync.WaitGroup
		for _, bytes := range []int64{10, 60, 60, 80, 500} {
			all.Go(func() {
				if err := h.hold(t.Context(), bytes); bytes > 75 && !errors.Is(err, small.tooLarge) || bytes <= 75 && err != nil {
					t.Errorf("%d bytes: %v", bytes, err)
				}
			})
		}
		if all.Wait(); h.exited.Load() {
			t.Error("the process was ended")
		}
	})
}

func TestTheProcessEndsIfStoppingIsNoHelp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := watchedHeap(t)
		exitsAt := func(bytes int64) bool {
			h.live.Store(bytes)
			time.Sleep(2500 * time.Microsecond)
			h.live.Store(0)
			return h.exited.Swap(false)
		}
		if exitsAt(75) || !exitsAt(76) {
			t.Error("with no work to stop, it must end above three quarters of the limit")
		}
		_ = h.within(t.Context(), func(context.Context) error {
			if exitsAt(150) || !exitsAt(151) {
				t.Error("with work that does not stop, it must end above the ceiling")
			}
			return nil
		})
	})
}
