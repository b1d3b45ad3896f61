package diagnose

import (
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

var separateFix = fix{"requirepass", "Give each cluster a password or a port of its own. Another master name keeps the sentinels apart, but they still take a node at an address that they know."}

// foreign gives the first event of a kind in a group that is about a node of another cluster with the same master name.
func (r *run) foreign(g *group, kind sentinel.EventKind) (event *record.Event, other *group) {
	namesakes := r.plan.Namesakes(g.data[0].Group)
	for _, e := range g.events[kind] {
		for _, i := range namesakes {
			if other := r.groups[i]; slices.Contains(other.watchers, r.nodes[e.Subject]) || slices.Contains(other.data, r.nodes[e.Subject]) {
				return e, other
			}
		}
	}
	return nil, nil
}

// meeting says how the sentinels of two clusters came to hear each other.
func (r *run) meeting(g, other *group, met *record.Event) reason {
	why := reason{cause: SharedName, fix: separateFix, Evidence: blameSetting("master-name")}
	why.text = fmt.Sprintf("both clusters call their master %s, and their sentinels share a data node", r.plan.MasterName(g.name))
	for _, n := range slices.Concat(g.data, other.data) {
		if took := n.last(met.At, record.TookAddress); took != nil && r.node(took.Peer).Data != nil && r.node(took.Peer).Group != n.Group {
			why.text += fmt.Sprintf(" since %s took the address of %s at %s", n.Name, took.Peer, moment(took.At))
			why.merge(r.blameNote(took))
			break
		}
	}
	return why
}

// tellMerged tells of sentinels that take another cluster's for their peers, and then its master for theirs.
func (r *run) tellMerged(g *group) {
	met, other := r.foreign(g, sentinel.NewPeer)
	if met == nil {
		return
	}
	why := r.meeting(g, other, met)
	f := Finding{At: met.At, Kind: Membership, Group: g.name, Nodes: []string{met.Node, met.Subject}}
	f.Text = fmt.Sprintf("%s, of %s, takes %s, of %s, for a peer: %s.", met.Node, g.name, met.Subject, other.name, why.text)
	f.because(why)
	r.add(f)
	if switched, other := r.foreign(g, sentinel.SwitchMaster); switched != nil {
		f := Finding{At: switched.At, Kind: Reconfig, Group: g.name, Nodes: []string{switched.Node, switched.Subject}}
		f.Text = fmt.Sprintf("%s takes %s, a node of %s, for the master of %s, as the highest config epoch names it. The two clusters are now one.", switched.Node, switched.Subject, other.name, g.name)
		f.because(why)
		r.add(f)
	}
}

// lostToOtherCluster explains the writes of a group whose last master has another cluster's data.
func (r *run) lostToOtherCluster(g *group) (why reason, found bool) {
	switched, other := r.foreign(g, sentinel.SwitchMaster)
	if switched == nil || !slices.Contains(other.data, r.nodes[g.outcome.Master]) {
		return why, false
	}
	why = r.meeting(g, other, switched)
	why.interval = instant(switched.At)
	why.text = fmt.Sprintf("The master is now %s, which has the data of %s: %s.", g.outcome.Master, other.name, why.text)
	return why, true
}

// subjectOf names the node that had an event's address at the time, although another may have taken it since.
func (r *run) subjectOf(e *record.Event) string {
	if former := r.nodes[e.Subject]; former != nil && former.initial.Addr == e.Raw.Subject.Addr {
		return former.Name
	}
	return r.nameAt(e.Raw.Subject.Addr)
}
