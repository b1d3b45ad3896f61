package sentinel

func (inst *instance) readInfo(info *Info) {
	g, s := inst.group, inst.group.sentinel
	inst.noteRunID(info.RunID)
	if inst.role == Master {
		for _, addr := range info.Replicas {
			if replica := g.discoverReplica(addr); replica != nil {
				g.emit(NewReplica, replica, nil)
				g.save()
			}
		}
	}
	inst.lastInfo, inst.linkDownFor, inst.canHandOver = s.now, 0, info.CanHandOver
	inst.handingOver = info.HandingOver && s.options.Version == Valkey
	if info.Role == Replica {
		if info.Master != inst.follows {
			inst.follows, inst.followsSince = info.Master, s.now
		}
		inst.linkUp, inst.linkDownFor = info.LinkUp, Millis(info.LinkDownSeconds*1000)
		inst.priority, inst.offset, inst.announces = info.Priority, info.Offset, info.Announced
	}
	inst.noteRole(info.Role)
	if s.tilt || inst.role != Replica {
		return
	}
	switch chosen := inst == g.failover.chosen; {
	case info.Role == Replica:
		inst.repairStrayReplica()
		inst.followRedirect()
	case !chosen:
		inst.demoteStrayMaster()
	case g.failover.state == WaitPromotion:
		g.promotionSeen()
	}
}

func (inst *instance) noteRunID(id ID) {
	if id == inst.id {
		return
	}
	if g := inst.group; !inst.id.IsZero() {
		g.emit(Reboot, inst, nil)
		if inst.role == Master && g.RebootDownAfter != 0 {
			inst.rebooted, inst.rebootedSince = true, g.sentinel.now
		}
	}
	inst.id = id
}

func (inst *instance) noteRole(role Role) {
	if role == inst.reportedRole {
		return
	}
	now := inst.group.sentinel.now
	inst.reportedRole, inst.roleSince = role, now
	if role == Replica {
		inst.followsSince = now
	}
	kind := RoleMismatch
	if role == inst.role {
		kind = RoleChange
	}
	inst.group.emitDetail(kind, inst, "new reported role is "+role.String())
}

// demoteStrayMaster waits four hello periods, in which news of a failover would have arrived.
func (inst *instance) demoteStrayMaster() {
	inst.repair(ConvertToReplica, inst.roleSince, 4*inst.group.sentinel.periods.Hello)
}

// repairStrayReplica waits a failover-timeout, in which another leader may be redirecting replicas.
func (inst *instance) repairStrayReplica() {
	if g := inst.group; !g.sentinel.isAt(&g.master.location, inst.follows) {
		inst.repair(FixReplicaConfig, inst.followsSince, g.FailoverTimeout)
	}
}

// repair points a node at the master, alone and with no vote, if it has been wrong for long enough.
func (inst *instance) repair(kind EventKind, since, wait Millis) {
	g, now := inst.group, inst.group.sentinel.now
	if g.masterLooksSane() && now-inst.sdownSince > wait && now-since > wait {
		inst.orderToFollow(g.master.addr)
		g.emit(kind, inst, &Reason{Waited: now - since, Limit: wait})
	}
}

func (g *group) masterLooksSane() bool {
	m, s := g.master, g.sentinel
	return m.reportedRole == Master && !m.sdown && !g.odown && s.now-m.lastInfo < 2*s.periods.Info
}
