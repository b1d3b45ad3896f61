// Sentsim simulates Redis Sentinel clusters.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/sentsim/sentsim/internal/lab"
	"github.com/sentsim/sentsim/internal/memory"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
)

// The exit statuses besides 0.
const (
	exitFinding     = 1
	exitBadInput    = 2
	exitBug         = 3
	exitInterrupted = 130
)

func main() {
	lab.ServePart()
	defer func() {
		// Go's own status for a panic is 2, which would blame the input.
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "sentsim: a bug in sentsim: %s\n%s", text.Safe(fmt.Sprint(cause)), debug.Stack())
			os.Exit(exitBug)
		}
	}()
	root, hint := newRootCommand(), ""
	if cmd, _, _ := root.Find(os.Args[1:]); cmd.Flags().Lookup("workers") != nil {
		hint = ". Fewer --workers may help too"
	}
	memory.Watch(func(err *memory.TooLarge) { os.Exit(exitStatus(fmt.Errorf("%w%s", err, hint), os.Stderr)) })
	os.Exit(exitStatus(root.Execute(), os.Stderr))
}

// exitStatus says what is left to say about how a command ended.
func exitStatus(err error, stderr io.Writer) int {
	status, message := exitBadInput, fmt.Sprint(err)
	var bug *explore.Bug
	var command commandStatus
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return exitFinding
	case errors.As(err, &command):
		return int(command)
	case errors.Is(err, context.Canceled):
		status, message = exitInterrupted, "interrupted"
	case errors.As(err, &bug):
		status, message = exitBug, message+"\n"+bug.Stack
	}
	_, _ = fmt.Fprintln(stderr, "sentsim:", text.SafeLines(message))
	return status
}
