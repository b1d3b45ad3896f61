package audit_test

import (
	"errors"
	"flag"
	"runtime/debug"
	"testing"
)

// TestMain fixes the seed and the number of the drawn deployments. -rapid.seed=0 draws others, and -rapid.checks more.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "8"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	debug.SetGCPercent(800) // runs leave much garbage on a small heap
	m.Run()
}
