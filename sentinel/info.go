package sentinel

func (r *record) readInfo(info *Info) {
	g, s := r.group, r.group.sentinel
	r.noteRunID(info.RunID)
	if r.role == Master {
		for _, addr := range info.Replicas {
			if replica := g.discoverReplica(addr); replica != nil {
				g.emit(NewReplica, replica, nil)
				g.save()
			}
		}
	}
	r.lastInfo, r.linkDownFor, r.canHandOver = s.now, 0, info.CanHandOver
	r.handingOver = info.HandingOver && s.options.Version == Valkey
	if info.Role == Replica {
		if info.Master != r.follows {
			r.follows, r.followsSince = info.Master, s.now
		}
		r.linkUp, r.linkDownFor = info.LinkUp, Millis(info.LinkDownSeconds*1000)
		r.priority, r.offset, r.announces = info.Priority, info.Offset, info.Announced
	}
	r.noteRole(info.Role)
	if s.tilt || r.role != Replica {
		return
	}
	switch chosen := r == g.failover.chosen; {
	case info.Role == Replica:
		r.repairStrayReplica()
		r.followRedirect()
	case !chosen:
		r.demoteStrayMaster()
	case g.failover.state == WaitPromotion:
		g.promotionSeen()
	}
}

func (r *record) noteRunID(id ID) {
	if id == r.id {
		return
	}
	if g := r.group; !r.id.IsZero() {
		g.emit(Reboot, r, nil)
		if r.role == Master && g.RebootDownAfter != 0 {
			r.rebooted, r.rebootedSince = true, g.sentinel.now
		}
	}
	r.id = id
}

func (r *record) noteRole(role Role) {
	if role == r.reportedRole {
		return
	}
	now := r.group.sentinel.now
	r.reportedRole, r.roleSince = role, now
	if role == Replica {
		r.followsSince = now
	}
	kind := RoleMismatch
	if role == r.role {
		kind = RoleChange
	}
	r.group.emitDetail(kind, r, "new reported role is "+role.String())
}

// demoteStrayMaster waits four hello periods, in which news of a failover would have arrived.
func (r *record) demoteStrayMaster() {
	r.repair(ConvertToReplica, r.roleSince, 4*r.group.sentinel.periods.Hello)
}

// repairStrayReplica waits a failover-timeout, in which another leader may be redirecting replicas.
func (r *record) repairStrayReplica() {
	if g := r.group; !g.sentinel.isAt(&g.master.location, r.follows) {
		r.repair(FixReplicaConfig, r.followsSince, g.FailoverTimeout)
	}
}

// repair points a node at the master, alone and with no vote, if it has been astray for long enough.
func (r *record) repair(kind EventKind, since, wait Millis) {
	g, now := r.group, r.group.sentinel.now
	if g.masterLooksSane() && now-r.sdownSince > wait && now-since > wait {
		r.orderToFollow(g.master.addr)
		g.emit(kind, r, &Grounds{Waited: now - since, Limit: wait})
	}
}

func (g *group) masterLooksSane() bool {
	m, s := g.master, g.sentinel
	return m.reportedRole == Master && !m.sdown && !g.odown && s.now-m.lastInfo < 2*s.periods.Info
}
