package check

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// The nodes of the default cluster.
const (
	m1 = iota
	r1
	r2
	s1
	s2
	s3
)

const mymaster = "mymaster"

func addr(node int) sentinel.Addr { return sentinel.Addr{Host: string(rune('a' + node)), Port: 6379} }
func id(node int) sentinel.ID     { return sentinel.ID{byte(node + 1)} }

func resolve(t testing.TB, text string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("test", []byte("duration: 60s\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// puppet is a sentinel that believes whatever a test says.
type puppet struct {
	id    sentinel.ID
	epoch int64
	group sentinel.GroupView
}

func (p *puppet) ID() sentinel.ID                                          { return p.id }
func (p *puppet) CurrentEpoch() int64                                      { return p.epoch }
func (p *puppet) GroupOver(string, *sentinel.GroupView) sentinel.GroupView { return p.group }
func (p *puppet) View() sentinel.View {
	return sentinel.View{Periods: sentinel.DefaultPeriods(), Groups: []sentinel.GroupView{p.group}}
}

// names puts each node at its own address.
type names struct{ failing string }

func (*names) Owner(addr sentinel.Addr) int { return int(addr.Host[0] - 'a') }
func (n *names) Resolves(host string) bool  { return host != n.failing }

// stage plays a run to a Checker.
type stage struct {
	*Checker
	puppets [s3 + 1]*puppet
	wall    sentinel.Millis
	dns     *names
}

func newStage(t *testing.T) *stage {
	dns := &names{}
	s := &stage{dns: dns, Checker: New(resolve(t, ""), dns), wall: 1e12}
	for node := s1; node <= s3; node++ {
		s.start(node, 0, 0, true)
	}
	return s
}

func (s *stage) start(node int, epoch, voteEpoch int64, lastSaved bool) {
	p := &puppet{id: id(node), epoch: epoch, group: sentinel.GroupView{Name: mymaster, Announced: addr(m1), VoteEpoch: voteEpoch}}
	p.group.GroupOptions = sentinel.DefaultGroupOptions(2)
	for peer := s1; peer <= s3; peer++ {
		if peer != node {
			p.group.Peers = append(p.group.Peers, sentinel.InstanceView{Instance: sentinel.Instance{Addr: addr(peer), ID: id(peer)}})
		}
	}
	for _, replica := range []int{r1, r2} {
		p.group.Replicas = append(p.group.Replicas, sentinel.InstanceView{
			Instance: sentinel.Instance{Addr: addr(replica)}, RunID: id(replica), Priority: 100, LastValidReply: s.wall, LastInfo: s.wall,
		})
	}
	s.Stopped(node, 0)
	s.puppets[node] = p
	s.Started(node, 0, &sentinel.Config{Groups: []sentinel.GroupConfig{{Name: mymaster, VoteEpoch: voteEpoch}}}, lastSaved, p)
}

func (s *stage) log(node int, kind sentinel.EventKind, subject sentinel.Instance, epoch int64) {
	s.Event(node, time.Second, &sentinel.Event{
		Kind: kind, At: s.wall, Group: mymaster, Master: addr(m1), Subject: subject, Epoch: epoch, Why: &sentinel.Reason{},
	})
}

var master = sentinel.Instance{Role: sentinel.Master, Addr: addr(m1)}

func (s *stage) odown(node int) {
	s.puppets[node].group.Master.SDown, s.puppets[node].group.ODown = true, true
	s.log(node, sentinel.ODown, master, 0)
}

func (s *stage) vote(voter, candidate int, epoch int64) {
	p := s.puppets[voter]
	p.epoch, p.group.Vote, p.group.VoteEpoch = max(p.epoch, epoch), id(candidate), epoch
	s.log(voter, sentinel.VoteForLeader, sentinel.Instance{ID: id(candidate)}, epoch)
	s.hear(candidate, voter, epoch)
}

func (s *stage) hear(candidate, voter int, epoch int64) {
	peers := s.puppets[candidate].group.Peers
	if i := slices.IndexFunc(peers, func(r sentinel.InstanceView) bool { return r.ID == id(voter) }); i >= 0 {
		peers[i].Vote, peers[i].VoteEpoch = id(candidate), epoch
	}
}

func (s *stage) stand(node int, epoch int64) {
	s.odown(node)
	s.puppets[node].epoch, s.puppets[node].group.AttemptEpoch = epoch, epoch
	s.log(node, sentinel.TryFailover, master, epoch)
	s.vote(node, node, epoch)
}

func (s *stage) elect(node, voter int, epoch int64) {
	s.stand(node, epoch)
	s.vote(voter, node, epoch)
	s.log(node, sentinel.ElectedLeader, master, epoch)
}

func (s *stage) announce(node int, kind sentinel.EventKind, to int, epoch int64) {
	p := s.puppets[node]
	p.epoch, p.group.Announced, p.group.ConfigEpoch = max(p.epoch, epoch), addr(to), epoch
	s.log(node, kind, sentinel.Instance{Addr: addr(to)}, epoch)
}

func (s *stage) choose(replica int, change func(first, second *sentinel.InstanceView)) {
	replicas := s.puppets[s1].group.Replicas
	change(&replicas[0], &replicas[1])
	s.log(s1, sentinel.SelectedReplica, sentinel.Instance{Addr: addr(replica)}, 0)
}

func (s *stage) broken() string {
	var names []string
	for _, failure := range s.Finish(time.Minute, nil) {
		names = append(names, failure.Check)
	}
	for _, exempt := range s.Exemptions {
		names = append(names, "("+exempt.Invariant+")")
	}
	return strings.Join(names, " ")
}

// An invariant in brackets is broken, but exempt.
var stories = []struct {
	name, broken string
	play         func(s *stage)
}{
	{"a plain failover", "", func(s *stage) {
		s.elect(s1, s2, 1)
		s.choose(r1, func(_, _ *sentinel.InstanceView) {})
		s.announce(s1, sentinel.PromotedReplica, r1, 1)
		s.announce(s2, sentinel.SwitchMaster, r1, 1)
		s.announce(s1, sentinel.SwitchMaster, r1, 1)
	}},
	{"two votes in an epoch", "I1", func(s *stage) { s.vote(s3, s1, 1); s.vote(s3, s2, 1) }},
	{"a vote forgotten in a restart", "I1", func(s *stage) { s.vote(s3, s1, 1); s.start(s3, 1, 0, true) }},
	{"a vote forgotten with the config file", "(I1)", func(s *stage) { s.vote(s3, s1, 1); s.start(s3, 0, 0, false); s.vote(s3, s2, 1) }},
	{"a vote that could not be saved", "(I1)", func(s *stage) { s.vote(s3, s1, 1); s.Saved(s3, 0, false); s.start(s3, 0, 0, true) }},
	{"an epoch that falls", "I2", func(s *stage) { s.vote(s3, s1, 2); s.puppets[s3].epoch = 1 }},
	{"an epoch forgotten in a restart", "I2", func(s *stage) { s.vote(s3, s1, 2); s.Saved(s3, 0, true); s.start(s3, 0, 2, true) }},
	{"an epoch that was never due to be saved", "", func(s *stage) {
		s.puppets[s3].epoch = 1
		s.log(s3, sentinel.NewEpoch, master, 1)
		s.start(s3, 0, 0, true)
	}},
	{"a leader with only its own vote", "I3", func(s *stage) { s.stand(s1, 1); s.log(s1, sentinel.ElectedLeader, master, 1) }},
	{"a leader with a vote that nobody gave", "I3", func(s *stage) {
		s.stand(s1, 1)
		s.hear(s1, s2, 1)
		s.log(s1, sentinel.ElectedLeader, master, 1)
	}},
	{"a majority below the quorum", "I3", func(s *stage) { s.puppets[s1].group.Quorum = 3; s.elect(s1, s2, 1) }},
	{"two leaders", "I1 I4", func(s *stage) { s.elect(s1, s3, 1); s.elect(s2, s3, 1) }},
	{"two leaders through a voter that lost its disk", "(I1) (I4)", func(s *stage) { s.elect(s1, s3, 1); s.start(s3, 0, 0, false); s.elect(s2, s3, 1) }},
	{"two leaders that know different voters", "(I4)", func(s *stage) {
		s.elect(s1, s3, 1)
		s.puppets[s2].group.Peers, s.puppets[s2].group.Quorum = nil, 1
		s.stand(s2, 1)
		s.log(s2, sentinel.ElectedLeader, master, 1)
	}},
	{"two leaders, in an epoch after the one in which a vote was lost", "I1 I4 (I1)", func(s *stage) {
		s.vote(s3, s1, 1)
		s.start(s3, 0, 0, false)
		s.elect(s1, s3, 2)
		s.elect(s2, s3, 2)
	}},
	{"two leaders after SENTINEL MONITOR of another group, and an announce-ip", "I1 I4", func(s *stage) {
		s.Command(s1, []string{"SENTINEL", "MONITOR", "other", "x", "6379", "2"})
		s.Command(s1, []string{"SENTINEL", "CONFIG", "SET", "announce-ip", "x"})
		s.elect(s1, s3, 1)
		s.elect(s2, s3, 1)
	}},
	{"a vote counted twice, through an address that leads to another sentinel", "(I3)", func(s *stage) {
		s.puppets[s1].group.Quorum, s.puppets[s1].group.Peers[1].Addr = 3, addr(s2)
		s.hear(s1, s3, 1)
		s.elect(s1, s2, 1)
	}},
	{"a replica dropped in a switch", "I12", func(s *stage) {
		s.announce(s2, sentinel.SwitchMaster, r1, 1)
		s.puppets[s2].group.Replicas = s.puppets[s2].group.Replicas[:1]
		s.Saved(s2, 0, true)
	}},
	{"a peer forgotten in a restart", "I12", func(s *stage) { s.puppets[s1].group.Peers[0].Addr.Port++; s.start(s1, 0, 0, true) }},
	{"a peer forgotten with the config file", "(I12)", func(s *stage) { s.puppets[s1].group.Peers[0].Addr.Port++; s.start(s1, 0, 0, false) }},
	{"two masters under one config epoch", "I5", func(s *stage) {
		s.elect(s1, s2, 1)
		s.announce(s1, sentinel.PromotedReplica, r1, 1)
		s.announce(s2, sentinel.SwitchMaster, r2, 1)
	}},
	{"an older config", "I6", func(s *stage) {
		s.announce(s2, sentinel.SwitchMaster, r1, 2)
		s.announce(s2, sentinel.SwitchMaster, r2, 1)
	}},
	{"a promotion after a switch to a newer config", "I6", func(s *stage) {
		s.elect(s1, s2, 1)
		s.announce(s1, sentinel.SwitchMaster, r2, 2)
		s.announce(s1, sentinel.PromotedReplica, r1, 1)
	}},
	{"a promotion after a switch to a name that did not resolve", "", func(s *stage) {
		s.dns.failing = addr(r2).Host
		s.elect(s1, s2, 1)
		s.announce(s1, sentinel.SwitchMaster, r2, 2)
		s.announce(s1, sentinel.PromotedReplica, r1, 1)
	}},
	{"another master without a new epoch", "I6", func(s *stage) { s.announce(s2, sentinel.SwitchMaster, r1, 0) }},
	{"a leader reset after its promotion", "(I6) (I5)", func(s *stage) {
		s.elect(s1, s2, 1)
		s.announce(s1, sentinel.PromotedReplica, r1, 1)
		s.announce(s1, sentinel.ResetMaster, m1, 1)
	}},
	{"ODOWN without SDOWN", "I7", func(s *stage) { s.log(s1, sentinel.ODown, master, 0) }},
	{"ODOWN that outlasts SDOWN", "I7", func(s *stage) {
		s.odown(s1)
		s.log(s1, sentinel.SDownOver, master, 0)
		s.log(s1, sentinel.SDown, master, 0)
	}},
	{"an attempt without ODOWN", "I7", func(s *stage) { s.log(s1, sentinel.TryFailover, master, 0) }},
	{"an attempt said to be forced, with no command", "I7", func(s *stage) { s.force(s1) }},
	{"a forced failover in TILT", "", func(s *stage) {
		s.ClockGap(s1, s.wall, -1)
		s.Command(s1, []string{"sentinel", "FAILOVER", mymaster})
		s.force(s1)
	}},
	{"SDOWN in TILT", "I8", func(s *stage) { s.ClockGap(s1, s.wall, 2001); s.wall += 29_999; s.log(s1, sentinel.SDown, master, 0) }},
	{"SDOWN after TILT", "", func(s *stage) { s.ClockGap(s1, s.wall, 2001); s.wall += 30_000; s.log(s1, sentinel.SDown, master, 0) }},
	{"SDOWN after a gap too short for TILT", "", func(s *stage) { s.ClockGap(s1, s.wall, 2000); s.log(s1, sentinel.SDown, master, 0) }},
	{"an order in TILT", "I8", func(s *stage) { s.ClockGap(s1, s.wall, -1); s.Ordered(s1, 0) }},
	{"an answer of down in TILT", "I8", func(s *stage) { s.ClockGap(s1, s.wall, -1); s.Answered(s1, 0, &sentinel.Answer{Down: true}) }},
	{"priority 0", "I9", func(s *stage) { s.choose(r1, func(first, _ *sentinel.InstanceView) { first.Priority = 0 }) }},
	{"a stale replica", "I9", func(s *stage) { s.choose(r1, func(first, _ *sentinel.InstanceView) { first.LastInfo -= 30_001 }) }},
	{"the lower offset", "I9", func(s *stage) { s.choose(r1, func(_, second *sentinel.InstanceView) { second.Offset = 1 }) }},
	{"the larger run id", "I9", func(s *stage) { s.choose(r2, func(_, _ *sentinel.InstanceView) {}) }},
	{"priority before offset", "", func(s *stage) {
		s.choose(r2, func(first, second *sentinel.InstanceView) { first.Offset, second.Priority = 9, 1 })
	}},
	{"an early retry", "I10", func(s *stage) { s.stand(s1, 1); s.wall += 359_999; s.stand(s1, 2) }},
	{"a retry in time", "", func(s *stage) { s.stand(s1, 1); s.wall += 360_000; s.stand(s1, 2) }},
	{"an attempt just after a vote for another", "I10", func(s *stage) { s.vote(s1, s2, 1); s.stand(s1, 2) }},
	{"an attempt just after a switch", "", func(s *stage) { s.vote(s1, s2, 1); s.announce(s1, sentinel.SwitchMaster, r1, 1); s.stand(s1, 2) }},
	{"different data at one offset", "I11", func(s *stage) {
		s.Holds(m1, 0, Holding{id(0), 5, 1})
		s.Holds(r1, 0, Holding{id(0), 5, 2})
	}},
	{"a replica that took writes", "(I11)", func(s *stage) {
		s.ReplicaWrote(r2)
		s.Holds(m1, 0, Holding{id(0), 5, 1})
		s.Holds(r1, 0, Holding{id(0), 5, 2})
	}},
}

func (s *stage) force(node int) {
	s.Event(node, 0, &sentinel.Event{Kind: sentinel.TryFailover, At: s.wall, Group: mymaster, Why: &sentinel.Reason{Forced: true}})
}

func TestInvariantsAndTheirPreconditions(t *testing.T) {
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			s := newStage(t)
			story.play(s)
			if got := s.broken(); got != story.broken {
				t.Errorf("broken: %q, want %q", got, story.broken)
			}
			if s.Reset(); s.broken() != "" {
				t.Error("a failure outlived Reset")
			}
		})
	}
}

func TestAViolationSaysWhenAndWho(t *testing.T) {
	s := newStage(t)
	s.elect(s1, s3, 1)
	s.elect(s2, s3, 1)
	got := s.Finish(time.Minute, nil)[1]
	if got.Seen != "s2 and s1 both won epoch 1" || got.At != time.Second || got.Group != mymaster || !slices.Equal(got.Nodes, []string{"s2", "s1"}) {
		t.Errorf("got %+v", got)
	}
}
