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
	if r.nodes[subject] == nil || r.nodes[other] == nil || subject == other {
		return reason{}, false
	}
	ends := [2]string{subject, other}
	if r.paths[ends] == nil {
		r.paths[ends] = r.history.Path(subject, other)
	}
	path := r.paths[ends]
	quality := path[sort.Search(len(path), func(i int) bool { return path[i].At > max(at, 0) })-1]
	why := reason{interval: interval{0, never}, cause: SlowNetwork, cut: true, Evidence: inferred}
	why.fix = fix{downAfter, "It must be well above the round trip, and the time that TCP takes to repair a loss."}
	var traits []string
	add := func(matters bool, trait string, by int) {
		switch {
		case !matters:
			return
		case by == record.NoStep:
			why.merge(blameSetting("network"))
		default:
			why.from = max(why.from, r.history.Steps[by].At)
			why.merge(Evidence{Steps: []int{by}})
		}
		traits = append(traits, trait)
	}
	const noticeable = longestTick / 4
	if add(quality.Loss > 0, text.Percent(quality.Loss)+" loss", quality.LossBy); quality.Loss >= 1 {
		why.cause, why.fix, why.Certainty = Partitioned, fix{}, Seen
		why.text = fmt.Sprintf("cut off from %s by 100%% loss %s", other, why.interval.text())
		return why, true
	}
	add(quality.Latency >= noticeable, scenarios.FormatDuration(quality.Latency)+" latency", quality.LatencyBy)
	add(quality.Jitter >= noticeable, scenarios.FormatDuration(quality.Jitter)+" jitter", quality.JitterBy)
	why.text = fmt.Sprintf("running, but with %s on the path from %s %s", strings.Join(traits, " and "), other, why.interval.text())
	return why, traits != nil
}
