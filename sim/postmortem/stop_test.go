package postmortem_test

import (
	"context"
	"errors"
	"testing"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/postmortem"
)

func TestTheSearchStopsInsideARun(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	looks := 0
	ctx = sim.WithProgress(ctx, func(uint64) sim.Listener {
		return func(sim.Progress) {
			looks++
			cancel()
		}
	})
	_, err := postmortem.Investigate(ctx, logsOf(t, cluster+"steps: [{at: 5s, crash: m1}]", sentinels...), postmortem.Options{Workers: 1})
	if !errors.Is(err, context.Canceled) || looks != 1 {
		t.Errorf("%v after %d looks", err, looks)
	}
}
