// Package outlook puts a run's other futures into words and charts. It stands apart from package reports
// so that the playground's WebAssembly can have it without all that reports imports.
package outlook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// Answer says in a few sentences when the mishap became inevitable. It is empty while that is not yet known.
func Answer(o *explore.Outlook) string {
	switch spread := o.Spread(); {
	case o.Mishap == nil:
		return "Nothing went wrong in this run."
	case !o.Happened:
		return fmt.Sprintf("This run does not have %s. Of its futures from %s, %s do (%s).",
			o.Mishap.Name, text.Seconds(o.At), spread.OutOf(), spread.IntervalText())
	case o.NoReturn == nil:
		return ""
	}
	n := o.NoReturn
	all := fmt.Sprintf("%s futures from then have it, which puts its chance at %s.", n.OutOf(), n.IntervalText())
	switch {
	case n.Before == nil && n.Seeds.Escape == 0:
		return "Inevitable from the start, given the steps and settings: " + all + " So do " + n.Seeds.OutOf() + " seeds."
	case n.Before == nil && n.RarerOnSeeds():
		return "Inevitable from the start of this run: " + all + " Only " + n.Seeds.OutOf() +
			" seeds do, so what was drawn before time 0 decided it: ids, and the phases of timers."
	case n.Before == nil:
		return "Inevitable from the start of this run: " + all + " Of other runs, " + n.Seeds.OutOf() +
			" do: too close to say that this seed decided it."
	case n.Sudden():
		return fmt.Sprintf("Inevitable from %s: %s A millisecond earlier, %s do.", text.Seconds(n.At), all, n.Before.OutOf())
	}
	return fmt.Sprintf("Inevitable by %s: %s A millisecond earlier, %s do: too close to say that this moment decided it.",
		text.Seconds(n.At), all, n.Before.OutOf())
}

// Spread says how many of the futures have the mishap.
func Spread(o *explore.Outlook) string {
	spread := o.Spread()
	if o.Mishap == nil {
		return text.Count(spread.Of, "future") + " from " + text.Seconds(o.At) + "."
	}
	return fmt.Sprintf("%s futures from %s have %s (95%% interval: %s).", spread.OutOf(), text.Seconds(o.At), o.Mishap.Name, spread.IntervalText())
}

// happening is a step, or something that one node did.
type happening struct {
	at   time.Duration
	rank wording.Rank
	text string
}

// happenings are in order. Unlike key moments, each node's has its own time.
func happenings(h *record.History) (all []happening) {
	for _, step := range h.Acts() {
		all = append(all, happening{step.At, wording.Major, "step: " + step.Text})
	}
	for i := range h.Journal {
		entry := &h.Journal[i]
		all = append(all, happening{entry.At, wording.RankOf(entry), entry.Node + " " + wording.Words(entry)})
	}
	slices.SortStableFunc(all, func(a, b happening) int { return cmp.Compare(a.at, b.at) })
	return all
}

// around gives the key happenings just before and just after a time; an empty one where there is none.
func around(all []happening, at time.Duration) (last, next happening) {
	for _, h := range all {
		switch {
		case h.rank == wording.Routine:
		case h.at > at:
			return last, h
		case h.at > last.at || h.rank > last.rank:
			last = h
		}
	}
	return last, happening{}
}

// AtTheMoment says what happened in the millisecond that ended with the moment of no return, if that
// decided it, and on each side of it.
func AtTheMoment(o *explore.Outlook) string {
	if o.NoReturn == nil || o.NoReturn.Before == nil {
		return ""
	}
	all, from, to := happenings(o.Run), o.NoReturn.Before.At, o.NoReturn.At
	then := slices.DeleteFunc(slices.Clone(all), func(h happening) bool { return h.at <= from || h.at > to })
	// The same futures differ from the two times, so something was drawn between them.
	prose := "In that millisecond a timer was set or a packet's fate was drawn, which no node logs."
	if len(then) > 0 {
		slices.SortStableFunc(then, func(a, b happening) int { return cmp.Compare(b.rank, a.rank) })
		var texts []string
		for _, h := range then {
			texts = append(texts, h.text)
		}
		prose = "In that millisecond: " + text.List(texts, 3) + "."
	}
	if !o.NoReturn.Sudden() {
		prose, from = "", to
	}
	if last, _ := around(all, from); last.text != "" {
		prose += fmt.Sprintf(" Before it, at %s: %s.", text.Seconds(last.at), last.text)
	}
	if _, next := around(all, to); next.text != "" {
		prose += fmt.Sprintf(" After it, at %s: %s.", text.Seconds(next.at), next.text)
	}
	return strings.TrimSpace(prose)
}

// Landmarks gives, for each look of the moment of no return, the last thing that had happened by its time.
// It is empty where that is no news since the look before.
func Landmarks(o *explore.Outlook) []string {
	all, landmarks := happenings(o.Run), make([]string, len(o.NoReturn.Looks))
	var told happening
	for i, look := range o.NoReturn.Looks {
		if last, _ := around(all, look.At); last != told {
			landmarks[i], told = last.text, last
		}
	}
	return landmarks
}
