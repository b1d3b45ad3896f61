package audit_test

import (
	"flag"
	"runtime/debug"
	"testing"
)

// TestMain fixes the number of the drawn deployments. -rapid.checks draws more.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "8"); err != nil {
		panic(err)
	}
	debug.SetGCPercent(800) // runs leave much garbage on a small heap
	m.Run()
}
