package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/live"
)

// serveCommand has the flags of run that tell of a finished run, and prints it in the same way.
type serveCommand struct {
	runCommand
	values bool
	port   int
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve SCENARIO [-- COMMAND...]",
		Short: "Run a scenario in real time, for your own application to connect to",
		Long: `Run a scenario in real time on ports of 127.0.0.1, and then tell what became of the application's data.
The scenario's clock starts at the first connection. The run ends with the command or, without one, at Ctrl-C.
If the command fails, its exit status is passed on. It gets these variables:

  SENTSIM_SENTINELS   the sentinels, as host:port,host:port,...
  SENTSIM_GROUP       the master's name
  SENTSIM_CONTROL     a host:port that is never down, where any Redis client can send
                      SENTSIM STEP "crash: current-master" and SENTSIM WAIT +switch-master 30s`,
		Example: `  sentsim serve crash -- pytest
  sentsim serve my.yaml --explain --html report.html -- npm test
  sentsim serve split-brain --port 26379`,
		Args: serveArgs,
		RunE: c.serve,
	}
	c.addFlags(cmd, "a log")
	cmd.Flags().BoolVar(&c.values, "values", false, "show the values in the application's commands, and not only their keys")
	cmd.Flags().Func("port", "give the sentinels the ports from `N` on (default: any free ones)", countFlag(&c.port, 65535))
	return cmd
}

func serveArgs(cmd *cobra.Command, args []string) error {
	switch dash := cmd.ArgsLenAtDash(); {
	case dash == len(args) && dash > 0:
		return errors.New("the command after -- is missing")
	case dash >= 0:
		args = args[:dash]
	case len(args) > 1 && noLooseSetting(args[:2]) == nil:
		return errors.New("put -- before the command, as in: sentsim serve crash -- pytest")
	}
	return oneScenario(cmd, args)
}

func (c *serveCommand) serve(cmd *cobra.Command, args []string) error {
	switch {
	case c.views.explain && c.format != "text":
		return errors.New("--explain prints text, and does not go with --format " + c.format)
	case c.nodes != nil && c.format != "log":
		return errors.New("--node needs --format log")
	}
	scenario, source, err := c.scenario.readWith(loadForApplication, args[0])
	if err != nil {
		return err
	}
	cluster, err := live.New(scenario, live.Options{Playback: c.files.wanted(), Values: c.values, Context: withSignsOfLife(cmd, 0)})
	if err != nil {
		return err
	}
	nodes, err := chosenNodes(cluster.Plan(), c.nodes, c.format)
	if err := cmp.Or(err, c.files.check(args[0])); err != nil {
		return err
	}
	ended := c.host(cmd, cluster, args[1:])
	h, err := cluster.Finish()
	status, failed := errors.AsType[commandStatus](ended)
	if err != nil || ended != nil && !failed && !errors.Is(ended, context.Canceled) {
		return cmp.Or(err, ended)
	}
	if h.Replay = reports.WithSeed(source.Command("serve"), h.Seed); len(args) > 1 {
		h.Replay += " -- COMMAND" // its words may hold a password
	}
	passed, err := explore.Guard(h.Seed, func() (bool, error) { return c.report(cmd, h, nodes) })
	if h.Duration == 0 {
		notify(cmd, "nothing connected, so the scenario did not begin; the sentinels are in SENTSIM_SENTINELS")
	}
	if failed {
		notify(cmd, status.Error())
	}
	return cmp.Or(err, ended, finding(passed))
}

// loadForApplication drops what a built-in expects of its clients. That is how the modelled ones fare,
// and an application must not fail because it lost less, or had nothing to write.
func loadForApplication(name string) (*scenarios.Scenario, error) {
	scenario, err := scenarios.Load(name)
	if file, missing := os.Stat(name); err != nil || missing == nil && !file.IsDir() {
		return scenario, err
	}
	expect := &scenario.Expect
	expect.ClientOutcome, expect.Clients = scenarios.ClientOutcome{}, nil
	for group, outcome := range expect.Groups {
		outcome.ClientOutcome = scenarios.ClientOutcome{}
		expect.Groups[group] = outcome
	}
	return scenario, nil
}

// host serves the cluster until the command has ended or, without one, until Ctrl-C.
func (c *serveCommand) host(cmd *cobra.Command, cluster *live.Cluster, command []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	loopback, err := live.Listen(cluster, c.port)
	if err != nil {
		return err
	}
	go func() {
		<-cluster.Done()
		stop()
	}()
	variables := []string{
		"SENTSIM_SENTINELS=" + strings.Join(cluster.Sentinels(), ","),
		"SENTSIM_GROUP=" + cluster.Plan().Groups[0].MasterName,
		"SENTSIM_CONTROL=" + loopback.Control,
	}
	out := cmd.OutOrStdout()
	if c.format != "text" { // a program reads the output
		out = cmd.ErrOrStderr()
	}
	if len(command) > 0 {
		return runCommandLine(ctx, command, variables, out)
	}
	notify(cmd, "serving "+addressList(cluster, cluster.Plan())+"; Ctrl-C ends the run and prints the verdict")
	if _, err := fmt.Fprintln(out, strings.Join(variables, "\n")); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// addressList names the first group's data nodes, each with its address.
func addressList(cluster *live.Cluster, plan *scenarios.Plan) string {
	var list []string
	for _, i := range append([]int{plan.Groups[0].Master}, plan.Groups[0].Replicas...) {
		address, _ := cluster.Address(plan.Nodes[i].Name)
		list = append(list, plan.Nodes[i].Name+" at "+address)
	}
	return text.List(list, 6)
}

// commandStatus is the exit status of a command that failed, which becomes sentsim's.
type commandStatus int

func (s commandStatus) Error() string { return fmt.Sprintf("the command ended with status %d", int(s)) }

func runCommandLine(ctx context.Context, words, variables []string, out io.Writer) error {
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = append(os.Environ(), variables...), os.Stdin, out, os.Stderr
	// Ctrl-C reaches the command too, so it first gets time to end by itself.
	command.WaitDelay, command.Cancel = 5*time.Second, func() error {
		time.AfterFunc(time.Second, func() { _ = command.Process.Signal(syscall.SIGTERM) })
		return nil
	}
	err := command.Run()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !failed:
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return commandStatus(128 + int(status.Signal())) // as shells report it
	}
	return commandStatus(exit.ExitCode())
}
