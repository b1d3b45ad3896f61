package playground

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/scenarios"
)

// Edit is one change to a scenario. One of its fields is set.
type Edit struct {
	Add    *NewStep `json:"add,omitempty"`
	Move   *Move    `json:"move,omitempty"`
	Remove *int     `json:"remove,omitempty"`
	Set    *Set     `json:"set,omitempty"`
}

// NewStep is a step to add. What its action takes is in Nodes, Sides, Command with Nodes, or Value.
type NewStep struct {
	At      micros            `json:"at"`
	Action  scenarios.Action  `json:"action"`
	Nodes   []string          `json:"nodes,omitempty"`
	Sides   [][]string        `json:"sides,omitempty"`
	Command string            `json:"command,omitempty"`
	Value   string            `json:"value,omitempty"` // YAML
	For     micros            `json:"for,omitempty"`
	By      micros            `json:"by,omitempty"`
	Group   string            `json:"group,omitempty"`
	With    map[string]string `json:"with,omitempty"` // other keys, such as disk
}

// Move gives a step another time.
type Move struct {
	Index int    `json:"index"`
	At    micros `json:"at"`
}

// Set changes a setting, as --set does.
type Set struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

// draft is a scenario that is being edited.
type draft struct {
	text     string
	plan     *scenarios.Plan     // of the text
	scenario *scenarios.Scenario // as the edit leaves it
	notes    []string            // what else had to change
	step     int                 // that was added or moved, or -1
}

func open(text string) (*draft, error) {
	plan, err := load(text)
	return &draft{text: text, plan: plan, notes: []string{}, step: -1}, err
}

// Apply gives a scenario's text after the edit.
func (e Edit) Apply(text string) (string, error) {
	d, err := open(text)
	if err == nil {
		err = d.apply(e)
	}
	return d.text, err
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

func (d *draft) apply(edit Edit) error {
	d.scenario = d.plan.Scenario.Clone()
	if err := d.change(edit); err != nil {
		return withoutLine(err)
	}
	if d.scenario.Replay != nil {
		d.scenario.Replay = nil
		d.note("This is no longer the saved run, so its replay section is gone.")
	}
	changed, keptLayout, err := d.scenario.Rewrite([]byte(d.text))
	if err != nil {
		return err
	}
	if !keptLayout {
		d.note("The text could not be changed in place, so it is laid out anew, with any aliases spelled out.")
	}
	plan, err := load(string(changed))
	if err == nil && d.step >= 0 {
		err = samePast(d.plan, plan)
	}
	if err != nil {
		return withoutLine(err)
	}
	d.text, d.plan = string(changed), plan
	return nil
}

// withoutLine is for a refused edit. The page keeps its old text, in which no line is at fault.
func withoutLine(err error) error {
	if fault, ok := errors.AsType[*scenarios.Error](err); ok {
		return &scenarios.Error{Path: fault.Path, Cause: fault.Cause}
	}
	return err
}

func (d *draft) change(edit Edit) error {
	switch {
	case edit.Add != nil:
		return d.add(*edit.Add)
	case edit.Move != nil:
		return d.move(*edit.Move)
	case edit.Remove != nil:
		if err := d.checkIndex(*edit.Remove); err != nil {
			return err
		}
		d.remove(*edit.Remove)
		return nil
	case edit.Set != nil:
		if err := d.scenario.Set(edit.Set.Path, edit.Set.Value); err != nil {
			return err
		}
		return d.followNodes()
	}
	return errors.New("an edit is one of add, move, remove and set")
}

func (d *draft) checkIndex(index int) error {
	if index < 0 || index >= len(d.scenario.Steps) {
		return fmt.Errorf("the scenario has no step %d", index)
	}
	return nil
}

// samePast refuses a step that would change who is there from the start.
func samePast(before, after *scenarios.Plan) error {
	for i, n := range before.Nodes {
		switch absent := after.Nodes[i].Absent; {
		case n.Absent && !absent:
			return fmt.Errorf("%s has not joined by then", n.Name)
		case !n.Absent && absent:
			return fmt.Errorf("%s is there from the start, so it cannot join by then; restart it", n.Name)
		}
	}
	return nil
}

func (d *draft) add(given NewStep) error {
	step, err := given.step()
	if err != nil {
		return err
	}
	s := d.scenario
	// A runbook takes what the steps above it did for its own doing, and a step in its midst would break it.
	if d.step = len(s.Steps); !s.IsRunbook() && !slices.ContainsFunc(s.Steps, namesTakenDown) {
		for d.step > 0 && s.Steps[d.step-1].At > step.At {
			d.step--
		}
	}
	s.Steps = slices.Insert(s.Steps, d.step, step)
	d.makeRoom(&step)
	return nil
}

func namesTakenDown(step scenarios.Step) bool {
	return slices.Contains(step.Targets, scenarios.TakenDown)
}

// step lets the format's own reader make the step, so that any action of its table will do.
func (n NewStep) step() (scenarios.Step, error) {
	keys, action := map[string]any{"at": scenarios.FormatDuration(n.At.duration())}, string(n.Action)
	for key, value := range n.With {
		keys[key] = value
	}
	switch {
	case n.Value != "":
		var value yaml.Node
		if err := yaml.Unmarshal([]byte(n.Value), &value); err != nil || len(value.Content) == 0 {
			return scenarios.Step{}, errors.New("the step's value is not valid YAML")
		}
		keys[action] = value.Content[0]
	case n.Action == scenarios.Command:
		keys[action], keys["node"] = n.Command, n.Nodes
	case n.Sides != nil:
		keys[action] = n.Sides
	case n.Nodes == nil && n.Action.Is(scenarios.HealsNetwork):
		keys[action] = "all"
	default:
		keys[action] = n.Nodes
	}
	text, err := yaml.Marshal(keys)
	var holder scenarios.Scenario
	if err == nil {
		err = holder.Set("steps.0", string(text))
	}
	if fault, ok := errors.AsType[*scenarios.Error](err); ok {
		err = errors.New(fault.Cause)
	}
	if err != nil {
		return scenarios.Step{}, err
	}
	step := holder.Steps[0]
	step.For, step.By, step.Group = cmp.Or(n.For.duration(), step.For), cmp.Or(n.By.duration(), step.By), cmp.Or(n.Group, step.Group)
	return step, nil
}

// makeRoom lengthens the run, if it would end before the sentinels could react to a step.
func (d *draft) makeRoom(step *scenarios.Step) {
	const aftermath, round = 15 * time.Second, 10 * time.Second // a failover, and the demotion of an old master
	if step.Action.Is(scenarios.OnlyChance) {
		return
	}
	var detection time.Duration
	if !step.Action.Is(scenarios.StartsProcess | scenarios.HealsNetwork) {
		for _, n := range d.plan.Nodes {
			for i := 0; n.Sentinel != nil && i < len(n.Sentinel.Watches); i++ {
				detection = max(detection, min(time.Duration(n.Sentinel.Watches[i].DownAfter), 600_000)*time.Millisecond)
			}
		}
	}
	needed := min(step.At+max(step.For, detection)+aftermath, scenarios.MaxDuration)
	if s := d.scenario; needed > s.Duration {
		s.Duration = (needed + round - 1).Truncate(round)
		d.note("The run now lasts %s, to show what comes of this step.", scenarios.FormatDuration(s.Duration))
	}
}

// hasOwnTime reports whether a step fires by the clock, and not by an event or after another.
func hasOwnTime(step *scenarios.Step) bool { return step.After == nil && step.When == nil }

func (d *draft) move(to Move) error {
	if err := d.checkIndex(to.Index); err != nil {
		return err
	}
	step := &d.scenario.Steps[to.Index]
	switch {
	case step.After != nil:
		return errors.New("this step has no time of its own: it follows the step above it")
	case step.When != nil:
		return errors.New("this step has no time of its own: an event sets it off")
	}
	step.At, d.step = min(max(to.At.duration(), 0), d.scenario.Duration), to.Index
	return nil
}

// remove hands the step's time on to one that follows it, which would otherwise follow another.
func (d *draft) remove(index int) {
	s := d.scenario
	gone := s.Steps[index]
	s.Steps = slices.Delete(s.Steps, index, index+1)
	if index == len(s.Steps) || gone.After != nil || s.Steps[index].After == nil {
		return
	}
	next, delay := &s.Steps[index], gone.For+*s.Steps[index].After
	if len(next.WaitFor) > 0 && (gone.When != nil || gone.Every > 0) { // a step that waits can have neither
		gone.When, gone.Every, gone.Times = nil, 0, 0
	}
	next.After, next.At, next.Every, next.When, next.Times = nil, gone.At, gone.Every, gone.When, gone.Times
	if next.When != nil {
		next.When.After += delay
	} else {
		next.At = min(next.At+delay, s.Duration)
	}
	d.note("%q followed it, and now has a time of its own.", next.Describe())
}
