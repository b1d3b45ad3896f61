package sentinel

// downCause applies the three rules of SDOWN. The cause is 0 if none holds.
func (inst *instance) downCause() (cause DownCause, waited, limit Millis) {
	g, l, now := inst.group, inst.link, inst.link.sentinel.now
	switch {
	case l.waitingSince != 0:
		waited = now - l.waitingSince
	case l.disconnected:
		waited = now - l.lastValid
	}
	if waited > g.DownAfter {
		return Silent, waited, g.DownAfter
	}
	if inst.role != Master {
		return 0, 0, 0
	}
	if limit = g.DownAfter + 2*l.sentinel.periods.Info; inst.reportedRole == Replica && now-inst.roleSince > limit {
		return ClaimsToBeReplica, now - inst.roleSince, limit
	}
	if inst.rebooted && now-inst.rebootedSince > g.RebootDownAfter {
		return Rebooted, now - inst.rebootedSince, g.RebootDownAfter
	}
	return 0, 0, 0
}

func (inst *instance) judgeSDown() {
	cause, waited, limit := inst.downCause()
	switch down := cause != 0; {
	case down && !inst.sdown:
		inst.sdown, inst.sdownSince = true, inst.link.sentinel.now
		why := &Reason{Cause: cause, Waited: waited, Limit: limit}
		if inst.link.lastStatus > MasterDown {
			why.Status = inst.link.lastStatus
		}
		inst.group.emit(SDown, inst, why)
	case !down && inst.sdown:
		inst.sdown, inst.scriptKillSent = false, false
		inst.group.emit(SDownOver, inst, nil)
	}
}

func (g *group) judgeODown() {
	agreeing := 0
	if g.master.sdown {
		agreeing++
		for _, peer := range g.peers {
			if peer.answer.Down {
				agreeing++
			}
		}
	}
	down := g.master.sdown && agreeing >= g.Quorum
	if down == g.odown {
		return
	}
	kind := ODownOver
	if g.odown = down; down {
		kind, g.odownSince = ODown, g.sentinel.now
	}
	g.emit(kind, g.master, &Reason{Agreeing: agreeing, Quorum: g.Quorum})
}

// askPeers asks whether they too see the master as down and, during an attempt, for their votes. An
// answer is good for an ask period unless atOnce is set.
func (g *group) askPeers(atOnce bool) {
	if !g.master.sdown {
		return
	}
	s := g.sentinel
	ask := Ask{Master: g.master.addr, Epoch: s.epoch}
	if g.failover.state != NoFailover {
		ask.Candidate = s.id
	}
	for _, peer := range g.peers {
		if peer.link.disconnected || !atOnce && s.now-peer.lastAnswer < s.periods.Ask {
			continue
		}
		peer.link.commands.send(peer, Request{Kind: AskPeer, Args: g.askArgs(ask)}, 1)
	}
}

func (inst *instance) storeAnswer(answer *Answer) {
	g := inst.group
	inst.lastAnswer, inst.answer.Down = g.sentinel.now, answer.Down
	if !answer.Vote.IsZero() {
		if answer.VoteEpoch != inst.answer.VoteEpoch {
			event := g.event(PeerVoted, inst, &Reason{Candidate: answer.Vote})
			event.Epoch = answer.VoteEpoch
			g.sentinel.publish(g, event)
		}
		inst.answer = *answer
	}
}

// expireAnswers is all that ever clears an answer: neither the master's recovery nor a switch does.
func (g *group) expireAnswers() {
	s := g.sentinel
	for _, peer := range g.peers {
		if s.now-peer.lastAnswer > 5*s.periods.Ask {
			peer.answer.Down, peer.answer.Vote = false, ID{}
		}
	}
}

// Answer replies to a peer's SENTINEL is-master-down-by-addr.
func (s *Sentinel) Answer(now Millis, ask Ask) Answer {
	s.now = now
	g := s.groupAt(ask.Master)
	if g == nil {
		return Answer{}
	}
	answer := Answer{Down: g.master.sdown && !s.tilt}
	if !ask.Candidate.IsZero() {
		g.voteFor(ask.Candidate, ask.Epoch)
		answer.Vote, answer.VoteEpoch = g.vote, g.voteEpoch
	}
	return answer
}

func (s *Sentinel) groupAt(master Addr) *group {
	at, ok := s.locateOrKeepName(master)
	if !ok {
		return nil
	}
	for _, g := range s.groups {
		if g.master.same(&at) {
			return g
		}
	}
	return nil
}
