package html

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// figure is one result of a group, for the summary and for comparing two runs.
type figure struct {
	Name     string `json:"name"`
	Text     string `json:"text"`
	Headline bool   `json:"headline"`       // the summary shows it
	Phase    bool   `json:"phase"`          // it is a part of the failover
	Unit     string `json:"unit,omitempty"` // "ms" or "count"; without one it has no Value
	Value    int64  `json:"value"`
	AtLeast  bool   `json:"atLeast"` // the run ended first
	Harm     bool   `json:"harm"`    // less of it is better

	Label, Class, Tip string `json:"-"` // in the summary
}

func wordFigure(name, word string) figure { return figure{Name: name, Text: word, Headline: true} }

func timeFigure(name string, length time.Duration, open bool) figure {
	f := figure{Name: name, Text: text.Seconds(length), Unit: "ms", Value: length.Milliseconds(), AtLeast: open, Harm: true}
	if open {
		f.Text = "over " + f.Text
	}
	return f
}

func (g *groupSummary) count(m record.Measure) figure {
	count := m.Of(&g.Outcome)
	return figure{Name: m.String(), Text: text.Number(count), Unit: "count", Value: count, Harm: m != record.Failovers}
}

func (f figure) always() figure {
	f.Headline = true
	return f
}

// alarm puts a figure in the summary, with a colour, unless it is 0.
func (f figure) alarm(class, tip string) figure {
	if f.Value != 0 {
		f.Headline, f.Class, f.Tip = true, class, tip
	}
	return f
}

func (g *groupSummary) figures(unknown record.Unknown) []figure {
	failover := wordFigure(record.FailoverTime.String(), "none")
	if g.Failover != nil {
		failover = timeFigure(failover.Name, g.Failover.Time(), false).always()
	}
	if g.Failovers > 1 {
		failover.Label = fmt.Sprintf("first of %d failovers", g.Failovers)
	}
	all := []figure{failover}
	for _, phase := range g.Phases {
		f := timeFigure(phaseName(phase), phase.Length, phase.Open)
		f.Phase = true
		all = append(all, f)
	}
	if g.HasClients {
		all = append(all, g.clientFigures(unknown)...)
	}
	twoMasters := timeFigure(record.TwoMastersTime.String(), g.TwoMasters, g.TwoMastersOpen).always()
	switch {
	case unknown.Masters:
		twoMasters = wordFigure(twoMasters.Name, "unknown")
	case g.TwoMasters == 0:
		twoMasters.Text = "never"
	default:
		twoMasters.Class = "bad"
	}
	end := figure{Name: "at the end", Text: "recovered"}
	if g.Unrecovered {
		end.Text, end.Headline, end.Class = "not recovered", true, "bad"
	}
	return append(all, twoMasters, g.count(record.Failovers), g.count(record.SplitVotes).alarm("warn", ""),
		wordFigure("last master", cmp.Or(g.Master, "none")), end)
}

func (g *groupSummary) clientFigures(unknown record.Unknown) []figure {
	outage := timeFigure(record.Outage.String(), g.Outage, g.OutageOpen).always()
	if unknown.Outage {
		outage = wordFigure(outage.Name, "unknown")
	}
	return []figure{
		outage,
		g.count(record.LostWrites).always().alarm("bad", ""),
		g.count(record.FailedWrites),
		g.count(record.UnservedWrites).alarm("warn", "Some node holds them, but no running master that the sentinels name"),
		g.count(record.RepeatedWrites).alarm("bad", "Applied again after their reply was lost"),
		g.count(record.StaleReads).alarm("warn", "They missed an acknowledged write"),
	}
}
