// Sentsim simulates Redis Sentinel clusters.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "sentsim", SilenceErrors: true, SilenceUsage: true}
	for _, command := range commands {
		root.AddCommand(command())
	}
	switch err := root.Execute(); {
	case errors.Is(err, errFinding):
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "sentsim:", err)
		os.Exit(2)
	}
}
