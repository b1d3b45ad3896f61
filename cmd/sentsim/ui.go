package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/course"
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/server"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
)

type uiCommand struct {
	scenario  scenarioFlags
	port      int
	noBrowser bool
}

func newUICommand() *cobra.Command {
	var c uiCommand
	cmd := &cobra.Command{
		Use:        "ui [SCENARIO]",
		SuggestFor: []string{"playground", "gui", "web"},
		Short:      "Break a cluster with the mouse, in your browser",
		Long: `Open the playground: click a node to crash it, draw a partition, change a setting, and see the run at
once. The page is served on 127.0.0.1 until Ctrl-C. Your file is read once and never written.`,
		Example: `  sentsim ui
  sentsim ui split-brain
  sentsim ui my.yaml --set sentinel.quorum=3 --port 8080 --no-browser`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneScenario(cmd, args)
		},
		RunE: c.serve,
	}
	c.scenario.add(cmd)
	c.scenario.addSeed(cmd)
	cmd.Flags().Func("port", "listen on port `N` (default: any free one)", countFlag(&c.port, 65535))
	cmd.Flags().BoolVar(&c.noBrowser, "no-browser", false, "only print the page's address")
	return cmd
}

func (c *uiCommand) serve(cmd *cobra.Command, args []string) error {
	name, text, err := c.firstText(args)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := course.WritePlayground(&page, html.Playground{}); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", c.port))
	if err != nil {
		return fmt.Errorf("--port: %w; choose another, or leave it out", err)
	}
	web := http.Server{
		Handler:           server.New(listener.Addr().(*net.TCPAddr).Port, page.Bytes(), playground.New(name, string(text))),
		ReadHeaderTimeout: time.Minute,
	}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	address := "http://" + listener.Addr().String() + "/"
	if _, err := fmt.Fprintln(cmd.OutOrStdout(), "The playground is at", address, "until Ctrl-C."); err != nil {
		return err
	}
	if !c.noBrowser {
		browser.Stdout = cmd.ErrOrStderr()
		go func() { // some openers return only when the browser ends
			if browser.OpenURL(address) != nil {
				notify(cmd, "no browser could be started; open the address yourself")
			}
		}()
	}
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// firstText gives the scenario with the flags written into it. It is empty if the command names none.
func (c *uiCommand) firstText(args []string) (name string, text []byte, err error) {
	file := "playground"
	if len(args) > 0 {
		file = args[0]
	} else if c.scenario.sets == nil && c.scenario.seed == nil {
		return "", nil, nil
	}
	scenario, _, err := c.scenario.readWith(func(string) (*scenarios.Scenario, error) {
		if text = []byte(playground.Standard); len(args) > 0 {
			if text, err = scenarios.Text(file); err != nil {
				return nil, err
			}
		}
		return scenarios.Parse(file, text)
	}, file)
	if err == nil {
		_, err = scenario.Resolve()
	}
	if err == nil {
		text, _, err = scenario.Rewrite(text)
	}
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), text, err
}
