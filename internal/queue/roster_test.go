package queue

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestAJobSaysWhatItWaitsFor(t *testing.T) {
	var told []string
	conn := &Conn{notify: func(news string) { told = append(told, news) }}
	r := newRoster(conn, 10*time.Second)
	for round := range 70 {
		if r.present(party{Version: conn.version()}); round > 30 {
			r.atWork()
		}
		if err := r.endRound(nil, heartbeat); err != nil {
			t.Fatal(err)
		}
	}
	// The time that a silent server lets the owner wait counts too.
	silent := errors.New("silent")
	if r.endRound(silent, 6*time.Second) != nil || !errors.Is(r.endRound(silent, 6*time.Second), silent) {
		t.Error("it must give up in the round that passes 10s")
	}
	if want := []string{
		"no result for 5s: the workers are busy with other jobs, or a task is being handed on",
		"no result for 1m: the workers are in the middle of long runs",
		"waiting up to 10s: silent",
	}; !slices.Equal(told, want) {
		t.Errorf("told %q", told)
	}
}
