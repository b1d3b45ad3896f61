package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Condition is something that a step waits for: a check, and perhaps the nodes that it is about.
// Without nodes it is about all of the step's group that should be running.
type Condition struct {
	Check string
	Nodes []string
}

// The checks. An operator can make each with INFO and SENTINEL commands.
const (
	InSync     = "in-sync"    // there is one master, and the replicas have their link to it
	CaughtUp   = "caught-up"  // the replicas have all that the master had when the wait began, as after WAIT
	Agreed     = "agreed"     // the sentinels name one master, which is up, and none is failing over
	Discovered = "discovered" // each sentinel reaches the nodes, and has seen the replicas in sync
	Settled    = "settled"    // in-sync, agreed and discovered
	NewMaster  = "new-master" // the sentinels all name another master than when the step before fired
	IsMaster   = "is-master"  // the sentinels all name the node
	IsReplica  = "is-replica" // none of them does
)

var checkNames = []string{InSync, CaughtUp, Agreed, Discovered, Settled, NewMaster, IsMaster, IsReplica}

// checkSubjects gives the kind of node that a check may name.
var checkSubjects = map[string]kind{InSync: dataNode, CaughtUp: dataNode, Discovered: serverNode, IsMaster: dataNode, IsReplica: dataNode}

func (c Condition) String() string { return strings.Join(append([]string{c.Check}, c.Nodes...), " ") }

var conditionsForm = oneOrList(scalar(&schema{Type: types{"string"}},
	func(text string) (Condition, error) {
		words := strings.Fields(text)
		if len(words) == 0 {
			return Condition{}, errors.New("is empty; choose from " + strings.Join(checkNames, ", "))
		}
		return Condition{canonicalKey(words[0]), append([]string(nil), words[1:]...)}, nil
	},
	func(c Condition) *yaml.Node { return textNode(c.String()) }))

// waitPart is the value of a step that does nothing but wait. Its key is the one that any step may have.
var waitPart = stepPart{
	check: func(_ *Plan, s *Step) error {
		if len(s.WaitFor) == 0 {
			return faultAt(string(WaitFor), "names no condition")
		}
		return nil
	},
	describe: func(s *Step) string {
		texts := make([]string, len(s.WaitFor))
		for i, condition := range s.WaitFor {
			texts[i] = condition.String()
		}
		return strings.Join(texts, ", ")
	},
}

// Waits reports whether the step fires only after the one before it, or once a condition holds.
func (s *Step) Waits() bool { return s.After != nil || len(s.WaitFor) > 0 }

// IsRunbook reports whether some step waits.
func (s *Scenario) IsRunbook() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Waits() })
}

func (p *Plan) checkWait(step *Step) error {
	switch {
	case !step.Waits():
		return nil
	case step.When != nil || step.Every != 0:
		return faultAt("", "after and wait-for go with neither every nor when; put them in a step that follows this one")
	case step.After != nil && step.At != 0:
		return faultAt("after", "a step has at or after, not both")
	}
	for _, condition := range step.WaitFor {
		if err := p.checkCondition(condition); err != nil {
			return within(string(WaitFor), err)
		}
	}
	if step.After == nil {
		return nil
	}
	return checkRange("after", *step.After, 0, MaxWait)
}

func (p *Plan) checkCondition(c Condition) error {
	switch subjects := checkSubjects[c.Check]; {
	case !slices.Contains(checkNames, c.Check):
		return unknown("condition", c.Check, checkNames)
	case len(c.Nodes) == 0 && (c.Check == IsMaster || c.Check == IsReplica):
		return fmt.Errorf("%s needs a node, as in \"%[1]s r1\"", c.Check)
	case len(c.Nodes) == 0:
		return nil
	case subjects == 0:
		return fmt.Errorf("%s takes no node; write several conditions as a list", c.Check)
	default:
		// A host stands for those of its nodes that the check can be about.
		named := &Step{Targets: c.Nodes}
		err := p.checkTargets(named, anyNode)
		if err == nil && slices.ContainsFunc(c.Nodes, func(name string) bool { return p.kinds([]string{name})&subjects == 0 }) {
			err = p.checkTargets(named, subjects)
		}
		return err
	}
}
