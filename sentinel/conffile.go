package sentinel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// Format writes a sentinel.conf, passwords included. It leaves out what is at its default, so that a
// real server uses its own.
func (c *Config) Format() []byte {
	var out []byte
	defaults := Section{&Config{Options: DefaultOptionsOf(c.Version)}, &GroupConfig{GroupOptions: DefaultGroupOptions(0)}}
	write := func(s Section, group ...string) {
		for _, d := range Directives {
			if d.Is(NoLine) || d.Is(OfGroup) != (s.Group != nil) || slices.EqualFunc(d.Lines(s), d.Lines(defaults), slices.Equal) {
				continue
			}
			for _, words := range d.Lines(s) {
				out = fmt.Appendln(out, pick(d.Is(OfRedis), "", "sentinel ")+d.Name, redistext.Join(append(group, words...)...))
			}
		}
	}
	write(Section{Config: c})
	for i := range c.Groups {
		write(Section{c, &c.Groups[i]}, c.Groups[i].Name)
	}
	return out
}

// ParseConfig reads a sentinel.conf that Format or a real sentinel wrote. It passes over the directives
// that a Config has no place for.
func ParseConfig(content []byte, version Version) (*Config, error) {
	c, lines := &Config{Options: DefaultOptionsOf(version)}, strings.Split(string(content), "\n")
	// Redis may write a group's other lines above its monitor line.
	for _, monitors := range []bool{true, false} {
		for i, line := range lines {
			if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "sentinel monitor ") != monitors {
				continue
			}
			if err := c.readLine(line); err != nil {
				return nil, fmt.Errorf("line %d: %w", i+1, err)
			}
		}
	}
	return c, nil
}

func (c *Config) readLine(line string) error {
	rest, prefixed := strings.CutPrefix(line, "sentinel ")
	name, rest, _ := strings.Cut(rest, " ")
	d := FindDirective(redistext.Canonical(name))
	if d == nil || d.Is(NoLine) || d.Is(OfRedis) == prefixed {
		return nil
	}
	words, err := redistext.Split(rest)
	if count := d.Words() + pick(d.Is(OfGroup), 1, 0); err != nil || len(words) < count || len(words) > count && !d.IsList() {
		// Valkey, and Redis before 8, write passwords without the quotes that they need.
		return pick(d.Is(Secret), nil, fmt.Errorf("%s takes %d values", d.Name, count))
	}
	if !d.Is(OfGroup) {
		return d.Set(Section{Config: c}, words)
	}
	if d.Name == "monitor" {
		c.Groups = append(c.Groups, GroupConfig{Name: words[0], GroupOptions: DefaultGroupOptions(0)})
	}
	for i, g := range slices.Backward(c.Groups) {
		if g.Name == words[0] {
			return d.Set(Section{c, &c.Groups[i]}, words[1:])
		}
	}
	return fmt.Errorf("%s names a group that has no monitor line", d.Name)
}
