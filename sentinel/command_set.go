package sentinel

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// masked stands for a password, and for any word that may be the rest of one that lacked its quotes.
const masked = "******"

// tuning is what only commands set and read.
type tuning struct {
	logLevel                        string
	newGroups                       GroupOptions // for SENTINEL MONITOR
	scriptRuntime, scriptRetryDelay Millis
}

func defaultTuning() tuning {
	return tuning{logLevel: "notice", newGroups: DefaultGroupOptions(0), scriptRuntime: 60_000, scriptRetryDelay: 30_000}
}

// groupOption is an option of SENTINEL SET.
type groupOption struct {
	words int
	set   func(g *group, values []string) (ok bool)
}

var groupOptions = map[string]groupOption{
	"down-after-milliseconds":         numberOption(1, func(g *group) *Millis { return &g.DownAfter }),
	"failover-timeout":                numberOption(1, func(g *group) *Millis { return &g.FailoverTimeout }),
	"master-reboot-down-after-period": numberOption(0, func(g *group) *Millis { return &g.RebootDownAfter }),
	"parallel-syncs":                  numberOption(1, func(g *group) *int { return &g.ParallelSyncs }),
	"quorum":                          numberOption(1, func(g *group) *int { return &g.Quorum }),
	"notification-script":             textOption(func(g *group) *string { return &g.NotificationScript }),
	"client-reconfig-script":          textOption(func(g *group) *string { return &g.ReconfigScript }),
	"auth-user":                       textOption(func(g *group) *string { return &g.Auth.User }),
	"auth-pass":                       textOption(func(g *group) *string { return &g.Auth.Password }),
	"rename-command":                  {2, (*group).rename},
}

func numberOption[N ~int | ~int64](least int64, at func(*group) *N) groupOption {
	return groupOption{1, func(g *group, values []string) bool { return setNumber(at(g), values[0], least) }}
}

// setNumber takes up to 2^31-1, which fits an int on every machine.
func setNumber[N ~int | ~int64](target *N, word string, least int64) bool {
	n, ok := parseInteger(word)
	if ok = ok && n >= least && n <= math.MaxInt32; ok {
		*target = N(n)
	}
	return ok
}

func textOption(at func(*group) *string) groupOption {
	return groupOption{1, func(g *group, values []string) bool {
		*at(g) = values[0]
		return true
	}}
}

func (g *group) rename(names []string) bool {
	if slices.Contains(names, "") {
		return false
	}
	renames := Renames{}
	maps.Copy(renames, g.Renames)
	renames[strings.ToUpper(names[0])] = names[1]
	maps.DeleteFunc(renames, strings.EqualFold)
	g.Renames = pick(len(renames) > 0, renames, nil)
	return true
}

// setCommand applies options from left to right. An error keeps the earlier ones.
func (g *group) setCommand(args []string) Value {
	applied, refused := g.setOptions(args)
	if applied == 0 {
		return refused
	}
	g.changed()
	saved := g.sentinel.saveAndReply()
	return pick(refused.Kind == Error, refused, saved)
}

func (g *group) setOptions(args []string) (applied int, refused Value) {
	s, afterPassword := g.sentinel, false
	for ; len(args) > 0; applied++ {
		name := s.spell(args[0])
		option, known := groupOptions[name]
		if !known || len(args) <= option.words || name == "master-reboot-down-after-period" && s.options.Version == Redis62 {
			return applied, refusal("ERR Unknown option or number of arguments for SENTINEL SET '%s'", pick(afterPassword, masked, args[0]))
		}
		if strings.HasSuffix(name, "-script") && s.options.DenyScriptsReconfig {
			return applied, refusal("ERR Reconfiguration of scripts path is denied for security reasons. " +
				"Check the deny-scripts-reconfig configuration directive in your Sentinel configuration")
		}
		values := args[1 : 1+option.words]
		if !option.set(g, values) {
			return applied, refusal("ERR Invalid argument '%s' for SENTINEL SET '%s'", pick(option.words == 1, values[0], ""), args[0])
		}
		if strings.HasPrefix(name, "auth-") && s.options.Version != Redis62 {
			g.closeLinks(Master, Replica)
		}
		afterPassword = name == "auth-pass"
		g.emitDetail(OptionSet, g.master, args[0]+" "+pick(afterPassword, masked, strings.Join(values, " ")))
		args = args[1+option.words:]
	}
	return applied, Value{}
}

func (g *group) closeLinks(roles ...Role) {
	for r := range g.instances {
		if slices.Contains(roles, r.role) {
			r.link.close()
		}
	}
}

// globals are what SENTINEL CONFIG reaches.
type globals struct {
	Options
	logLevel string
}

type globalOption struct {
	name string
	get  func(*globals) string
	set  func(to *globals, value string) (ok bool)
}

var globalOptions = []globalOption{
	switchGlobal("resolve-hostnames", func(c *globals) *bool { return &c.ResolveHostnames }),
	switchGlobal("announce-hostnames", func(c *globals) *bool { return &c.AnnounceHostnames }),
	textGlobal("announce-ip", func(c *globals) *string { return &c.AnnounceIP }),
	{"announce-port", func(c *globals) string { return decimal(c.AnnouncePort) }, func(c *globals, value string) (ok bool) {
		c.AnnouncePort, ok = parsePort(value)
		return ok
	}},
	textGlobal("sentinel-user", func(c *globals) *string { return &c.PeerAuth.User }),
	{"sentinel-pass", func(c *globals) string { return pick(c.PeerAuth.Password == "", "", masked) }, func(c *globals, value string) bool {
		c.PeerAuth.Password = value
		return true
	}},
	{"loglevel", func(c *globals) string { return c.logLevel }, func(c *globals, value string) bool {
		c.logLevel = strings.ToLower(value)
		return slices.Contains([]string{"debug", "verbose", "notice", "warning", "nothing"}, c.logLevel)
	}},
}

func switchGlobal(name string, at func(*globals) *bool) globalOption {
	return globalOption{name, func(c *globals) string { return pick(*at(c), "yes", "no") }, func(c *globals, value string) bool {
		*at(c) = strings.EqualFold(value, "yes")
		return *at(c) || strings.EqualFold(value, "no")
	}}
}

func textGlobal(name string, at func(*globals) *string) globalOption {
	return globalOption{name, func(c *globals) string { return *at(c) }, func(c *globals, value string) bool {
		*at(c) = value
		return true
	}}
}

func (s *Sentinel) configCommand(args []string) Value {
	current, options, single := globals{s.options, s.tuning.logLevel}, globalOptions, s.options.Version == Redis62
	if single {
		options = options[:len(options)-1] // it has no loglevel
	}
	switch verb, args := strings.ToLower(args[0]), args[1:]; {
	case verb == "get" && (len(args) == 1 || !single):
		return current.get(options, args)
	case verb == "set" && (len(args) == 2 || len(args) > 2 && !single):
		return s.configSet(current, options, args)
	case single:
		return refusal("ERR Only SENTINEL CONFIG GET <option> / SET <option> <value> are supported.")
	}
	return refusal("ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...] / SET <param> <value> [<param> <value> ...] are supported.")
}

func (c *globals) get(options []globalOption, patterns []string) Value {
	reply, listed := array(), map[string]bool{}
	for _, pattern := range patterns {
		for _, option := range options {
			if !listed[option.name] && matches(strings.ToLower(pattern), option.name) {
				listed[option.name] = true
				reply.add(option.name, option.get(c))
			}
		}
	}
	return reply
}

// configSet changes all of the options or none.
func (s *Sentinel) configSet(next globals, options []globalOption, args []string) Value {
	var names []string
	for pair := range slices.Chunk(args, 2) {
		name := strings.ToLower(pair[0])
		switch i := slices.IndexFunc(options, func(o globalOption) bool { return o.name == name }); {
		case i < 0:
			return refusal("ERR Invalid argument '%s' to SENTINEL CONFIG SET", pick(slices.Contains(names, "sentinel-pass"), masked, pair[0]))
		case slices.Contains(names, name):
			return refusal("ERR Duplicate argument '%s' to SENTINEL CONFIG SET", pair[0])
		case len(pair) == 1:
			return refusal("ERR Missing argument '%s' value", pair[0])
		case !options[i].set(&next, pair[1]):
			return refusal("ERR Invalid value '%s' to SENTINEL CONFIG SET '%s'", pair[1], pair[0])
		}
		names = append(names, name)
	}
	s.options, s.tuning.logLevel = next.Options, next.logLevel
	s.reannounceAll()
	for _, g := range s.groups {
		if slices.Contains(names, "sentinel-user") || slices.Contains(names, "sentinel-pass") {
			g.closeLinks(Peer)
		}
	}
	return s.saveAndReply()
}

// period is something that SENTINEL DEBUG tunes.
type period struct {
	name  string
	value *Millis
}

func (s *Sentinel) debugPeriods() []period {
	p, t := &s.periods, &s.tuning
	return []period{
		{"info-period", &p.Info}, {"ping-period", &p.Ping}, {"ask-period", &p.Ask}, {"publish-period", &p.Hello},
		{"default-down-after", &t.newGroups.DownAfter}, {"default-failover-timeout", &t.newGroups.FailoverTimeout},
		{"tilt-trigger", &p.TiltTrigger}, {"tilt-period", &p.Tilt}, {"slave-reconf-timeout", &p.ReconfTimeout},
		{"min-link-reconnect-period", &p.MinLinkAge}, {"election-timeout", &p.ElectionTimeout},
		{"script-max-runtime", &t.scriptRuntime}, {"script-retry-delay", &t.scriptRetryDelay},
	}
}

func (s *Sentinel) debugCommand(args []string) Value {
	periods := s.debugPeriods()
	if len(args) == 0 {
		reply := array()
		for _, p := range periods {
			reply.add(strings.ToUpper(p.name), decimal(*p.value))
		}
		return reply
	}
	s.wakeAll()
	for pair := range slices.Chunk(args, 2) {
		i := slices.IndexFunc(periods, func(p period) bool { return strings.EqualFold(p.name, pair[0]) })
		if i < 0 || len(pair) == 1 {
			return refusal("ERR Unknown option or number of arguments for SENTINEL DEBUG '%s'", pair[0])
		}
		if !setNumber(periods[i].value, pair[1], 1) {
			return refusal("ERR Invalid argument '%s' for SENTINEL DEBUG '%s'", pair[1], pair[0])
		}
	}
	return replyOK
}
