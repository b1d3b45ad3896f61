package diagnose_test

import (
	"errors"
	"flag"
	"testing"

	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

// TestMain fixes the seed of the drawn scenarios. -rapid.seed=0 draws a new one. It stands outside the
// package, which sim/explore imports.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	diagnose.DrawnScenarios = simtest.Scenarios(explore.Space{})
	m.Run()
}
