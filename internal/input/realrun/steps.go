package realrun

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// action is something that is still to happen.
type action struct {
	at time.Duration
	do func()
}

func (r *run) later(at time.Duration, do func()) {
	place := sort.Search(len(r.waiting), func(i int) bool { return r.waiting[i].at > at })
	r.waiting = slices.Insert(r.waiting, place, action{at, do})
}

// scheduleSteps takes the steps that the result lists. If it lists none, they fire as the scenario says.
func (r *run) scheduleSteps(listed []record.FiredStep) {
	steps := r.Plan.Scenario.Steps
	if r.schedule = script.NewSchedule(steps); listed != nil {
		r.schedule = script.NewSchedule(nil)
	}
	indexes := func(names []string) (nodes []int) {
		for _, name := range names {
			if n := r.byName[name]; n != nil {
				nodes = append(nodes, n.index)
			}
		}
		return nodes
	}
	for _, fired := range listed {
		if fired.Index < 0 || fired.Index >= len(steps) || steps[fired.Index].Action != fired.Action {
			continue // of another scenario
		}
		r.later(max(fired.At, 0), func() {
			f := r.resolver.Resolve(&steps[fired.Index], &record.Event{})
			f.Nodes = indexes(fired.Nodes)
			for i := range min(len(f.Sides), len(fired.Sides)) {
				f.Sides[i] = indexes(fired.Sides[i])
			}
			r.fire(f, fired.Index)
		})
	}
}

// advance does all that is due up to a time.
func (r *run) advance(to time.Duration) {
	for {
		at, scheduled := r.schedule.Next()
		switch {
		case len(r.waiting) > 0 && r.waiting[0].at <= to && (!scheduled || r.waiting[0].at <= at):
			next := r.waiting[0]
			r.now, r.waiting = next.at, r.waiting[1:]
			next.do()
		case scheduled && at <= to:
			next := r.schedule.Pop()
			r.now = at
			r.fire(r.resolver.Resolve(&r.Plan.Scenario.Steps[next.Index], &next.Event), next.Index)
		default:
			r.now = to
			return
		}
	}
}

func (r *run) fire(f script.Firing, index int) {
	r.Steps = append(r.Steps, r.resolver.Record(f, r.now, index))
	r.paths.Apply(f)
	for _, i := range f.Nodes {
		switch n, step, action := r.nodes[i], f.Step, f.Step.Action; {
		case action == scenarios.Stop:
			r.whenAwake(n, func() {
				if n.Data == nil || len(n.Data.Save) == 0 || r.now >= n.diskFailsTo { // or it stays up, rather than lose its data
					r.stop(n, action)
				}
			})
		case action.Is(scenarios.EndsProcess):
			r.stop(n, action)
		case action == scenarios.Restart:
			r.stop(n, scenarios.Crash)
			fallthrough
		case action.Is(scenarios.StartsProcess):
			r.start(n, &step.Boot)
		case action == scenarios.Busy:
			if n.Data != nil {
				r.whenAwake(n, func() {
					r.note(n, record.Entry{Kind: record.ScriptStarted, Count: step.For.Milliseconds()})
					r.pause(n, min(step.For, cmp.Or(n.Data.BusyReplyThreshold, step.For))) // then it answers BUSY
				})
			}
		case action.Is(scenarios.Freezes):
			r.pause(n, step.For)
		case action == scenarios.FailDisk:
			n.diskFailsTo = max(n.diskFailsTo, r.now+step.For)
			r.note(n, record.Entry{Kind: record.DiskFailing, Count: step.For.Milliseconds()})
		case action == scenarios.ClockJump:
			r.note(n, record.Entry{Kind: record.ClockStepped, Count: step.By.Milliseconds()})
		case action == scenarios.Command:
			words := r.resolver.Words(f, func(i int) string { return r.nodes[i].Name })
			r.whenAwake(n, func() { r.command(n, words) })
		}
	}
}

// whenAwake does something in a process: now, or when its pause is over.
func (r *run) whenAwake(n *node, do func()) {
	if n.state.Status == record.Running {
		do()
	} else if until := n.resumesAt; n.state.Status == record.Frozen {
		r.later(until, func() {
			if n.resumesAt >= until { // it was not killed meanwhile
				r.whenAwake(n, do)
			}
		})
	}
}

func (r *run) stop(n *node, how scenarios.Action) {
	status := record.Down
	if how.Is(scenarios.ChangesNames) {
		status = record.Absent
	} else if how.Is(scenarios.HostWide) {
		status = record.PoweredOff
	}
	if !n.hasProcess() {
		if status != record.Down && n.state.Status != record.Absent {
			n.state.Status = status
		}
		r.track(n)
		return
	}
	n.state, n.resumesAt = record.State{Status: status, IsMaster: n.state.IsMaster}, 0
	r.note(n, record.Entry{Kind: record.Stopped, Text: string(how)})
}

func (r *run) start(n *node, boot *scenarios.Boot) {
	if n.hasProcess() {
		return
	}
	if other := r.byName[boot.Address]; other != nil && other != n {
		r.note(n, record.Entry{Kind: record.TookAddress, Peer: other.Name})
		r.stop(other, scenarios.Leave)
	}
	if boot.WipeDisk || boot.OriginalConfig {
		r.readOriginalConfig(n)
	}
	if n.Data != nil {
		var edited scenarios.DataConfig
		for name, value := range boot.Set {
			_ = edited.Set(name, value) // a step for a whole host also holds the sentinels' edits
		}
		if edited.ReplicaOf != "" {
			n.saved = r.following(n, edited.ReplicaOf)
		}
	}
	for _, v := range n.views {
		v.forget(v.Master)
		v.down = nil
	}
	n.state = n.saved
	r.note(n, record.Entry{Kind: record.Started, Addr: r.instance(n.Name).Addr, Peer: n.state.Master})
}

// readOriginalConfig gives a node the config file that it had before time 0.
func (r *run) readOriginalConfig(n *node) {
	n.saved = record.State{Status: record.Running}
	if n.Data != nil {
		n.saved = r.following(n, cmp.Or(n.Data.ReplicaOf, r.Plan.Nodes[r.Plan.Groups[n.Group].Master].Name))
	} else if n.Sentinel != nil {
		n.epoch, n.views = 0, map[string]*view{}
		for _, watch := range n.Sentinel.Watches {
			g := &r.Plan.Groups[watch.Group]
			r.viewOf(n, g.Name).forget(r.Plan.Nodes[g.Master].Name)
		}
	}
}

// following is the state of a data node that follows a master, which may be current-master or "no one".
func (r *run) following(n *node, master string) record.State {
	if i := r.resolver.Node(master, n.Group); i >= 0 {
		master = r.nodes[i].Name
	}
	if master == n.Name || strings.EqualFold(master, scenarios.NoOne) || master == scenarios.CurrentMaster {
		return record.State{Status: record.Running, IsMaster: true}
	}
	return record.State{Status: record.Running, Master: master}
}

func (r *run) pause(n *node, length time.Duration) {
	if !n.hasProcess() || length <= 0 {
		return
	}
	if n.resumesAt = max(n.resumesAt, r.now+length); n.state.Status == record.Running {
		n.state.Status = record.Frozen
		r.note(n, record.Entry{Kind: record.Paused})
	}
	r.later(n.resumesAt, func() {
		if n.resumesAt == r.now && n.state.Status == record.Frozen {
			n.state.Status = record.Running
			r.note(n, record.Entry{Kind: record.Resumed})
		}
	})
}

// command follows the commands that change a data node's role. Those to a sentinel show in its events.
func (r *run) command(n *node, words []string) {
	switch verb := strings.ToUpper(words[0]); {
	case n.Sentinel != nil:
		n.coordinated = strings.EqualFold(words[len(words)-1], "COORDINATED")
	case n.Data == nil || r.refused(n):
	case (verb == "REPLICAOF" || verb == "SLAVEOF") && len(words) == 3:
		if strings.EqualFold(words[1]+" "+words[2], scenarios.NoOne) {
			words[1] = scenarios.NoOne
		}
		saved := n.saved // the command does not rewrite the config
		r.order(n, words[1], record.Operator, true)
		n.saved = saved
	}
}

// refused reports whether the result shows that a node's next reply was an error.
func (r *run) refused(n *node) bool {
	i := slices.IndexFunc(r.Replies, func(reply record.Reply) bool { return reply.Node == n.Name && reply.At >= r.now })
	return i >= 0 && r.Replies[i].Error
}

// order tells a data node whom to follow. Unless something shows that it obeyed, its role is unknown from here on.
func (r *run) order(n *node, master, by string, obeyed bool) {
	next := r.following(n, master)
	if master == n.Name { // Redis obeys even this
		next = record.State{Master: master}
	}
	switch next.Status = n.state.Status; {
	case !n.hasProcess() || next == n.state:
		return
	case !obeyed:
		n.state = record.State{Status: n.state.Status, RoleUnknown: true}
		r.track(n)
	case next.IsMaster:
		n.state = next
		r.note(n, record.Entry{Kind: record.BecameMaster, Text: by})
	default:
		n.state = next
		r.note(n, record.Entry{Kind: record.BecameReplica, Peer: next.Master, Addr: r.instance(next.Master).Addr, Text: by})
	}
	if n.Data.ConfigWritable {
		n.saved = n.state
		n.saved.Status = record.Running
	}
}
