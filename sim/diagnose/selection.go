package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

func (r *run) selection(g *group, a *attempt) Finding {
	e, ranking := a.selected, grounds(a.selected).Ranking
	if len(ranking) == 0 {
		text := fmt.Sprintf("%s picks %s. How the replicas ranked was not recorded.", a.node, e.Subject)
		return Finding{At: e.At, Kind: Selection, Group: g.name, Nodes: []string{a.node, e.Subject}, Text: text, Numbers: Numbers{Epoch: a.round.epoch}, Evidence: Evidence{Certainty: Unknown}}
	}
	f := Finding{
		At: e.At, Kind: Selection, Group: g.name, Nodes: []string{a.node, e.Subject},
		Numbers: Numbers{Epoch: a.round.epoch, Count: int64(len(ranking))},
		Text:    fmt.Sprintf("%s picks %s (priority %d, offset %d)", a.node, e.Subject, ranking[0].Priority, ranking[0].Offset),
	}
	f.suggest(fix{"replica-priority", "The lowest wins, before any offset is compared; 0 is never promoted."})
	if len(ranking) == 1 {
		f.Text += ", the only replica that it knows"
	}
	f.Text += "."
	var others tally
	for _, c := range ranking[1:] {
		name := r.nameAt(c.Addr)
		if c.Excluded == sentinel.Eligible {
			others.add(name, "outranked, "+outranked(c, ranking[0]))
		} else {
			others.add(name, "excluded, "+r.exclusion(e, c).text)
		}
	}
	unknown, _ := r.unknownReplicas(g, e, a.try.Subject)
	f.Details = append(others.lines("%s: %s"), unknown.lines("%s: unknown to it, %s")...)
	return f
}

func outranked(c, best sentinel.Contender) string {
	switch {
	case c.Priority != best.Priority && c.Offset > best.Offset:
		return fmt.Sprintf("with priority %d, although it is %s ahead", c.Priority, text.Count(c.Offset-best.Offset, "byte"))
	case c.Priority != best.Priority:
		return fmt.Sprintf("with priority %d", c.Priority)
	case c.Offset != best.Offset:
		return fmt.Sprintf("with the same priority but %s behind", text.Count(best.Offset-c.Offset, "byte"))
	}
	return "with the same priority and offset, but a run id that sorts later"
}

var (
	replicasFix  = fix{"cluster.replicas", "Keep a replica where the failure that takes the master does not reach it."}
	priorityZero = reason{text: "with priority 0", fix: fix{"replica-priority", "A replica with 0 is never promoted."}, Evidence: blameSetting("replica-priority")}
)

// exclusion says why the leader could not promote a replica.
func (r *run) exclusion(choice *record.Event, c sentinel.Contender) reason {
	age, name := fmt.Sprintf("%s, and the limit is %s", moment(millis(c.Waited)), moment(millis(c.Limit))), r.nameAt(c.Addr)
	rule := ""
	switch c.Excluded {
	case sentinel.PriorityZero:
		return priorityZero
	case sentinel.LinkDownTooLong:
		why := r.linkTrouble(r.node(name), "its master", choice.At-millis(c.Waited)/2, choice.At-millis(c.Waited))
		why.text = "with the link to the master down for " + age
		why.fix = cmp.Or(why.fix, fix{downAfter, "A replica may have lost its master for ten times this, plus the time that the master has been marked down."})
		return why
	case sentinel.PingTooOld:
		rule = "with no reply to PING for " + age
	case sentinel.InfoTooOld:
		rule = "with no reply to INFO for " + age
	}
	why, troubled := r.trouble(choice.Node, name, interval{choice.At - millis(periods.Ping), choice.At})
	if !troubled {
		why, troubled = r.turnedAway(name, choice.Node, instant(choice.At), "INFO", "SUBSCRIBE")
	}
	if c.Waited > choice.Raw.At/2 { // counted from 1970, as there has never been one
		rule, _, _ = strings.Cut(rule, " for ")
	}
	switch {
	case troubled && rule != "":
		why.text = rule + ", " + why.text
	case !troubled && c.Excluded == sentinel.IsDown:
		why.text, why.Certainty = "marked down", Unknown
	case !troubled:
		why.text = cmp.Or(rule, "disconnected")
	}
	return why
}

func (r *run) noReplica(g *group, a *attempt, s *reason) {
	ranking := grounds(a.end).Ranking
	s.cause, s.fix, s.Count = NoGoodReplica, replicasFix, int64(len(ranking))
	excluded, main := r.unknownReplicas(g, a.end, a.try.Subject)
	for _, c := range ranking {
		why := r.exclusion(a.end, c)
		if excluded.addReason(r.nameAt(c.Addr), why); main.fix.setting == "" {
			main = why
		}
	}
	for _, n := range g.data {
		if r.sparse && n.Name != a.try.Subject {
			why, troubled := r.trouble(a.node, n.Name, instant(a.until))
			if !troubled && n.Data.ReplicaPriority == 0 {
				why = priorityZero
			} else if !troubled {
				why = reason{text: "excluded by a rule that the log does not name", Evidence: Evidence{Certainty: Unknown}}
				if e := g.latest(sentinel.Reboot, a.node, a.until); r.fromLogs() && e != nil && e.Subject == n.Name {
					why.text += ", after its restart at " + r.clock(e.At)
				}
			}
			excluded.addReason(n.Name, why)
		}
	}
	s.fix, s.Evidence = cmp.Or(main.fix, s.fix), excluded.Evidence
	s.text = fmt.Sprintf("the leader, %s, finds no replica fit to promote", a.node)
	if len(ranking) == 0 && (!r.sparse || len(g.data) == 1 && !r.fromLogs()) {
		s.cause, s.text = NoKnownReplica, fmt.Sprintf("the leader, %s, knows no replica", a.node)
	}
	if excluded.reasons != nil {
		s.text += " (" + excluded.inline() + ")"
	}
	if s.cause == NoKnownReplica && len(g.data) > 1 {
		s.text += ". It learns of replicas only from the master, which it asks every " + moment(millis(periods.Info))
	}
	if lines := excluded.lines("%s: %s"); len(lines) > inlineMost {
		s.details = lines
	}
}
