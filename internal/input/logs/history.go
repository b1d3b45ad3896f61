package logs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/input/realrun"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// ErrTooLong is for an incident that is longer than a scenario can be.
var ErrTooLong = errors.New("the incident's lines span more than 30 days, so a date may be wrong: choose a part with --from and --until")

// History makes the History of an incident. It may add to the Warnings.
func (l *Logs) History(in Incident) (*record.History, error) {
	r := newRoster(l.excerpts(in), len(l.groups) < 2)
	clocks := r.setClocks()
	r.meetDataPeers()
	r.addUnnamed()
	r.giveNames()
	r.describeLogs()
	group := cmp.Or(in.Group, scenarios.DefaultGroup)
	if scenarios.CheckName(group) != nil {
		group = scenarios.DefaultGroup
	}
	h := &record.History{Result: &record.Result{Scenario: group, Server: r.version()}, Logs: &record.Logs{NoYear: l.NoYear, Untimed: l.Untimed}}
	zero := r.span(h)
	if h.Duration > scenarios.MaxDuration {
		return nil, ErrTooLong
	}
	for _, x := range r.excerpts {
		w := journalWriter{roster: r, excerpt: x, clocks: clocks, zero: zero, group: group}
		h.Journal = append(h.Journal, w.entries()...)
	}
	sortCausesFirst(h.Journal)
	h.Directory = r.directory()
	for _, m := range r.members {
		h.Logs.Nodes = append(h.Logs.Nodes, m.LoggedNode)
	}
	var err error
	if h.Plan, err = r.scenario(h, group).Resolve(); err != nil {
		return nil, fmt.Errorf("the logs name more than one group can hold: %w", err)
	}
	return realrun.FromLogs(h)
}

// sortCausesFirst orders entries by time. Within a millisecond a leader goes first, and a data node last.
func sortCausesFirst(journal []record.Entry) {
	type moment struct {
		at   time.Duration
		node string
	}
	rank := map[moment]int{}
	for _, entry := range journal {
		switch at := (moment{entry.At, entry.Node}); {
		case entry.Role != sentinel.Peer:
			rank[at] = 1
		case entry.Event != nil && (entry.Event.Kind == sentinel.TryFailover || entry.Event.Kind == sentinel.PromotedReplica):
			rank[at] = -1
		}
	}
	slices.SortStableFunc(journal, func(a, b record.Entry) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return rank[moment{a.At, a.Node}] - rank[moment{b.At, b.Node}]
	})
}

// Assume puts settings of the sentinels that were inferred or configured into a History from logs.
func Assume(h *record.History, settings scenarios.Settings) error {
	s := h.Plan.Scenario.Clone()
	s.Sentinel = scenarios.Settings{}
	maps.Copy(s.Sentinel, settings)
	for name, value := range h.Plan.Scenario.Sentinel {
		s.Sentinel[name] = cmp.Or(settings[name], value)
	}
	plan, err := s.Resolve()
	if err != nil {
		return err
	}
	h.Plan, h.Logs.Known = plan, slices.Sorted(maps.Keys(s.Sentinel))
	h.Summarize()
	return nil
}

// meetDataPeers makes members of those that only a data node's log names.
func (r *roster) meetDataPeers() {
	for _, x := range r.excerpts {
		for i := 0; !x.sentinel && i < len(x.lines); i++ {
			if own := &x.lines[i]; own.kind == follows || own.kind == record.BecameReplica {
				r.dataNode(own.addr)
			}
		}
	}
}

// addUnnamed adds the sentinels that an +odown counts, and no line names. A plan needs one at least.
func (r *roster) addUnnamed() {
	missing := 1
	for _, x := range r.excerpts {
		for i := range x.lines {
			missing = max(missing, min(x.lines[i].agreeing, scenarios.MaxSentinels))
		}
	}
	for _, m := range r.members {
		if m.sentinel {
			missing--
		}
	}
	for range missing {
		r.add(true)
	}
}

const unknownVersion = "an unknown version"

// version is that of the sentinels, or else of a data node.
func (r *roster) version() (version string) {
	for _, x := range r.excerpts {
		if x.version != "" && (version == "" || x.sentinel) {
			version = x.version
		}
	}
	for _, x := range r.excerpts {
		// Only a line's own head counts: the wrappers of syslog have no year either.
		old := slices.ContainsFunc(x.lines, func(own line) bool { return own.part.yearless && !own.part.bare && !own.context })
		if old && (version == "" || x.sentinel && nearestVersion(version) != sentinel.Redis62) {
			version = record.YearlessServer
		}
	}
	return cmp.Or(version, unknownVersion)
}

// span sets when the History begins and ends, and when each log does. It gives time 0.
func (r *roster) span(h *record.History) (zero millis) {
	first, last, began, worst := unbounded, -unbounded, unbounded, sign(0)
	for _, x := range r.excerpts {
		for i := range x.lines {
			own := &x.lines[i]
			if own.context {
				continue
			}
			if first = min(first, own.common); own.kind != "" {
				last = max(last, own.common)
			}
			if s := min(signOf(&own.message), otherDown); s > worst || s == worst && own.common < began {
				began, worst = own.common, s
			}
		}
	}
	if zero = (min(first, began-5*second) - 1) / second * second; h.Logs.Untimed {
		zero = min(0, first-untimedGap)
	}
	last = max(last, began)
	h.Logs.Zero, h.Logs.Began, h.Duration = zero.time(), (began - zero).duration(), (last - zero).duration()
	for _, x := range r.excerpts {
		inRun := func(at millis) time.Duration {
			return min(max(0, (at-zero).duration()-x.member.ClockOffset), h.Duration)
		}
		x.member.From, x.member.To = inRun(x.parts[0].first), inRun(x.end().last)
		x.lines = slices.DeleteFunc(x.lines, func(own line) bool { return own.common > last && !own.context })
	}
	return zero
}

func (r *roster) directory() *record.Directory {
	d := &record.Directory{Addrs: map[sentinel.Addr]string{}, IDs: map[sentinel.ID][]string{}}
	for _, byAddr := range []map[sentinel.Addr]*member{r.peers, r.data} {
		for addr, m := range byAddr {
			d.Addrs[addr] = m.Name
		}
	}
	for id, m := range r.ids {
		d.IDs[id] = []string{m.Name}
	}
	return d
}

// scenario has the nodes, and the settings that the logs state.
func (r *roster) scenario(h *record.History, group string) *scenarios.Scenario {
	s := &scenarios.Scenario{
		Name: group, Duration: max(h.Duration, time.Millisecond), Version: nearestVersion(h.Server).String(),
		Sentinel: scenarios.Settings{}, Nodes: map[string]scenarios.Settings{}, Hosts: r.hosts(),
		Cluster: scenarios.Cluster{Master: r.master.Name, Replicas: scenarios.Named(), Sentinels: scenarios.Named()},
	}
	for _, m := range r.members {
		if m.sentinel {
			s.Cluster.Sentinels.Names = append(s.Cluster.Sentinels.Names, m.Name)
		} else if m != r.master {
			s.Cluster.Replicas.Names = append(s.Cluster.Replicas.Names, m.Name)
		}
		if m.excerpt != nil && m.excerpt.quorum > 0 && m.excerpt.quorum <= scenarios.MaxSentinels {
			s.Sentinel["quorum"], h.Logs.Known = strconv.Itoa(m.excerpt.quorum), []string{"quorum"}
		}
	}
	for _, pair := range r.clones {
		for _, m := range pair {
			s.Nodes[m.Name] = scenarios.Settings{"myid": "copied-from-" + pair[0].Name}
		}
	}
	if group != scenarios.DefaultGroup {
		s.Groups, s.Cluster.Master = []scenarios.Group{{Name: group, Master: r.master.Name, Replicas: s.Cluster.Replicas}}, ""
		s.Cluster.Replicas = nil
	}
	h.Duration = s.Duration
	return s
}

// nearestVersion is the version that the model has which is most like a server's.
func nearestVersion(server string) sentinel.Version {
	product, number, _ := strings.Cut(server, "-")
	switch major, _ := strconv.Atoi(strings.Split(number, ".")[0]); {
	case product == "valkey":
		return sentinel.Valkey
	case major == 7:
		return sentinel.Redis7
	case major > 0 && major < 7, server == record.YearlessServer:
		return sentinel.Redis62
	}
	return sentinel.Redis8
}

// hosts puts the nodes together that have one address, unless all have: that is a test on one machine, or a mask.
func (r *roster) hosts() (hosts []scenarios.Place) {
	byHost := map[string][]string{}
	for _, m := range r.members {
		if ip, _ := netip.ParseAddr(m.Addr.Host); m.Addr.Host != "" && !ip.IsLoopback() && !isMasked(m.Addr.Host) && !m.Guessed {
			byHost[m.Addr.Host] = append(byHost[m.Addr.Host], m.Name)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		if len(byHost[host]) > 1 && len(byHost) > 1 {
			hosts = append(hosts, scenarios.Place{Name: "host" + strconv.Itoa(len(hosts)+1), Members: byHost[host]})
		}
	}
	return hosts
}
