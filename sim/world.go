package sim

import (
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/node/client"
	"github.com/sentsim/sentsim/sim/node/kube"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
	"github.com/sentsim/sentsim/sim/wire"
)

// World is one simulated cluster. It is not safe for concurrent use: give each goroutine its own.
type World struct {
	plan    *scenarios.Plan
	options Options
	env     node.Env
	end     clock.Time
	seed    uint64 // of the streams now in use: the run's own, until a reseed step

	members   []*member // in the order of the plan
	sentinels []*member
	groups    []groupWatch
	groupAt   map[string]int

	resolver  script.Resolver
	paths     *script.Paths
	schedule  *script.Schedule
	stepTimer clock.Timer
	sightings []sighting       // by node
	pods      *kube.Controller // nil if there are none, and before time 0

	started bool // the warm-up is over
	watch   watch
	log
}

// member is one node of the plan. One of data, sentinel and client is set.
type member struct {
	node.Machine
	data     *node.Data
	sentinel *node.Sentinel
	client   Client
	wall     clock.Wall  // its host's, if it is the first node there
	hostWall *clock.Wall // of the host that the plan puts it on
	boot     clock.Timer
	silence  int // the one in progress, as its index in its group's plus 1
}

// New builds a world and brings it to time 0 of the given seed.
func New(plan *scenarios.Plan, seed uint64, options Options) *World {
	options.Journal = options.Journal || options.Playback
	w := &World{plan: plan, options: options, groupAt: map[string]int{}}
	names := node.NewNames(plan)
	w.env = node.Env{
		Plan: plan, Clock: clock.New(0), Names: names, Checker: check.New(plan, names),
		Observer: (*observer)(w), Thorough: options.thorough,
	}
	w.env.Gateway = options.Application
	w.env.Network = network.New(w.env.Clock, w.route)
	w.env.Network.Thorough = options.thorough
	if linear := plan.Scenario.Network.SynLinearTimeouts; linear != nil {
		w.env.Network.SynLinearTimeouts = *linear
	}
	w.groups = make([]groupWatch, len(plan.Groups))
	for i := range plan.Groups {
		w.groupAt[plan.Groups[i].Name] = i
	}
	w.resolver = script.Resolver{Plan: plan, Master: w.masterOf, Fired: w.Steps, Leader: func(group int) int { return w.groups[group].leader }}
	w.stepTimer = clock.Timer{Fire: w.fireSteps, Phase: clock.Last} // as if by Apply, after RunUntil
	walls := map[string]*clock.Wall{}
	for i := range plan.Nodes {
		m := w.addMember(i)
		if walls[m.Node.Host] == nil {
			walls[m.Node.Host] = &m.wall
		}
		m.hostWall = walls[m.Node.Host]
	}
	w.Reset(seed)
	return w
}

func (w *World) addMember(index int) *member {
	m := &member{Machine: node.Machine{Env: &w.env, Clock: w.env.Clock, Index: index, Node: &w.plan.Nodes[index]}}
	m.boot.Fire = m.Start
	switch {
	case m.Node.Data != nil:
		m.data = node.NewData(&m.Machine)
		m.Process = m.data
		w.groups[m.Node.Group].nodes = append(w.groups[m.Node.Group].nodes, m)
	case m.Node.Sentinel != nil:
		m.sentinel = node.NewSentinel(&m.Machine)
		m.Process, w.sentinels = m.sentinel, append(w.sentinels, m)
	case w.play(m):
	default:
		m.client = client.New(&m.Machine, len(w.env.WriteSizes))
		m.Process, w.env.Pipelines = m.client, append(w.env.Pipelines, m.Node.Client.Pipeline)
		w.env.WriteSizes = append(w.env.WriteSizes, m.Node.Client.Pipeline*wire.WriteSize(m.Node.Client.ValueSize))
	}
	w.members = append(w.members, m)
	return m
}

// Reset brings the world to time 0 of another seed. It is cheaper than New, and earlier results stay valid.
func (w *World) Reset(seed uint64) {
	env := &w.env
	w.started, env.Journaling, env.Network.Tap, env.LastStep = false, false, nil, clock.Earliest
	if w.end = clock.Of(w.plan.Scenario.Duration); w.options.Application != nil {
		w.end = clock.Of(scenarios.MaxDuration) // it ends the run itself
	}
	w.paths, w.schedule = script.NewPaths(w.plan), script.NewSchedule(w.plan.Scenario.Steps)
	w.seed, w.pods, w.resolver.Moved = seed, nil, nil
	w.resetLog(seed)
	env.Clock.Reset(clock.Earliest)
	env.Network.Reset(w.stream(networkStream))
	env.Names.Reset()
	env.Checker.Reset()
	clocks := w.stream(clocksStream)
	wall := clock.NewWall(clock.Time(clocks.Below(int64(clock.Second))))
	for _, m := range w.members {
		m.wall, m.Endpoint = wall, env.Network.Endpoint(env.Names.IP(m.Index))
		m.Endpoint.Node, m.Wall = m.Index, m.hostWall
		if !m.Node.Absent {
			m.Endpoint.PowerOn()
		}
		m.Reset(w.stream(m.Node.Name))
	}
	w.warmUp()
	w.begin()
}

// warmUp starts the servers at random moments before time 0, and lets them find each other.
func (w *World) warmUp() {
	// Discovery takes some twenty trips across the network, which on a slow one needs more time.
	early := max(0, 20*clock.Of(w.paths.Slowest())-4*clock.Second)
	for _, m := range w.members {
		if m.client != nil || m.Node.Absent || w.plan.Scenario.ColdStart {
			continue
		}
		age, spread := 15*clock.Second, 10*clock.Second
		if m.data != nil && w.plan.Groups[m.Node.Group].Master == m.Index {
			age, spread = 25*clock.Second, clock.Second
		}
		w.env.Clock.Set(&m.boot, -early-age-clock.Time(m.Random.Below(int64(spread))))
	}
	w.startWatch(w.result.Seed)
	w.advance(0)
}

// begin is time 0. Loss, slow look-ups and the size of the data count from here on.
func (w *World) begin() {
	env := &w.env
	w.started, env.Journaling = true, w.options.Journal
	w.SetTracing(true)
	env.Network.Reroute()
	if dns := w.plan.Scenario.DNS; dns != nil {
		env.Names.Configure(*dns)
	}
	w.beginPods()
	for _, m := range w.members {
		warm := m.Running()
		m.NoteRefusals()
		if !warm && !m.Node.Absent {
			m.Start()
		}
		if m.data == nil || !m.Running() {
			continue
		}
		if first := w.plan.Groups[m.Node.Group].Master; warm || first == m.Index {
			m.data.Fill(w.plan.Nodes[first].Data.DataSize)
		}
	}
	for i := range w.groups {
		w.groups[i].begin()
	}
	if w.options.Journal {
		w.history.Initial = w.State()
	}
	w.scheduleNextStep()
	if w.options.Playback {
		w.trackAllSoon()
		w.track()
	}
}

func (w *World) route(from, to int) network.Route {
	if from == to && w.pods != nil {
		return network.Route{Latency: loopbackLatency}
	}
	quality := w.paths.Between(from, to)
	route := network.Route{Latency: clock.Of(quality.Latency), Jitter: clock.Of(quality.Jitter), Cut: w.paths.Cut(from, to)}
	if w.started {
		route.Loss = uint64(quality.Loss * network.LossScale)
	}
	return route
}

// Now is the time since time 0.
func (w *World) Now() time.Duration { return w.env.Clock.Now().Duration() }

// Step handles all that happens at the next instant. It reports false at the end of the run.
func (w *World) Step() bool {
	next := w.env.Clock.Next()
	w.runUntil(min(next, w.end))
	return next <= w.end
}

// RunUntil runs up to and including a time, or to the end of the run if that comes first.
func (w *World) RunUntil(at time.Duration) { w.runUntil(min(clock.Of(at), w.end)) }

// runUntil makes its checks between events and keeps off the clock, so that they cannot change the run.
func (w *World) runUntil(until clock.Time) {
	for {
		stop := until
		if deadline, ok := w.env.Checker.NextDeadline(w.Now()); ok && deadline > w.Now() {
			stop = min(stop, clock.Of(deadline+time.Microsecond-1))
		}
		if len(w.tracker.changed) > 0 {
			stop = min(stop, w.env.Clock.Now())
		}
		reached := w.advance(stop)
		if !reached || stop < until {
			w.checkState()
		}
		if reached && len(w.tracker.changed) > 0 {
			w.track()
		}
		if reached && stop == until {
			return
		}
	}
}

// Finish runs to the end and returns the result.
func (w *World) Finish() *Result {
	r := w.result
	if r.Digest != "" {
		return r
	}
	w.runUntil(w.end)
	w.checkState()
	r.Groups = make([]record.GroupResult, len(w.groups))
	for i := range w.groups {
		w.finishGroup(i)
	}
	r.Digest = w.finishDigest()
	w.history.Waiting = w.schedule.Waiting()
	w.history.Summarize()
	for i := range r.Failures {
		check.Leading(r.Events, &r.Failures[i])
	}
	r.Failures = append(r.Failures, w.env.Checker.Finish(w.Now(), r.Events)...)
	r.Failures = append(r.Failures, check.Expectations(w.plan, r)...)
	if w.options.Journal {
		w.history.Final, w.history.Directory, w.history.Exemptions = w.State(), w.Directory(), w.env.Checker.Exemptions
	}
	if w.options.Playback {
		w.history.Traffic = w.finishTraffic()
	}
	w.expectedEvents = len(r.Events)
	return r
}

// FinishNow ends the run early. The result is that of the same scenario with a duration of Now.
func (w *World) FinishNow() *Result {
	if w.result.Digest == "" {
		w.end, w.result.Duration = w.env.Clock.Now(), w.Now()
	}
	return w.Finish()
}

// History runs to the end and returns all that was recorded, which needs Options.Journal.
func (w *World) History() *record.History {
	w.Finish()
	return w.history
}

func (w *World) finishGroup(index int) {
	r, plan, group := w.result, &w.plan.Groups[index], &w.groups[index]
	r.Groups[index] = record.GroupResult{Name: plan.Name, Intervals: group.finish(w.Now()), Silences: group.silences, RedundantFrom: group.redundantFrom}
	held, fate := &wire.Dataset{}, record.Unserved
	if i := w.masterOf(index); i >= 0 {
		master := w.members[i]
		r.Groups[index].Master = master.Node.Name
		if master.data != nil && master.Running() {
			held, fate = master.data.Held(), record.Kept
		}
	}
	for _, m := range group.nodes {
		if m.Running() {
			m.data.ReportHolding()
		}
		if fate == record.Unserved {
			m.data.AddCopies(held)
		}
	}
	if app := w.options.Application; app != nil {
		r.Clients = append(r.Clients, app.Results(index, held, fate, w.end)...)
	}
	for _, i := range plan.Clients {
		if modelled, ok := w.members[i].client.(*client.Client); ok {
			r.Clients = append(r.Clients, modelled.Result(held, fate, w.end))
		}
	}
}

// masterOf is the node named by the running sentinel with the highest config epoch, or -1.
func (w *World) masterOf(group int) int {
	master, highest := -1, int64(-1)
	for _, m := range w.sentinels {
		if state := m.sentinel.State(); state != nil {
			if addr, epoch, ok := state.Announced(w.plan.MasterNameAt(m.Index, group)); ok && epoch > highest {
				master, highest = w.env.Names.Owner(addr), epoch
			}
		}
	}
	return master
}
