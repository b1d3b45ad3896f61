package sentinel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (s *Sentinel) mastersCommand([]string) Value {
	reply := array()
	for _, g := range s.groups {
		reply.Items = append(reply.Items, g.master.describe())
	}
	return reply
}

func (g *group) masterCommand([]string) Value    { return g.master.describe() }
func (g *group) replicasCommand([]string) Value  { return describeAll(g.replicas) }
func (g *group) sentinelsCommand([]string) Value { return describeAll(g.peers) }

func describeAll(instances []*instance) Value {
	reply := array()
	for _, inst := range instances {
		if inst.announces {
			reply.Items = append(reply.Items, inst.describe())
		}
	}
	return reply
}

func (s *Sentinel) masterAddrCommand(args []string) Value {
	master, _, known := s.Announced(args[0])
	if !known {
		return Value{Kind: Null}
	}
	return array(bulk(master.Host), bulk(decimal(master.Port)))
}

// checkQuorumCommand only counts the peers that answer PING: it looks at neither TILT nor replicas.
func (g *group) checkQuorumCommand([]string) Value {
	usable := 1
	for _, peer := range g.peers {
		usable += pick(peer.sdown, 0, 1)
	}
	const tooFew = "Not enough available Sentinels to reach the "
	var lacks []string
	if usable < g.Quorum {
		lacks = append(lacks, tooFew+"specified quorum for this master")
	}
	if usable <= g.voters()/2 {
		lacks = append(lacks, tooFew+"majority and authorize a failover")
	}
	if lacks != nil {
		return refusal("NOQUORUM %d usable Sentinels. %s", usable, strings.Join(lacks, ". "))
	}
	return Value{Kind: Simple, Text: fmt.Sprintf("OK %d usable Sentinels. Quorum and failover authorization can be reached", usable)}
}

// age is how long ago a moment was, and 0 for one that never came.
func (s *Sentinel) age(moment Millis) Millis { return pick(moment == 0, 0, s.now-moment) }

func (id ID) or(unknown string) string { return pick(id.IsZero(), unknown, id.String()) }

// describe lists an instance's fields and their values.
func (inst *instance) describe() Value {
	g, l, s := inst.group, inst.link, inst.group.sentinel
	fields := array()
	addAge := func(name string, moment Millis) { fields.add(name, decimal(s.age(moment))) }
	fields.add("name", map[Role]string{Master: g.name, Replica: inst.key.String(), Peer: inst.id.String()}[inst.role])
	fields.add("ip", inst.addr.Host)
	fields.add("port", decimal(inst.addr.Port))
	fields.add("runid", inst.id.or(""))
	fields.add("flags", inst.flags())
	fields.add("link-pending-commands", decimal(l.pending))
	fields.add("link-refcount", decimal(len(l.users)))
	if inst.role == Master && g.failover.state != NoFailover {
		fields.add("failover-state", g.failover.state.String())
	}
	addAge("last-ping-sent", l.waitingSince)
	addAge("last-ok-ping-reply", l.lastValid)
	addAge("last-ping-reply", l.lastReply)
	if inst.sdown {
		addAge("s-down-time", inst.sdownSince)
	}
	if inst.role == Master && g.odown {
		addAge("o-down-time", g.odownSince)
	}
	fields.add("down-after-milliseconds", decimal(g.DownAfter))
	if inst.role == Peer {
		addAge("last-hello-message", inst.lastHello)
		fields.add("voted-leader", inst.answer.Vote.or("?"))
		fields.add("voted-leader-epoch", decimal(inst.answer.VoteEpoch))
		return fields
	}
	addAge("info-refresh", inst.lastInfo)
	fields.add("role-reported", inst.reportedRole.String())
	addAge("role-reported-time", inst.roleSince)
	if inst.role == Master {
		g.describeSettings(&fields)
	} else {
		inst.describeReplication(&fields)
	}
	return fields
}

func (g *group) describeSettings(fields *Value) {
	fields.add("config-epoch", decimal(g.configEpoch))
	fields.add("num-slaves", decimal(len(g.replicas)))
	fields.add("num-other-sentinels", decimal(len(g.peers)))
	fields.add("quorum", decimal(g.Quorum))
	fields.add("failover-timeout", decimal(g.FailoverTimeout))
	fields.add("parallel-syncs", decimal(g.ParallelSyncs))
	if g.NotificationScript != "" {
		fields.add("notification-script", g.NotificationScript)
	}
	if g.ReconfigScript != "" {
		fields.add("client-reconfig-script", g.ReconfigScript)
	}
}

func (inst *instance) describeReplication(fields *Value) {
	fields.add("master-link-down-time", decimal(inst.linkDownFor))
	fields.add("master-link-status", pick(inst.linkUp, "ok", "err"))
	fields.add("master-host", cmp.Or(inst.follows.Host, "?"))
	fields.add("master-port", decimal(inst.follows.Port))
	fields.add("slave-priority", decimal(inst.priority))
	fields.add("slave-repl-offset", decimal(inst.offset))
	fields.add("replica-announced", pick(inst.announces, "1", "0"))
}

func (inst *instance) flags() string {
	g, isMaster := inst.group, inst.role == Master
	var set []string
	flag := func(name string, on bool) {
		if on {
			set = append(set, name)
		}
	}
	flag("s_down", inst.sdown)
	flag("o_down", isMaster && g.odown)
	flag(inst.role.String(), true)
	flag("disconnected", inst.link.disconnected)
	flag("master_down", inst.answer.Down)
	flag("failover_in_progress", isMaster && g.failover.state != NoFailover)
	flag("promoted", inst == g.failover.chosen)
	flag("reconf_sent", inst.reconf.Sent)
	flag("reconf_inprog", inst.reconf.InProgress)
	flag("reconf_done", inst.reconf.Done)
	flag("force_failover", isMaster && g.failover.forced)
	flag("script_kill_sent", inst.scriptKillSent)
	flag("master_reboot", inst.rebooted)
	return strings.Join(set, ",")
}

func (s *Sentinel) infoCacheCommand(names []string) Value {
	reply := array()
	for _, g := range s.groups {
		if len(names) > 0 && !slices.Contains(names, g.name) {
			continue
		}
		nodes := array()
		for inst := range g.instances {
			if inst.role != Peer {
				nodes.Items = append(nodes.Items, array(integer(int64(s.age(inst.lastInfo))), inst.cachedInfo()))
			}
		}
		reply.Items = append(reply.Items, bulk(g.name), nodes)
	}
	return reply
}

// infoText is the lines of an INFO reply.
type infoText struct {
	strings.Builder
	wanted []string // sections; none stands for all
}

func (t *infoText) add(name, value string) { t.WriteString(name + ":" + value + "\r\n") }

// section starts a section, if it is wanted.
func (t *infoText) section(title string) (wanted bool) {
	wanted = len(t.wanted) == 0 || slices.ContainsFunc(t.wanted, func(word string) bool {
		return slices.Contains([]string{strings.ToLower(title), "default", "all", "everything"}, strings.ToLower(word))
	})
	if wanted {
		t.WriteString(pick(t.Len() > 0, "\r\n", "") + "# " + title + "\r\n")
	}
	return wanted
}

// cachedInfo is what the sentinel has kept of the node's last INFO, which is not the whole text.
func (inst *instance) cachedInfo() Value {
	if inst.lastInfo == 0 {
		return Value{Kind: Null}
	}
	info := Info{
		RunID: inst.id, Role: inst.reportedRole, Master: inst.follows, LinkUp: inst.linkUp, Offset: inst.offset,
		LinkDownSeconds: int64(inst.linkDownFor / 1000), Priority: inst.priority, Announced: inst.announces,
	}
	return info.Reply(nil, "")
}

// Reply writes a data node's INFO: the given sections, with more lines at the end of the last.
func (info *Info) Reply(sections []string, more string) Value {
	text := infoText{wanted: sections}
	if text.section("Server") {
		text.add("run_id", info.RunID.or(""))
	}
	if !text.section("Replication") {
		return bulk(text.String())
	}
	if text.add("role", info.Role.String()); info.Role == Replica {
		text.add("master_host", info.Master.Host)
		text.add("master_port", decimal(info.Master.Port))
		text.add("master_link_status", pick(info.LinkUp, "up", "down"))
		text.add("slave_repl_offset", decimal(info.Offset))
		if !info.LinkUp {
			text.add("master_link_down_since_seconds", decimal(info.LinkDownSeconds))
		}
		text.add("slave_priority", decimal(info.Priority))
		text.add("replica_announced", pick(info.Announced, "1", "0"))
	}
	return bulk(text.String() + more)
}

// infoCommand has the sentinel section, and the little of the server section that is not about a real process.
func (s *Sentinel) infoCommand(sections []string) Value {
	text := infoText{wanted: sections}
	if text.section("Server") {
		text.add(pick(s.options.Version == Valkey, "server_mode", "redis_mode"), "sentinel")
		text.add("tcp_port", decimal(s.options.Port))
	}
	if text.section("Sentinel") {
		s.writeSentinelInfo(&text)
	}
	return bulk(text.String())
}

func (s *Sentinel) writeSentinelInfo(text *infoText) {
	text.add("sentinel_masters", decimal(len(s.groups)))
	text.add("sentinel_tilt", pick(s.tilt, "1", "0"))
	if s.options.Version != Redis62 {
		text.add("sentinel_tilt_since_seconds", decimal(pick(s.tilt, s.age(s.tiltSince)/1000, -1)))
	}
	if s.options.Version == Redis8 || s.options.Version == Valkey {
		text.add("sentinel_total_tilt", decimal(s.tilts))
	}
	text.add("sentinel_running_scripts", "0")
	text.add("sentinel_scripts_queue_length", "0")
	text.add("sentinel_simulate_failure_flags", decimal(pick(s.crashAfterElection, 1, 0)+pick(s.crashAfterPromotion, 2, 0)))
	for i, g := range s.groups {
		status := pick(g.odown, "odown", pick(g.master.sdown, "sdown", "ok"))
		text.add("master"+decimal(i), fmt.Sprintf("name=%s,status=%s,address=%s,slaves=%d,sentinels=%d",
			g.name, status, g.master.addr, len(g.replicas), g.voters()))
	}
}

func (s *Sentinel) roleCommand([]string) Value {
	names := array()
	for _, g := range s.groups {
		names.Items = append(names.Items, bulk(g.name))
	}
	return array(bulk("sentinel"), names)
}
