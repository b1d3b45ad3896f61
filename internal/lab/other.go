//go:build !linux

package lab

import (
	"context"
	"errors"
)

var errNotLinux = errors.New("real servers are run in network namespaces, which only Linux has; here, compare with --recorded")

// ServePart does nothing where there is no lab.
func ServePart() {}

func (*Lab) checkMachine(context.Context) error { return errNotLinux }

func (*Lab) runOnce(context.Context) (*Run, error) { return nil, errNotLinux }
