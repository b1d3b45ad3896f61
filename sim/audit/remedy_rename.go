package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

var (
	// mayBeSecret are the commands that only sentinels send, and only to data nodes.
	mayBeSecret = []string{"CONFIG", "SLAVEOF", "CLIENT", "INFO", "SUBSCRIBE"}
	// needOwnName are sent by data nodes too, which cannot be told a new name, or to other sentinels.
	needOwnName = []string{"PING", "AUTH", "PSYNC", "REPLCONF", "PUBLISH", "MULTI", "EXEC"}
)

// matchRenames has the data nodes and the sentinels agree on each command's name. A name stays secret
// wherever it can. The finding's text may name one more command, which clients send.
func matchRenames(d *deployment, finding string) (r remedy) {
	names := map[string]string{}
	for _, command := range mayBeSecret {
		names[command] = d.nameFor(command)
	}
	commands := slices.Concat(mayBeSecret, needOwnName)
	for _, n := range d.all.where(isData) {
		for _, pair := range n.Data.Renames.Lines() {
			if strings.Contains(finding, "know "+pair[0]+" ") && !slices.Contains(commands, pair[0]) {
				commands = append(commands, pair[0])
			}
		}
	}
	for _, command := range commands {
		name := cmp.Or(names[command], command)
		shown := name
		if !redistext.IsCommand(name) {
			shown = scenarios.SecretName(command)
		}
		if wrong := d.all.where(func(n *scenarios.Node) bool { return isData(n) && !knows(n, command, name) }); len(wrong) > 0 {
			r = append(r, renameOnData(d, wrong, command, name, shown))
		}
		if wrong := d.sentinels.where(func(n *scenarios.Node) bool {
			return !strings.EqualFold(n.Sentinel.Watches[0].Renames.Name(command), name)
		}); len(wrong) > 0 {
			r = append(r, renameOnSentinels(d, wrong, command, name, shown))
		}
	}
	return r
}

func knows(n *scenarios.Node, command, name string) bool {
	return strings.EqualFold(n.Data.Renames.Name(command), name) || command == "SLAVEOF" && strings.EqualFold(n.Data.Renames.Name("REPLICAOF"), name)
}

// nameFor chooses what all are to call a command: what works on every data node already, or else a secret name.
func (d *deployment) nameFor(command string) string {
	data := d.all.where(isData)
	candidates := []string{d.sentinels[0].Sentinel.Watches[0].Renames.Name(command), d.master.Data.Renames.Name(command)}
	if command == "SLAVEOF" {
		candidates = append(candidates, d.master.Data.Renames.Name("REPLICAOF"))
	}
	for _, name := range candidates {
		if name != "" && !slices.ContainsFunc(data, func(n *scenarios.Node) bool { return !knows(n, command, name) }) {
			return name
		}
	}
	for _, n := range data {
		if name := n.Data.Renames.Name(command); name != "" && name != command {
			return name
		}
	}
	return "secret-" + strings.ToLower(command)
}

func renameOnData(d *deployment, wrong nodes, command, name, shown string) Change {
	c := Change{edits: []edit{func(d *deployment, s *scenarios.Scenario) {
		set(isData, "rename-command", unset)(d, s)
		for _, n := range d.all.where(isData) {
			renames := n.Data.Renames
			if slices.Contains(wrong.names(), n.Name) {
				renames = renames.With(command, name)
			}
			setRenames(s, n, renames)
		}
	}}}
	if name == command {
		c.Text = "delete the rename-command line of " + command + " on " + d.named(wrong)
		c.Caveat = "Not all who send it can be told a new name. Keep it from other users by an ACL rule."
		return c
	}
	c.Text = "give " + command + " one secret name on " + d.named(wrong)
	return d.inFiles(c, wrong, func(*scenarios.Node) []string { return []string{"rename-command " + command + " " + shown} })
}

func renameOnSentinels(d *deployment, wrong nodes, command, name, shown string) Change {
	c := Change{
		Text:  "tell " + d.named(wrong) + " what the data nodes call " + command + " (sentinel rename-command)",
		Lines: d.forEachGroup("SET", "rename-command", command, shown),
	}
	c.edits = []edit{func(d *deployment, s *scenarios.Scenario) {
		set(isSentinel, "rename-command", unset)(d, s)
		for _, n := range d.sentinels {
			setRenames(s, n, n.Sentinel.Watches[0].Renames.With(command, name))
		}
	}}
	return c
}

func setRenames(s *scenarios.Scenario, n *scenarios.Node, renames sentinel.Renames) {
	if renames != nil {
		setOwn(s, n.Name, scenarios.Settings{"rename-command": redistext.Join(slices.Concat(renames.Lines()...)...)})
	}
}
