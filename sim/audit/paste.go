package audit

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// yourPassword stands for a password in lines to paste, since no output holds a real one.
const yourPassword = "YOUR-PASSWORD"

// named says which servers are meant, with the hosts by which their files can be found.
func (d *deployment) named(servers nodes) string {
	switch data := len(servers.where(isData)); {
	case len(servers) == len(d.servers):
		return "every data node and sentinel"
	case data == len(servers) && data == len(d.replicas)+len(d.masters):
		return "every data node"
	case data == 0 && len(servers) == len(d.sentinels):
		return "every sentinel"
	}
	names := d.shortNames(servers...)
	for i, n := range servers {
		if n.Host != n.Name && len(d.alike) == 1 {
			names[i] += " (" + n.Host + ")"
		}
	}
	return strings.Join(names, ", ")
}

// addressOf gives a server's address if its host is named for it, as in an import, and otherwise a placeholder.
func (d *deployment) addressOf(n *scenarios.Node, placeholder string) string {
	if ip, err := netip.ParseAddr(n.Host); err != nil || ip.IsLoopback() || len(d.alike) > 1 {
		return placeholder
	}
	return n.Host
}

// inFiles gives a change the lines for each server's config file, under a comment that says whose they
// are. Servers with the same lines share them.
func (d *deployment) inFiles(c Change, servers nodes, linesOf func(*scenarios.Node) []string) Change {
	for _, alike := range servers.by(func(n *scenarios.Node) string { return strings.Join(linesOf(n), "\n") }) {
		c.Lines = append(c.Lines, "# in the config file of "+d.named(alike.nodes))
		c.Lines = append(c.Lines, strings.Split(alike.name, "\n")...)
	}
	how := "Each line takes the place of any like it, and needs a restart."
	if slices.ContainsFunc(c.Lines, func(line string) bool { return strings.HasPrefix(line, "user ") }) {
		how += " A user line goes in the aclfile, if there is one."
	}
	if slices.ContainsFunc(servers, func(n *scenarios.Node) bool { return isSentinel(n) && linesOf(n) != nil }) {
		how += " Stop a sentinel before you edit its file."
	}
	c.InFiles, c.Caveat = true, strings.TrimSpace(c.Caveat+" "+how)
	return c
}

// setFor gives some nodes of one kind a value, and leaves the others theirs.
func setFor(some nodes, name, value string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		kind := func(n *scenarios.Node) bool { return isData(n) == isData(some[0]) && isClient(n) == isClient(some[0]) }
		if len(some) == len(d.all.where(kind)) {
			set(kind, name, value)(d, s)
			return
		}
		own := value
		if own == unset {
			own = `""`
		}
		for _, n := range some {
			if !isSentinel(n) || len(s.Groups) == 0 || !sentinel.FindDirective(name).Is(sentinel.OfGroup) {
				setOwn(s, n.Name, scenarios.Settings{name: own})
				continue
			}
			group := &s.Groups[0]
			if group.Overrides == nil {
				group.Overrides = map[string]scenarios.Settings{}
			}
			group.Overrides[n.Name] = withSetting(group.Overrides[n.Name], name, own)
		}
	}
}

// useOwnNames rewrites the commands of some advice that the data nodes know by another name, or not at all.
func (d *deployment) useOwnNames(all []Advice) {
	for _, advice := range all {
		for i := range advice.Changes {
			if c := &advice.Changes[i]; !c.Script && !c.InFiles {
				d.renameIn(c)
			}
		}
	}
}

func (d *deployment) renameIn(c *Change) {
	var renamed, removed []string
	c.Lines = slices.Clone(c.Lines)
	for i, line := range c.Lines {
		command, rest, _ := strings.Cut(line, " ")
		switch name := d.master.Data.Renames.Name(command); name {
		case command:
		case "":
			removed = append(removed, command)
		default:
			renamed, c.Lines[i] = append(renamed, command), scenarios.SecretName(command)+" "+rest
		}
	}
	if removed != nil {
		c.Caveat += " The data nodes have no " + text.Names(slices.Compact(removed)) + " command, so make the change in their files, and restart them."
	}
	for _, command := range slices.Compact(renamed) {
		c.Caveat += " " + scenarios.SecretName(command) + " is what rename-command makes of " + command + "."
	}
	c.Caveat = strings.TrimSpace(c.Caveat)
}

// single makes a remedy of a change, unless that changes nothing.
func single(c Change) remedy {
	if len(c.edits) == 0 {
		return nil
	}
	return remedy{c}
}

func userName(login sentinel.Credentials) string {
	if login.Password == "" {
		return defaultUser
	}
	return cmp.Or(login.User, defaultUser)
}
