package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func unknown(missing string) Evidence { return Evidence{Certainty: Unknown, Missing: missing} }

// loggedTroubles gives what the logs show of why a node did not answer an observer.
func (r *run) loggedTroubles(observer, subject string, window interval) []reason {
	n := r.node(subject)
	if d, ok := overlapping(n.downtimes, window); ok && n.last(window.until, record.Stopped) != nil {
		return []reason{r.loggedStop(n.last(min(d.from, window.until), record.Stopped))}
	}
	sdown := r.sdownAt(observer, subject, window.until)
	if sdown == nil {
		return nil
	}
	why := reason{interval: interval{sdown.At, never}, cause: NoReply, text: "marked down since " + r.clock(sdown.At), Evidence: r.cite(sdown)}
	if sdown.At == 0 {
		why.text = "marked down since before these lines"
	}
	why.merge(Evidence{Certainty: Inferred, Missing: r.logsOf(subject)})
	return []reason{why}
}

func (r *run) loggedStop(stop *note) reason {
	why := reason{interval: interval{stop.At, never}, cause: Exited, text: "shut down at " + r.clock(stop.At), Evidence: cite(stop.Entry)}
	if stop.Text == "crash" {
		why.cause, why.text = Crashed, "crashed at "+r.clock(stop.At)+", with a bug report"
	}
	return why
}

// loggedSilence says why a master was marked down. A process that is killed, frozen or cut off logs nothing
// of it, so that shows only in what its replicas met, and in how it came back.
func (r *run) loggedSilence(g *group, sdown *record.Event) reason {
	master := r.node(sdown.Subject)
	window := interval{silence(sdown).from - 2*grace, sdown.At + grace}
	if up := g.latest(sentinel.SDownOver, sdown.Node, sdown.At); up != nil && up.Subject == master.Name {
		window.from = max(window.from, up.At)
	}
	guess := func(cause Cause, from *record.Entry, format string, values ...any) reason {
		why := reason{interval: interval{from.At, never}, cause: cause, text: fmt.Sprintf(format, values...), Evidence: cite(from)}
		why.merge(Evidence{Certainty: Inferred, Missing: cmp.Or(r.logsOf(master.Name), "the log of its host")})
		return why
	}
	met := r.metByReplicas(g, master.Name, window)
	back := master.first(interval{sdown.At, never}, record.Started, record.BecameReplica, record.ReplicaLost, record.ReplicaOnline, record.Stopped)
	stop := master.last(sdown.At, record.Stopped, record.Started)
	if stop != nil && stop.Kind == record.Started && stop.At >= window.from && r.history.Knows(downAfter) && r.ranBefore(stop.Entry) {
		back = stop
	}
	answered, rebooted := r.returnOf(g, sdown)
	broke, mended := r.loginChanges(g, sdown, window, answered)
	switch busy := master.first(window, record.WritesRefused); {
	case stop != nil && stop.Kind == record.Stopped:
		return r.loggedStop(stop)
	case grounds(sdown).Cause == sentinel.ClaimsToBeReplica:
		change := master.last(sdown.At, roleChanges...)
		return guess(ClaimsReplica, change.Entry, "a replica of %s since %s", change.Peer, r.clock(change.At))
	case met["NOMASTERLINK"] != nil:
		return guess(ClaimsReplica, met["NOMASTERLINK"], "itself a replica, with no link to a master: it answers %s with NOMASTERLINK", met["NOMASTERLINK"].Node)
	case busy != nil:
		return guess(Stalled, busy.Entry, "busy with a script at %s", r.clock(busy.At))
	case met["connection refused"] != nil:
		return guess(Crashed, met["connection refused"], "its process was gone, and its host up: it refused the connection of %s at %s", met["connection refused"].Node, r.clock(met["connection refused"].At))
	case met[record.NoRoute] != nil:
		return guess(Gone, met[record.NoRoute], "its host was off or cut off: %s found no route to it at %s", met[record.NoRoute].Node, r.clock(met[record.NoRoute].At))
	case met["MISCONF"] != nil:
		return guess(ErrorReplies, met["MISCONF"], "answering MISCONF, since a save to disk failed")
	case back != nil && back.Kind == record.Started && !back.Inferred:
		return guess(Crashed, back.Entry, "its process ended with no word (a kill, or its host failed), and a new one started at %s", r.clock(back.At))
	case rebooted != nil:
		return guess(Crashed, r.entries[rebooted.Raw], "restarted: %s saw a new run id at %s", rebooted.Node, r.clock(rebooted.At))
	case broke != nil || mended != nil:
		return r.loggedWrongLogin(broke, mended)
	case r.answeredOthers(g, sdown) != "":
		return guess(Partitioned, r.entries[sdown.Raw], "most likely cut off from %s: %s never marked it down", sdown.Node, r.answeredOthers(g, sdown))
	case back != nil && !back.Inferred && back.At > sdown.At:
		why := guess(NoReply, back.Entry, "frozen or cut off, but not restarted: the same process logs again at %s", r.clock(back.At))
		why.Certainty, why.Missing = Unknown, "the log of its host, or its SLOWLOG"
		return why
	case answered != nil:
		why := guess(NoReply, r.entries[answered.Raw], "frozen or cut off, but not restarted: it answers again at %s, with no +reboot", r.clock(answered.At))
		why.Certainty = Unknown
		return why
	}
	missing := r.logsOf(namesOf(g.data)...)
	why := reason{interval: window, cause: NoReply, text: "a crash, a freeze and a cut would all look like this", Evidence: unknown(cmp.Or(r.logsOf(master.Name), missing, "the log of its host"))}
	if r.history.HasLog(master.Name) && back == nil {
		why.text = "its own log has no word of it: a kill, a host that failed, a freeze and a cut all fit"
	}
	return why
}

// returnOf gives the -sdown that ended a +sdown while its subject was still the master, and the +reboot that came with it.
func (r *run) returnOf(g *group, sdown *record.Event) (answered, rebooted *record.Event) {
	judged := r.sdowns[[2]string{sdown.Node, sdown.Subject}]
	i := slices.Index(judged, sdown)
	if i < 0 || i+1 == len(judged) || judged[i+1].Kind != sentinel.SDownOver || judged[i+1].Raw.Subject.Role != sentinel.Master {
		return nil, nil
	}
	if e := g.latest(sentinel.Reboot, sdown.Node, judged[i+1].At+grace); e != nil && e.At >= sdown.At && e.Subject == sdown.Subject {
		rebooted = e
	}
	return judged[i+1], rebooted
}

// metByReplicas gives the first of each answer that replicas had from a master.
func (r *run) metByReplicas(g *group, master string, window interval) map[string]*record.Entry {
	met := map[string]*record.Entry{}
	for _, n := range g.data {
		for x := n.first(window, record.SyncRefused); x != nil && x.At <= window.until; x = n.after(x, record.SyncRefused) {
			if x.Peer == master && (met[x.Text] == nil || x.At < met[x.Text].At) {
				met[x.Text] = x.Entry
			}
		}
	}
	return met
}

// answeredOthers names the sentinels that ran and judged for long after a +sdown, and never logged their own.
func (r *run) answeredOthers(g *group, sdown *record.Event) string {
	var names []string
	for _, s := range g.watchers {
		logged, due := r.loggedNode(s.Name), interval{silence(sdown).from, sdown.At + grace}
		_, tilted := s.tiltIn(due)
		marked := slices.ContainsFunc(r.sdowns[[2]string{s.Name, sdown.Subject}], func(e *record.Event) bool { return e.Raw.Subject.Role == sentinel.Master })
		switched := g.latest(sentinel.SwitchMaster, s.Name, due.until) != nil
		if parted := r.sdownAt(s.Name, sdown.Node, due.until) != nil; parted && logged.From < due.from+grace && !tilted && !marked && !switched && s.first(due, record.Started) == nil {
			names = append(names, s.Name)
		}
	}
	return list(names)
}

func (r *run) loggedNode(name string) *record.LoggedNode {
	i, _ := r.plan.Index(name)
	return &r.history.Logs.Nodes[i]
}

// skewOf is a clock's offset, less what its time zone explains.
func skewOf(n *record.LoggedNode) time.Duration {
	return n.ClockOffset - n.ClockOffset.Round(15*time.Minute)
}

// loggedDisagreement says why, at that moment, a peer did not tell the asker that the master was down.
func (r *run) loggedDisagreement(s *suspicion, asker string, peer *node, at time.Duration) reason {
	if why, shared := r.sharedID(r.node(asker), peer, at); shared {
		return why
	}
	if tilt, ok := peer.tiltAt(at); ok {
		why := tilt.reason("in TILT " + r.when(tilt.interval) + `, where the answer is always "not down"`)
		why.Evidence = r.cite(tilt.first)
		return why
	}
	if why, ok := r.trouble(asker, peer.Name, instant(at)); ok {
		return why
	}
	switch sdown := s.sdownBy(peer.Name); {
	case !r.history.HasLog(peer.Name):
		return reason{cause: NoQuorum, text: "its log was not given", Evidence: unknown(r.logsOf(peer.Name))}
	case sdown == nil:
		return reason{cause: NoQuorum, text: "not marking it down", Evidence: inferred}
	case sdown.At > at:
		return reason{cause: RunEnded, text: "not marking it down until " + r.clock(sdown.At), Evidence: r.cite(sdown)}
	}
	return reason{text: "marking it down too"}
}

func (r *run) loggedNoQuorum(g *group, s *suspicion, at time.Duration) reason {
	asker := s.asker()
	why := reason{cause: NoQuorum, nodes: []string{asker, s.master}, Evidence: r.cite(s.sdownBy(asker))}
	why.fix = fix{"quorum", "It is how many sentinels must mark the master down, and be able to tell each other."}
	var peers tally
	for _, peer := range g.watchers {
		if peer.Name != asker {
			own := r.loggedDisagreement(s, asker, peer, at)
			if peers.addReason(peer.Name, own); own.cause == Tilted || own.cause == SharedID {
				why.cause, why.fix = own.cause, cmp.Or(own.fix, tiltFix)
			}
		}
	}
	quorum := "a quorum"
	if r.history.Knows("quorum") {
		why.Quorum = g.options[asker].Quorum
		quorum = fmt.Sprint("the quorum of ", why.Quorum)
	}
	why.text = fmt.Sprintf("%s marks %s down, but never logs %s", asker, s.master, quorum)
	if why.merge(peers.Evidence); peers.reasons != nil {
		why.text += " (" + peers.inline() + ")"
	} else {
		why.merge(unknown("the logs of the other sentinels"))
	}
	if tilt, ok := r.node(asker).tiltAt(at); ok {
		why.cause, why.fix = Tilted, tiltFix
		why.text = fmt.Sprintf("%s marks %s down, but decides nothing while in TILT, %s", asker, s.master, r.when(tilt.interval))
	} else if s.until != never {
		why.text += fmt.Sprintf(". At %s it is no longer marked down", r.clock(s.until))
	}
	return why
}

func (r *run) loggedVictory(g *group, a *attempt, f Finding) Finding {
	f.Needed, f.Voters, f.Details = 0, 0, r.ballotLines(g, a)
	if f.Text = fmt.Sprintf("%s is elected leader%s.", a.node, inEpoch(f.Epoch)); f.Count > 0 && !r.implied(a.try) {
		f.Text = fmt.Sprintf("%s is elected leader%s, with %s.", a.node, inEpoch(f.Epoch), text.Count(f.Count, "vote"))
	}
	return f
}

// loggedDefeat says why a candidate was not elected. It may know sentinels that no given line names.
func (r *run) loggedDefeat(g *group, a *attempt, s reason) reason {
	absent, able, _ := r.reachableVoters(g, a)
	var candidates []string
	for _, vote := range a.round.votes {
		candidates = appendNew(candidates, vote.Subject)
	}
	enough := max(majority(len(g.watchers)), g.options[a.node].Quorum)
	s.Needed, s.Voters, s.Evidence = 0, 0, r.cite(a.try)
	switch _, tilted := r.node(a.node).tiltIn(a.interval); {
	case !a.endedBy(sentinel.AbortNotElected) && (a.end != nil || able >= enough && len(candidates) < 2) || tilted:
		r.cutShort(a, &s)
	case r.implied(a.try):
		s.cause, s.text = NoMajority, "it gave up at "+r.clock(a.until)+", and the lines with its votes were not given"
		s.details = []string{"the usual causes: the vote was split, too few sentinels answered, or it still counts sentinels that are long gone"}
		s.merge(unknown("the earlier lines of " + a.node))
	case len(candidates) > 1 && int(s.Count) < enough:
		s.cause, s.text = SplitVote, fmt.Sprintf("the vote was split between %s, and %s got only %d", list(candidates), a.node, s.Count)
	case able < enough && s.Count >= 2 && int(s.Count) == able && absent.reasons != nil && r.downForLong(a, absent):
		s.cause, s.fix = StaleSentinels, staleFix
		s.text = fmt.Sprintf("all %d sentinels that answer voted for it, but it also counts those that are gone (%s)", able, absent.inline())
		s.merge(absent.Evidence)
	case able < enough && absent.reasons != nil:
		s.cause, s.fix = NoMajority, placeFix
		s.text = fmt.Sprintf("it can get only %s (%s), and needs at least %d", text.Count(able, "vote"), absent.inline(), enough)
		s.merge(absent.Evidence)
	case int(s.Count) >= enough && s.Count > 1:
		s.cause, s.fix, s.Missing = StaleSentinels, staleFix, "the sentinel.conf of "+a.node+", which lists every sentinel that it counts"
		s.text = fmt.Sprintf("it got %s, enough among the sentinels that these logs name. So it most likely counts others, which are gone", text.Count(s.Count, "vote"))
	default:
		s.cause, s.text = NoMajority, fmt.Sprintf("it heard of only %s, and the logs do not show why", text.Count(s.Count, "vote"))
		s.merge(unknown(cmp.Or(r.logsOf(namesOf(g.watchers)...), "the logs of any other sentinels")))
	}
	return s
}

// downForLong reports whether a candidate had marked all the absent voters down before the lines began.
func (r *run) downForLong(a *attempt, absent tally) bool {
	for _, names := range absent.names {
		for _, name := range names {
			if sdown := r.sdownAt(a.node, name, a.from); sdown == nil || sdown.At > 0 {
				return false
			}
		}
	}
	return true
}

// loggedBlocker says why the last master was not replaced; nil if it was not in doubt.
func (r *run) loggedBlocker(g *group) *Finding {
	term, doubt := g.terms[len(g.terms)-1], g.decisive
	rounds := slices.DeleteFunc(slices.Clone(g.rounds), func(ro *round) bool {
		return ro.attempts[0].from < term.from || ro.attempts[0].try.Subject != term.master || len(g.terms) > 1 && ro.attempts[0].from == term.from
	})
	var why reason
	switch {
	case len(g.terms) > 1 && (doubt == nil || doubt.until != never) && len(rounds) == 0:
		return nil
	case len(rounds) > 0:
		why = r.roundsReason(g, rounds)
		last := rounds[len(rounds)-1].frontRunner()
		if why.merge(r.cite(cmp.Or(last.end, last.selected, last.try))); last.round.leader() == nil && why.cause != RunEnded {
			why.text = fmt.Sprintf("%s was not elected: %s", why.nodes[0], why.text)
		} else if why.cause == PromotionUnseen && why.Limit > 0 {
			why.text += ", and gave up after " + moment(why.Limit)
		}
	case doubt != nil && doubt.odown == nil:
		why = r.noQuorum(g, doubt)
	case doubt != nil:
		why = r.loggedWait(g, doubt)
	default:
		why = r.neverDoubted(g, term.master)
	}
	lead := map[bool]string{false: "No failover", true: "No failover from " + term.master}[len(g.terms) > 1]
	if why.cause == RunEnded || why.cause == NoSentinel {
		lead += " in these logs"
	}
	f := &Finding{
		At: r.history.Duration, Until: r.history.Duration, Times: 1, Kind: NoFailover, Group: g.name,
		Nodes: why.nodes, Text: lead + ": " + why.text + ".", Details: why.details, Numbers: why.Numbers,
	}
	f.because(why)
	r.placeInLogs(f)
	return f
}

// loggedWait explains a quorum after which no given log has an attempt.
func (r *run) loggedWait(g *group, s *suspicion) reason {
	self := s.odown.Node
	why := reason{cause: RunEnded, fix: durationFix, nodes: []string{self, s.master}, Evidence: r.cite(s.odown)}
	why.text = fmt.Sprintf("%s has a quorum against %s, and has started no election", self, s.master)
	if vote := g.latest(sentinel.VoteForLeader, self, min(s.until, r.history.Duration)); vote != nil {
		why.cause, why.fix, why.RetryAt = RetryDelay, retryFix, retryAt(vote)
		why.text = fmt.Sprintf("%s voted for %s in epoch %d, and no switch followed", self, vote.Subject, vote.Raw.Epoch)
		if why.RetryAt != 0 {
			why.text += ". It may not try itself before " + r.clock(why.RetryAt)
		}
		why.merge(r.cite(vote))
		why.merge(unknown(r.logsOf(vote.Subject)))
	}
	return why
}

func (r *run) neverDoubted(g *group, master string) reason {
	given := slices.DeleteFunc(namesOf(g.watchers), func(name string) bool { return !r.history.HasLog(name) })
	if len(given) == 0 {
		return reason{cause: NoSentinel, text: "only a sentinel's log would show one, and none was given", Evidence: unknown("the log of any sentinel")}
	}
	why := reason{cause: NotNeeded, nodes: given, text: fmt.Sprintf("%s %s down in these lines", strings.Replace(act(given, "mark"), " mark", " never mark", 1), master)}
	if reboots := g.events[sentinel.Reboot]; len(reboots) > 0 && reboots[0].Subject == master {
		why.cause, why.fix, why.Evidence = BackInTime, fix{downAfter, "A master that answers again within this time is never marked down, even if it has lost its data."}, r.cite(reboots[0])
		why.text = fmt.Sprintf("%s restarted, and was back before it was marked down", master)
	}
	return why
}
