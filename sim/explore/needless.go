package explore

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// CountNeedless counts the failovers that replaced a master for its silence although it had not been
// killed and was not cut off at the promotion: it had only stalled, or the network was poor. They are
// the price of a short down-after-milliseconds.
func CountNeedless(r *record.Result) int64 {
	var count int64
	for i, event := range r.Events {
		if event.Kind != sentinel.PromotedReplica || event.Raw == nil {
			continue
		}
		if down, ok := silenceBehind(event, r.Events[:i]); ok {
			since := down.At - time.Duration(down.Raw.Why.Waited)*time.Millisecond
			if !wasLost(down.Subject, since, event.At, r.Steps) {
				count++
			}
		}
	}
	return count
}

// silenceBehind finds the leader's +sdown that led to a promotion, unless that had another cause.
func silenceBehind(promotion record.Event, before []record.Event) (record.Event, bool) {
	for _, e := range slices.Backward(before) {
		switch {
		case e.Node != promotion.Node || e.Group != promotion.Group:
		case e.Kind == sentinel.TryFailover && e.Raw.Why.Forced:
			return e, false
		case e.Kind == sentinel.SDown && e.Raw.Subject.Role == sentinel.Master:
			return e, e.Raw.Why.Cause == sentinel.Silent
		}
	}
	return record.Event{}, false
}

// wasLost reports whether a node was dead at some time between from and to, or cut off at the end.
func wasLost(node string, from, to time.Duration, steps []record.FiredStep) bool {
	var dead, cut bool
	for _, step := range steps {
		if step.At > to {
			break
		}
		switch action, named := step.Action, slices.Contains(step.Nodes, node); {
		case action.Is(scenarios.EndsProcess):
			dead = dead || named
		case action.Is(scenarios.StartsProcess):
			if named {
				dead = step.At >= from
			}
		case action.Is(scenarios.SplitsNetwork):
			cut = cut || named || slices.Contains(slices.Concat(step.Sides...), node)
		case action.Is(scenarios.HealsNetwork):
			cut = false
		}
	}
	return dead || cut
}
