package diagnose_test

import (
	"testing"

	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

// TestMain stands outside the package, which sim/explore imports.
func TestMain(m *testing.M) {
	diagnose.DrawnScenarios = simtest.Scenarios(explore.Space{})
	m.Run()
}
