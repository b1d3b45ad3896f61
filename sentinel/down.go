package sentinel

// downCause applies the three rules of SDOWN. The cause is 0 if none holds.
func (r *record) downCause() (cause DownCause, waited, limit Millis) {
	g, l, now := r.group, r.link, r.link.sentinel.now
	switch {
	case l.waitingSince != 0:
		waited = now - l.waitingSince
	case l.disconnected:
		waited = now - l.lastValid
	}
	if waited > g.DownAfter {
		return Silent, waited, g.DownAfter
	}
	if r.role != Master {
		return 0, 0, 0
	}
	if limit = g.DownAfter + 2*l.sentinel.periods.Info; r.reportedRole == Replica && now-r.roleSince > limit {
		return ClaimsToBeReplica, now - r.roleSince, limit
	}
	if r.rebooted && now-r.rebootedSince > g.RebootDownAfter {
		return Rebooted, now - r.rebootedSince, g.RebootDownAfter
	}
	return 0, 0, 0
}

func (r *record) judgeSDown() {
	cause, waited, limit := r.downCause()
	if cause != 0 {
		r.link.overdue = true
	}
	switch down := cause != 0; {
	case down && !r.sdown:
		r.sdown, r.sdownSince = true, r.link.sentinel.now
		why := &Grounds{Cause: cause, Waited: waited, Limit: limit}
		if r.link.lastStatus > MasterDown {
			why.Status = r.link.lastStatus
		}
		r.group.emit(SDown, r, why)
	case !down && r.sdown:
		r.sdown, r.scriptKillSent = false, false
		r.group.emit(SDownOver, r, nil)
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
	g.emit(kind, g.master, &Grounds{Agreeing: agreeing, Quorum: g.Quorum})
}

// askPeers asks whether they too hold the master down and, during an attempt, for their votes. An
// answer stands for an ask period unless atOnce is set.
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
		if g.ask == nil || g.ask.Ask != ask || g.ask.Renames != nil || g.Renames != nil {
			g.ask = &Args{Ask: ask, Renames: g.Renames}
		}
		peer.link.commands.send(peer, Request{Kind: AskPeer, Args: g.ask}, 1)
	}
}

func (r *record) storeAnswer(answer *Answer) {
	g := r.group
	r.lastAnswer, r.answer.Down = g.sentinel.now, answer.Down
	if !answer.Vote.IsZero() {
		if answer.VoteEpoch != r.answer.VoteEpoch {
			event := g.event(PeerVoted, r, &Grounds{Candidate: answer.Vote})
			event.Epoch = answer.VoteEpoch
			g.sentinel.publish(g, event)
		}
		r.answer = *answer
	}
	g.heardAnswer = true
	g.master.wake()
}

// expireAnswers is all that ever clears an answer: neither the master's recovery nor a switch does.
func (g *group) expireAnswers() {
	s := g.sentinel
	g.heardAnswer = false
	for _, peer := range g.peers {
		if s.now-peer.lastAnswer > 5*s.periods.Ask {
			peer.answer.Down, peer.answer.Vote = false, ID{}
		} else if peer.answer.Down || !peer.answer.Vote.IsZero() {
			g.heardAnswer = true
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
	at, ok := s.locateLoosely(master)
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
