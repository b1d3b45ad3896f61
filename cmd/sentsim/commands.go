package main

import (
	"errors"

	"github.com/spf13/cobra"
)

// commands make the subcommands. Each adds itself from its own file.
var commands []func() *cobra.Command

// errFinding ends a command with exit status 1 and no further message: the run was fine, and
// what it printed shows that an expectation, invariant or objective did not hold. Any other error is
// wrong input and gives exit status 2.
var errFinding = errors.New("a check did not hold")
