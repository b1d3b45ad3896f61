package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// announced gives the other node whose address this one announced at that moment, if any.
func (r *run) announced(n *node, at time.Duration) (owner string, why reason) {
	if owner, why.fix = n.announces(), announceFix; n.Data != nil {
		why.fix = replicaAnnounceFix
	}
	why.cause, why.Evidence = WrongAddress, blameSetting(why.fix.setting)
	for _, i := range n.edits {
		if edited, ok := r.step(r.history.Steps[i]).Boot.Set[why.fix.setting]; ok && r.history.Steps[i].At <= at {
			owner, why.from, why.Evidence = edited, r.history.Steps[i].At, Evidence{Steps: []int{i}}
		}
	}
	if owner == n.Name || r.nodes[owner] == nil {
		return "", reason{}
	}
	return owner, why
}

// misannounced tells of the nodes that announce this one's address as their own.
func (r *run) misannounced(g *group, owner string, at time.Duration) (why reason, found bool) {
	for _, n := range slices.Concat(g.data, g.watchers) {
		if whose, own := r.announced(n, at); whose == owner {
			why.cause, why.fix, why.from, why.nodes = own.cause, own.fix, max(why.from, own.from), append(why.nodes, n.Name)
			why.merge(own.Evidence)
		}
	}
	if why.nodes == nil {
		return r.listedAsReplica(g, owner)
	}
	why.text = fmt.Sprintf("%s the address of %s (%s), so the sentinels find %s there instead", act(why.nodes, "announce"), owner, why.fix.setting, owner)
	return why, true
}

// listedAsReplica tells of the sentinels whose config files list their master as its own replica.
func (r *run) listedAsReplica(g *group, master string) (why reason, found bool) {
	for _, s := range g.watchers {
		for _, watch := range s.Sentinel.Watches {
			isMaster := func(e scenarios.Endpoint) bool { return cmp.Or(e.Host, g.data[0].Name) == master }
			if watch.Group == g.data[0].Group && isMaster(watch.Monitor) && slices.ContainsFunc(watch.KnownReplicas, isMaster) {
				why.nodes = append(why.nodes, s.Name)
			}
		}
	}
	why.cause, why.fix, why.Evidence = WrongAddress, knownReplicaFix, blameSetting(knownReplicaFix.setting)
	why.text = fmt.Sprintf("%s the master, %s, as its own replica (known-replica)", act(why.nodes, "list"), master)
	return why, why.nodes != nil
}

// tellWrongMonitors tells of sentinels whose config files name another master than the group's.
func (r *run) tellWrongMonitors(g *group) {
	var named tally
	for _, s := range g.watchers {
		if master := g.firstNamedBy(s); master != g.data[0].Name {
			named.add(s.Name, master)
		}
	}
	for _, master := range named.reasons {
		f := Finding{Kind: Membership, Group: g.name, Nodes: named.names[master]}
		f.Text = fmt.Sprintf("%s %s for the master, from the monitor line, but the master is %s. Only the hello of a sentinel with a higher config epoch corrects that.",
			act(f.Nodes, "take"), master, g.data[0].Name)
		f.because(reason{cause: WrongAddress, fix: monitorFix, Evidence: blameSetting("monitor")})
		r.add(f)
	}
}

var chainFix = fix{"replicaof", "Sentinel knows only the master's own replicas. Let each that it may promote follow the master itself."}

// tellChains tells of replicas that begin the run behind another replica.
func (r *run) tellChains(g *group) {
	for _, n := range g.data {
		if above := n.masterAfter(nil); above != "" && r.node(above).masterAfter(nil) != "" && n.Data.ReplicaOf == above && r.loop(above, 0) == nil {
			f := Finding{Kind: Membership, Group: g.name, Nodes: []string{n.Name, above}}
			f.Text = fmt.Sprintf("%s is a replica of the replica %s, so the master does not list it, and no sentinel learns of it there.", n.Name, above)
			f.because(reason{cause: ChainedReplica, fix: chainFix, Evidence: blameSetting(chainFix.setting)})
			r.add(f)
		}
	}
}

// tellMisannounced tells of each address that several nodes claim.
func (r *run) tellMisannounced(g *group, told map[string]bool) {
	if why, listed := r.listedAsReplica(g, g.data[0].Name); listed {
		f := Finding{Kind: Membership, Group: g.name, Nodes: why.nodes, Text: why.text + ", and so will order it to replicate from itself."}
		f.because(why)
		r.add(f)
	}
	for _, n := range slices.Concat(g.data, g.watchers) {
		owner, _ := r.announced(n, never)
		if owner == "" || told["announced "+owner] {
			continue
		}
		told["announced "+owner] = true
		why, _ := r.misannounced(g, owner, never)
		f := Finding{At: why.from, Kind: Membership, Nodes: why.nodes, Text: why.text + "."}
		if n.Data != nil {
			f.Group = g.name
		}
		f.because(why)
		r.add(f)
	}
}

// unknownReplicas says why some running data nodes are not among those that a leader chose from.
func (r *run) unknownReplicas(g *group, choice *record.Event, master string) (unknown tally, main reason) {
	if r.sparse {
		return unknown, main
	}
	for _, n := range g.data {
		listed := func(c sentinel.Contender) bool { return r.nameAt(c.Addr) == n.Name }
		if n.Name == master || !n.running(choice.At) || slices.ContainsFunc(grounds(choice).Ranking, listed) {
			continue
		}
		why := r.whyUnknown(g, n, choice, master)
		if unknown.addReason(n.Name, why); main.fix.setting == "" {
			main = why
		}
	}
	return unknown, main
}

// whyUnknown: a sentinel learns of a replica only from the master's INFO, which lists those that are attached.
func (r *run) whyUnknown(g *group, n *node, choice *record.Event, master string) reason {
	at := choice.At
	if owner, why := r.announced(n, at); owner != "" {
		why.text = "announcing the address of " + owner
		return why
	}
	if why, ok := r.unresolved(choice.Node, n.Name, interval{0, at}); ok {
		return why
	}
	if role := r.roleReason(n, at); n.follows(at) != master {
		role.text = roleText(n.follows(at)) + ", so " + master + " does not list it"
		if above := n.follows(at); above != "" && r.node(above).masterAfter(r.node(above).last(at, roleChanges...)) != "" && role.cause == "" {
			role.cause, role.fix, role.Evidence = ChainedReplica, chainFix, blameSetting(chainFix.setting)
		}
		return role
	}
	if why, ok := r.refusesAny([]*node{r.node(master)}, n.Name, interval{0, at}, syncCommands...); ok {
		why.text = "not listed, as " + why.text
		return why
	}
	if why, ok := r.refusesAny([]*node{r.node(master)}, choice.Node, interval{0, at}, "INFO"); ok {
		why.text = "never heard of, as " + why.text
		return why
	}
	if forgot, ok := r.forgot(g, choice.Node, at); ok {
		forgot.text = "forgotten at " + moment(forgot.from) + ", and not listed by " + master + " since"
		return forgot
	}
	if refused := n.last(at, record.SyncRefused, record.LinkUp); refused != nil && isAuthError(refused.Text) {
		return reason{cause: WrongPassword, text: "never attached to " + master + ", for a wrong or missing masterauth", fix: masterAuthFix, Evidence: Evidence{Certainty: Inferred, Settings: []string{"requirepass"}}}
	}
	return reason{text: "not in any INFO of " + master + " that it has read", Evidence: inferred}
}

func isAuthError(reply string) bool { return reply == "NOAUTH" || reply == "WRONGPASS" }

// tellWronglyDown tells of replicas and peers that are marked down although no step struck them.
func (r *run) tellWronglyDown(g *group, told map[string]bool) {
	for _, e := range g.events[sentinel.SDown] {
		name := r.subjectOf(e)
		stale := e.Raw.Subject.Role == sentinel.Peer && r.nodes[name] == nil && r.node(e.Node).Sentinel.StaleSentinels > 0
		if e.Raw.Subject.Role == sentinel.Master || told[name] || stale {
			continue
		}
		why := r.silenceReason(g, e)
		// A refusal whose reason the server noted has been told.
		if why.cause != WrongAddress && why.cause != ErrorReplies && (why.cause != WrongPassword || why.Certainty == Seen) {
			continue
		}
		told[name] = true
		f := Finding{At: e.At, Kind: Membership, Group: g.name, Nodes: []string{e.Node, name}}
		f.Text = fmt.Sprintf("%s marks the replica %s down (%s). It cannot be promoted.", e.Node, name, why.text)
		if e.Raw.Subject.Role == sentinel.Peer {
			f.Group, f.Text = "", fmt.Sprintf("%s marks the sentinel %s down (%s). It still counts towards the majority, but gives no vote.", e.Node, name, why.text)
		}
		f.because(why)
		r.add(f)
	}
}

// unresolved says that a sentinel could not resolve the name that a node goes by, at some time in a window.
func (r *run) unresolved(observer, subject string, window interval) (reason, bool) {
	s, n := r.node(observer), r.node(subject)
	for _, name := range []string{n.announces(), subject} {
		notes := s.lookups[name]
		i := sort.Search(len(notes), func(i int) bool { return notes[i].At > window.until }) - 1
		if i > 0 && notes[i].Kind == record.Resolved {
			i--
		}
		if i < 0 || notes[i].Kind != record.Unresolved {
			continue
		}
		why := reason{interval: s.lasted(notes[i], record.Stopped), cause: UnresolvedName}
		if i+1 < len(notes) {
			why.until = min(why.until, notes[i+1].At)
		}
		why.text = fmt.Sprintf("going by the name %s, which did not resolve for %s %s", name, observer, why.interval.text())
		why.fix = fix{"dns", "The names must resolve whenever a sentinel connects or switches. IP addresses need no look-up."}
		switch {
		case notes[i].Count > 0:
			why.text = fmt.Sprintf("announcing a host name, which %s ignores as resolve-hostnames is off", observer)
			why.fix = fix{"resolve-hostnames", "Turn it on for every sentinel, or announce IP addresses (announce-ip, replica-announce-ip)."}
			fallthrough
		case name != subject:
			why.Evidence = blameSetting("announce-ip", "replica-announce-ip")
		default:
			why.Evidence = blameSetting("dns")
		}
		return why, why.until >= window.from
	}
	return reason{}, false
}

func (n *node) announces() string {
	switch {
	case n.Data != nil:
		return n.Data.AnnounceIP
	case n.Sentinel != nil:
		return n.Sentinel.AnnounceIP
	}
	return ""
}

// tellFailedSwitches tells of sentinels that logged +switch-master, but stayed with the old master.
func (r *run) tellFailedSwitches(g *group) {
	told := map[[2]string]bool{}
	for _, e := range g.failedSwitches {
		if key := [2]string{e.Node, e.Subject}; !told[key] {
			told[key] = true
			why, _ := r.unresolved(e.Node, e.Subject, instant(e.At))
			f := Finding{At: e.At, Kind: Reconfig, Group: g.name, Nodes: []string{e.Node, e.Subject}}
			f.Text = fmt.Sprintf("%s logs +switch-master, but goes on watching %s, since %s is %s.", e.Node, g.namedBy(r.node(e.Node), e.At), e.Subject, why.text)
			f.because(why)
			r.add(f)
		}
	}
}
