package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
)

type postmortemCommand struct {
	options  logs.Options
	incident int
	list     bool
	format   string
	page     pageFlags
	replay   replayFlags
}

func newPostmortemCommand() *cobra.Command {
	var c postmortemCommand
	cmd := &cobra.Command{
		Use:   "postmortem FILE|DIR|-...",
		Short: "Tell what happened in an incident, from the servers' logs",
		Long: `Read the logs of sentinels and data nodes, and tell what happened and why. One sentinel's log is enough.

It takes Redis 3 to 8 and Valkey, plain or gzipped, and finds their lines behind any prefix: that of
compose, kubectl, Docker, journald or syslog. The file - is standard input.
Of many incidents it tells the worst.

Then it infers the settings, searches for a scenario that replays the incident, and tries the audit's
remedies on that. Config files (*.conf) beside the logs replace its guesses.`,
		Example: `  sentsim postmortem sentinel.log
  sentsim postmortem /var/log/redis -o incident.yaml --html incident.html
  docker compose logs | sentsim postmortem -
  sentsim postmortem logs/ --list
  sentsim postmortem logs/ --from "2027-01-04 03:00" --until 04:00`,
		RunE: c.run,
	}
	timeFlag := func(at *time.Time) func(string) error {
		return func(written string) (err error) {
			*at, err = logs.ParseTime(written)
			return err
		}
	}
	cmd.Flags().IntVar(&c.incident, "incident", 1, "tell incident `N`, counted from the worst")
	cmd.Flags().BoolVar(&c.list, "list", false, "only list the incidents")
	cmd.Flags().Func("from", "begin at `TIME` by the logs' own clock, such as \"2027-01-04 03:10\" or 03:10", timeFlag(&c.options.From))
	cmd.Flags().Func("until", "end at `TIME`", timeFlag(&c.options.To))
	cmd.Flags().StringVar(&c.options.Group, "group", "", "look only at the group with this master `NAME`")
	addFormat(cmd, &c.format, "text", "json")
	c.page.add(cmd)
	c.replay.add(cmd)
	return cmd
}

func (c *postmortemCommand) run(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name the log files, a folder of them, or - for standard input")
	} else if c.list && c.page.path != "" {
		return errors.New("--list makes no page: pick an incident with --incident")
	}
	if err := cmp.Or(c.page.check(paths...), checkOutput(c.replay.output, c.page.force, paths...)); err != nil {
		return err
	}
	report, err := c.read(cmd, paths)
	if err == nil && report.History != nil {
		err = c.replay.investigate(cmd, report)
	}
	if err == nil {
		err = c.replay.save(cmd, report, c.page.force, paths)
	}
	if err != nil {
		return err
	}
	write := map[string]func(io.Writer) error{"text": report.WriteText, "json": report.WriteJSON}[c.format]
	if err := write(cmd.OutOrStdout()); err != nil || report.History == nil {
		return err
	}
	return c.page.write(cmd, report.WriteHTML)
}

// read reads the logs, and makes the History of the chosen incident unless there is none to tell.
func (c *postmortemCommand) read(cmd *cobra.Command, paths []string) (*reports.Postmortem, error) {
	const megabyte = 1 << 20
	bar, bytes := newProgress(cmd, -1, "MB"), 0
	c.options.Stdin, c.options.Progress = cmd.InOrStdin(), func(more int) {
		if bytes += more; bytes >= megabyte {
			bar.add(bytes / megabyte)
			bytes %= megabyte
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(20)) // nearly all that is read is kept, so the heap need not double
	all, err := logs.Read(paths, c.options)
	if bar.clear(); err != nil {
		return nil, err
	}
	report := &reports.Postmortem{Logs: all, Chosen: c.incident - 1}
	switch count := len(all.Incidents); {
	case c.list || count == 0 && !cmd.Flags().Changed("incident"):
		return report, nil
	case c.incident < 1 || c.incident > count:
		return nil, fmt.Errorf("--incident %d: the logs hold %s, counted from 1; --list shows them", c.incident, text.Count(count, "incident"))
	}
	if report.History, err = all.History(all.Incidents[report.Chosen]); err != nil {
		return nil, err
	}
	for _, file := range all.Files { // a folder's files are inputs too
		err = cmp.Or(err, c.page.check(file.Name))
	}
	return report, err
}
