package diagnose

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// cut is a record.Cut in which a node's side can be looked up.
type cut struct {
	interval
	sides map[string]int
	step  int
}

func newCut(made record.Cut) cut {
	c := cut{interval{made.From, made.Until}, map[string]int{}, made.Step}
	for i, side := range made.Sides {
		for _, name := range side {
			c.sides[name] = i + 1
		}
	}
	return c
}

// cutOff finds the latest interval in the window in which the subject could not talk with another
// node. A cut in one direction counts, since TCP needs both.
func (r *run) cutOff(subject, other string, window interval) (why reason, ok bool) {
	for _, c := range slices.Backward(touching(r.cuts, window)) {
		if ok && c.until != why.until {
			break
		}
		if c.sides[subject] != 0 && c.sides[other] != 0 && c.sides[subject] != c.sides[other] {
			why.interval, ok = c.interval, true
			why.merge(Evidence{Steps: []int{c.step}})
		}
	}
	if !ok {
		why, ok = r.slowPath(subject, other, window.until)
		return why, ok && why.cause == Partitioned
	}
	why.cause, why.cut = Partitioned, true
	if why.text = fmt.Sprintf("cut off from %s between %s and %s", other, moment(why.from), moment(why.until)); why.until == never {
		why.text = fmt.Sprintf("cut off from %s since %s", other, moment(why.from))
	}
	return why, true
}

// lingeringCut finds a cut that has healed, but not for so long that TCP must have tried again: its
// back-off can last as long as the cut did.
func (r *run) lingeringCut(subject, other string, window interval) (reason, bool) {
	const longestBackOff = 120 * time.Second
	why, ok := r.cutOff(subject, other, interval{window.from - longestBackOff, window.until})
	why.text = fmt.Sprintf("cut off from %s until %s, and TCP had not yet tried again", other, moment(why.until))
	why.merge(inferred)
	return why, ok && window.from-why.until <= why.until-why.from+time.Second
}

// slowPath tells of loss or delay between two nodes at a moment, if there was enough to matter.
func (r *run) slowPath(subject, other string, at time.Duration) (reason, bool) {
	a, b, changes := r.node(subject), r.node(other), r.history.PathChanges
	if r.nodes[subject] == nil || r.nodes[other] == nil || a == b {
		return reason{}, false
	}
	// Each change replaces what it sets, so only the last few can count.
	last := sort.Search(len(changes), func(i int) bool { return changes[i].At > at })
	changes = slices.DeleteFunc(slices.Clone(changes[max(0, last-64):last]), func(c record.PathChange) bool { return !covers(c, a, b) })
	slices.SortStableFunc(changes, func(x, y record.PathChange) int { return rank(x) - rank(y) })
	quality := r.paths.Between(r.plan.Members[subject][0], r.plan.Members[other][0])
	var lossBy, latencyBy, jitterBy *record.PathChange
	for i, c := range changes {
		was := quality
		quality = quality.With(c.Quality)
		if quality.Loss != was.Loss {
			lossBy = &changes[i]
		}
		if quality.Latency != was.Latency {
			latencyBy = &changes[i]
		}
		if quality.Jitter != was.Jitter {
			jitterBy = &changes[i]
		}
	}
	why := reason{interval: interval{0, never}, cause: SlowNetwork, cut: true, Evidence: inferred}
	why.fix = fix{downAfter, "It must be well above the round trip, and the time that TCP takes to repair a loss."}
	var traits []string
	add := func(matters bool, trait string, by *record.PathChange) {
		switch {
		case !matters:
			return
		case by == nil:
			why.merge(blameSetting("network"))
		default:
			why.from = max(why.from, by.At)
			why.merge(Evidence{Steps: []int{by.Step}})
		}
		traits = append(traits, trait)
	}
	const noticeable = longestTick / 4
	if add(quality.Loss > 0, text.Percent(quality.Loss)+" loss", lossBy); quality.Loss >= 1 {
		why.cause, why.fix, why.Certainty = Partitioned, fix{}, Seen
		why.text = fmt.Sprintf("cut off from %s by 100%% loss %s", other, why.interval.text())
		return why, true
	}
	add(quality.Latency >= noticeable, scenarios.FormatDuration(quality.Latency)+" latency", latencyBy)
	add(quality.Jitter >= noticeable, scenarios.FormatDuration(quality.Jitter)+" jitter", jitterBy)
	why.text = fmt.Sprintf("running, but with %s on the path from %s %s", strings.Join(traits, " and "), other, why.interval.text())
	return why, traits != nil
}

func covers(c record.PathChange, a, b *node) bool {
	if c.Ends == nil {
		return a.Host != b.Host && (!c.CrossZone || a.Zone != b.Zone)
	}
	joins := func(a, b *node) bool { return slices.Contains(c.Ends[0], a.Name) && slices.Contains(c.Ends[1], b.Name) }
	return joins(a, b) || joins(b, a)
}

// rank is higher for a change that overrides another, whichever came first.
func rank(c record.PathChange) int {
	if c.CrossZone {
		return 1
	}
	return len(c.Ends)
}
