package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/node"
	"github.com/sentsim/sentsim/sim/random"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// log is what a world has noted of the present run.
type log struct {
	result         *record.Result
	history        *record.History
	digest         uint64 // of the events
	owners         map[sentinel.ID][]string
	broken         []bool // by invariant of the user's
	tracing        bool
	tracker        tracker
	sampler        sampler
	expectedEvents int // as many as the last run had
}

func (w *World) resetLog(seed uint64) {
	scenario := w.plan.Scenario
	w.result = &record.Result{
		Scenario: scenario.Name, Seed: seed, Model: ModelVersion, Duration: scenario.Duration,
		Events: make([]record.Event, 0, w.expectedEvents+w.expectedEvents/8),
	}
	w.history = &record.History{Result: w.result, Plan: w.plan}
	w.paths.RecordIn(w.history)
	if w.options.Playback {
		w.history.Tracks = make([]record.Track, len(w.members))
		w.tracker = tracker{pending: map[change]bool{}, watches: map[change]int{}}
		w.sampler = sampler{moments: []time.Duration{0}, margin: scenario.Duration}
	}
	w.digest, w.owners, w.broken = 0, map[sentinel.ID][]string{}, make([]bool, len(w.options.Invariants))
	for i := range w.groups {
		w.groups[i].leader = -1
	}
}

// finishDigest covers every message and event, and what a client or a step did without causing either.
func (w *World) finishDigest() string {
	digest := random.Fold(random.Fold(w.digest, w.env.Network.Digest()), uint64(w.end))
	for _, step := range w.result.Steps {
		digest = random.Hash(random.Fold(digest, uint64(step.At)), string(step.Action))
	}
	for _, c := range w.result.Clients {
		digest = random.Fold(random.Fold(digest, uint64(c.Writes.Failed)), uint64(c.OutageFrom))
	}
	return fmt.Sprintf("%016x", random.Mix(digest))
}

// observer is the World as its nodes see it, which keeps these methods out of the World's API.
type observer World

func (o *observer) Master(group int) int { return (*World)(o).masterOf(group) }

func (o *observer) Noted(m *node.Machine, entry record.Entry) {
	entry.At, entry.Wall, entry.Node = m.Now().Duration(), m.WallMillis(), m.Node.Name
	if entry.Peer == "" && entry.Addr.Port != 0 && entry.Kind != record.Started {
		entry.Peer = m.Names.Name(entry.Addr)
	}
	switch member := o.members[m.Index]; {
	case member.data != nil:
		entry.Role = member.data.Role()
	case member.sentinel != nil:
		entry.Role = sentinel.Peer
	}
	o.history.Journal = append(o.history.Journal, entry)
	if !o.options.Playback {
		return
	}
	if wording.RankOf(&entry) > wording.Routine {
		o.sampler.keyMoment(entry.At)
	}
	switch e := entry.Event; {
	case e == nil && entry.Kind != record.ConfigSaved:
		(*World)(o).trackSoon(m.Index, "")
	case e != nil && e.Kind != sentinel.NewEpoch && e.Kind != sentinel.PeerVoted:
		(*World)(o).trackSoon(m.Index, e.Group)
	}
}

func (o *observer) Changed(m *node.Machine) {
	if o.pods != nil && !m.Running() {
		o.pods.Ended(m.Index)
	}
	switch member := o.members[m.Index]; {
	case member.data != nil && o.started:
		o.groups[m.Node.Group].update(m.Now().Duration())
	case member.sentinel != nil && m.Running():
		if id := member.sentinel.State().ID(); !slices.Contains(o.owners[id], m.Node.Name) {
			o.owners[id] = append(o.owners[id], m.Node.Name)
		}
	}
	(*World)(o).checkSoon()
}

func (o *observer) Emitted(m *node.Machine, raw *sentinel.Event) {
	w := (*World)(o)
	if !w.started {
		if raw.Kind == sentinel.TryFailover {
			w.result.Unsettled++
		}
		return
	}
	if w.env.Journaling {
		m.Note(record.Entry{Kind: record.SentinelEvent, Event: raw, Peer: w.subject(m, raw), Addr: raw.Subject.Addr})
	}
	if !raw.Kind.Published() || raw.Kind.Level() == sentinel.Verbose {
		return
	}
	event := record.Event{At: w.Now(), Node: m.Node.Name, Kind: raw.Kind, Subject: w.subject(m, raw), Group: w.plan.GroupAt(m.Index, raw.Group), Raw: raw}
	w.result.Events = append(w.result.Events, event)
	w.digest = random.Hash(random.Fold(w.digest, uint64(event.At)+uint64(m.Index)), string(raw.Kind))
	if raw.Kind == sentinel.ElectedLeader {
		w.groups[w.groupAt[event.Group]].leader = m.Index
	}
	if w.schedule.Observe(&w.resolver, &event) {
		w.scheduleNextStep()
	}
	w.checkSoon()
}

func (w *World) subject(m *node.Machine, event *sentinel.Event) string {
	subject := &event.Subject
	switch {
	case subject.Role == 0:
		return ""
	case subject.Addr.Host != "":
		return w.env.Names.Name(subject.Addr)
	}
	switch owners := w.owners[subject.ID]; {
	case len(owners) == 0:
		return subject.ID.String()
	case slices.Contains(owners, m.Node.Name):
		return m.Node.Name
	default:
		return owners[0]
	}
}

func (o *observer) CalledScript(m *node.Machine, path string, args []string) {
	if o.started {
		o.result.Scripts = append(o.result.Scripts, record.ScriptCall{At: m.Now().Duration(), Node: m.Node.Name, Path: path, Args: args})
	}
}

// checkSoon has the state checked once the present event is over, if anyone wants it checked.
func (w *World) checkSoon() {
	if w.started && (len(w.options.Invariants) > 0 || w.env.Checker.Due(w.Now())) {
		w.env.Clock.Interrupt()
	}
}

func (w *World) checkState() {
	now := w.Now()
	if w.env.Checker.Due(now) {
		w.env.Checker.Settled(now, w.State(), w.Directory())
	}
	for i, invariant := range w.options.Invariants {
		if w.broken[i] {
			continue
		}
		if err := invariant.Check(w); err != nil {
			w.broken[i] = true
			w.result.Failures = append(w.result.Failures,
				record.Failure{Check: invariant.Name, Invariant: true, Expected: "it holds", Seen: err.Error(), At: now})
		}
	}
}
