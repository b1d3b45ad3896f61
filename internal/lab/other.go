//go:build !linux

package lab

import (
	"context"
	"errors"
	"time"
)

var errNotLinux = errors.New("real servers are run in network namespaces, which only Linux has; here, compare with --recorded")

// ServePart does nothing where there is no lab.
func ServePart() {}

func (*Lab) checkMachine(context.Context) error { return errNotLinux }

func (*Lab) runOnce(context.Context, time.Duration) (*Run, error) { return nil, errNotLinux }
