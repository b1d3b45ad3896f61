package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// command is one that a step may send.
type command struct {
	names    []string // its first words, in each spelling
	on       kind
	usage    string // its arguments
	min, max int
	check    func(p *Plan, args []string) error
	only     []sentinel.Version // none: every version has it
}

const many = 1000

var (
	valkeyOnly = []sentinel.Version{sentinel.Valkey}
	since7     = []sentinel.Version{sentinel.Redis7, sentinel.Redis8, sentinel.Valkey}
)

var commands = []command{
	{[]string{"PING", "ROLE"}, serverNode, "", 0, 0, nil, nil},
	{[]string{"INFO"}, serverNode, "[SECTION...]", 0, many, nil, nil},

	{[]string{"SENTINEL MASTERS", "SENTINEL MYID", "SENTINEL FLUSHCONFIG", "SENTINEL PENDING-SCRIPTS"}, sentinelNode, "", 0, 0, nil, nil},
	{[]string{"SENTINEL PRIMARIES"}, sentinelNode, "", 0, 0, nil, valkeyOnly},
	{[]string{
		"SENTINEL MASTER", "SENTINEL REPLICAS", "SENTINEL SLAVES", "SENTINEL SENTINELS",
		"SENTINEL GET-MASTER-ADDR-BY-NAME", "SENTINEL CKQUORUM", "SENTINEL REMOVE",
	}, sentinelNode, "GROUP", 1, 1, checkGroups, nil},
	{[]string{"SENTINEL PRIMARY", "SENTINEL GET-PRIMARY-ADDR-BY-NAME"}, sentinelNode, "GROUP", 1, 1, checkGroups, valkeyOnly},
	{[]string{"SENTINEL INFO-CACHE"}, sentinelNode, "[GROUP...]", 0, many, checkGroups, nil},
	{[]string{"SENTINEL FAILOVER"}, sentinelNode, "GROUP [COORDINATED]", 1, 2, checkFailover, nil},
	{[]string{"SENTINEL RESET"}, sentinelNode, "PATTERN", 1, 1, checkReset, nil},
	{[]string{"SENTINEL SET"}, sentinelNode, "GROUP OPTION VALUE...", 3, many, checkSentinelSet, nil},
	{[]string{"SENTINEL MONITOR"}, sentinelNode, "GROUP NODE PORT QUORUM", 4, 4, checkMonitor, nil},
	{[]string{"SENTINEL SIMULATE-FAILURE"}, sentinelNode, "crash-after-election|crash-after-promotion...", 1, 2, eachOf("crash-after-election", "crash-after-promotion", "help"), nil},
	{[]string{"SENTINEL DEBUG"}, sentinelNode, "[PERIOD MILLISECONDS]...", 0, many, checkDebug, since7},
	{[]string{"SENTINEL CONFIG SET"}, sentinelNode, "NAME VALUE...", 2, many, checkSentinelConfigSet, nil},
	{[]string{"SENTINEL CONFIG GET"}, sentinelNode, "PATTERN...", 1, many, nil, nil},

	{[]string{"REPLICAOF", "SLAVEOF"}, dataNode, "NODE PORT, or NO ONE", 2, 2, checkReplicaOf, nil},
	{[]string{"FAILOVER"}, dataNode, "[TO NODE PORT [FORCE]] [TIMEOUT MILLISECONDS], or ABORT", 0, 6, checkHandOver, nil},
	{[]string{"CONFIG SET"}, dataNode, "NAME VALUE...", 2, many, checkConfigSet, nil},
	{[]string{"ACL SETUSER"}, dataNode, "USER [RULE...]", 1, many, checkSetUser, nil},
	{[]string{"CONFIG REWRITE", "CLIENT UNPAUSE", "SAVE", "BGSAVE", "SCRIPT KILL"}, dataNode, "", 0, 0, nil, nil},
	{[]string{"CLIENT PAUSE"}, dataNode, "MILLISECONDS [WRITE|ALL]", 1, 2, checkClientPause, nil},
	{[]string{"CLIENT KILL TYPE"}, dataNode, "normal|master|replica|pubsub", 1, 1, eachOf("normal", "master", "replica", "slave", "pubsub"), nil},
}

// findCommand returns the command that a line's words start with, its name, and the other words.
func findCommand(words []string) (*command, string, []string, error) {
	const longestName = 3
	start := strings.ToUpper(strings.Join(words[:min(len(words), longestName)], " ")) + " "
	var known []string
	for i, c := range commands {
		for _, name := range c.names {
			if length := strings.Count(name, " ") + 1; strings.HasPrefix(start, name+" ") && length <= len(words) && !strings.Contains(words[0], " ") {
				return &commands[i], name, words[length:], nil
			}
		}
		known = append(known, c.names...)
	}
	// Only the words that name a command are shown: the others may be a password.
	given := strings.ToUpper(words[0])
	if len(words) > 1 && slices.ContainsFunc(known, func(name string) bool { return strings.HasPrefix(name, given+" ") }) {
		given += " " + strings.ToUpper(words[1])
	}
	return nil, "", nil, unknown("or unmodelled command", given, known)
}

func (p *Plan) checkCommandStep(step *Step) error {
	words, err := redistext.Split(step.Command)
	if err != nil || len(words) == 0 {
		return within("command", cmp.Or(err, errors.New("is empty")))
	}
	c, name, args, err := findCommand(words)
	switch {
	case err != nil && slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.Data != nil && isNewName(n.Data.Renames, words[0]) }):
		err = errors.New("write the command under its own name, and not the one that rename-command gives it")
	case err != nil:
	case c.only != nil && !slices.Contains(c.only, p.Version):
		err = fmt.Errorf("%s does not have %s; set version", p.Version, name)
	case len(args) < c.min || len(args) > c.max:
		err = fmt.Errorf("wrong number of arguments; write %s", strings.TrimSpace(name+" "+c.usage))
	case c.check != nil:
		err = c.check(p, args)
	}
	if err != nil {
		return faultAt("command", "%s", err)
	}
	if len(step.Targets) == 0 {
		return faultAt("command", "needs a %s to go to: add node", c.on)
	}
	return within("node", p.checkTargets(step, c.on))
}

func isNewName(renames sentinel.Renames, word string) bool {
	return slices.ContainsFunc(renames.Lines(), func(pair []string) bool { return strings.EqualFold(pair[1], word) })
}

func checkGroups(p *Plan, names []string) error {
	for _, name := range names {
		if _, err := p.group(name); err != nil && !slices.ContainsFunc(p.Groups, func(g GroupPlan) bool { return g.MasterName == name }) {
			return err
		}
	}
	return nil
}

func eachOf(choices ...string) func(*Plan, []string) error {
	return func(_ *Plan, args []string) error {
		for _, arg := range args {
			if _, err := parseChoice(arg, choices); err != nil {
				return unknown("argument", arg, choices)
			}
		}
		return nil
	}
}

func checkFailover(p *Plan, args []string) error {
	if err := cmp.Or(checkGroups(p, args[:1]), eachOf("coordinated")(p, args[1:])); err != nil {
		return err
	}
	if len(args) > 1 && p.Version != sentinel.Valkey {
		return errors.New("only Valkey has a coordinated failover; set \"version: valkey\"")
	}
	return nil
}

func checkReset(p *Plan, args []string) error {
	if strings.ContainsAny(args[0], `*?[\`) {
		return nil
	}
	return checkGroups(p, args)
}

// checkAddress takes a node, or an IP address that leads nowhere.
func (p *Plan) checkAddress(host, port string) error {
	if _, err := integer(1, maxPort).parse(port); err != nil {
		return within("the port", err)
	}
	if _, err := netip.ParseAddr(host); err == nil || host == CurrentMaster {
		return nil
	}
	_, err := p.node(host, dataNode)
	return err
}

func checkMonitor(p *Plan, args []string) error {
	_, badQuorum := integer(1, maxInt).parse(args[3])
	return cmp.Or(checkGroups(p, args[:1]), p.checkAddress(args[1], args[2]), within("the quorum", badQuorum))
}

func checkReplicaOf(p *Plan, args []string) error {
	if strings.EqualFold(args[0]+" "+args[1], NoOne) {
		return nil
	}
	return p.checkAddress(args[0], args[1])
}

func checkHandOver(p *Plan, args []string) (err error) {
	if len(args) == 1 && strings.EqualFold(args[0], "abort") {
		return nil
	}
	for len(args) > 0 && err == nil {
		switch option := strings.ToUpper(args[0]); {
		case option == "FORCE":
			args = args[1:]
		case option == "TO" && len(args) > 2:
			err, args = p.checkAddress(args[1], args[2]), args[3:]
		case option == "TIMEOUT" && len(args) > 1:
			_, err = milliseconds(int64(1), 1, MaxWait.Milliseconds()).parse(args[1])
			err, args = within("the timeout", err), args[2:]
		default:
			err = errors.New("write FAILOVER [TO NODE PORT [FORCE]] [TIMEOUT MILLISECONDS], or FAILOVER ABORT")
		}
	}
	return err
}

func checkClientPause(p *Plan, args []string) error {
	_, err := milliseconds(int64(1), 0, MaxWait.Milliseconds()).parse(args[0])
	return cmp.Or(within("the time", err), eachOf("write", "all")(p, args[1:]))
}

// eachOption walks the names and values of a command that sets options.
func eachOption(args []string, canonical func(string) string, check func(name, value string) error) error {
	afterPassword := false
	for len(args) > 0 {
		name, width := canonical(args[0]), 2
		if name == "rename-command" {
			width = 3
		}
		var err error
		if len(args) < width {
			err = errors.New("the last option has no value")
		} else if err = check(name, redistext.Join(args[1:width]...)); err != nil {
			err = within(name, err)
		}
		if err != nil && afterPassword {
			return errors.New("what follows the password is no valid option; a password with spaces needs quotes")
		} else if err != nil {
			return err
		}
		args, afterPassword = args[width:], afterPassword || IsSecret(name)
	}
	return nil
}

func checkSentinelSet(p *Plan, args []string) error {
	return cmp.Or(checkGroups(p, args[:1]), p.checkLiveOptions(args[1:], true))
}

func checkSentinelConfigSet(p *Plan, args []string) error { return p.checkLiveOptions(args, false) }

// checkLiveOptions checks what a command sets on a running sentinel, for one group or for none.
func (p *Plan) checkLiveOptions(args []string, ofGroup bool) error {
	var options []string
	for _, d := range sentinel.Directives {
		if d.Is(sentinel.Live) && d.Is(sentinel.OfGroup) == ofGroup {
			options = append(options, d.Name)
		}
	}
	return eachOption(args, redistext.Canonical, func(name, value string) error {
		if !slices.Contains(options, name) {
			return unknown("option", name, options)
		}
		_, err := sentinelDirectives.set(&sentinelFile{}, p.Version, name, value)
		return err
	})
}

func checkDebug(_ *Plan, args []string) error {
	periods := []string{
		"ping-period", "info-period", "publish-period", "ask-period", "min-link-reconnect-period",
		"election-timeout", "slave-reconf-timeout", "tilt-trigger", "tilt-period",
	}
	return eachOption(args, strings.ToLower, func(name, value string) error {
		if !slices.Contains(periods, name) {
			return unknown("or unmodelled period", name, periods)
		}
		_, err := milliseconds(int64(1), 1, maxInt).parse(value)
		return err
	})
}

// checkSetUser checks the form of the rules. Whether a password is there to be removed shows only in the run.
func checkSetUser(p *Plan, args []string) error {
	if args[0] == "" || strings.ContainsAny(args[0][:1], "><#!") || strings.Contains(args[0], " ") {
		return errors.New("the user's name comes first, and has no spaces: ACL SETUSER default >PASSWORD")
	}
	rules := slices.Clone(args[1:])
	for i, rule := range rules {
		if strings.HasPrefix(rule, "<") {
			rules[i] = ">" + rule[1:]
		} else if strings.HasPrefix(rule, "!") {
			rules[i] = "#" + rule[1:]
		}
	}
	_, err := redistext.ParseUser(rules, new(sentinel.Access).Dialect(p.Version, false))
	return err
}

func checkConfigSet(p *Plan, args []string) error {
	if len(args) > 2 && p.Version == sentinel.Redis62 {
		return errors.New("redis-6.2 sets one directive at a time; a value with spaces needs quotes")
	}
	return eachOption(args, redistext.Canonical, func(name, value string) error {
		s, err := dataDirectives.set(&DataConfig{}, p.Version, name, value)
		if s != nil && (s.has(notInRedis) || name == "replicaof" || name == "user" || name == "rename-command") {
			return errors.New("CONFIG SET cannot change this; use a restart step with set")
		}
		return err
	})
}
