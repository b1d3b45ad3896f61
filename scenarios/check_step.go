package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sentsim/sentsim/sentinel"
)

func (r *resolver) checkSteps() error {
	s := r.Scenario
	if err := checkCount("steps", "steps", len(s.Steps), MaxSteps); err != nil {
		return err
	}
	var firings, times int64
	var shift time.Duration
	for i := range s.Steps {
		step := &s.Steps[i]
		if err := r.checkStep(step); err != nil {
			return withinItem("steps", i, err)
		}
		if step.After == nil || i == 0 { // one that follows another fires as often
			times = step.firings(s.Duration)
		}
		if firings += times; firings > MaxFirings {
			return withinItem("steps", i, fmt.Errorf("the steps would fire more than %d times in all; repeat less often, or set times", MaxFirings))
		}
		if step.By.Abs() > (MaxClockShift-shift)/time.Duration(times) {
			return withinItem("steps", i, faultAt("by", "all clock jumps together may come to %s at most", FormatDuration(MaxClockShift)))
		}
		shift += step.By.Abs() * time.Duration(times)
	}
	return nil
}

// firings is how often a valid step can fire.
func (s *Step) firings(duration time.Duration) int64 {
	if s.Every == 0 {
		return int64(max(s.Times, 1))
	}
	fit := int64((duration-s.At)/s.Every) + 1
	return min(fit, cmp.Or(int64(s.Times), fit))
}

// CheckStep validates a step against the plan.
func (p *Plan) CheckStep(step Step) error { return p.checkStep(&step) }

func (p *Plan) checkStep(step *Step) error {
	if step.Group != "" {
		if _, err := p.group(step.Group); err != nil {
			return within("group", err)
		}
	}
	row := step.Action.row()
	if row.action == "" {
		return within("", unknown("action", string(step.Action), actionNames(nil)))
	}
	if err := cmp.Or(p.checkWait(step), p.checkTiming(step), row.checkUnused(step), row.value.check(p, step)); err != nil || row.detail == nil {
		return err
	}
	return row.detail.check(p, step)
}

func (p *Plan) checkTiming(step *Step) error {
	switch {
	case step.At < 0:
		return faultAt("at", "%s is before the start of the run", FormatDuration(step.At))
	case step.At > p.Scenario.Duration:
		return faultAt("at", "%s is after the end of the run; the duration is %s", FormatDuration(step.At), FormatDuration(p.Scenario.Duration))
	case step.Times < 0 || step.Times > MaxFirings:
		return faultAt("times", "must be from 1 to %d", MaxFirings)
	case step.When != nil && step.Every != 0:
		return faultAt("every", "a step has every or when, not both; with when, times repeats it")
	case step.Every != 0:
		return checkRange("every", step.Every, MinEvery, MaxWait)
	case step.When != nil:
		return within("when", cmp.Or(p.checkEvent(step.When.Event, step.When.Node, step.When.Subject), checkRange("after", step.When.After, 0, MaxWait)))
	case step.Times > 1:
		return faultAt("times", "goes only with every or when")
	}
	return nil
}

// checkUnused refuses what the action would ignore.
func (row *actionRow) checkUnused(step *Step) error {
	unused := step.filledFields() &^ row.value.fields
	if row.detail != nil {
		unused &^= row.detail.fields
	}
	takers := func(detail *stepPart) string { return english.WordSeries(actionNames(detail), "and") }
	switch {
	case unused&forField != 0:
		return faultAt("for", "goes only with %s; end other faults with a restart or heal step", takers(&forPart))
	case unused&byField != 0:
		return faultAt("by", "goes only with %s", takers(&byPart))
	case unused&bootField != 0:
		return faultAt("", "disk, config, set, myid and address go only with %s", takers(&bootPart))
	case unused&targetsField != 0:
		return faultAt("", "%s takes no targets", step.Action)
	case unused != 0:
		return faultAt("", "the step has parts of an action other than %s", step.Action)
	}
	return nil
}

func (n *Network) isEmpty() bool {
	return n.Quality == Quality{} && n.CrossZone == Quality{} && len(n.Links) == 0
}

func (p *Plan) checkNetworkStep(step *Step) error {
	if step.Network.SynLinearTimeouts != nil {
		return errors.New("tcp-syn-linear-timeouts cannot change during a run")
	}
	if step.Network.isEmpty() {
		return errors.New("changes nothing; give latency, jitter or loss")
	}
	if err := p.checkNetwork(&step.Network, true); err != nil {
		return err
	}
	for _, link := range step.Network.Links {
		if err := cmp.Or(p.checkTarget(step, link.Between[0]), p.checkTarget(step, link.Between[1])); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) checkTarget(step *Step, name string) error {
	switch _, known := p.Members[name]; {
	case !known && !isRole(name):
		return p.unknownTarget(name, true)
	case (name == EventNode || name == EventSubject) && step.When == nil:
		return fmt.Errorf("%s needs an event: add when", name)
	case name == Others:
		return errors.New("others goes only in a partition or a cut")
	}
	return nil
}

func (p *Plan) checkTargets(step *Step, want kind) error {
	if len(step.Targets) == 0 {
		return errors.New("names nobody")
	}
	for _, name := range step.Targets {
		if err := p.checkTarget(step, name); err != nil {
			return err
		}
		if want == anyNode || name == EventSubject || name == TakenDown {
			continue
		}
		if other := p.kinds([]string{name}) &^ want; other != 0 {
			verb := "includes"
			if _, single := p.Index(name); single {
				verb = "is"
			}
			return fmt.Errorf("this is for a %s, but %s %s a %s", want, name, verb, other&-other) // the first such kind
		}
	}
	return nil
}

// kinds gives the kinds of node that valid names may stand for.
func (p *Plan) kinds(names []string) (found kind) {
	for _, name := range names {
		switch name {
		case CurrentMaster, CurrentReplicas:
			found |= dataNode
		case Leader, AllSentinels, EventNode:
			found |= sentinelNode
		case EventSubject:
			found |= serverNode
		case AllClients:
			found |= clientNode
		case MasterHost, TakenDown:
			found |= serverNode
		}
		for _, i := range p.Members[name] {
			found |= p.Nodes[i].kind()
		}
	}
	return found
}

func (p *Plan) checkSides(step *Step) error {
	key, sides := string(step.Action), step.Ends()
	if len(sides) < 2 {
		return faultAt(key, "needs two sides or more, such as [[m1], [others]]")
	}
	sideOf := map[string]int{}
	claim := func(name string, side int) error {
		if earlier, seen := sideOf[name]; seen && earlier != side {
			return fmt.Errorf("%s is on two sides; a node can be in only one group of a %s", name, step.Action)
		}
		sideOf[name] = side
		return nil
	}
	for side, names := range sides {
		if len(names) == 0 {
			return faultAt(key, "has an empty side")
		}
		for _, name := range names {
			err := claim(name, side)
			if name != Others {
				err = cmp.Or(p.checkTarget(step, name), err)
			}
			for _, i := range p.Members[name] {
				err = cmp.Or(err, claim(p.Nodes[i].Name, side))
			}
			if err != nil {
				return within(key, err)
			}
		}
	}
	return nil
}

func (p *Plan) checkBoot(step *Step) error {
	boot, targets := step.Boot, p.kinds(step.Targets)
	if boot.MyID != "" && targets&sentinelNode == 0 {
		return faultAt("myid", "only a sentinel has one")
	}
	if boot.MyID != "" && boot.MyID != Fresh {
		if _, err := p.node(boot.MyID, sentinelNode); err != nil {
			return within("myid", err)
		}
	}
	if boot.Address != "" && boot.Address != Fresh {
		if _, err := p.node(boot.Address, anyNode); err != nil {
			return within("address", err)
		}
		if first := step.Targets[0]; len(step.Targets) > 1 || len(p.Members[first]) > 1 || slices.Contains([]string{CurrentReplicas, AllSentinels, AllClients, MasterHost}, first) {
			return faultAt("address", "only one node can take the address of %s", boot.Address)
		}
	}
	for _, name := range sortedKeys(boot.Set) {
		if err := p.checkEdit(targets, canonicalName(name), boot.Set[name]); err != nil {
			return within("set", err)
		}
	}
	return nil
}

// checkEdit checks an edit to config files. Where a step starts both data nodes and sentinels, each
// takes the directives that it has.
func (p *Plan) checkEdit(targets kind, name, value string) error {
	switch effect, _ := ClassifySentinel(name, value); {
	case targets&serverNode == 0:
		return within(name, p.editClient(&ClientConfig{}, name, value))
	case targets&dataNode == 0 || targets&sentinelNode != 0 && effect == Modelled:
		return EditSentinel(&sentinel.Config{Options: sentinel.Options{Version: p.Version}}, name, value)
	}
	var config DataConfig
	if _, err := dataDirectives.set(&config, p.Version, name, value); err != nil {
		return within(name, err)
	}
	if err := checkUsers(&config.Access, p.Version, false); err != nil {
		return within(name, err)
	}
	if master := config.ReplicaOf; master != "" && master != NoOne && master != CurrentMaster {
		_, err := p.node(master, dataNode)
		return within(name, err)
	}
	return nil
}
