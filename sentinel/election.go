package sentinel

const maxDesync = 1000 // ms

// delayNextAttempt starts the wait before the next attempt. Its random part does not delay the present
// attempt, but sets sentinels apart for the next.
func (g *group) delayNextAttempt() {
	g.delayFrom = g.sentinel.now + Millis(g.sentinel.randomBelow(maxDesync))
}

// retryAt is the earliest start of an unforced attempt, or 0.
func (g *group) retryAt() Millis {
	if g.delayFrom == 0 {
		return 0
	}
	return g.delayFrom + 2*g.FailoverTimeout
}

// voters counts every sentinel ever met, dead or alive, and this one.
func (g *group) voters() int { return len(g.peers) + 1 }

func (g *group) votesNeeded() int { return max(g.Quorum, g.voters()/2+1) }

func (g *group) startElectionIfDue() {
	switch {
	case !g.odown || g.failover.state != NoFailover:
	case g.sentinel.now >= g.retryAt():
		g.startElection(failover{})
		g.expireAnswers()
		g.askPeers(true)
	case g.delayLogged != g.delayFrom:
		g.delayLogged = g.delayFrom
		g.emit(FailoverDelayed, g.master, &Reason{RetryAt: g.retryAt()})
	}
}

// startElection starts an attempt, of which only forced and coordinated are given, in a new epoch.
func (g *group) startElection(attempt failover) {
	s := g.sentinel
	s.epoch++
	attempt.epoch = s.epoch
	g.failover = attempt
	g.enter(WaitStart)
	g.delayNextAttempt()
	s.publish(g, &Event{Kind: NewEpoch, Epoch: s.epoch})
	g.emit(TryFailover, g.master, g.electionReason())
	g.changed()
}

// forceFailover is SENTINEL FAILOVER, once it is accepted.
func (g *group) forceFailover(coordinated bool) {
	// Valkey marks the master down until the next tick, so that its peers can be asked for votes.
	if g.sentinel.options.Version == Valkey {
		g.master.sdown, g.master.sdownSince = true, g.sentinel.now
	}
	g.startElection(failover{forced: !coordinated, coordinated: coordinated})
	if coordinated {
		g.askPeers(true)
	}
}

// voteFor grants the vote to the first who asks in an epoch. It matters neither whether this sentinel
// sees the master down, nor whether it is in TILT or is a candidate itself.
func (g *group) voteFor(candidate ID, epoch int64) {
	s := g.sentinel
	s.adoptEpoch(g, epoch)
	if epoch <= g.voteEpoch || epoch < s.epoch {
		return
	}
	g.vote, g.voteEpoch = candidate, epoch
	g.save()
	if candidate != s.id {
		g.delayNextAttempt()
	}
	event := g.event(VoteForLeader, g.master, &Reason{RetryAt: g.retryAt()})
	event.Subject, event.Epoch = Instance{Role: Peer, ID: candidate}, epoch
	s.publish(g, event)
}

// peerVotes counts in the current epoch, which an election in another group may have raised beyond
// the epoch of this attempt.
func (g *group) peerVotes(candidate ID) (votes int) {
	for _, peer := range g.peers {
		if peer.answer.VoteEpoch == g.sentinel.epoch && peer.answer.Vote == candidate {
			votes++
		}
	}
	return votes
}

// leadingCandidate has the most votes of peers; with none cast, it is this sentinel.
func (g *group) leadingCandidate() ID {
	best, most := g.sentinel.id, 0
	for _, peer := range g.peers {
		if candidate := peer.answer.Vote; !candidate.IsZero() {
			if votes := g.peerVotes(candidate); votes > most {
				best, most = candidate, votes
			}
		}
	}
	return best
}

func (g *group) ownVotes() int {
	votes := g.peerVotes(g.sentinel.id)
	if g.vote == g.sentinel.id && g.voteEpoch == g.failover.epoch {
		votes++
	}
	return votes
}

func (g *group) countVotes() {
	s, attempt := g.sentinel, &g.failover
	if g.voteEpoch < attempt.epoch {
		g.voteFor(g.leadingCandidate(), attempt.epoch)
	}
	waited, limit := s.now-g.delayFrom, min(s.periods.ElectionTimeout, g.FailoverTimeout)
	switch {
	case attempt.forced || g.ownVotes() >= g.votesNeeded():
		g.emit(ElectedLeader, g.master, g.countedReason())
		if s.crashAfterElection {
			s.exit()
		}
		g.enter(SelectReplica)
		g.emit(StateSelect, g.master, nil)
	case waited > limit:
		why := g.countedReason()
		why.Waited, why.Limit = waited, limit
		g.abort(AbortNotElected, why)
	}
}

func (g *group) electionReason() *Reason {
	return &Reason{
		Quorum: g.Quorum, Voters: g.voters(), RetryAt: g.retryAt(),
		Forced: g.failover.forced, Coordinated: g.failover.coordinated,
	}
}

func (g *group) countedReason() *Reason {
	why := g.electionReason()
	why.Votes, why.CountedEpoch, why.Ballots = g.ownVotes(), g.sentinel.epoch, make([]Ballot, len(g.peers))
	for i, peer := range g.peers {
		why.Ballots[i] = Ballot{Voter: peer.identity(), For: peer.answer.Vote, Epoch: peer.answer.VoteEpoch}
	}
	return why
}
