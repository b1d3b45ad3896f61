// Package sentinelconf reads and writes the sentinel.conf files of the lab, whether Redis or the
// sentinel package rewrote them last. Users' own files, with all their oddities, are the importer's job.
package sentinelconf

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// field is a directive with one value.
type field struct {
	get func() string
	set func(string) error
}

func text(p *string) field {
	return field{func() string { return *p }, func(s string) error { *p = s; return nil }}
}

func number[N ~int | ~int64](p *N) field {
	return field{func() string { return fmt.Sprint(*p) }, func(s string) error {
		n, err := strconv.ParseInt(s, 10, 64)
		*p = N(n)
		return err
	}}
}

func yesNo(p *bool) field {
	return field{func() string { return redistext.FormatBool(*p) }, func(s string) (err error) {
		*p, err = redistext.Bool(s)
		return err
	}}
}

func id(p *sentinel.ID) field {
	return field{p.String, func(s string) error {
		if *p, _ = sentinel.ParseID(s); p.IsZero() {
			return errors.New("an id is 40 hex digits")
		}
		return nil
	}}
}

func processFields(c *sentinel.Config) map[string]field {
	return map[string]field{
		"port":                           number(&c.Port),
		"requirepass":                    text(&c.RequirePass),
		"sentinel myid":                  id(&c.ID),
		"sentinel current-epoch":         number(&c.CurrentEpoch),
		"sentinel announce-ip":           text(&c.AnnounceIP),
		"sentinel announce-port":         number(&c.AnnouncePort),
		"sentinel announce-hostnames":    yesNo(&c.AnnounceHostnames),
		"sentinel resolve-hostnames":     yesNo(&c.ResolveHostnames),
		"sentinel deny-scripts-reconfig": yesNo(&c.DenyScriptsReconfig),
		"sentinel sentinel-user":         text(&c.PeerAuth.User),
		"sentinel sentinel-pass":         text(&c.PeerAuth.Password),
	}
}

// groupFields leaves out the scripts, so that no sentinel in the lab ever runs one.
func groupFields(g *sentinel.GroupConfig) map[string]field {
	return map[string]field{
		"sentinel down-after-milliseconds":         number(&g.DownAfter),
		"sentinel failover-timeout":                number(&g.FailoverTimeout),
		"sentinel master-reboot-down-after-period": number(&g.RebootDownAfter),
		"sentinel parallel-syncs":                  number(&g.ParallelSyncs),
		"sentinel auth-user":                       text(&g.Auth.User),
		"sentinel auth-pass":                       text(&g.Auth.Password),
		"sentinel config-epoch":                    number(&g.ConfigEpoch),
		"sentinel leader-epoch":                    number(&g.VoteEpoch),
	}
}

func defaults() *sentinel.Config { return &sentinel.Config{Options: sentinel.DefaultOptions()} }

func groupDefaults() *sentinel.GroupConfig {
	return &sentinel.GroupConfig{GroupOptions: sentinel.DefaultGroupOptions(0)}
}

// Format writes a config. It leaves out what is at its default, so that a real server uses its own.
func Format(c *sentinel.Config) []byte {
	out := []byte("protected-mode no\n")
	line := func(directive string, words ...string) {
		out = fmt.Appendln(out, directive, redistext.Join(words...))
	}
	changed := func(fields, defaults map[string]field, group ...string) {
		for _, directive := range slices.Sorted(maps.Keys(fields)) {
			if value := fields[directive].get(); value != defaults[directive].get() {
				line(directive, append(group, value)...)
			}
		}
	}
	changed(processFields(c), processFields(defaults()))
	for _, g := range c.Groups {
		line("sentinel monitor", g.Name, g.Master.Host, strconv.Itoa(g.Master.Port), strconv.Itoa(g.Quorum))
		changed(groupFields(&g), groupFields(groupDefaults()), g.Name)
		for _, command := range slices.Sorted(maps.Keys(g.Renames)) {
			line("sentinel rename-command", g.Name, command, g.Renames[command])
		}
		for _, replica := range g.Replicas {
			line("sentinel known-replica", g.Name, replica.Host, strconv.Itoa(replica.Port))
		}
		for _, peer := range g.Peers {
			line("sentinel known-sentinel", g.Name, peer.Addr.Host, strconv.Itoa(peer.Addr.Port), peer.ID.String())
		}
	}
	return out
}

// Read reads a config file. It passes over the directives that a Config has no place for.
func Read(path string) (*sentinel.Config, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := parse(string(content))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return c, nil
}

func parse(content string) (*sentinel.Config, error) {
	c, lines := defaults(), strings.Split(content, "\n")
	// Redis may write a group's other lines above its monitor line.
	for _, monitors := range []bool{true, false} {
		for i, line := range lines {
			if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "sentinel monitor ") != monitors {
				continue
			}
			if err := readLine(c, line); err != nil {
				return nil, fmt.Errorf("%d: %w", i+1, err)
			}
		}
	}
	return c, nil
}

func readLine(c *sentinel.Config, line string) error {
	words, err := redistext.Split(line)
	if strings.Contains(line, "-pass ") && (err != nil || len(words) > 4 || len(words) == 4 && words[1] == "sentinel-pass") {
		return nil // Valkey, and Redis before 8, write passwords without the quotes that they need
	}
	if err != nil || len(words) < 2 {
		return err
	}
	directive, args := words[0], words[1:]
	if directive == "sentinel" {
		directive, args = "sentinel "+redistext.Canonical(args[0]), args[1:]
	}
	if f, ok := processFields(c)[directive]; ok {
		return setAll(args, f)
	}
	if directive == "sentinel monitor" {
		g := groupDefaults()
		err := setAll(args, text(&g.Name), text(&g.Master.Host), number(&g.Master.Port), number(&g.Quorum))
		c.Groups = append(c.Groups, *g)
		return err
	}
	for i := range c.Groups {
		if len(args) > 0 && c.Groups[i].Name == args[0] {
			return readGroupLine(&c.Groups[i], directive, args[1:])
		}
	}
	return nil
}

func readGroupLine(g *sentinel.GroupConfig, directive string, args []string) (err error) {
	if f, ok := groupFields(g)[directive]; ok {
		return setAll(args, f)
	}
	switch directive {
	case "sentinel rename-command":
		var command, name string
		err = setAll(args, text(&command), text(&name))
		if g.Renames == nil {
			g.Renames = sentinel.Renames{}
		}
		g.Renames[strings.ToUpper(command)] = name
	case "sentinel known-replica":
		var replica sentinel.Addr
		err = setAll(args, text(&replica.Host), number(&replica.Port))
		g.Replicas = append(g.Replicas, replica)
	case "sentinel known-sentinel":
		peer := sentinel.Instance{Role: sentinel.Peer}
		err = setAll(args, text(&peer.Addr.Host), number(&peer.Addr.Port), id(&peer.ID))
		g.Peers = append(g.Peers, peer)
	}
	return err
}

func setAll(args []string, fields ...field) error {
	if len(args) != len(fields) {
		return fmt.Errorf("the directive takes %d values, and has %d", len(fields), len(args))
	}
	var err error
	for i, f := range fields {
		err = errors.Join(err, f.set(args[i]))
	}
	return err
}
