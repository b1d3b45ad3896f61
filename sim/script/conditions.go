package script

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// checker judges one sight for one step that waits. Its methods give what is in the way, or "".
type checker struct {
	*Resolver
	Sight
	*wait
	step  *scenarios.Step
	group int
}

// mark is a place in a master's stream.
type mark struct {
	stream sentinel.ID
	offset int64
}

func newChecker(resolver *Resolver, sight Sight, step *scenarios.Step, w *wait) *checker {
	c := &checker{Resolver: resolver, Sight: sight, wait: w, step: step, group: resolver.group(step, &record.Event{})}
	if fired := len(resolver.fired()); !w.looked || fired != w.listedAfter {
		w.listedAfter = fired
		c.listServers()
	}
	return c
}

func (c *checker) listServers() {
	c.data, c.sentinels, c.lagging = nil, nil, nil
	done := c.doneAbove(c.index, false)
	for i := range c.Plan.Nodes {
		node := &c.Plan.Nodes[i]
		switch runs, touched := done[node.Name]; {
		case touched && !runs, !touched && node.Absent:
		case node.Data != nil && node.Group == c.group:
			c.data = append(c.data, i)
		case node.Sentinel != nil && slices.ContainsFunc(node.Sentinel.Watches, func(w scenarios.Watch) bool { return w.Group == c.group }):
			c.sentinels = append(c.sentinels, i)
		}
	}
}

func firstOf[T any](items []T, obstacle func(T) string) string {
	for _, item := range items {
		if text := obstacle(item); text != "" {
			return text
		}
	}
	return ""
}

func (c *checker) name(node int) string {
	if node < 0 {
		return "no node"
	}
	return c.Plan.Nodes[node].Name
}

func (c *checker) silent(node int) string {
	switch state := c.State(node); {
	case state.Status == record.Frozen, state.Data != nil && state.Data.Refusal == "BUSY":
		return c.name(node) + " does not answer"
	case state.Status != record.Running:
		return c.name(node) + " is not running"
	}
	return ""
}

// unfinished is about the step before: a stop ends when the process is gone, and a start when it answers.
func (c *checker) unfinished() string {
	var restarted []string
	for _, fired := range slices.Backward(c.fired()) {
		if fired.Index != c.index-1 || c.index == 0 {
			if fired.Action.Is(scenarios.StartsProcess) {
				restarted = append(restarted, fired.Nodes...)
			}
			continue
		}
		if fired.Action.Is(scenarios.AsksKubernetes) && c.PodsBusy {
			return "the pods are not all replaced and ready"
		}
		return firstOf(fired.Nodes, func(name string) string {
			node, _ := c.Plan.Index(name)
			switch status := c.State(node).Status; {
			case fired.Action.Is(scenarios.StartsProcess):
				return c.silent(node)
			case fired.Action == scenarios.Stop && (status == record.Running || status == record.Frozen) && !slices.Contains(restarted, name):
				return name + " has not shut down"
			}
			return ""
		})
	}
	return ""
}

// obstacle is about the step's conditions and, for a command, the servers that must take it.
func (c *checker) obstacle() string {
	text := firstOf(c.step.WaitFor, func(condition scenarios.Condition) string {
		if text := c.check(condition); text != "" {
			return "not " + condition.String() + ": " + text
		}
		return ""
	})
	if text != "" || c.step.Action != scenarios.Command {
		return text
	}
	return firstOf(c.Resolve(c.step, &record.Event{}).Nodes, func(node int) string {
		if slices.Contains(c.data, node) || slices.Contains(c.sentinels, node) {
			return c.silent(node)
		}
		return ""
	})
}

func (c *checker) check(condition scenarios.Condition) string {
	servers := slices.Concat(c.data, c.sentinels)
	if len(condition.Nodes) > 0 {
		servers = c.lookUp(condition.Nodes, scope{c.step, c.group, &record.Event{}})
	}
	servers = slices.DeleteFunc(servers, func(node int) bool { return c.Plan.Nodes[node].Client != nil })
	data := slices.DeleteFunc(slices.Clone(servers), func(node int) bool { return c.Plan.Nodes[node].Data == nil })
	if len(condition.Nodes) > 0 && (len(servers) == 0 || len(data) == 0 && condition.Check != scenarios.Discovered) {
		return "that names no node just now"
	}
	switch condition.Check {
	case scenarios.InSync:
		return c.inSync(data)
	case scenarios.CaughtUp:
		return c.caughtUp(data)
	case scenarios.Agreed:
		return c.agreed()
	case scenarios.Discovered:
		return c.discoveredBy(c.sentinels, servers)
	case scenarios.Settled:
		return c.settled(data, servers)
	case scenarios.NewMaster:
		return cmp.Or(c.allName(func(master int) bool { return master != c.firstMaster }), c.allName(func(master int) bool { return master == c.Master(c.group) }))
	}
	return c.allName(func(master int) bool { return slices.Contains(data, master) == (condition.Check == scenarios.IsMaster) })
}

func (c *checker) settled(data, servers []int) string {
	if obstacle := c.inSync(data); obstacle != "" {
		return obstacle
	} else if obstacle := c.stillLagging(servers); obstacle != "" {
		return obstacle
	} else if obstacle := c.agreed(); obstacle != "" {
		return obstacle
	}
	return c.discoveredBy(c.sentinels, servers)
}

// stillLagging asks the sentinel that was in the way at the last look, which saves asking all the others.
func (c *checker) stillLagging(servers []int) string {
	lagging := c.lagging
	if c.lagging = nil; lagging == nil {
		return ""
	}
	return c.discoveredBy(lagging, servers)
}

// master finds the one data node that answers as a master.
func (c *checker) master() (master int, obstacle string) {
	master = -1
	for _, node := range c.data {
		if c.silent(node) != "" || c.State(node).Data.Role != sentinel.Master {
			continue
		} else if master >= 0 {
			return -1, c.name(master) + " and " + c.name(node) + " are both masters"
		}
		master = node
	}
	if master < 0 {
		return -1, "no master answers"
	}
	return master, ""
}

func (c *checker) inSync(nodes []int) string {
	master, obstacle := c.master()
	return cmp.Or(obstacle, firstOf(nodes, func(node int) string {
		switch data := c.State(node).Data; {
		case c.silent(node) != "":
			return c.silent(node)
		case data.Loading:
			return c.name(node) + " is loading"
		case node == master:
		case !data.LinkUp:
			return c.name(node) + " has no link to " + cmp.Or(data.Master, "a master")
		case master >= 0 && data.ReplicationID != c.State(master).Data.ReplicationID:
			return c.name(node) + " does not follow " + c.name(master)
		}
		return ""
	}))
}

func (c *checker) caughtUp(nodes []int) string {
	if obstacle := c.inSync(nodes); obstacle != "" {
		return obstacle
	}
	master, _ := c.master()
	if now := c.State(master).Data; c.mark == nil || c.mark.stream != now.ReplicationID {
		c.mark = &mark{now.ReplicationID, now.Offset}
	}
	return firstOf(nodes, func(node int) string {
		if c.State(node).Data.Offset < c.mark.offset {
			return c.name(node) + " is behind " + c.name(master)
		}
		return ""
	})
}

// eachView asks the sentinels. With all, one that does not answer is an obstacle; otherwise one must.
func (c *checker) eachView(sentinels []int, all bool, obstacle func(node int, view *sentinel.GroupView) string) string {
	answers := 0
	text := firstOf(sentinels, func(node int) string {
		if silent := c.silent(node); silent != "" && all {
			return silent
		} else if silent != "" {
			return ""
		}
		answers++
		views := c.State(node).Sentinel.Groups
		i := slices.IndexFunc(views, func(view sentinel.GroupView) bool { return view.Name == c.Plan.Groups[c.group].MasterName })
		if i < 0 {
			return c.name(node) + " does not monitor the group"
		}
		return obstacle(node, &views[i])
	})
	if text == "" && answers == 0 {
		return "no sentinel answers"
	}
	return text
}

func (c *checker) allName(wanted func(master int) bool) string {
	return c.eachView(c.sentinels, false, func(node int, view *sentinel.GroupView) string {
		if master := c.Owner(view.Announced); !wanted(master) {
			return c.name(node) + " names " + c.name(master)
		}
		return ""
	})
}

func (c *checker) agreed() string {
	master, obstacle := c.master()
	return cmp.Or(obstacle, c.eachView(c.sentinels, true, func(node int, view *sentinel.GroupView) string {
		switch named := c.Owner(view.Announced); {
		case named != master:
			return c.name(node) + " names " + c.name(named)
		case view.Failover != sentinel.NoFailover:
			return c.name(node) + " is failing over"
		case view.Master.SDown || view.Master.Disconnected:
			return c.name(node) + " does not reach " + c.name(master)
		case c.State(node).Sentinel.Tilt:
			return c.name(node) + " is in TILT"
		}
		return ""
	}))
}

// goneSilent reports whether a PING is long overdue, by the master's last reply. A link to a pod's old
// address looks well by its flags until half of down-after-milliseconds has passed.
func goneSilent(known *sentinel.InstanceView, view *sentinel.GroupView) bool {
	const overdue sentinel.Millis = 2000
	return known.WaitingSince != 0 && view.Master.LastValidReply-known.WaitingSince > overdue
}

// ownersOf writes over a list the node that each instance is.
func (c *checker) ownersOf(instances []sentinel.InstanceView, owners []int) []int {
	owners = owners[:0]
	for i := range instances {
		owners = append(owners, c.Owner(instances[i].Addr))
	}
	return owners
}

func (c *checker) discoveredBy(sentinels, nodes []int) string {
	return c.eachView(sentinels, true, func(asked int, view *sentinel.GroupView) string {
		master := c.Owner(view.Master.Addr)
		c.peers, c.replicas = c.ownersOf(view.Peers, c.peers), c.ownersOf(view.Replicas, c.replicas)
		return firstOf(nodes, func(node int) string {
			if node == asked || node == master {
				return ""
			}
			listed, owners, text := view.Peers, c.peers, " does not list "
			if c.Plan.Nodes[node].Data != nil {
				listed, owners = view.Replicas, c.replicas
			}
			for i := range listed {
				switch known := &listed[i]; {
				case owners[i] != node:
				case known.SDown || known.Disconnected || goneSilent(known, view):
					text = " does not reach "
				case c.Plan.Nodes[node].Data != nil && (!known.LinkUp || known.ReportedRole != sentinel.Replica):
					text = " has not seen in sync "
				default:
					return ""
				}
			}
			c.lagging = []int{asked}
			return c.name(asked) + text + c.name(node)
		})
	})
}
