package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// tellProcesses tells of the starts and stops, and of what else a node says of itself, once the trouble has begun.
func (r *run) tellProcesses(g *group) {
	for i := range r.history.Journal {
		entry := &r.history.Journal[i]
		f := Finding{At: entry.At, Kind: Restart, Group: g.name, Nodes: []string{entry.Node}, Evidence: cite(entry)}
		switch n := r.node(entry.Node); {
		case entry.Kind == record.Stopped:
			why := r.loggedStop(&note{Entry: entry})
			f.Cause, f.Text = why.cause, fmt.Sprintf("%s %s.", n.Name, why.text)
		case entry.Kind == record.Started && (entry.At >= r.history.Logs.Began || r.ranBefore(entry)):
			r.describeStart(g, entry, &f)
		case (entry.Kind == record.BecameMaster || entry.Kind == record.BecameReplica) && entry.Text == record.Operator:
			f.Kind, f.Cause = Step, ManualChange
			f.Text = fmt.Sprintf("%s is made %s by a client that is no sentinel: a person or a script.", n.Name, roleText(entry.Peer))
			f.suggest(fix{"REPLICAOF", "A replica takes over its master's data, whatever it held. Leave changes of role to SENTINEL FAILOVER."})
		case entry.Kind == record.ConfigUnsaved:
			f.Cause, f.Text = UnsavedConfig, n.Name+" cannot rewrite its config file, so a restart would undo what it has learned."
		case entry.Kind == record.Unresolved:
			f.Kind, f.Cause, f.Text = Sync, UnresolvedName, fmt.Sprintf("%s cannot resolve the name %s.", n.Name, entry.Text)
		default:
			continue
		}
		r.add(f)
	}
}

// ranBefore reports whether a start is not the first line of its node's log.
func (r *run) ranBefore(started *record.Entry) bool {
	return r.loggedNode(started.Node).From < started.At-time.Second
}

func (r *run) describeStart(g *group, started *record.Entry, f *Finding) {
	f.Text = started.Node + " starts"
	if started.Role == sentinel.Master || started.Role == sentinel.Replica {
		f.Text += " as " + roleText(started.Peer)
	}
	if started.Count == record.StartedByScript {
		f.Text += ", as its start script chose"
	}
	term := g.terms[g.termAt(started.At)]
	role := r.node(started.Node).last(started.At, record.BecameMaster, record.BecameReplica)
	promoted := role != nil && role.Kind == record.BecameMaster && role.At > term.from // the sentinels may not have switched yet
	switch {
	case started.Role != sentinel.Master:
	case term.master != started.Node && !promoted:
		f.Cause, f.Text = StaleMaster, f.Text+fmt.Sprintf(", though %s is the master by now", term.master)
		if g.termAt(started.At-time.Second) != g.termAt(started.At) {
			f.Certainty = Inferred // two clocks decide which came first
		}
		f.suggest(fix{"replicaof", "Start a returning node as a replica of the master that the sentinels name."})
	case started.Text == record.StartedEmpty:
		f.Cause, f.Text = EmptyRestart, f.Text+", with no data"
		f.suggest(fix{"appendonly", "A master that restarts empty, and is still named, empties its replicas too. Keep its data on disk, or delay its restart until after the failover."})
	case started.Count == record.StartedByScript:
		f.Details = []string{"such a script does so when the sentinels still name the node. If it has no data on disk, it starts empty and its replicas copy that"}
	}
	f.Text += "."
}

// tellOthersDown tells of replicas and sentinels that were marked down, but not of a master that was replaced.
func (r *run) tellOthersDown(g *group) {
	var others []*record.Event
	for _, e := range g.events[sentinel.SDown] {
		wasMaster := slices.ContainsFunc(g.terms[max(0, g.termAt(e.At)-1):g.termAt(e.At)+1], func(t term) bool { return t.master == e.Subject })
		if e.Raw.Subject.Role != sentinel.Master && !wasMaster {
			others = append(others, e)
		}
	}
	for _, e := range bursts(others, 2*grace) {
		what := map[bool]string{true: "sentinel", false: "replica"}[e.Raw.Subject.Role == sentinel.Peer]
		f := Finding{At: e.At, Kind: Membership, Group: g.name, Nodes: []string{e.Node, e.Subject}, Evidence: r.cite(e)}
		f.Text = fmt.Sprintf("%s marks the %s %s down", e.Node, what, e.Subject)
		if e.At == 0 {
			f.Text = fmt.Sprintf("%s has had the %s %s marked down since before these lines", e.Node, what, e.Subject)
		}
		judged := r.sdowns[[2]string{e.Node, e.Subject}]
		if i := slices.Index(judged, e); i >= 0 && i+1 < len(judged) && judged[i+1].Kind == sentinel.SDownOver {
			f.Text, f.Until = f.Text+", until "+r.clock(judged[i+1].At), judged[i+1].At
		}
		f.Text += "."
		if started := r.node(e.Node).last(e.At, record.Started); started != nil && what == "replica" && f.Until == 0 && e.At-started.At < time.Minute && e.At > r.history.Logs.Began-1 &&
			g.latest(sentinel.NewReplica, e.Node, e.At) == nil {
			f.Details = []string{"it may never have answered since " + e.Node + " started: it is not running, cannot be reached, or wants another password"}
			f.merge(unknown(r.logsOf(e.Subject)))
		}
		r.add(f)
	}
}

// syncTroubles say what a replica's refusal means. The text follows "cannot sync from m1, ".
var syncTroubles = map[string]reason{
	"connection refused":        {cause: Crashed, text: "which refuses the connection"},
	record.NoRoute:              {cause: Gone, text: "to which there is no route"},
	"connection timeout":        {cause: NoReply, text: "which does not answer"},
	"the name does not resolve": {cause: UnresolvedName, text: "to which it cannot even begin to connect"},
	"NOMASTERLINK":              {cause: ClaimsReplica, text: "which is itself a replica, and has no link to a master (NOMASTERLINK)"},
	"NOAUTH":                    {cause: WrongPassword, text: "which asks for a password (NOAUTH)", fix: masterAuthFix},
	"WRONGPASS":                 {cause: WrongPassword, text: "which does not take its password", fix: masterAuthFix},
	"LOADING":                   {cause: StillLoading, text: "which is loading its data"},
	"NOPERM":                    {cause: NoPermission, text: "which does not let its user do so (NOPERM)"},
	"DENIED":                    {cause: ProtectedMode, text: "which is in protected mode"},
	"MISCONF":                   {cause: FailedSave, text: "which could not save to disk (MISCONF)"},
}

// tellReplication tells of replicas that could not sync, and of full syncs that threw data away.
func (r *run) tellReplication(g *group) {
	type refusal struct{ master, text string }
	told := map[refusal]int{} // 1 more than the place in findings
	for _, entry := range r.history.Journal {
		n, key := r.node(entry.Node), refusal{entry.Peer, entry.Text}
		f := Finding{At: entry.At, Kind: Sync, Group: g.name, Nodes: []string{entry.Node, entry.Peer}, Evidence: cite(&entry)}
		switch why, known := syncTroubles[entry.Text]; {
		case entry.Kind == record.LinkUp:
			clear(told)
		case entry.Kind == record.SyncRefused && known && told[key] == 0:
			f.Text = fmt.Sprintf("%s cannot sync from %s, %s.", n.Name, entry.Peer, why.text)
			f.because(why)
			r.add(f)
			told[key] = len(r.findings)
		case entry.Kind == record.SyncRefused && known:
			r.findings[told[key]-1].merge(cite(&entry))
		case entry.Kind == record.FullSyncStarted && entry.At >= r.history.Logs.Began:
			r.tellDiscarded(g, n, entry, f)
		}
	}
}

func (r *run) tellDiscarded(g *group, n *node, sync record.Entry, f Finding) {
	source, change := r.node(sync.Peer).last(sync.At, roleChanges...), n.last(sync.At, roleChanges...)
	synced := n.last(sync.At, record.LinkUp)
	switch f.Kind = Loss; {
	case source != nil && source.Text == record.StartedEmpty && source.Role == sentinel.Master && source.At >= r.history.Logs.Began-time.Minute && r.ranBefore(source.Entry) &&
		(synced == nil || synced.At < source.At):
		f.Cause, f.Text = EmptyRestart, fmt.Sprintf("%s replaces its data with that of %s, which restarted empty. What it held is lost.", n.Name, sync.Peer)
		f.merge(cite(source.Entry))
	case change != nil && change.Kind == record.BecameReplica && (synced == nil || synced.At < change.At) && n.masterAfter(n.before(change, roleChanges...)) == "":
		f.Cause, f.Text = StaleMaster, fmt.Sprintf("%s, once master, replaces its data with that of %s in a full sync. Any write that only it had is lost.", n.Name, sync.Peer)
	default:
		return
	}
	f.Group = g.name
	r.add(f)
}
