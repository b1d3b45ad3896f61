package lab

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

// lookTimeout is how long a server may take before it counts as not answering.
const lookTimeout = 250 * time.Millisecond

// planLook has the servers asked when the next step that waits needs it.
func (c *cluster) planLook() {
	at, waits := c.schedule.NextLook()
	if !waits || c.looking {
		return
	}
	c.looking = true
	c.at(min(at, c.now()+lookTimeout), func() { // another step may come to need a look sooner
		if c.now() >= at {
			c.look()
			return
		}
		c.looking = false
		c.planLook()
	})
}

// look asks every server at once, as an operator would, and fires the steps that need wait no longer.
func (c *cluster) look() {
	began, states := c.now(), make([]record.NodeState, len(c.members))
	answered, open := make(chan func(), len(c.members)), 0
	for i, m := range c.members {
		switch state := &states[i]; {
		case m.process == nil:
			state.Status = record.Down
		case m.Client != nil:
			state.Status = record.Running
		case began < m.process.pausedTo:
			state.Status = record.Frozen
		default:
			state.Status, open = record.Frozen, open+1
			wait := c.question(m)
			go func() { answered <- wait(state) }()
		}
	}
	go func() {
		var fills []func()
		for limit := time.After(lookTimeout); open > 0; open-- {
			select {
			case fill := <-answered:
				fills = append(fills, fill)
			case <-limit:
				open = 0
			}
		}
		c.work <- func() {
			for _, fill := range fills {
				fill()
			}
			c.looking = false
			c.schedule.Look(&c.resolver, script.Sight{State: func(i int) *record.NodeState { return &states[i] }, Owner: c.names.Owner}, c.now())
			c.fireSteps()
		}
	}()
}

// question sends a server its commands. What it returns waits for the answers, on any goroutine, and
// gives the function that fills in the state, on the cluster's.
func (c *cluster) question(m *member) func(*record.NodeState) func() {
	waits, names := []func() answer{c.ask(m, []string{"INFO"})}, []string(nil)
	for i := 0; m.Sentinel != nil && i < len(m.Sentinel.Watches); i++ {
		name := c.plan.Groups[m.Sentinel.Watches[i].Group].MasterName
		for _, verb := range []string{"GET-MASTER-ADDR-BY-NAME", "MASTER", "REPLICAS", "SENTINELS"} {
			waits = append(waits, c.ask(m, []string{"SENTINEL", verb, name}))
		}
		names = append(names, name)
	}
	return func(state *record.NodeState) func() {
		answers := make([]answer, len(waits))
		for i, wait := range waits {
			answers[i] = wait()
		}
		return func() {
			if answers[0].err != nil {
				return
			}
			info := redistext.InfoFields(answers[0].lines[0])
			if state.Status = record.Running; m.Data != nil {
				state.Data = c.dataState(info)
			} else {
				state.Sentinel = &sentinel.View{Tilt: info["sentinel_tilt"] == "1", Groups: groupViews(names, answers[1:])}
			}
		}
	}
}

func (c *cluster) dataState(info map[string]string) *record.DataState {
	state := &record.DataState{Role: sentinel.Master, LinkUp: info["master_link_status"] == "up", Loading: info["loading"] == "1"}
	state.ReplicationID, _ = sentinel.ParseID(info["master_replid"])
	state.Offset, _ = strconv.ParseInt(info["master_repl_offset"], 10, 64)
	if info["role"] != "master" {
		state.Role, state.Master = sentinel.Replica, c.names.Name(addrOf(info["master_host"], info["master_port"]))
	}
	return state
}

func addrOf(host, port string) sentinel.Addr {
	number, _ := strconv.Atoi(port)
	return sentinel.Addr{Host: host, Port: number}
}

// groupViews reads the four answers about each group.
func groupViews(names []string, answers []answer) (views []sentinel.GroupView) {
	for i, name := range names {
		named, master, replicas, peers := answers[4*i], answers[4*i+1], answers[4*i+2], answers[4*i+3]
		if len(named.lines) != 2 || master.err != nil {
			continue
		}
		view := sentinel.GroupView{
			Name: name, Announced: addrOf(named.lines[0], named.lines[1]),
			Master: instanceViews(master)[0], Replicas: instanceViews(replicas), Peers: instanceViews(peers),
		}
		if slices.Contains(master.lines, "failover-state") {
			view.Failover = sentinel.WaitStart
		}
		views = append(views, view)
	}
	return views
}

// instanceViews reads lists of fields and values, each of which begins with the name.
func instanceViews(a answer) (views []sentinel.InstanceView) {
	var all []map[string]string
	for i := 0; i+1 < len(a.lines); i += 2 {
		if a.lines[i] == "name" {
			all = append(all, map[string]string{})
		}
		all[len(all)-1][a.lines[i]] = a.lines[i+1]
	}
	for _, fields := range all {
		ago := func(field string) sentinel.Millis { // a time, on a clock that is at 0 now
			age, _ := strconv.Atoi(fields[field])
			return -sentinel.Millis(age)
		}
		view := sentinel.InstanceView{
			WaitingSince: ago("last-ping-sent"), LastValidReply: ago("last-ok-ping-reply"),
			SDown: strings.Contains(fields["flags"], "s_down"), Disconnected: strings.Contains(fields["flags"], "disconnected"),
			LinkUp: fields["master-link-status"] == "ok", ReportedRole: sentinel.Replica,
		}
		if view.Addr = addrOf(fields["ip"], fields["port"]); fields["role-reported"] == "master" {
			view.ReportedRole = sentinel.Master
		}
		views = append(views, view)
	}
	return views
}
