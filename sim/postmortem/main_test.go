package postmortem_test

import (
	"runtime/debug"
	"testing"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // runs leave much garbage on a small heap
	m.Run()
}
