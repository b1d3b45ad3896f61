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

func describeAll(records []*record) Value {
	reply := array()
	for _, r := range records {
		if r.announces {
			reply.Items = append(reply.Items, r.describe())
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

// describe lists a record's fields and their values.
func (r *record) describe() Value {
	g, l, s := r.group, r.link, r.group.sentinel
	fields := array()
	addAge := func(name string, moment Millis) { fields.add(name, decimal(s.age(moment))) }
	fields.add("name", map[Role]string{Master: g.name, Replica: r.key.String(), Peer: r.id.String()}[r.role])
	fields.add("ip", r.addr.Host)
	fields.add("port", decimal(r.addr.Port))
	fields.add("runid", r.id.or(""))
	fields.add("flags", r.flags())
	fields.add("link-pending-commands", decimal(l.pending))
	fields.add("link-refcount", decimal(len(l.users)))
	if r.role == Master && g.failover.state != NoFailover {
		fields.add("failover-state", g.failover.state.String())
	}
	addAge("last-ping-sent", l.waitingSince)
	addAge("last-ok-ping-reply", l.lastValid)
	addAge("last-ping-reply", l.lastReply)
	if r.sdown {
		addAge("s-down-time", r.sdownSince)
	}
	if r.role == Master && g.odown {
		addAge("o-down-time", g.odownSince)
	}
	fields.add("down-after-milliseconds", decimal(g.DownAfter))
	if r.role == Peer {
		addAge("last-hello-message", r.lastHello)
		fields.add("voted-leader", r.answer.Vote.or("?"))
		fields.add("voted-leader-epoch", decimal(r.answer.VoteEpoch))
		return fields
	}
	addAge("info-refresh", r.lastInfo)
	fields.add("role-reported", r.reportedRole.String())
	addAge("role-reported-time", r.roleSince)
	if r.role == Master {
		g.describeSettings(&fields)
	} else {
		r.describeReplication(&fields)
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

func (r *record) describeReplication(fields *Value) {
	fields.add("master-link-down-time", decimal(r.linkDownFor))
	fields.add("master-link-status", pick(r.linkUp, "ok", "err"))
	fields.add("master-host", cmp.Or(r.follows.Host, "?"))
	fields.add("master-port", decimal(r.follows.Port))
	fields.add("slave-priority", decimal(r.priority))
	fields.add("slave-repl-offset", decimal(r.offset))
	fields.add("replica-announced", pick(r.announces, "1", "0"))
}

func (r *record) flags() string {
	g, isMaster := r.group, r.role == Master
	var set []string
	flag := func(name string, on bool) {
		if on {
			set = append(set, name)
		}
	}
	flag("s_down", r.sdown)
	flag("o_down", isMaster && g.odown)
	flag(r.role.String(), true)
	flag("disconnected", r.link.disconnected)
	flag("master_down", r.answer.Down)
	flag("failover_in_progress", isMaster && g.failover.state != NoFailover)
	flag("promoted", r == g.failover.chosen)
	flag("reconf_sent", r.reconf.Sent)
	flag("reconf_inprog", r.reconf.InProgress)
	flag("reconf_done", r.reconf.Done)
	flag("force_failover", isMaster && g.failover.forced)
	flag("script_kill_sent", r.scriptKillSent)
	flag("master_reboot", r.rebooted)
	return strings.Join(set, ",")
}

func (s *Sentinel) infoCacheCommand(names []string) Value {
	reply := array()
	for _, g := range s.groups {
		if len(names) > 0 && !slices.Contains(names, g.name) {
			continue
		}
		nodes := array()
		for r := range g.records {
			if r.role != Peer {
				nodes.Items = append(nodes.Items, array(integer(int64(s.age(r.lastInfo))), r.cachedInfo()))
			}
		}
		reply.Items = append(reply.Items, bulk(g.name), nodes)
	}
	return reply
}

// infoText is the lines of an INFO reply.
type infoText struct{ strings.Builder }

func (t *infoText) add(name, value string) { t.WriteString(name + ":" + value + "\r\n") }

func (t *infoText) section(title string) {
	t.WriteString(pick(t.Len() > 0, "\r\n", "") + "# " + title + "\r\n")
}

// cachedInfo is what the sentinel has kept of the node's last INFO, which is not the whole text.
func (r *record) cachedInfo() Value {
	if r.lastInfo == 0 {
		return Value{Kind: Null}
	}
	var text infoText
	text.section("Server")
	text.add("run_id", r.id.or(""))
	text.section("Replication")
	text.add("role", r.reportedRole.String())
	if r.reportedRole == Replica {
		text.add("master_host", r.follows.Host)
		text.add("master_port", decimal(r.follows.Port))
		text.add("master_link_status", pick(r.linkUp, "up", "down"))
		text.add("slave_repl_offset", decimal(r.offset))
		if !r.linkUp {
			text.add("master_link_down_since_seconds", decimal(r.linkDownFor/1000))
		}
		text.add("slave_priority", decimal(r.priority))
		text.add("replica_announced", pick(r.announces, "1", "0"))
	}
	return bulk(text.String())
}

// infoCommand has the sentinel section, and the little of the server section that is not about a real process.
func (s *Sentinel) infoCommand(sections []string) Value {
	wants := func(section string) bool {
		return len(sections) == 0 || slices.ContainsFunc(sections, func(word string) bool {
			return slices.Contains([]string{section, "default", "all", "everything"}, strings.ToLower(word))
		})
	}
	var text infoText
	if wants("server") {
		text.section("Server")
		text.add(pick(s.options.Version == Valkey, "server_mode", "redis_mode"), "sentinel")
		text.add("tcp_port", decimal(s.port))
	}
	if wants("sentinel") {
		s.writeSentinelInfo(&text)
	}
	return bulk(text.String())
}

func (s *Sentinel) writeSentinelInfo(text *infoText) {
	text.section("Sentinel")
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
