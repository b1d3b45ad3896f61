package sentinel_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// perform runs one line of a script.
func (s *stage) perform(words []string) {
	s.logged = nil
	switch verb, args := words[0], words[1:]; verb {
	case "start":
		s.start(args)
	case "restart":
		s.boot()
	case "run": // run 5s
		for end := s.elapsed + s.duration(args[0]); s.elapsed < end; {
			s.tick()
		}
	case "until":
		s.until(sentinel.EventKind(args[0]))
	case "quietly": // quietly run 5s
		s.quiet = true
		s.perform(args)
		s.quiet = false
	case "pause": // time passes with no tick
		s.elapsed += s.duration(args[0])
	case "clock": // the wall clock steps
		s.skew += s.duration(args[0])
	case "show": // show dial greet ping info hello ask save lookup [to SERVER...]
		topics, servers, _ := strings.Cut(strings.Join(args, " "), " to ")
		s.topics, s.watched = strings.Fields(topics), strings.Fields(servers)
	case "set": // set r1,r2 priority=0
		for name := range strings.SplitSeq(args[0], ",") {
			s.server(name).set(args[1:])
		}
	case "dns": // dns NAME [SERVER]
		delete(s.dns, args[0])
		if len(args) > 1 {
			s.dns[args[0]] = args[1]
		}
	case "disk":
		s.diskFull = args[0] == "full"
	case "saved":
		s.printSaved()
	case "hello":
		s.hello(args[0], args[1:])
	default:
		s.command(words)
	}
	s.settle()
}

func (s *stage) check(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) duration(word string) sentinel.Millis {
	d, err := time.ParseDuration(word)
	s.check(err)
	return sentinel.Millis(d.Milliseconds())
}

func (s *stage) number(word string) int64 {
	n, err := strconv.ParseInt(word, 10, 64)
	s.check(err)
	return n
}

// assign reads words such as quorum=2 into the variables that they name. A word alone is true.
func (s *stage) assign(words []string, variables map[string]any) {
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		switch variable := variables[name].(type) {
		case *string:
			*variable = value
		case *bool:
			*variable = value != "no"
		case *int:
			*variable = int(s.number(value))
		case *int64:
			*variable = s.number(value)
		case *sentinel.Millis:
			*variable = s.duration(value)
		default:
			s.t.Fatalf("unknown setting %q", word)
		}
	}
}

// start begins a new scene. Unless the words say otherwise, s1 watches group g, with master m1,
// replicas r1 and r2 and peers s2 and s3, all of which its config file lists.
func (s *stage) start(words []string) {
	s.scene = scene{dns: map[string]string{"m1.example": "m1", "r1.example": "r1"}}
	s.disk = sentinel.Config{ID: id("s1"), Options: sentinel.DefaultOptions()}
	options := sentinel.GroupOptions{Quorum: 2, DownAfter: 3000, FailoverTimeout: 20_000, ParallelSyncs: 1}
	replicas, peers, groups, master, version, cold := 2, 2, "g", "m1", "redis-8", false
	s.assign(words, map[string]any{
		"replicas": &replicas, "peers": &peers, "groups": &groups, "master": &master, "version": &version, "cold": &cold,
		"quorum": &options.Quorum, "down-after": &options.DownAfter, "failover-timeout": &options.FailoverTimeout,
		"parallel-syncs": &options.ParallelSyncs, "reboot-down-after": &options.RebootDownAfter,
		"notification-script": &options.NotificationScript, "reconfig-script": &options.ReconfigScript,
		"requirepass": &s.disk.RequirePass, "deny-scripts": &s.disk.DenyScriptsReconfig,
		"resolve-hostnames": &s.disk.ResolveHostnames, "announce-hostnames": &s.disk.AnnounceHostnames,
	})
	s.disk.Version = sentinel.Versions[slices.IndexFunc(sentinel.Versions, func(v sentinel.Version) bool { return v.String() == version })]
	for i, name := range strings.Split(groups, ",") {
		group := sentinel.GroupConfig{Name: name, Master: sentinel.Addr{Host: master, Port: dataPort}, GroupOptions: options}
		if i > 0 { // further groups have a master of their own, and no replica
			group.Master.Host, replicas = fmt.Sprint("m", i+1), 0
		}
		for r := range replicas {
			group.Replicas = append(group.Replicas, sentinel.Addr{Host: fmt.Sprint("r", r+1), Port: dataPort})
			s.server(group.Replicas[r].Host).follows = "m1"
		}
		for p := range peers {
			peer := fmt.Sprint("s", p+2)
			group.Peers = append(group.Peers, sentinel.Instance{Role: sentinel.Peer, Addr: sentinel.Addr{Host: peer, Port: sentinelPort}, ID: id(peer)})
		}
		if cold {
			s.disk.ID, group.Replicas, group.Peers = sentinel.ID{}, nil, nil
		}
		s.disk.Groups = append(s.disk.Groups, group)
	}
	s.quiet = !cold
	s.boot()
	s.quiet = false
}

func (s *stage) boot() {
	config := s.disk.Clone()
	s.sockets = nil
	s.sentinel = sentinel.New(&config, s, s.now())
	if s.thorough {
		s.sentinel.VisitEverything()
	}
}

func (s *stage) tick() {
	s.elapsed += tickEvery
	if s.sentinel != nil {
		s.sentinel.Tick(s.now())
		s.settle()
	}
}

func (s *stage) until(kind sentinel.EventKind) {
	for end := s.elapsed + 600_000; !slices.Contains(s.logged, kind); s.tick() {
		if s.elapsed > end {
			s.t.Fatalf("no %s in 10 minutes, after:\n%s", kind, s.out.String())
		}
	}
}

func (v *server) set(words []string) {
	reply, before := "", v.state
	v.stage.assign(words, map[string]any{
		"state": &v.state, "reply": &reply, "run-id": &v.runID, "follows": &v.follows, "link": &v.link,
		"priority": &v.priority, "offset": &v.offset, "hidden": &v.hidden, "deaf": &v.deaf, "no-hellos": &v.noHellos,
		"ancient": &v.ancient, "says-down": &v.saysDown, "votes-for": &v.votesFor, "vote-epoch": &v.voteEpoch,
	})
	if reply != "" {
		v.status = sentinel.Status(slices.Index([]string{"PONG", "LOADING", "MASTERDOWN", "BUSY", "NOAUTH"}, reply))
	}
	if v.state != before {
		v.downSince = v.stage.elapsed
	}
}

// hello is one from a peer: straight to the sentinel, or via a data node.
func (s *stage) hello(from string, words []string) {
	hello := &sentinel.Hello{
		From: sentinel.Addr{Host: from, Port: sentinelPort}, ID: id(from), Group: "g", Master: sentinel.Addr{Host: "m1", Port: dataPort},
	}
	via := ""
	s.assign(words, map[string]any{
		"at": &hello.From.Host, "group": &hello.Group, "master": &hello.Master.Host,
		"epoch": &hello.CurrentEpoch, "config-epoch": &hello.ConfigEpoch, "via": &via,
	})
	if via == "" {
		s.sentinel.Command(s.now(), []string{"PUBLISH", sentinel.HelloChannel, hello.Text()})
	} else {
		s.server(via).publish(hello)
	}
}

// command sends an operator's command. Words after a | name the fields of a record to print.
func (s *stage) command(words []string) {
	var fields []string
	if i := slices.Index(words, "|"); i >= 0 {
		words, fields = words[:i], words[i+1:]
	}
	for i, word := range words {
		if name, ok := strings.CutPrefix(word, "id-"); ok {
			words[i] = id(name).String()
		}
		words[i] = strings.Trim(words[i], `"`)
	}
	reply := s.sentinel.Command(s.now(), words)
	switch {
	case strings.Contains(reply.Text, "\n"):
		for _, line := range reply.Lines() {
			s.print(true, "= %s", line)
		}
	case len(reply.Items) > 0 && reply.Items[0].Kind == sentinel.Array:
		for _, item := range reply.Items {
			s.print(true, "= %s", render(item, fields))
		}
	default:
		s.print(true, "= %s", render(reply, fields))
	}
}

func render(v sentinel.Value, fields []string) string {
	if v.Kind != sentinel.Array {
		if v.Kind == sentinel.Bulk && (v.Text == "" || strings.Contains(v.Text, "\n")) {
			return strconv.Quote(v.Text)
		}
		return map[sentinel.ValueKind]string{sentinel.Null: "nil", sentinel.Simple: "+", sentinel.Error: "-", sentinel.Integer: ":"}[v.Kind] + v.Text
	}
	var items []string
	for i, item := range v.Items {
		if fields == nil || slices.Contains(fields, v.Items[i&^1].Text) {
			items = append(items, render(item, nil))
		}
	}
	return "[" + strings.Join(items, " ") + "]"
}

func (s *stage) printSaved() {
	s.print(true, "myid %s, current-epoch %d", s.disk.ID, s.disk.CurrentEpoch)
	for _, g := range s.disk.Groups {
		var peers []string
		for _, peer := range g.Peers {
			peers = append(peers, fmt.Sprint(peer.ID, " at ", peer.Addr))
		}
		s.print(true, "%s at %s, quorum %d, config-epoch %d, leader-epoch %d, replicas %v, sentinels %v",
			g.Name, g.Master, g.Quorum, g.ConfigEpoch, g.VoteEpoch, g.Replicas, peers)
	}
}
