//go:build !linux

package memory

// Only Linux holds a Go program to its ulimit.
func ulimits() []ulimit { return nil }
