package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// announced gives the other node whose address this one announced at that moment, if any.
func (r *run) announced(n *node, at time.Duration) (owner string, why reason) {
	switch {
	case n.Data != nil:
		owner, why.fix = n.Data.AnnounceIP, replicaAnnounceFix
	case n.Sentinel != nil:
		owner, why.fix = n.Sentinel.AnnounceIP, announceFix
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
	why.text = fmt.Sprintf("%s the address of %s (%s), so the sentinels find %s there instead", act(why.nodes, "announce"), owner, why.fix.setting, owner)
	return why, why.nodes != nil
}

// tellMisannounced tells of each address that several nodes claim.
func (r *run) tellMisannounced(g *group, told map[string]bool) {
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
	if role := r.roleReason(n, at); n.follows(at) != master {
		role.text = roleText(n.follows(at)) + ", so " + master + " does not list it"
		return role
	}
	if forgot, ok := r.forgot(g, choice.Node, at); ok {
		forgot.text = "forgotten at " + moment(forgot.from) + ", and not listed by " + master + " since"
		return forgot
	}
	if refused := n.last(at, record.SyncRefused, record.LinkUp); n.Data.MasterAuth != r.node(master).password() || refused != nil && isAuthError(refused.Text) {
		return reason{cause: WrongPassword, text: "never attached to " + master + ", for a wrong or missing masterauth", fix: masterAuthFix, Evidence: Evidence{Certainty: Inferred, Settings: []string{"requirepass"}}}
	}
	return reason{text: "not in any INFO of " + master + " that it has read", Evidence: inferred}
}

func (n *node) password() string {
	if n.Data == nil {
		return ""
	}
	return n.Data.RequirePass
}

func isAuthError(reply string) bool { return reply == "NOAUTH" || reply == "WRONGPASS" }

// tellWronglyDown tells of replicas and peers that are marked down although no step struck them.
func (r *run) tellWronglyDown(g *group, told map[string]bool) {
	for _, e := range g.events[sentinel.SDown] {
		name := r.nameAt(e.Raw.Subject.Addr)
		stale := e.Raw.Subject.Role == sentinel.Peer && r.nodes[name] == nil && r.node(e.Node).Sentinel.StaleSentinels > 0
		if e.Raw.Subject.Role == sentinel.Master || told[name] || stale {
			continue
		}
		why := r.silenceReason(g, e)
		if why.cause != WrongAddress && why.cause != WrongPassword && why.cause != ErrorReplies {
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
