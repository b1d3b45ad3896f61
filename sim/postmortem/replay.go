package postmortem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Verdict says how well a replay fits the logs.
type Verdict string

// The verdicts.
const (
	Reproduced  Verdict = "reproduced"
	OtherTiming Verdict = "other-timing" // the same events, but a promotion is too early or too late
	Departs     Verdict = "departs"
)

// Replay is the run that comes closest to the logs.
type Replay struct {
	Verdict  Verdict
	Scenario *scenarios.Scenario // with its seed, and expectations that it meets
	Origin   time.Duration       // the time in the logs' History of the scenario's time 0
	Faults   []Fault
	Assumes  []string // hidden causes that no line shows, and without which no run fitted
	Pairs    []Pair
	// Departure says where it first differs from the logs; empty if it is Reproduced.
	Departure string
	DepartsAt *record.Line  // the line that it does not repeat, if that is the difference
	Drift     time.Duration // how far its promotions are from the logs', at most, counted from the first attempt
	Partial   bool          // the incident is too long, and only its start was replayed

	found *trial
}

// Fault is one fault of a replay.
type Fault struct {
	From, To time.Duration // in the logs' time. To is Never if it lasts, and From if it takes no time
	Text     string
	Line     *record.Line // the first that points to it
	Others   []string     // the other faults that give the same story in its place
	ToTell   string       // what would tell them apart
}

// Pair is a line of the logs and its twin in the replay. One of them may be nil.
type Pair struct {
	Event, Subject string
	Real, Replayed *record.Entry
	Differs        bool // the replay does not fit because of it
}

func (s *search) replayOf(t *trial) (*Replay, error) {
	r := &Replay{Verdict: Reproduced, Origin: t.origin, Assumes: t.assumptions(), Drift: t.drift, Partial: s.end < s.h.Duration, found: t}
	r.Scenario = t.scenario(t.until + lastMoment).Clone()
	result, err := s.runOnce(r.Scenario)
	if err != nil {
		return nil, err
	}
	r.Scenario.Expect, r.Pairs = s.expectations(t, result), s.pairs(t)
	if !t.fits() {
		r.Departure, r.DepartsAt = s.departure(t)
		if r.Verdict = Departs; t.sameStory() {
			r.Verdict = OtherTiming
		}
	}
	for i := range t.faults {
		f := &t.faults[i]
		told := Fault{From: f.from, To: f.to, Text: f.describe(f.ways[f.way]), Line: f.evidence.Line}
		if f.action() == scenarios.ClockJump {
			told.From = f.to
		} else if len(f.changes) > 0 {
			told.Text += ", and changes " + text.Count(len(f.changes), "time")
		}
		if r.Verdict != Departs && !s.Quick {
			if told.Others, told.ToTell, err = s.otherWays(t, i); err != nil {
				return nil, err
			}
		}
		r.Faults = append(r.Faults, told)
	}
	return r, nil
}

func (f *fault) describe(w way) string {
	who, verb := text.Names(f.nodes), func(one, many string) string { return " " + []string{one, many}[min(len(f.nodes)-1, 1)] }
	switch w.action {
	case scenarios.Crash:
		return who + verb("crashes", "crash")
	case scenarios.Stop:
		return who + verb("is", "are") + " shut down"
	case scenarios.PowerOff:
		return who + verb("loses", "lose") + " power"
	case scenarios.Pause:
		return who + verb("freezes", "freeze")
	case scenarios.Restart:
		return who + verb("restarts", "restart")
	case scenarios.Join:
		return who + verb("joins", "join")
	case scenarios.ClockJump:
		return "the clock of " + who + " jumps"
	case scenarios.SetNetwork:
		return "the network gets poor:" + strings.TrimPrefix(scenarios.Step{Action: w.action, Network: scenarios.Network{Quality: w.quality}}.Describe(), "network")
	case scenarios.Command:
		return who + verb("is", "are") + " sent " + w.command
	}
	if w.from[0] == scenarios.Others {
		return who + verb("is", "are") + " cut off from the rest"
	}
	return who + verb("is", "are") + " cut off from " + text.Names(w.from)
}

// otherWays runs a fault's other ways, and keeps those that give the same outcome.
func (s *search) otherWays(t *trial, index int) (others []string, toTell string, err error) {
	f, real := &t.faults[index], outcome(s.marks, s.end)
	same := func(c *comparison) bool {
		return c.sameStory() || c.differsByChance(s.marks) && slices.Equal(outcome(c.replayed, c.until), real)
	}
	fitting := []scenarios.Action{f.action()}
	for i, w := range f.ways {
		if i == f.way || s.work > searchBudget+2*simplifyBudget {
			continue
		}
		g := t.clone()
		g.faults[index].way, g.faults[index].changes = i, nil
		if other, err := s.seek("trying other faults", g, otherWayBudget, 0, same); err != nil {
			return nil, "", err
		} else if same(other.comparison) {
			others, fitting = append(others, f.describe(w)), append(fitting, w.action)
		}
	}
	if others == nil {
		return nil, "", nil
	}
	return others, s.toTell(f, fitting), nil
}

// differsByChance reports whether the run has every fault's signs, and differs only in how an election went.
func (c *comparison) differsByChance(real []mark) bool {
	sign := func(m mark) bool {
		return slices.Contains([]sentinel.EventKind{sentinel.Reboot, sentinel.Tilt, started, refused}, m.kind) ||
			m.kind == sentinel.SDown && m.Event.Subject.Role != sentinel.Replica
	}
	return !slices.ContainsFunc(c.missing, func(i int) bool { return sign(real[i]) }) && !slices.ContainsFunc(c.extra, func(i int) bool { return sign(c.replayed[i]) })
}

// toTell says what each of some faults would have left behind, in the logs that are missing and elsewhere.
func (s *search) toTell(f *fault, actions []scenarios.Action) string {
	if f.action() == scenarios.SetNetwork {
		return "ping or mtr between the hosts would tell loss from delay"
	}
	node := f.nodes[0]
	signs := map[scenarios.Action]string{
		scenarios.Crash:     "a crash shows in the host's journal (a signal, or the OOM killer)",
		scenarios.PowerOff:  "a power loss in the host's uptime",
		scenarios.Pause:     "a freeze in SLOWLOG, LATENCY or the host's load and swap",
		scenarios.Partition: "a cut in other traffic between the hosts",
		scenarios.ClockJump: "a step of the clock in the log of NTP",
	}
	switch isSentinel := slices.Contains(s.sentinels, node); {
	case isSentinel && !s.h.HasLog(node):
		signs[scenarios.Pause] = "a freeze as +tilt in " + node + "'s log"
		signs[scenarios.Partition] = "a cut as +sdown of the others in " + node + "'s log"
	case !isSentinel && !slices.ContainsFunc(s.data, s.h.HasLog):
		signs[scenarios.Crash] = "a crash shows at once as a lost connection in the other data nodes' logs"
	}
	var parts []string
	for _, action := range []scenarios.Action{scenarios.Crash, scenarios.PowerOff, scenarios.Pause, scenarios.Partition, scenarios.ClockJump} {
		if slices.Contains(actions, action) {
			parts = append(parts, signs[action])
		}
	}
	if len(parts) == 1 {
		return "the missing logs of the other nodes would show who was cut off"
	} else if !strings.Contains(parts[0], " shows ") {
		parts[0] = strings.NewReplacer("loss ", "loss shows ", "freeze ", "freeze shows ", "cut ", "cut shows ").Replace(parts[0])
	}
	return strings.Join(parts, "; ")
}

func (s *search) pairs(t *trial) (pairs []Pair) {
	for i, m := range s.marks {
		pair := Pair{Event: string(m.kind), Subject: m.subject, Real: m.Entry, Differs: slices.Contains(t.missing, i) || i == t.mistimed}
		if t.twins[i] >= 0 {
			pair.Replayed = t.replayed[t.twins[i]].Entry
		}
		if pair.Replayed != nil || !m.optional {
			pairs = append(pairs, pair)
		}
	}
	for i, m := range t.replayed {
		if slices.Contains(t.extra, i) {
			pairs = append(pairs, Pair{Event: string(m.kind), Subject: m.subject, Replayed: m.Entry, Differs: true})
		}
	}
	at := func(p Pair) time.Duration {
		if p.Real == nil {
			return p.Replayed.At + t.origin
		}
		return p.Real.At
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(at(a), at(b)) })
	return pairs
}

func (m *mark) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s logs %s %s", m.Node, m.kind, m.subject))
}

func (s *search) departure(t *trial) (string, *record.Line) {
	for _, i := range t.missing {
		if m := &s.marks[i]; m.at == t.departs {
			return fmt.Sprintf("at %s, where %s and the replay does not", s.h.Clock(m.at), m), m.Line
		}
	}
	for _, i := range t.extra {
		if m := &t.replayed[i]; m.at == t.departs {
			return fmt.Sprintf("at %s, where %s only in the replay", s.h.Clock(m.at), m), nil
		}
	}
	if t.mistimed < 0 {
		return "in how often nodes are marked down", nil
	}
	m := &s.marks[t.mistimed]
	return fmt.Sprintf("at %s, where the promotion of %s is up to %s off", s.h.Clock(m.at), m.subject, text.Seconds(t.drift)), m.Line
}

// expectations hold the run to its outcome, and to each turn that it shares with the logs, at the logs' time.
func (s *search) expectations(t *trial, result *record.Result) (expect scenarios.Expect) {
	expect.Failovers = scenarios.Exactly(int64(result.Failovers))
	if result.Master != "" {
		expect.Master = []string{result.Master}
	}
	const most = 12
	for i, m := range s.marks {
		if t.twins[i] < 0 || m.Event == nil || !m.turn && len(expect.Events) > 0 || len(expect.Events) == most {
			continue
		}
		at := m.at - t.origin
		event := scenarios.EventExpectation{
			Event: string(m.kind), Subject: m.subject,
			After: max(0, at-m.slack).Truncate(time.Second), Before: new((at + m.slack + time.Second).Truncate(time.Second)),
		}
		if !slices.ContainsFunc(expect.Events, func(e scenarios.EventExpectation) bool {
			return e.Event == event.Event && e.Subject == event.Subject && *e.Before > at
		}) {
			expect.Events = append(expect.Events, event)
		}
	}
	return expect
}

// Marshal writes the scenario as a file that says what it is. Clock writes a time of the logs.
func (r *Replay) Marshal(clock func(time.Duration) string) []byte {
	heading := "An incident, reproduced from its logs by sentsim postmortem.\n"
	if r.Verdict != Reproduced {
		heading = "The closest run to an incident that sentsim postmortem found. It is NOT the same.\nIt departs " + r.Departure + ".\n"
	}
	heading += "Time 0 is " + clock(r.Origin) + " in the logs.\n"
	for _, f := range r.Faults {
		if f.Others != nil {
			heading += "In place of \"" + f.Text + "\", these fit too: " + strings.Join(f.Others, "; ") + ".\n"
		}
	}
	for _, assumed := range r.Assumes {
		heading += "No line shows it, but the run needs it: " + assumed + ".\n"
	}
	return r.Scenario.Marshal(map[string]string{"": heading})
}
