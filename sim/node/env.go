package node

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// The ports on which the servers listen unless told otherwise.
const (
	DataPort     = sentinel.DefaultDataPort
	SentinelPort = sentinel.DefaultPort
)

// Env is what the machines of one world share.
type Env struct {
	Plan       *scenarios.Plan
	Clock      *clock.Clock
	Network    *network.Network
	Names      *Names
	Observer   Observer
	Checker    *check.Checker
	Gateway    Gateway // nil without a real application
	Journaling bool
	Thorough   bool // sentinels take no shortcuts
	// LastStep is when a step was last carried out. It came after the ticks of its instant, skipped or not.
	LastStep clock.Time
	// WriteSizes are the bytes that one write of each client takes in the replication stream; 0 for a real application.
	WriteSizes []int64
	// Pipelines are how many writes of each client travel as one.
	Pipelines []int64

	listeners  []*listener
	spareInfos []*wire.Body
}

func (e *Env) takeInfo() *wire.Body {
	last := len(e.spareInfos) - 1
	if last < 0 {
		return &wire.Body{Info: &sentinel.Info{}}
	}
	body := e.spareInfos[last]
	e.spareInfos = e.spareInfos[:last]
	return body
}

func (e *Env) recycleInfo(body *wire.Body) { e.spareInfos = append(e.spareInfos, body) }

// Observer is told what the processes do. It must not change them.
type Observer interface {
	Noted(m *Machine, entry record.Entry)
	// Changed tells that a process started, stopped, paused or resumed, or that a data node's role,
	// history or willingness to write may have changed.
	Changed(m *Machine)
	Emitted(m *Machine, event *sentinel.Event)
	CalledScript(m *Machine, path string, args []string)
	// Master is the node that the sentinels name as a group's master, or -1.
	Master(group int) int
}
