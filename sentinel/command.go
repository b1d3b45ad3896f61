package sentinel

import (
	"math"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// HelloChannel is where hellos are published.
const HelloChannel = "__sentinel__:hello"

const (
	anyNumber = math.MaxInt
	maxPort   = 65535
)

// command is a command or a subcommand of SENTINEL, with how many arguments it takes.
type command struct {
	least, most int
	run         func(s *Sentinel, args []string) Value
}

var commands = map[string]command{
	"ping":     {0, 1, (*Sentinel).pingCommand},
	"info":     {0, anyNumber, (*Sentinel).infoCommand},
	"role":     {0, 0, (*Sentinel).roleCommand},
	"publish":  {2, 2, (*Sentinel).publishCommand},
	"sentinel": {1, anyNumber, (*Sentinel).sentinelCommand},
}

var subcommands = map[string]command{
	"masters":                 {0, 0, (*Sentinel).mastersCommand},
	"master":                  {1, 1, onGroup((*group).masterCommand)},
	"replicas":                {1, 1, onGroup((*group).replicasCommand)},
	"slaves":                  {1, 1, onGroup((*group).replicasCommand)},
	"sentinels":               {1, 1, onGroup((*group).sentinelsCommand)},
	"get-master-addr-by-name": {1, 1, (*Sentinel).masterAddrCommand},
	"is-master-down-by-addr":  {4, 4, (*Sentinel).isMasterDownCommand},
	"ckquorum":                {1, 1, onGroup((*group).checkQuorumCommand)},
	"info-cache":              {0, anyNumber, (*Sentinel).infoCacheCommand},
	"failover":                {1, 2, onGroup((*group).failoverCommand)},
	"reset":                   {1, 1, (*Sentinel).resetCommand},
	"monitor":                 {4, 4, (*Sentinel).monitorCommand},
	"remove":                  {1, 1, onGroup((*group).removeCommand)},
	"set":                     {3, anyNumber, onGroup((*group).setCommand)},
	"config":                  {2, anyNumber, (*Sentinel).configCommand},
	"debug":                   {0, anyNumber, (*Sentinel).debugCommand},
	"simulate-failure":        {1, anyNumber, (*Sentinel).simulateFailureCommand},
	"myid":                    {0, 0, func(s *Sentinel, _ []string) Value { return bulk(s.id.String()) }},
	"flushconfig":             {0, 0, func(s *Sentinel, _ []string) Value { return s.saveAndReply() }},
	"pending-scripts":         {0, 0, func(*Sentinel, []string) Value { return array() }}, // the host has taken them all
}

// valkeyNames are Valkey's other names for subcommands and options.
var valkeyNames = map[string]string{
	"primaries":                        "masters",
	"primary":                          "master",
	"get-primary-addr-by-name":         "get-master-addr-by-name",
	"is-primary-down-by-addr":          "is-master-down-by-addr",
	"primary-reboot-down-after-period": "master-reboot-down-after-period",
}

// Command runs a command that was sent to the sentinel's own port, such as SENTINEL FAILOVER or INFO.
// Replies are Redis's, except that none holds a password and that mistakes of syntax are reported in
// the newest version's words.
func (s *Sentinel) Command(now Millis, words []string) Value {
	s.now = now
	if len(words) == 0 {
		words = []string{""}
	}
	name := strings.ToLower(words[0])
	c, known := commands[name]
	if !known {
		return refusal("ERR unknown command '%s'", words[0])
	}
	return c.call(s, name, words[1:])
}

func (s *Sentinel) sentinelCommand(words []string) Value {
	name := s.spell(words[0])
	c, known := subcommands[name]
	if !known || name == "debug" && s.options.Version == Redis62 {
		return refusal("ERR unknown subcommand '%s'. Try SENTINEL HELP.", words[0])
	}
	if name == "failover" && s.options.Version != Valkey {
		c.most = 1
	}
	return c.call(s, "sentinel|"+strings.ToLower(words[0]), words[1:])
}

func (c command) call(s *Sentinel, name string, args []string) Value {
	if len(args) < c.least || len(args) > c.most {
		return refusal("ERR wrong number of arguments for '%s' command", name)
	}
	return c.run(s, args)
}

// spell gives Redis's name for a subcommand or option, in lower case.
func (s *Sentinel) spell(word string) string {
	word = strings.ToLower(word)
	if name, ok := valkeyNames[word]; ok && s.options.Version == Valkey {
		return name
	}
	return word
}

// onGroup makes a subcommand whose first argument names a group.
func onGroup(run func(g *group, args []string) Value) func(*Sentinel, []string) Value {
	return func(s *Sentinel, args []string) Value {
		g := s.groupNamed(args[0])
		if g == nil {
			return refusal("ERR No such master with that name")
		}
		return run(g, args[1:])
	}
}

// saveAndReply ends a command that has changed settings, on which any instance's next visit may depend.
func (s *Sentinel) saveAndReply() Value {
	s.changed()
	if !s.save() && s.options.Version != Redis62 {
		return refusal("ERR Failed to save config file. Check server logs.")
	}
	return replyOK
}

func (s *Sentinel) pingCommand(args []string) Value {
	if len(args) == 1 {
		return bulk(args[0])
	}
	return Value{Kind: Simple, Text: "PONG"}
}

func (s *Sentinel) publishCommand(args []string) Value {
	if args[0] != HelloChannel {
		return refusal("ERR Only HELLO messages are accepted by Sentinel instances.")
	}
	if hello := ParseHello(args[1]); hello != nil {
		s.Hello(s.now, hello)
	}
	return integer(1)
}

// ParseHello reads a hello as it is published. It returns nil if the text is malformed.
func ParseHello(text string) *Hello {
	fields := strings.Split(text, ",")
	if len(fields) != 8 {
		return nil
	}
	fromPort, ok1 := parsePort(fields[1])
	id, ok2 := ParseID(fields[2])
	epoch, ok3 := parseInteger(fields[3])
	masterPort, ok4 := parsePort(fields[6])
	configEpoch, ok5 := parseInteger(fields[7])
	if !ok1 || !ok2 || id.IsZero() || !ok3 || !ok4 || !ok5 {
		return nil
	}
	return &Hello{
		From: Addr{fields[0], fromPort}, ID: id, CurrentEpoch: epoch,
		Group: fields[4], Master: Addr{fields[5], masterPort}, ConfigEpoch: configEpoch,
	}
}

// Text is the hello as it is published.
func (h *Hello) Text() string {
	return strings.Join([]string{
		h.From.Host, decimal(h.From.Port), h.ID.String(), decimal(h.CurrentEpoch),
		h.Group, h.Master.Host, decimal(h.Master.Port), decimal(h.ConfigEpoch),
	}, ",")
}

func parsePort(word string) (int, bool) {
	port, ok := parseInteger(word)
	return int(port), ok && port >= 0 && port <= maxPort
}

func (s *Sentinel) isMasterDownCommand(args []string) Value {
	port, portOK := parsePort(args[1])
	epoch, epochOK := parseInteger(args[2])
	if !portOK || !epochOK {
		return refusal("ERR value is not an integer or out of range")
	}
	candidate, ok := ParseID(args[3])
	if !ok && args[3] != "*" {
		return refusal("ERR Invalid run id")
	}
	answer := s.Answer(s.now, Ask{Master: Addr{args[0], port}, Epoch: epoch, Candidate: candidate})
	return array(integer(pick[int64](answer.Down, 1, 0)), bulk(answer.Vote.String()), integer(answer.VoteEpoch))
}

func (g *group) failoverCommand(args []string) Value {
	coordinated := len(args) == 1
	chosen, _ := g.chooseReplica()
	switch {
	case coordinated && !strings.EqualFold(args[0], "coordinated"):
		return refusal("ERR Unknown failover option specified")
	case coordinated && !g.master.canHandOver:
		return refusal("NOGOODPRIMARY Primary does not support FAILOVER command")
	case g.failover.state != NoFailover:
		return refusal("INPROG Failover already in progress")
	case chosen == nil:
		return refusal("NOGOODSLAVE No suitable replica to promote")
	}
	g.forceFailover(coordinated)
	return replyOK
}

func (s *Sentinel) resetCommand(args []string) Value {
	var count int64
	for _, g := range s.groups {
		if redistext.Match(args[0], g.name) {
			g.reset()
			count++
		}
	}
	return integer(count)
}

func (s *Sentinel) monitorCommand(args []string) Value {
	name, host := args[0], args[1]
	_, portIsNumber := parseInteger(args[2])
	port, portOK := parsePort(args[2])
	quorum, quorumOK := parseInteger(args[3])
	switch {
	case !quorumOK || quorum > math.MaxInt32:
		return refusal("ERR Invalid quorum")
	case !portIsNumber:
		return refusal("ERR Invalid port")
	case quorum < 1:
		return refusal("ERR Quorum must be 1 or greater.")
	}
	switch _, resolved := s.locate(Addr{Host: host}); {
	case !resolved:
		return refusal("ERR Invalid IP address or hostname specified")
	case !portOK:
		return refusal("ERR Invalid port number.")
	case s.groupNamed(name) != nil:
		return refusal("ERR Duplicate master name.")
	}
	options := s.tuning.newGroups
	options.Quorum = int(quorum)
	g := s.addGroup(&GroupConfig{Name: name, Master: Addr{host, port}, GroupOptions: options})
	reply := s.saveAndReply()
	g.emit(Monitor, g.master, &Reason{Quorum: g.Quorum})
	return reply
}

func (g *group) removeCommand([]string) Value {
	g.emit(Unmonitor, g.master, nil)
	g.sentinel.removeGroup(g)
	return g.sentinel.saveAndReply()
}

func (s *Sentinel) simulateFailureCommand(args []string) Value {
	failures := []string{"crash-after-election", "crash-after-promotion"}
	flags := []*bool{&s.crashAfterElection, &s.crashAfterPromotion}
	s.crashAfterElection, s.crashAfterPromotion = false, false
	for _, arg := range args {
		switch i := slices.Index(failures, strings.ToLower(arg)); {
		case i >= 0:
			*flags[i] = true
		case strings.EqualFold(arg, "help"):
			return array(bulk(failures[0]), bulk(failures[1]))
		default:
			return refusal("ERR Unknown failure simulation specified")
		}
	}
	return replyOK
}
