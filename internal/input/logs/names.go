package logs

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
)

var (
	shortName     = regexp.MustCompile(`^[mrs]\d{1,3}$`)
	numberedLabel = regexp.MustCompile(`[a-z][-_]?(\d{1,2})\b`)
)

// giveNames names the members as a scenario does, and puts them in a plan's order. A sentinel keeps
// the number that its label or file has, and any node a name of the same form.
func (r *roster) giveNames() {
	rank := func(m *member) int {
		if m == r.master {
			return 0
		} else if m.sentinel {
			return 2
		}
		return 1
	}
	speaks := func(m *member) int { // a sentinel's own view comes first
		if m.sentinel && m.excerpt != nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(r.members, func(a, b *member) int {
		return cmp.Or(rank(a)-rank(b), speaks(b)-speaks(a), min(1, len(b.Addr.Host))-min(1, len(a.Addr.Host)), text.CompareNames(a.Addr.String(), b.Addr.String()))
	})
	wanted, taken := map[string]int{}, map[string]bool{}
	for _, m := range r.members {
		wanted[m.ownName()]++
	}
	for _, m := range r.members {
		if name := m.ownName(); name != "" && wanted[name] == 1 {
			m.Name, taken[name] = name, true
		}
	}
	for _, m := range r.members {
		for i := 1; m.Name == ""; i++ {
			if name := "mrs"[rank(m):][:1] + strconv.Itoa(i); !taken[name] {
				m.Name, taken[name] = name, true
			}
		}
	}
	slices.SortStableFunc(r.members, func(a, b *member) int { return cmp.Or(rank(a)-rank(b), text.CompareNames(a.Name, b.Name)) })
}

// ownName is the name that a member's log suggests, if any.
func (m *member) ownName() string {
	if m.excerpt == nil {
		return ""
	}
	end := m.excerpt.end()
	file, _, _ := strings.Cut(filepath.Base(end.name), ".")
	for _, name := range []string{strings.TrimSpace(end.label), file} {
		if shortName.MatchString(name) && m.sentinel == (name[0] == 's') {
			return name
		} else if found := numberedLabel.FindStringSubmatch(name); found != nil && m.sentinel {
			return "s" + found[1]
		}
	}
	return ""
}

// describeLogs notes where each member's log is, and the label that sets it apart in a file of several.
func (r *roster) describeLogs() {
	for _, x := range r.excerpts {
		m, label := x.member, x.end().label
		for i := range x.lines {
			if own := &x.lines[i]; !own.context && !slices.Contains(m.Files, own.part.name) {
				m.Files, label = append(m.Files, own.part.name), own.part.label
			}
		}
		if m.Files == nil {
			m.Files = []string{x.end().name}
		}
		for _, other := range r.excerpts {
			switch {
			case other == x || other.end().file != x.end().file:
			case other.end().label != label:
				m.Label = cmp.Or(m.Label, strings.TrimSpace(label))
			case other.end().pid != x.end().pid:
				m.Label = strings.TrimSpace(label + "pid " + strconv.Itoa(x.end().pid))
			case other.sentinel == x.sentinel:
				m.Label = "from line " + strconv.Itoa(x.parts[0].at(x.parts[0].from).line)
			}
		}
	}
}
