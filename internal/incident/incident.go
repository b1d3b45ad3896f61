// Package incident completes the post-mortem of an incident, for the command and the playground alike.
package incident

import (
	"context"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/postmortem"
)

// Options steer the part of a post-mortem that takes the simulator.
type Options struct {
	postmortem.Options
	Disk     disk.Disk // that has the config files beside the logs
	NoReplay bool
}

// Investigate adds the settings, the replay and the remedies to a report that has its History.
func Investigate(ctx context.Context, report *reports.Postmortem, options Options) (err error) {
	h := report.History
	options.Configured = configuredFor(report, options.Disk)
	report.Replay = &reports.Replay{History: h}
	if options.NoReplay {
		report.Replay.Report = &postmortem.Report{Settings: postmortem.Infer(h, options.Configured)}
	} else if report.Replay.Report, err = postmortem.Investigate(ctx, h, options.Options); err != nil {
		return err
	}
	return logs.Assume(h, postmortem.Known(report.Replay.Settings))
}

// configuredFor reads the config files beside the logs. The logs are told even if those cannot be used.
func configuredFor(report *reports.Postmortem, from disk.Disk) *postmortem.Configured {
	all := report.Logs
	if len(all.Configs) == 0 {
		return nil
	}
	imported, err := conf.Read(all.Configs, conf.Options{Disk: from})
	if err != nil {
		all.Warnings = append(all.Warnings, "The config files were not used: "+err.Error())
		return nil
	}
	plan, err := imported.Scenario.Resolve()
	if err != nil {
		all.Warnings = append(all.Warnings, "The config files were not used: "+err.Error())
		return nil
	}
	group := report.History.Plan.Groups[0].Name
	configured := postmortem.Configure(plan, group, !imported.SentinelsAssumed)
	if configured == nil {
		all.Warnings = append(all.Warnings, "The config files were not used: they have several groups, and none is "+group+".")
	}
	return configured
}
