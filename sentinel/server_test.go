package sentinel_test

import (
	"cmp"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
)

// server is a fake data node or peer, which says what the script has told it to.
type server struct {
	stage  *stage
	name   string
	state  string // up; crashed, which refuses connections; or silent, which answers once it is up again
	status sentinel.Status

	runID     string
	follows   string // empty on a master
	link      string // up, or the seconds that it is down for; empty: it is up while the master is
	priority  int
	offset    int64
	hidden    bool
	deaf      bool // to role changes
	noHellos  bool // on subscriptions
	ancient   bool // it has no FAILOVER command
	downSince sentinel.Millis

	saysDown  bool
	votesFor  string // asker, nobody or a sentinel
	voteEpoch int64  // 0: that of the request
}

func (s *stage) server(name string) *server {
	for _, known := range s.servers {
		if known.name == name {
			return known
		}
	}
	made := &server{stage: s, name: name, state: "up", runID: name, priority: 100, offset: 1000, votesFor: "asker"}
	s.servers = append(s.servers, made)
	return made
}

func (v *server) answer(from *socket, request sentinel.Request) sentinel.Reply {
	reply := sentinel.Reply{Status: v.status}
	if v.status == sentinel.Busy || v.status == sentinel.Failed {
		return reply
	}
	if request.Kind != sentinel.Ping {
		reply.Status = sentinel.OK
	}
	switch request.Kind {
	case sentinel.GetInfo:
		reply.Info = v.info()
	case sentinel.Subscribe:
		from.subscribed = true
	case sentinel.Publish:
		v.publish(request.Hello)
	case sentinel.AskPeer:
		reply.Answer = v.vote(request.Args.Ask)
	case sentinel.ChangeRole:
		v.follow(request.Args.Target.Host)
	case sentinel.HandOver:
		v.stage.server(request.Args.Target.Host).follow("")
		v.follow(request.Args.Target.Host)
	default:
	}
	return reply
}

func (v *server) follow(master string) {
	if !v.deaf {
		v.follows = master
	}
}

func (v *server) publish(hello *sentinel.Hello) {
	for _, c := range v.stage.sockets {
		if c.server == v && c.subscribed && !c.closed && !v.noHellos {
			c.conn.Hello(v.stage.now(), hello)
		}
	}
}

func (v *server) info() *sentinel.Info {
	s := v.stage
	info := &sentinel.Info{RunID: id(v.runID), Role: sentinel.Master, CanHandOver: !v.ancient}
	for _, other := range s.servers {
		if other.follows == v.name && other.state == "up" {
			info.Replicas = append(info.Replicas, sentinel.Addr{Host: other.name, Port: dataPort})
		}
	}
	if v.follows == "" {
		return info
	}
	info.Role, info.Master = sentinel.Replica, sentinel.Addr{Host: v.follows, Port: dataPort}
	info.Priority, info.Offset, info.Announced = v.priority, v.offset, !v.hidden
	master := s.server(strings.Split(v.follows, ".")[0])
	switch {
	case v.link != "" && v.link != "up":
		info.LinkDownSeconds = s.number(v.link)
	case v.link == "" && master.state == "crashed":
		info.LinkDownSeconds = int64(s.elapsed-master.downSince) / 1000
	default:
		info.LinkUp = true
	}
	return info
}

func (v *server) vote(ask sentinel.Ask) *sentinel.Answer {
	answer := &sentinel.Answer{Down: v.saysDown}
	if ask.Candidate.IsZero() || v.votesFor == "nobody" {
		return answer
	}
	answer.Vote, answer.VoteEpoch = ask.Candidate, cmp.Or(v.voteEpoch, ask.Epoch)
	if v.votesFor != "asker" {
		answer.Vote = id(v.votesFor)
	}
	return answer
}
