package sentinel

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// masked stands for a password, and for any word that may be the rest of one that lacked its quotes.
const masked = "******"

// tuning is what only commands set and read.
type tuning struct {
	newGroups                       GroupOptions // for SENTINEL MONITOR
	scriptRuntime, scriptRetryDelay Millis
}

func defaultTuning() tuning {
	return tuning{newGroups: DefaultGroupOptions(0), scriptRuntime: 60_000, scriptRetryDelay: 30_000}
}

// setWords is Set for a command, which is stricter about numbers than a config file is.
func (d *Directive) setWords(s Section, words []string) bool {
	_, isNumber := parseInteger(words[0])
	return (isNumber || d.Max == 0) && d.Set(s, words) == nil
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
		d := FindDirective(name)
		if d == nil || !d.Is(Live) || !d.Is(OfGroup) || len(args) <= d.Words() || d.Is(Since7) && s.options.Version == Redis62 {
			return applied, refusal("ERR Unknown option or number of arguments for SENTINEL SET '%s'", pick(afterPassword, masked, args[0]))
		}
		if d.Usage == "PATH" && s.options.DenyScriptsReconfig {
			return applied, refusal("ERR Reconfiguration of scripts path is denied for security reasons. " +
				"Check the deny-scripts-reconfig configuration directive in your Sentinel configuration")
		}
		values, next := args[1:1+d.Words()], GroupConfig{GroupOptions: g.GroupOptions}
		onlyInFiles := name == "parallel-syncs" && values[0] == "0" || name == "rename-command" && slices.Contains(values, "")
		if onlyInFiles || !d.setWords(Section{Group: &next}, values) {
			return applied, refusal("ERR Invalid argument '%s' for SENTINEL SET '%s'", pick(len(values) == 1, values[0], ""), args[0])
		}
		g.GroupOptions = next.GroupOptions
		if strings.HasPrefix(name, "auth-") && s.options.Version != Redis62 {
			g.closeLinks(Master, Replica)
		}
		if afterPassword = d.Is(Secret); afterPassword {
			values = append(slices.Clone(values[:len(values)-1]), masked)
		}
		g.emitDetail(OptionSet, g.master, args[0]+" "+strings.Join(values, " "))
		args = args[1+len(values):]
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

func (s *Sentinel) configCommand(args []string) Value {
	single := s.options.Version == Redis62
	options := slices.DeleteFunc(slices.Clone(Directives), func(d Directive) bool {
		return !d.Is(Live) || d.Is(OfGroup) || single && d.Is(OfRedis|Since7)
	})
	switch verb, args := strings.ToLower(args[0]), args[1:]; {
	case verb == "get" && (len(args) == 1 || !single):
		return s.configGet(options, args)
	case verb == "set" && (len(args) == 2 || len(args) > 2 && !single):
		return s.configSet(options, args)
	case single:
		return refusal("ERR Only SENTINEL CONFIG GET <option> / SET <option> <value> are supported.")
	}
	return refusal("ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...] / SET <param> <value> [<param> <value> ...] are supported.")
}

func (s *Sentinel) configGet(options []Directive, patterns []string) Value {
	reply, listed := array(), map[string]bool{}
	for _, pattern := range patterns {
		for _, d := range options {
			if !listed[d.Name] && redistext.Match(strings.ToLower(pattern), d.Name) {
				listed[d.Name] = true
				value := d.Lines(Section{Config: &Config{Options: s.options}})[0][0]
				reply.add(d.Name, pick(d.Is(Secret) && value != "", masked, value))
			}
		}
	}
	return reply
}

// configSet changes all of the options or none.
func (s *Sentinel) configSet(options []Directive, args []string) Value {
	next := Config{Options: s.options}
	var names []string
	for pair := range slices.Chunk(args, 2) {
		name := strings.ToLower(pair[0])
		switch i := slices.IndexFunc(options, func(d Directive) bool { return d.Name == name }); {
		case i < 0:
			return refusal("ERR Invalid argument '%s' to SENTINEL CONFIG SET", pick(slices.Contains(names, "sentinel-pass"), masked, pair[0]))
		case slices.Contains(names, name):
			return refusal("ERR Duplicate argument '%s' to SENTINEL CONFIG SET", pair[0])
		case len(pair) == 1:
			return refusal("ERR Missing argument '%s' value", pair[0])
		case !options[i].setWords(Section{Config: &next}, pair[1:]):
			return refusal("ERR Invalid value '%s' to SENTINEL CONFIG SET '%s'", pair[1], pair[0])
		}
		names = append(names, name)
	}
	s.options = next.Options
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
	s.changed()
	for pair := range slices.Chunk(args, 2) {
		i := slices.IndexFunc(periods, func(p period) bool { return strings.EqualFold(p.name, pair[0]) })
		if i < 0 || len(pair) == 1 {
			return refusal("ERR Unknown option or number of arguments for SENTINEL DEBUG '%s'", pair[0])
		}
		n, ok := parseInteger(pair[1])
		if !ok || n < 1 || n > maxNumber {
			return refusal("ERR Invalid argument '%s' for SENTINEL DEBUG '%s'", pair[1], pair[0])
		}
		*periods[i].value = Millis(n)
	}
	return replyOK
}
