package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// moment is a time that the player steps to, with its caption.
type moment struct {
	At    micros `json:"at"`
	Group string `json:"group,omitempty"`
	Text  string `json:"text"`
}

// line is a line of the log. With a Mark, which labels it, it also shows on its node's lane.
type line struct {
	At    micros `json:"at"`
	Group string `json:"group,omitempty"`
	Node  string `json:"node"`
	Text  string `json:"text"`
	Mark  string `json:"mark,omitempty"`
}

// echoTime is how long after one sentinel has found something the others' finding it is no news.
const echoTime = 3 * time.Second

// narrate gives the run's key moments and its log, both in order of time.
func narrate(plan *scenarios.Plan, result *record.History) (moments []moment, log []line) {
	groups := map[string]string{}
	for _, node := range plan.Nodes {
		if node.Sentinel == nil {
			groups[node.Name] = plan.Groups[node.Group].Name
		}
	}
	for _, step := range result.Steps {
		m := moment{At: microsOf(step.At), Text: "Step: " + text.Safe(step.Text) + "."}
		if len(step.Nodes) == 1 && len(step.Sides) == 0 {
			m.Group = groups[step.Nodes[0]]
		}
		moments = append(moments, m)
	}
	told := echoes{}
	for _, entry := range result.Journal {
		if entry.At < 0 || entry.Kind == record.ConfigSaved {
			continue
		}
		l := line{At: microsOf(entry.At), Node: entry.Node, Group: groups[entry.Node], Text: noteLine(entry)}
		caption := noteCaption(entry)
		if e := entry.Event; e != nil {
			subject := subjectOf(e, result.Directory)
			l.Group, l.Text, l.Mark = e.Group, eventLine(e, subject, result.Directory), eventMark(entry.Node, e, subject)
			if !told.repeats(entry, subject) {
				caption = eventCaption(entry.Node, e, subject)
			}
		} else if entry.Kind == record.OrderRefused || entry.Kind == record.DataDiscarded && entry.Count > 0 || entry.Kind == record.LookedUp {
			l.Mark = text.Safe(l.Text)
		}
		l.Text = text.Safe(l.Text)
		log = append(log, l)
		if caption != "" {
			moments = append(moments, moment{l.At, l.Group, text.Safe(caption)})
		}
	}
	for _, failure := range result.Failures {
		moments = append(moments, moment{microsOf(failure.At), failure.Group, "The check “" + text.Safe(failure.Check) + "” fails."})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.At, b.At) })
	return moments, log
}

// echoes holds when each piece of news that every sentinel logs in turn was last new.
type echoes map[news]time.Duration

type news struct {
	kind           sentinel.EventKind
	group, subject string
}

// repeats reports whether another sentinel has just logged the same.
func (told echoes) repeats(entry record.Entry, subject string) bool {
	switch e := entry.Event; e.Kind {
	case sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.SwitchMaster, sentinel.AbortNotElected,
		sentinel.Reboot, sentinel.ConvertToReplica, sentinel.FixReplicaConfig:
		key := news{e.Kind, e.Group, subject}
		if first, ok := told[key]; ok && entry.At-first < echoTime {
			return true
		}
		told[key] = entry.At
	default:
	}
	return false
}

// eventMark labels the events that a lane's spans do not show by themselves.
func eventMark(node string, e *sentinel.Event, subject string) string {
	switch kind := e.Kind; {
	case kind == sentinel.VoteForLeader && subject == node:
		return "votes for itself"
	case kind == sentinel.VoteForLeader:
		return "votes for " + subject
	case kind == sentinel.ElectedLeader, kind == sentinel.AbortNotElected:
		return string(kind)
	case captions[kind] != "":
		return fmt.Sprintf("%s · %s", kind, subject)
	}
	return ""
}

func subjectOf(e *sentinel.Event, names *record.Directory) string {
	if e.Subject.Addr != (sentinel.Addr{}) {
		return names.Name(e.Subject.Addr)
	}
	return strings.Join(names.IDs[e.Subject.ID], "/")
}

// eventLine is Redis's log line, with names in place of addresses and ids.
func eventLine(e *sentinel.Event, subject string, names *record.Directory) string {
	switch e.Kind {
	case sentinel.NewEpoch:
		return fmt.Sprintf("%s %d", e.Kind, e.Epoch)
	case sentinel.VoteForLeader:
		return fmt.Sprintf("%s %s %d", e.Kind, subject, e.Epoch)
	case sentinel.PeerVoted:
		return fmt.Sprintf("%s voted for %s %d", subject, strings.Join(names.IDs[e.Why.Candidate], "/"), e.Epoch)
	case sentinel.SwitchMaster:
		return fmt.Sprintf("%s %s %s", e.Kind, names.Name(e.Master), subject)
	case sentinel.ODown:
		return fmt.Sprintf("%s %s #quorum %d/%d", e.Kind, subject, e.Why.Agreeing, e.Why.Quorum)
	case sentinel.FailoverDelayed:
		return "next failover delay: " + wait(e)
	default:
		return strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Kind, subject, e.Detail))
	}
}

func wait(e *sentinel.Event) string {
	return text.Seconds(time.Duration(e.Why.RetryAt-e.At) * time.Millisecond)
}

// captions are the key moments that need no numbers. They take the sentinel and the event's subject.
var captions = map[sentinel.EventKind]string{
	sentinel.SelectedReplica:       "%s selects %s for promotion.",
	sentinel.PromotedReplica:       "%s sees in INFO that %s is now master.",
	sentinel.SwitchMaster:          "%s switches to the new master, %s.",
	sentinel.FailoverEnd:           "%s ends the failover from %s.",
	sentinel.FailoverEndForTimeout: "%s stops waiting for the replicas of %s: failover-timeout has passed.",
	sentinel.AbortNoGoodReplica:    "%s gives up: no replica of %s is fit for promotion.",
	sentinel.AbortReplicaTimeout:   "%s gives up on replacing %s: it has seen no promotion.",
	sentinel.AbortMasterTimeout:    "%s gives up: %s has not handed over.",
	sentinel.ConvertToReplica:      "%s orders %s, a second master, to become a replica.",
	sentinel.FixReplicaConfig:      "%s orders %s to follow the right master.",
	sentinel.Reboot:                "%s notices that %s has restarted.",
	sentinel.ResetMaster:           "%s forgets the replicas and sentinels of %s.",
}

// eventCaption is empty unless the event is a key moment.
func eventCaption(node string, e *sentinel.Event, subject string) string {
	switch kind, ofMaster := e.Kind, e.Subject.Role == sentinel.Master; {
	case captions[kind] != "":
		return fmt.Sprintf(captions[kind], node, subject)
	case kind == sentinel.SDown && ofMaster:
		return fmt.Sprintf("%s holds the master %s down (SDOWN).", node, subject)
	case kind == sentinel.SDownOver && ofMaster:
		return fmt.Sprintf("%s holds the master %s up again.", node, subject)
	case kind == sentinel.ODown:
		return fmt.Sprintf("%s finds %s ODOWN: %d in agreement, quorum %d.", node, subject, e.Why.Agreeing, e.Why.Quorum)
	case kind == sentinel.TryFailover && e.Why.Forced:
		return fmt.Sprintf("%s starts a failover on command, in epoch %d.", node, e.Epoch)
	case kind == sentinel.TryFailover:
		return fmt.Sprintf("%s stands for leader in epoch %d.", node, e.Epoch)
	case kind == sentinel.ElectedLeader && e.Why.Forced && !e.Why.Coordinated:
		return node + " leads: a forced failover needs no votes."
	case kind == sentinel.ElectedLeader:
		return fmt.Sprintf("%s is elected with %d of %s.", node, e.Why.Votes, text.Count(e.Why.Voters, "vote"))
	case kind == sentinel.AbortNotElected:
		return fmt.Sprintf("%s gives up with %d of %s.", node, e.Why.Votes, text.Count(e.Why.Voters, "vote"))
	case kind == sentinel.Tilt:
		return node + " enters TILT: it distrusts its clock, and judges nobody."
	case kind == sentinel.TiltOver:
		return node + " leaves TILT."
	}
	return ""
}

func noteLine(entry record.Entry) string {
	words := strings.TrimSpace(string(entry.Kind) + " " + entry.Peer)
	if entry.Text != "" {
		words += " (" + entry.Text + ")"
	}
	return words
}

// noteCaption is empty unless what a node noted is a key moment.
func noteCaption(entry record.Entry) string {
	switch kind, node := entry.Kind, entry.Node; {
	case kind == record.BecameMaster:
		return node + " becomes a master."
	case kind == record.BecameReplica:
		return fmt.Sprintf("%s becomes a replica of %s.", node, entry.Peer)
	case kind == record.OrderRefused:
		return fmt.Sprintf("%s discards the order of %s: %s.", node, entry.Peer, entry.Text)
	case kind == record.DataDiscarded && entry.Count > 0:
		return fmt.Sprintf("%s discards %s in a %s.", node, text.Count(entry.Count, "write"), entry.Text)
	case kind == record.WritesRefused:
		return fmt.Sprintf("%s stops taking writes (%s).", node, entry.Text)
	case kind == record.WritesAccepted:
		return node + " takes writes again."
	case kind == record.Resumed:
		return node + " resumes."
	case kind == record.LookedUp && entry.At > time.Second:
		return fmt.Sprintf("%s learns from %s that the master is %s.", node, entry.Text, entry.Peer)
	}
	return ""
}

// electionsOf gives, by group, the stretch in which each epoch's votes were asked for, cast and heard.
func electionsOf(result *record.History) map[string][]election {
	const shortest, longest micros = 1000, 2_000_000 // a vote that comes later was held up by a fault
	type ballot struct {
		group string
		epoch int64
	}
	elections, open := map[string][]election{}, map[ballot]int{}
	for _, entry := range result.Journal {
		e, at := entry.Event, microsOf(entry.At)
		if e == nil || at < 0 {
			continue
		}
		key, list := ballot{e.Group, e.Epoch}, elections[e.Group]
		i, isOpen := open[key]
		switch {
		case e.Kind == sentinel.TryFailover && !isOpen:
			open[key] = len(list)
			elections[e.Group] = append(list, election{stretch{at, at + shortest}, e.Epoch})
		case e.Kind == sentinel.ElectedLeader && isOpen:
			// The count waits for a tick. On a fast network that would dwarf the votes.
			if at-list[i].From < 3*(list[i].To-list[i].From) {
				list[i].To = max(list[i].To, at)
			}
			delete(open, key)
		case (e.Kind == sentinel.VoteForLeader || e.Kind == sentinel.PeerVoted) && isOpen && at < list[i].From+longest:
			list[i].To = max(list[i].To, at)
		}
	}
	return elections
}
