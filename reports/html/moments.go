package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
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
	Epoch int64  `json:"epoch,omitempty"` // that a sentinel enters
}

// momentsOf gives the key moments and failed checks, in order of time.
func momentsOf(h *record.History) (moments []moment) {
	for _, m := range wording.Moments(h, wording.Minor) {
		caption := m.Node + " " + wording.InFull(m.Entry, h.Directory) + inferredNote(m.Entry) + "."
		if len(m.Nodes) > 1 && h.Clock(m.Last) == h.Clock(m.At) {
			caption += fmt.Sprintf(" The same from %s.", text.Names(m.Nodes[1:]))
		} else if len(m.Nodes) > 1 {
			caption += fmt.Sprintf(" By %s, the same from %s.", h.Clock(m.Last), text.Names(m.Nodes[1:]))
		}
		moments = append(moments, moment{microsOf(m.At), m.Group, text.Safe(caption)})
	}
	for _, failure := range h.Failures {
		moments = append(moments, moment{microsOf(failure.At), failure.Group, "The check “" + text.Safe(failure.Check) + "” fails."})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.At, b.At) })
	return moments
}

func logOf(h *record.History) []line {
	log := make([]line, 0, len(h.Journal))
	for i := range h.Journal {
		if entry := &h.Journal[i]; entry.Kind != record.ConfigSaved {
			words := wording.InFull(entry, h.Directory) + wording.Tag(entry) + inferredNote(entry)
			if entry.Line != nil {
				words += " · " + entry.Line.String()
			}
			told := line{At: microsOf(entry.At), Group: h.GroupOf(entry), Node: entry.Node, Text: text.Safe(words), Mark: text.Safe(markOf(entry))}
			if e := entry.Event; e != nil && e.Kind == sentinel.NewEpoch {
				told.Group, told.Epoch = groupOfEpoch(h, i), e.Epoch
			}
			log = append(log, told)
		}
	}
	return log
}

// groupOfEpoch gives the group for whose election a sentinel entered an epoch: that of the attempt or vote which
// it logs next. It is empty if the epoch came with a hello.
func groupOfEpoch(h *record.History, entered int) string {
	const near = 4 // only a config rewrite comes between
	first := &h.Journal[entered]
	for i := entered + 1; i < min(entered+near, len(h.Journal)); i++ {
		next := &h.Journal[i]
		if e := next.Event; e != nil && next.Node == first.Node && e.Epoch == first.Event.Epoch && (e.Kind == sentinel.TryFailover || e.Kind == sentinel.VoteForLeader) {
			return h.GroupOf(next)
		}
	}
	return ""
}

func inferredNote(entry *record.Entry) string {
	if entry.Inferred {
		return " (inferred)"
	}
	return ""
}

// markOf labels what a lane's spans do not show by themselves.
func markOf(entry *record.Entry) string {
	marked := entry.Kind == record.OrderRefused || entry.Kind == record.LookedUp || entry.Kind == record.DataDiscarded && entry.Count > 0
	if e := entry.Event; e != nil {
		inSpans := []sentinel.EventKind{sentinel.SDown, sentinel.SDownOver, sentinel.ODown, sentinel.TryFailover, sentinel.Tilt, sentinel.TiltOver}
		marked = e.Kind == sentinel.VoteForLeader || wording.RankOf(entry) > wording.Routine && !slices.Contains(inSpans, e.Kind)
	}
	if !marked {
		return ""
	}
	words, _, _ := strings.Cut(wording.Words(entry), " in epoch ")
	return words
}

// electionsOf gives, by group, the stretch in which each epoch's votes were asked for, cast and heard.
func electionsOf(h *record.History) map[string][]election {
	const shortest, longest micros = 1000, 2_000_000 // a vote that comes later was held up by a fault
	type ballot struct {
		group string
		epoch int64
	}
	elections, open := map[string][]election{}, map[ballot]int{}
	for i := range h.Journal {
		entry := &h.Journal[i]
		e, at := entry.Event, microsOf(entry.At)
		if e == nil {
			continue
		}
		group := h.GroupOf(entry)
		key, list := ballot{group, e.Epoch}, elections[group]
		i, isOpen := open[key]
		switch {
		case e.Kind == sentinel.TryFailover && !isOpen:
			open[key] = len(list)
			elections[group] = append(list, election{stretch{at, at + shortest}, e.Epoch, entry.Node})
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
