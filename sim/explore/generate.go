package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/random"
)

// Chooser makes the generator's choices. IntN returns a number from 0 to n-1. Smaller numbers give
// simpler scenarios, so a Chooser that shrinks its numbers shrinks the scenario.
type Chooser interface {
	IntN(n int) int
}

// Rebuild is a kind of fault that is no action of its own: a restart with a wiped disk, another
// config file, another id or address, or a wrong password, rename or announced address.
const Rebuild scenarios.Action = "rebuild"

// Accidents are the kinds of fault that need no help from an operator.
var Accidents = []scenarios.Action{
	scenarios.Crash, scenarios.Partition, scenarios.PowerOff, scenarios.Restart, scenarios.Pause, scenarios.Cut,
	scenarios.CutOneWay, scenarios.Heal, scenarios.ClockJump, scenarios.SetNetwork, scenarios.Stop,
	scenarios.Busy, scenarios.FailDisk, scenarios.SetDNS,
}

// FaultKinds are all the kinds that the generator can draw.
var FaultKinds = slices.Concat(Accidents, []scenarios.Action{scenarios.Command, Rebuild, scenarios.Leave, scenarios.Join}, podFaults)

var stageableKinds = []scenarios.Action{
	scenarios.Crash, scenarios.Partition, scenarios.PowerOff, scenarios.Restart, scenarios.Pause, scenarios.Cut,
	scenarios.CutOneWay, scenarios.Heal, scenarios.ClockJump, scenarios.SetNetwork, scenarios.Command,
}

// DefaultMaxSteps is the length of the longest fault schedule, unless a Space says otherwise.
const DefaultMaxSteps = 8

// MaxFuzzSteps is the most that a search may ask for.
const MaxFuzzSteps = 100

// Space is the set of scenarios to draw from. The zero value is all of them.
type Space struct {
	// Actions are the kinds of fault, out of FaultKinds. Each schedule leaves some of them out.
	Actions  []scenarios.Action
	MaxSteps int
	// Stageable keeps to short runs of one plain group, with timed steps aimed at named nodes, so that
	// real servers can run them too.
	Stageable bool
}

// Generate draws a cluster and its faults from a seed, which also becomes the scenario's.
func Generate(seed uint64, space Space) *scenarios.Scenario {
	chooser := newChooser(seed, 0)
	scenario, err := space.Faults(chooser, space.Cluster(chooser))
	if err != nil {
		panic(fmt.Sprintf("explore: seed %d drew an invalid cluster: %v", seed, err))
	}
	scenario.Name, scenario.Seed = fmt.Sprintf("drawn-%d", seed), &seed
	return scenario
}

type seeded struct{ stream random.Stream }

func newChooser(seed, number uint64) *seeded {
	return &seeded{random.New(seed, "case "+strconv.FormatUint(number, 10))}
}

func (s *seeded) IntN(n int) int { return int(s.stream.Below(int64(n))) }

// dice gives a Chooser the words that the generator speaks in.
type dice struct{ Chooser }

func (d dice) oneIn(n int) bool { return d.IntN(n) == n-1 }

// between draws whole milliseconds.
func (d dice) between(low, high time.Duration) time.Duration {
	span := min((high-low)/time.Millisecond, 1<<30)
	return low + time.Duration(d.IntN(int(span)+1))*time.Millisecond
}

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func (s Space) kinds() []scenarios.Action {
	switch {
	case len(s.Actions) > 0:
		return s.Actions
	case s.Stageable:
		return stageableKinds
	}
	return FaultKinds
}

func (s Space) maxSteps() int { return cmp.Or(s.MaxSteps, DefaultMaxSteps) }
