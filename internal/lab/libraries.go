package lab

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/scenarios"
)

// InstallLibraries fetches the real client libraries that a plan needs and this machine lacks.
func InstallLibraries(ctx context.Context, plan *scenarios.Plan, progress io.Writer) error {
	if err := Stageable(plan); err != nil {
		return err
	}
	folder, err := writer.DefaultFolder()
	for _, node := range plan.Nodes {
		if node.Client != nil && err == nil {
			err = writer.Install(ctx, node.Client.Kind, folder, progress)
		}
	}
	return err
}

func (l *Lab) findLibraries() (err error) {
	for _, node := range l.plan.Nodes {
		if node.Client == nil || !writer.IsProgram(node.Client.Kind) {
			continue
		}
		if l.libraries, err = writer.DefaultFolder(); err == nil {
			err = writer.Installed(node.Client.Kind, l.libraries)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", node.Name, err)
		}
	}
	return nil
}

// staggerShare is the share of StartUp by which runs are spread out, since a fault makes libraries
// load more code. Libraries start that much later, by when the runs that went before have ended.
const staggerShare = 3

// StartUp is how much longer the warm-up takes, so that one core can start the real libraries of all
// the runs that are made at once before any of them reaches time 0.
func StartUp(plan *scenarios.Plan, atOnce int) (sum time.Duration) {
	for _, node := range plan.Nodes {
		if node.Client != nil {
			sum += writer.StartUp(node.Client.Kind)
		}
	}
	return sum * time.Duration(atOnce)
}

// Weight is how many processes a run counts as. A real library needs the CPU of about five servers.
func Weight(plan *scenarios.Plan) (weight int) {
	for _, node := range plan.Nodes {
		if weight++; node.Client != nil && writer.StartUp(node.Client.Kind) > 0 {
			weight += 5
		}
	}
	return weight
}
