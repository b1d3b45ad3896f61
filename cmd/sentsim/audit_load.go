package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

// addLoad adds the flags that say what the deployment has to carry.
func (f *auditFlags) addLoad(cmd *cobra.Command) {
	load := &f.options.Load
	size := func(into *int64, most int64, needsUnit bool) func(string) error {
		return func(value string) (err error) {
			if *into, err = redistext.Size(strings.ReplaceAll(value, " ", "")); err != nil || *into < 1 || *into > most || needsUnit && strings.Trim(value, "0123456789") == "" {
				return fmt.Errorf("give a size from 1 to %s, with a unit such as 1kb or 20gb", redistext.FormatSize(most))
			}
			return nil
		}
	}
	kinds := slices.DeleteFunc(slices.Clone(scenarios.ClientKinds), func(kind string) bool { return kind == "pinned" })
	f.remember(cmd, "rate", "the `WRITES` that each group takes, such as 5000/s (default 10/s)", func(value string) (err error) {
		load.Rate, err = parseRate(value)
		return err
	})
	f.remember(cmd, "value-size", "the `SIZE` of each value written", size(&load.ValueSize, scenarios.MaxTickSize, false))
	f.remember(cmd, "data-size", "the `SIZE` of each group's data", size(&load.DataSize, 1<<40, true))
	f.remember(cmd, "client", "the `LIBRARY` that writes: "+strings.Join(kinds, ", "), func(value string) error {
		if load.Client = strings.ToLower(value); !slices.Contains(kinds, load.Client) {
			return errors.New("choose from " + strings.Join(kinds, ", "))
		}
		return nil
	})
	f.remember(cmd, "stall", "a data node may pause for `TIME`, which must cause no failover", func(value string) (err error) {
		if load.Stall, err = scenarios.ParseDuration(value); err == nil && (load.Stall < time.Millisecond || load.Stall > time.Hour) {
			return errors.New("give a time from 1ms to 1h")
		}
		return err
	})
	cmd.Flags().BoolVar(&load.PlannedFailover, "planned-failover", false, "you fail over by hand only with the recipe that loses nothing")
}

// parseRate reads writes a second, or with /m or /h a minute or an hour.
func parseRate(value string) (float64, error) {
	number, unit, _ := strings.Cut(strings.ToLower(value), "/")
	rate, err := strconv.ParseFloat(number, 64)
	rate /= map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600}[unit]
	if err != nil || !(rate >= audit.MinRate && rate <= audit.MaxRate) {
		return 0, fmt.Errorf("give a rate from 1/m to %d/s, such as 5000/s", audit.MaxRate)
	}
	return rate, nil
}
