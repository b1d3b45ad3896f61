package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// Futures tells what else could have become of a run.
type Futures struct {
	*explore.Outlook
	Source Source // without a File there are no replay commands
}

// Passed reports whether every check held in the run, and in each future of the spread.
func (f Futures) Passed() bool { return f.Run.Passed() && f.Summary.Passed() }

func (f Futures) replay(at time.Duration, future uint64) string {
	if f.Source.File == "" || future == 0 {
		return ""
	}
	step := fmt.Sprintf("steps.%d={at: %s, %s: %d}", len(f.Run.Plan.Scenario.Steps), scenarios.FormatDuration(at), scenarios.Reseed, future)
	return f.Source.With(step).Replay(f.Run.Seed)
}

func outOf(look *explore.Look) string { return text.Number(look.Count) + " of " + text.Number(look.Of) }

// answer says in a few sentences when the mishap became inevitable. It is empty while that is not yet known.
func (f Futures) answer() string {
	switch spread := f.Spread(); {
	case f.Mishap == nil:
		return "Nothing went wrong in this run."
	case !f.Happened:
		return fmt.Sprintf("This run does not have %s. Of its futures from %s, %s do (%s).",
			f.Mishap.Name, text.Seconds(f.At), outOf(&spread), intervalText(spread.Share))
	case f.NoReturn == nil:
		return ""
	}
	n := f.NoReturn
	all := fmt.Sprintf("%s futures from then have it, which puts its chance at %s.", outOf(&n.Look), intervalText(n.Share))
	switch {
	case n.Before == nil && n.Seeds.Escape == 0:
		return "Inevitable from the start, given the steps and settings: " + all + " So do " + outOf(n.Seeds) + " seeds."
	case n.Before == nil:
		return "Inevitable from the start of this run: " + all + " Only " + outOf(n.Seeds) +
			" seeds do, so what was drawn before time 0 decided it: ids, and the phases of timers."
	case n.Sudden():
		return fmt.Sprintf("Inevitable from %s: %s A millisecond earlier, %s do.", text.Seconds(n.At), all, outOf(n.Before))
	}
	return fmt.Sprintf("Inevitable by %s: %s A millisecond earlier, %s do. That is too close to say that this moment decided it.",
		text.Seconds(n.At), all, outOf(n.Before))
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

// atTheMoment says what happened in the millisecond that ended with the moment of no return, if that
// decided it, and on each side of it.
func (f Futures) atTheMoment(all []happening) string {
	if f.NoReturn.Before == nil {
		return ""
	}
	from, to := f.NoReturn.Before.At, f.NoReturn.At
	then := slices.DeleteFunc(slices.Clone(all), func(h happening) bool { return h.at <= from || h.at > to })
	// The same futures differ from the two times, so something was drawn between them.
	prose := "In that millisecond a timer was set or a packet's fate was drawn, which no node logs."
	if len(then) > 0 {
		slices.SortStableFunc(then, func(a, b happening) int { return cmp.Compare(b.rank, a.rank) })
		prose = "In that millisecond: " + text.List(convertAll(then, func(h happening) string { return h.text }), 3) + "."
	}
	if !f.NoReturn.Sudden() {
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
