package sim

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// groupWatch follows how many masters a group has.
type groupWatch struct {
	nodes  []*member
	leader int // the sentinel last elected, or -1
	spells []record.Spell
	open   [len(spellKinds)]int // each kind's spell in progress, as its index plus 1
}

var spellKinds = [...]record.SpellKind{record.TwoMasters, record.TwoWritable, record.NoMaster}

func (g *groupWatch) begin() {
	g.spells, g.open = nil, [len(spellKinds)]int{}
	g.update(0)
}

func (m *member) isMaster() bool    { return m.Running() && m.data.Role() == sentinel.Master }
func (m *member) takesWrites() bool { return m.Running() && m.data.Refusal() == "" }

func (g *groupWatch) update(now time.Duration) {
	masters, writable := 0, 0
	for _, m := range g.nodes {
		if m.isMaster() {
			masters++
		}
		if m.takesWrites() {
			writable++
		}
	}
	for kind, holds := range [...]bool{masters > 1, writable > 1, masters == 0} {
		switch open := &g.open[kind]; {
		case holds && *open == 0:
			g.spells = append(g.spells, g.newSpell(spellKinds[kind], now))
			*open = len(g.spells)
		case !holds && *open != 0:
			g.spells[*open-1].To, *open = now, 0
		}
	}
}

func (g *groupWatch) newSpell(kind record.SpellKind, from time.Duration) record.Spell {
	spell := record.Spell{Kind: kind, From: from}
	for _, m := range g.nodes {
		if kind == record.TwoMasters && m.isMaster() || kind == record.TwoWritable && m.takesWrites() {
			spell.Nodes = append(spell.Nodes, m.Node.Name)
		}
	}
	return spell
}

// finish leaves out the spells that began and ended in one instant.
func (g *groupWatch) finish(end time.Duration) []record.Spell {
	for _, open := range g.open {
		if open != 0 {
			g.spells[open-1].To = end
		}
	}
	return slices.DeleteFunc(g.spells, func(s record.Spell) bool { return s.To == s.From })
}
