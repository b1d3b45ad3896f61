package playground

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/explore"
)

// The engine puts a new step in the order of time, and the search puts it last. Both must give one run.
func TestEachFutureOpensAsTheRunThatWasCounted(t *testing.T) {
	const text = "duration: 12s\nsteps:\n  - {at: 1s, every: 1s, times: 3, restart: r1}\n  - {at: 2s, restart: s1}\n  - {at: 5s, crash: m1}\n"
	reply, err := futures(t.Context(), futuresRequest{Text: text, At: 2_000_000, Count: 3}, func(any) {})
	if err != nil {
		t.Fatal(err)
	}
	plan, _ := load(text)
	want, err := explore.Futures{Plan: plan, At: reply.At.duration(), Count: 3}.Look(t.Context())
	if err != nil || len(reply.Edits) != 3 {
		t.Fatal(err, reply.Edits)
	}
	for i, edit := range reply.Edits {
		if got := askRun(t, text, &edit).Digest; got != want.Futures[i].Digest {
			t.Errorf("future %d opens as %s, want %s", i+1, got, want.Futures[i].Digest)
		}
	}
}

func TestBadRequestsForFutures(t *testing.T) {
	for want, request := range map[string]map[string]any{
		"1 to 1000 futures":        {"count": 1001},
		"6s is outside the run":    {"count": 1, "at": 6_000_000},
		"-1us is outside the run":  {"count": 1, "at": -1},
		`there is no outcome "ox"`: {"count": 1, "outcome": "ox"},
	} {
		request["ask"], request["text"] = "futures", "duration: 5s"
		if reply, _ := ask(t.Context(), t, request); reply.Error == nil || !strings.Contains(reply.Error.Message, want) {
			t.Errorf("%v: got %+v, want %q", request, reply.Error, want)
		}
	}
}
