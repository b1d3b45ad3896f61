// Package lab runs scenarios on real servers. Each run is a sandbox of its own, in which every node
// is a process with a network namespace to itself. It needs Linux, and no privilege.
package lab

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Setup is what runs a scenario.
type Setup struct {
	Server       Server
	OwnSentinels []string // sentinels that the sentinel package plays, in place of the Server
	FakeTime     string   // libfaketime, for clock jumps. Empty: it is looked for
	Guests       []Guest
	KeepLog      bool
}

// Guest is a program that is started on a node's machine during the run. Its output becomes a Reply.
type Guest struct {
	At   time.Duration
	Node string
	Args []string
}

// Run is one run on real servers.
type Run struct {
	Result *record.Result
	// MeanDelay and WorstDelay are how late the lab was, in delivering packets and taking steps.
	MeanDelay, WorstDelay time.Duration
	Log                   Log // with Setup.KeepLog
}

// Log is every process's output, in the order in which it came.
type Log []LogLine

// LogLine is a line that a node's process wrote.
type LogLine struct {
	At         time.Duration
	Node, Text string
}

func (log Log) String() string {
	var out strings.Builder
	for _, line := range log {
		fmt.Fprintf(&out, "%8.3f %s %s\n", line.At.Seconds(), line.Node, line.Text)
	}
	return out.String()
}

// Of is one node's log, as its process wrote it.
func (log Log) Of(node string) string {
	var out strings.Builder
	for _, line := range log {
		if line.Node == node {
			fmt.Fprintln(&out, line.Text)
		}
	}
	return out.String()
}

// MaxDelay is the lateness that spoils a run.
const MaxDelay = 100 * time.Millisecond

// Warmup is the most that a run takes before time 0.
const Warmup = 26 * time.Second

// Lab runs one scenario.
type Lab struct {
	Setup
	plan      *scenarios.Plan
	libraries string // the folder of real client libraries
}

// New makes sure that this machine can stage the plan. It starts no server.
func New(ctx context.Context, plan *scenarios.Plan, setup Setup) (*Lab, error) {
	l := &Lab{Setup: setup, plan: plan}
	if err := Stageable(plan); err != nil {
		return nil, err
	}
	if err := l.checkOwnSentinels(); err != nil {
		return nil, err
	}
	if err := l.findLibraries(); err != nil {
		return nil, err
	}
	return l, l.checkMachine(ctx)
}

// Batch is many runs, in the order in which they ended.
type Batch struct {
	Runs    []*Run
	Spoiled int // runs that were made again because the machine stalled
}

// Results are those of the runs.
func (b *Batch) Results() []*record.Result {
	results := make([]*record.Result, len(b.Runs))
	for i, run := range b.Runs {
		results[i] = run.Result
	}
	return results
}

// RunMany makes so many unspoiled runs, some at once, and calls done after each. With an error, the
// batch holds the runs that had ended.
func (l *Lab) RunMany(ctx context.Context, runs, atOnce int, done func()) (*Batch, error) {
	var mu sync.Mutex
	batch := &Batch{}
	keep := func(run *Run) (kept bool, err error) {
		mu.Lock()
		defer mu.Unlock()
		if run.WorstDelay <= MaxDelay {
			batch.Runs = append(batch.Runs, run)
			done()
			return true, nil
		}
		if batch.Spoiled++; batch.Spoiled > 2*runs+2 {
			return false, fmt.Errorf("the machine stalled for over %v in %d runs; run fewer clusters at once, or on a quieter machine", MaxDelay, batch.Spoiled)
		}
		return false, nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for range runs {
		group.Go(func() error {
			for {
				run, err := l.runOnce(groupCtx, StartUp(l.plan, min(runs, atOnce)))
				if err != nil {
					return err
				}
				if kept, err := keep(run); kept || err != nil {
					return err
				}
			}
		})
		// Clusters that take the same step at the same moment would slow each other.
		const stagger = 137 * time.Millisecond
		select {
		case <-time.After(stagger + StartUp(l.plan, 1)/staggerShare):
		case <-groupCtx.Done():
		}
	}
	err := group.Wait()
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return batch, err
}
