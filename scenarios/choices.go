package scenarios

import (
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// ActionInfo is a row of the table of steps, for a program that offers steps to a user.
type ActionInfo struct {
	Action Action
	Doc    string
	Takes  string // what follows its key: nodes, pair, sides, command, all, or value for anything else
	Needs  string // the key that it cannot do without: for, by, or none
}

// Actions lists what a step can do.
func Actions() []ActionInfo {
	infos := make([]ActionInfo, len(actions))
	for i, row := range actions {
		infos[i] = ActionInfo{row.action, row.doc, row.takes(), map[*stepPart]string{&forPart: "for", &byPart: "by"}[row.detail]}
	}
	return infos
}

func (row *actionRow) takes() string {
	switch value := row.value; {
	case value.form.schema == pairSchema:
		return "pair"
	case value.form.schema == allForm.schema:
		return "all"
	case value.fields == targetsField:
		return "nodes"
	case value.fields == sidesField:
		return "sides"
	case value.fields&commandField != 0:
		return "command"
	}
	return "value"
}

// ActionsOn lists the actions that a step may aim at a node. Only an absent node joins, since a join
// would make any other absent from the start.
func (p *Plan) ActionsOn(node *Node) (allowed []Action) {
	for _, info := range Actions() {
		step := Step{Action: info.Action, Targets: []string{node.Name}}
		switch info.Needs {
		case "for":
			step.For = time.Second
		case "by":
			step.By = time.Second
		}
		takesCommands := info.Takes == "command" && node.kind()&serverNode != 0
		if takesCommands || info.Takes == "nodes" && (info.Action != Join || node.Absent) && p.checkStep(&step) == nil {
			allowed = append(allowed, info.Action)
		}
	}
	return allowed
}

// CommandInfo is a command that a step may send.
type CommandInfo struct {
	Name, Usage string // such as SENTINEL FAILOVER, and GROUP [COORDINATED]
}

// CommandsOn lists the commands that a node takes.
func (p *Plan) CommandsOn(node *Node) (infos []CommandInfo) {
	for _, c := range commands {
		if c.on&node.kind() != 0 && (c.only == nil || slices.Contains(c.only, p.Version)) {
			for _, name := range c.names {
				infos = append(infos, CommandInfo{name, c.usage})
			}
		}
	}
	return infos
}

// KeyInfo is what the format knows of a key.
type KeyInfo struct {
	Doc      string
	Choices  []string // if it takes one of some words
	Min, Max *int64   // if it takes a number
}

// DescribeKey describes a path of plain keys, such as network.latency or sentinel.quorum.
func DescribeKey(path string) KeyInfo {
	found := scenarioForm.schema
	for name := range strings.SplitSeq(path, ".") {
		switch found.Ref {
		case "#/$defs/sentinel":
			found = sentinelDirectives.find(name).described()
		case "#/$defs/redis":
			found = dataDirectives.find(name).described()
		case "#/$defs/client":
			found = clientSettings.find(name).described()
		default:
			found = found.Properties[name]
		}
		if found == nil {
			return KeyInfo{}
		}
	}
	info := KeyInfo{Doc: found.Description, Choices: found.Enum}
	if len(found.AnyOf) > 0 {
		found = found.AnyOf[0] // the short form
	}
	if slices.Equal(found.Type, types{"integer"}) {
		info.Min, info.Max = found.Minimum, found.Maximum
	}
	return info
}

func (s *setting[C]) described() *schema {
	if s == nil {
		return nil
	}
	return s.schema.saying(s.doc)
}

// Default gives the value of a directive or client setting that the scenario does not set, in the first
// group. It is empty unless the value is one word.
func (p *Plan) Default(section, name string) string {
	var lines [][]string
	switch section {
	case "client":
		if s := clientSettings.find(name); s != nil && s.lines != nil {
			lines = s.lines(new(clientPreset(ClientKinds[0])))
		}
	case "redis":
		if s := dataDirectives.find(name); s != nil && s.lines != nil {
			lines = s.lines(new(DefaultData(p.Version)))
		}
	case "sentinel":
		present := 0
		for _, node := range p.Nodes {
			if s := node.Sentinel; s != nil && !node.Absent && len(s.Watches) > 0 && s.Watches[0].Group == 0 {
				present++
			}
		}
		config := sentinel.Config{Options: sentinel.DefaultOptionsOf(p.Version)}
		group := sentinel.GroupConfig{GroupOptions: sentinel.DefaultGroupOptions(present/2 + 1)}
		if i := slices.IndexFunc(sentinel.Directives, func(d sentinel.Directive) bool { return d.Name == name }); i >= 0 {
			lines = sentinel.Directives[i].Lines(sentinel.Section{Config: &config, Group: &group})
		}
	}
	if len(lines) != 1 || len(lines[0]) != 1 {
		return ""
	}
	return lines[0][0]
}
