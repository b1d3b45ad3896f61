package sentinel

import "slices"

// How many commands each transaction holds, MULTI and EXEC included.
const (
	changeRoleCommands  = 6
	handOverCommands    = 4
	dropClientsCommands = 6
)

// leastHandOverTime is what must be left of failover-timeout for Valkey to start a handover.
const leastHandOverTime Millis = 1000

// failover is a sentinel's own attempt.
type failover struct {
	state               FailoverState
	forced, coordinated bool
	since               Millis
	epoch               int64
	chosen              *instance
}

func (g *group) enter(state FailoverState) {
	g.failover.state, g.failover.since = state, g.sentinel.now
}

// overdue returns the reason for giving up if the present state has outlasted failover-timeout.
func (g *group) overdue() *Reason {
	if waited := g.sentinel.now - g.failover.since; waited > g.FailoverTimeout {
		return &Reason{Waited: waited, Limit: g.FailoverTimeout}
	}
	return nil
}

// abort undoes nothing: the epoch, the vote and the delay of the next attempt stay, and so does a promotion that
// happened but was not seen.
func (g *group) abort(kind EventKind, why *Reason) {
	why.RetryAt = g.retryAt()
	g.emit(kind, g.master, why)
	g.failover = failover{since: g.sentinel.now, epoch: g.failover.epoch}
}

// advanceFailover handles one state, so each takes at least a tick.
func (g *group) advanceFailover() {
	switch g.failover.state {
	case WaitStart:
		g.countVotes()
	case SelectReplica:
		g.selectReplica()
	case SendPromotion:
		g.sendPromotion()
	case WaitPromotion:
		if why := g.overdue(); why != nil {
			g.abort(AbortReplicaTimeout, why)
		}
	case ReconfReplicas:
		g.redirectReplicas()
		g.detectEnd()
	case NoFailover, UpdateConfig:
	}
}

func (g *group) selectReplica() {
	chosen, ranking := g.chooseReplica()
	if chosen == nil {
		g.abort(AbortNoGoodReplica, &Reason{Ranking: ranking})
		return
	}
	g.emit(SelectedReplica, chosen, &Reason{Ranking: ranking})
	g.failover.chosen = chosen
	g.enter(SendPromotion)
	g.emit(StateSendPromotion, chosen, nil)
}

// sendPromotion gives the order once. It is not repeated, and no other replica is tried.
func (g *group) sendPromotion() {
	chosen, waited := g.failover.chosen, g.sentinel.now-g.failover.since
	switch left := g.FailoverTimeout - waited; {
	case !g.failover.coordinated && chosen.link.disconnected:
		if why := g.overdue(); why != nil {
			g.abort(AbortReplicaTimeout, why)
		}
		return
	case !g.failover.coordinated:
		chosen.orderToFollow(Addr{})
	case left < leastHandOverTime:
		g.abort(AbortMasterTimeout, &Reason{Waited: waited, Limit: g.FailoverTimeout - leastHandOverTime})
		return
	case g.master.link.disconnected:
		return
	default:
		g.master.command(HandOver, Args{Target: chosen.addr, Timeout: left}, handOverCommands)
	}
	g.enter(WaitPromotion)
	g.emit(StateWaitPromotion, chosen, nil)
}

// orderToFollow sends a role change; to follow the zero address is to become master.
func (inst *instance) orderToFollow(master Addr) {
	inst.command(ChangeRole, Args{Target: master}, changeRoleCommands)
}

// promotionSeen is the point of no return: from here on the new address is saved and announced.
func (g *group) promotionSeen() {
	s, promoted := g.sentinel, g.failover.chosen
	g.configEpoch = g.failover.epoch
	g.enter(ReconfReplicas)
	g.save()
	g.emit(PromotedReplica, promoted, nil)
	if s.crashAfterPromotion {
		s.exit()
	}
	g.emit(StateReconf, g.master, nil)
	if g.failover.coordinated {
		g.master.command(DropClients, Args{}, dropClientsCommands)
		promoted.command(DropClients, Args{}, dropClientsCommands)
	}
	g.runReconfigScript("leader", g.master.addr, promoted.addr)
	for inst := range g.instances {
		inst.published -= s.periods.Hello + 1
	}
}

// redirectReplicas points replicas at the promoted one, parallel-syncs at a time. A replica keeps its
// slot until its link is up, and its time-out is looked at only while another slot is free.
func (g *group) redirectReplicas() {
	s, promoted := g.sentinel, g.failover.chosen
	free := g.ParallelSyncs
	for _, inst := range g.replicas {
		if inst.reconf.Sent || inst.reconf.InProgress {
			free--
		}
	}
	for _, inst := range g.replicas {
		if free <= 0 {
			return
		}
		if inst == promoted || inst.reconf.Done {
			continue
		}
		if inst.reconf.Sent && s.now-inst.reconfSent > s.periods.ReconfTimeout {
			inst.reconf.Sent, inst.reconf.Done = false, true
			g.emit(ReconfTimeout, inst, nil)
		}
		if !inst.reconf.Sent && !inst.reconf.InProgress && !inst.link.disconnected {
			inst.redirect(ReconfSent)
			free--
		}
	}
}

func (inst *instance) redirect(kind EventKind) {
	inst.orderToFollow(inst.group.failover.chosen.addr)
	inst.reconf.Sent, inst.reconfSent = true, inst.group.sentinel.now
	inst.group.emit(kind, inst, nil)
}

// followRedirect reads a replica's progress from its INFO.
func (inst *instance) followRedirect() {
	g := inst.group
	if inst.reconf.Sent && g.sentinel.isAt(&g.failover.chosen.location, inst.follows) {
		inst.reconf.Sent, inst.reconf.InProgress = false, true
		g.emit(ReconfInProgress, inst, nil)
	}
	if inst.reconf.InProgress && inst.linkUp {
		inst.reconf.InProgress, inst.reconf.Done = false, true
		g.emit(ReconfDone, inst, nil)
	}
}

// detectEnd does not even time out while the promoted replica is down.
func (g *group) detectEnd() {
	promoted := g.failover.chosen
	if promoted.sdown {
		return
	}
	overdue := g.overdue()
	if overdue != nil {
		g.emit(FailoverEndForTimeout, g.master, overdue)
	} else if slices.ContainsFunc(g.replicas, func(inst *instance) bool { return inst != promoted && !inst.reconf.Done && !inst.sdown }) {
		return
	}
	g.enter(UpdateConfig)
	g.emit(FailoverEnd, g.master, nil)
	if overdue == nil {
		return
	}
	for _, inst := range g.replicas {
		if inst != promoted && !inst.reconf.Done && !inst.reconf.Sent && !inst.link.disconnected {
			inst.redirect(ReconfSentBestEffort)
		}
	}
}

func (g *group) switchToPromoted() {
	promoted := g.failover.chosen
	g.switchMaster(Addr{promoted.name, promoted.addr.Port}, promoted.addr)
}
