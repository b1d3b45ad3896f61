package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/input"
	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
)

func newImportCommand() *cobra.Command {
	var (
		configs configFlags
		output  string
		force   bool
	)
	cmd := &cobra.Command{
		Use:   "import FILE|DIR|-... | URL",
		Short: "Make a scenario from config files, a compose file or Kubernetes manifests",
		Long: `Make a scenario from sentinel.conf and redis.conf files, a compose file, or Kubernetes manifests. They
are told apart by what they hold, and - is standard input. One sentinel.conf is enough. What the files do
not say is marked as assumed. No address in them is dialled, no script is run, and passwords become labels.

With redis://HOST:26379 or rediss://, it asks that sentinel, and the servers that it names, with read-only
commands. Passwords come from SENTSIM_SENTINEL_PASSWORD and SENTSIM_REDIS_PASSWORD, or a prompt.`,
		Example: `  sentsim import /etc/redis/sentinel.conf
  sentsim import host1/ host2/ host3/ -o prod.yaml
  sentsim import sentinel.conf.tpl --var QUORUM=2 --sentinels 3
  helm template cache ./chart | sentsim import -`,
		Args: someInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			imported, err := configs.read(paths)
			if err != nil {
				return err
			}
			if err := checkOutput(output, force, append(imported.Files, paths...)...); err != nil {
				return err
			}
			write := func(w io.Writer) error {
				_, err := w.Write(imported.Marshal())
				return err
			}
			if output == "" {
				return write(cmd.OutOrStdout())
			}
			for _, warning := range imported.Warnings {
				cmd.PrintErrln("warning:", text.Safe(warning))
			}
			for _, unknown := range imported.Unknowns {
				cmd.PrintErrln("not known:", text.Safe(unknown.Text+" ("+unknown.Fix+")"))
			}
			return writeOutput(output, force, write)
		},
	}
	configs.add(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the scenario to `FILE`")
	addForce(cmd, &force)
	return cmd
}

func someInput(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name config files, a folder of them, a compose file or manifests, as in: %s /etc/redis/sentinel.conf", cmd.CommandPath())
	}
	if isLive(args) { // before any message can repeat a password in it
		_, err := liveTarget(args)
		return err
	}
	return noLooseSetting(args)
}

// configFlags give what config files do not say.
type configFlags struct {
	variables, zones []string
	workdir          string
	sentinels        int

	live liveFlags

	cmd    *cobra.Command
	opened *input.Input
}

// open reads the arguments once, as a pipe can be read only once.
func (f *configFlags) open(paths []string) (_ *input.Input, err error) {
	if f.opened == nil {
		f.opened, err = input.Open(paths, f.cmd.InOrStdin())
	}
	return f.opened, err
}

func (f *configFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringArrayVar(&f.variables, "var", nil, "fill in a variable or placeholder of the files, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&f.zones, "zone", nil, "put hosts or nodes in a zone, as `NAME=HOST,HOST` (repeatable)")
	flags.StringVar(&f.workdir, "workdir", "", "read relative paths from `DIR`: the servers' working directory, or a compose project's")
	flags.Func("sentinels", "say that `N` sentinels run, where the files list more or fewer", countFlag(&f.sentinels, scenarios.MaxSentinels))
	f.live.add(cmd)
}

func (f *configFlags) read(paths []string) (*conf.Import, error) {
	options := conf.Options{Variables: map[string]string{}, Workdir: f.workdir, Sentinels: f.sentinels}
	for _, variable := range f.variables {
		name, value, found := strings.Cut(variable, "=")
		if !found || name == "" { // what was typed is not repeated: it may be a password
			return nil, errors.New("--var takes NAME=VALUE, such as SENTINEL_QUORUM=2")
		}
		options.Variables[name] = value
	}
	for _, zone := range f.zones {
		name, members, found := strings.Cut(zone, "=")
		if !found {
			return nil, errors.New("--zone takes NAME=HOST,HOST, such as east=10.0.0.1,10.0.0.2")
		}
		options.Zones = append(options.Zones, scenarios.Place{Name: name, Members: strings.Split(members, ",")})
	}
	if isLive(paths) {
		return f.live.read(f.cmd, paths, options)
	}
	in, err := f.open(paths)
	if err != nil {
		return nil, err
	}
	return in.Import(options)
}

// words repeats the flags for a shell. Only public variables are spelled out, as any other may be a
// password; the shell asks for those by name.
func (f *configFlags) words(public []string) []string {
	var words []string
	for i, variable := range f.variables {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(public, name) {
			words = append(words, "--var", reports.Quote(variable))
		} else {
			words = append(words, "--var", fmt.Sprintf(`%s"${VAR%d?}"`, reports.Quote(name+"="), i+1))
		}
	}
	for _, zone := range f.zones {
		words = append(words, "--zone", reports.Quote(zone))
	}
	if f.workdir != "" {
		words = append(words, "--workdir", reports.Quote(f.workdir))
	}
	if f.sentinels > 0 {
		words = append(words, "--sentinels", strconv.Itoa(f.sentinels))
	}
	return append(words, f.live.words()...)
}
