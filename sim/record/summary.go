package record

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
)

// Summarize works out every Outcome. It needs each group's Name, Master and Intervals, and the Clients,
// Steps and Events. Without an event's Raw part, rounds and split votes are not counted.
func (r *Result) Summarize() {
	events, clients := map[string][]*Event{}, map[string][]*ClientResult{}
	for i := range r.Events {
		switch e := &r.Events[i]; e.Kind {
		case sentinel.SDown, sentinel.ODown, sentinel.ODownOver, sentinel.TryFailover, sentinel.ElectedLeader, sentinel.PromotedReplica:
			events[e.Group] = append(events[e.Group], e)
		}
	}
	for i := range r.Clients {
		clients[r.Clients[i].Group] = append(clients[r.Clients[i].Group], &r.Clients[i])
	}
	r.Outcome = Outcome{}
	for i := range r.Groups {
		g := &r.Groups[i]
		g.Outcome = Outcome{Master: g.Master, Failover: r.firstFailover(events[g.Name], clients[g.Name])}
		g.countElections(events[g.Name])
		g.addClients(clients[g.Name])
		g.addIntervals()
		r.add(&g.Outcome)
	}
	if len(r.Groups) > 0 {
		r.Master = r.Groups[0].Master
	}
}

func (o *Outcome) countElections(events []*Event) {
	var tried, won []int64
	for _, e := range events {
		switch e.Kind {
		case sentinel.PromotedReplica:
			o.Failovers++
		case sentinel.TryFailover:
			o.Elections++
			if e.Raw != nil {
				tried = append(tried, e.Raw.Epoch)
			}
		case sentinel.ElectedLeader:
			if e.Raw != nil {
				won = append(won, e.Raw.Epoch)
			}
		}
	}
	slices.Sort(tried)
	slices.Sort(won)
	for i, epoch := range tried {
		if i > 0 && tried[i-1] == epoch {
			continue
		}
		o.Rounds++
		if _, hadLeader := slices.BinarySearch(won, epoch); !hadLeader && i+1 < len(tried) && tried[i+1] == epoch {
			o.SplitVotes++
		}
	}
}

func (o *Outcome) addClients(clients []*ClientResult) {
	allPinned := !slices.ContainsFunc(clients, func(c *ClientResult) bool { return !c.Pinned })
	for _, c := range clients {
		o.Writes.add(c.Writes)
		if allPinned || !c.Pinned {
			o.Outage = max(o.Outage, c.Outage)
		}
	}
}

func (g *GroupResult) addIntervals() {
	for _, interval := range g.Intervals {
		switch length := interval.To - interval.From; interval.Kind {
		case TwoMasters:
			g.TwoMasters += length
		case TwoWritable:
			g.TwoWritable += length
		case NoMaster:
			g.NoMaster += length
		}
	}
}

func (w *Writes) add(more Writes) {
	w.Acked += more.Acked
	w.Lost += more.Lost
	w.Failed += more.Failed
}

func (o *Outcome) add(group *Outcome) {
	o.Failovers += group.Failovers
	o.Elections += group.Elections
	o.Rounds += group.Rounds
	o.SplitVotes += group.SplitVotes
	o.Writes.add(group.Writes)
	o.Outage, o.NoMaster = max(o.Outage, group.Outage), max(o.NoMaster, group.NoMaster)
	o.TwoMasters, o.TwoWritable = max(o.TwoMasters, group.TwoMasters), max(o.TwoWritable, group.TwoWritable)
	if group.Failover != nil && (o.Failover == nil || group.Failover.Time() > o.Failover.Time()) {
		o.Failover = group.Failover
	}
}
