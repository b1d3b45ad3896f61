package playground

import (
	"context"
	"fmt"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

type runRequest struct {
	Text string
	Edit *Edit
}

type runReply struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Text        string    `json:"text"`
	Shareable   string    `json:"shareable"`
	Notes       []string  `json:"notes"`
	Step        int       `json:"step"`
	Digest      string    `json:"digest"`
	View        html.View `json:"view"`
	Steps       []step    `json:"steps"`
	Settings    []setting `json:"settings"`
	Actions     []action  `json:"actions"`
	Nodes       []node    `json:"nodes"`
}

func run(ctx context.Context, request runRequest, progress Progress) (*runReply, error) {
	state, err := open(request.Text)
	if err == nil && request.Edit != nil {
		err = state.apply(*request.Edit)
	}
	if err != nil {
		return nil, err
	}
	plan := state.plan
	h := simulate(ctx, plan, html.MostEntries, progress)
	view, err := html.ViewOf(h)
	if err != nil {
		return nil, err
	}
	return &runReply{
		Name: plan.Scenario.Name, Description: plan.Scenario.Description,
		Text: state.text, Shareable: string(plan.Scenario.Shareable([]byte(state.text))), Notes: state.notes, Step: state.step,
		Digest: h.Digest, View: *view, Steps: stepsOf(h), Settings: settingsOf(plan), Actions: actions(), Nodes: nodesOf(plan),
	}, nil
}

// simulate gives up as soon as a run has more in it than a page can hold.
func simulate(ctx context.Context, plan *scenarios.Plan, mostEntries int, progress Progress) *record.History {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx = sim.WithProgress(ctx, func(uint64) sim.Listener {
		return func(p sim.Progress) {
			if progress(p.Done()); p.Entries > mostEntries {
				stop(fmt.Errorf("after %s this run has over %s events, the most that a page holds: shorten its duration",
					text.Duration(p.Now.Truncate(time.Second)), text.Number(mostEntries)))
			}
		}
	})
	return sim.New(plan, plan.Seed, sim.Options{Playback: true, Context: ctx}).History()
}

type step struct {
	Index     int              `json:"index"`
	Action    scenarios.Action `json:"action"`
	Text      string           `json:"text"`
	Line      int              `json:"line"`
	At        micros           `json:"at"`
	Fired     bool             `json:"fired"`
	Draggable bool             `json:"draggable"`
}

func stepsOf(h *record.History) []step {
	scenario := h.Plan.Scenario
	steps := make([]step, len(scenario.Steps))
	for i := range steps {
		s := &scenario.Steps[i]
		steps[i] = step{i, s.Action, s.Describe(), scenario.Line(fmt.Sprint("steps.", i)), microsOf(s.At), false, hasOwnTime(s)}
	}
	for _, fired := range h.Steps {
		if i := fired.Index; i >= 0 && !steps[i].Fired {
			steps[i].At, steps[i].Fired = microsOf(fired.At), true
		}
	}
	for i := 1; i < len(steps); i++ {
		if !steps[i].Fired && scenario.Steps[i].After != nil { // it was still waiting
			steps[i].At = steps[i-1].At
		}
	}
	return steps
}
