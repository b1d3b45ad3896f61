package sim

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// A History holds at most so many votes and orders, and so many other messages.
const (
	mostVotes   = 40_000
	mostRoutine = 40_000
)

var votesAndOrders = []string{"vote-request", "vote", "SLAVEOF", "FAILOVER"}

// sampler chooses the messages for a History: those within a margin of a key moment, with the widest
// margin that there is room for. It cannot know when the next key moment will come, so it treats the
// present as one. The margin only ever narrows, so nothing is dropped that is wanted later.
type sampler struct {
	routine, votes []delivery // in order. Orders count as votes
	added          int64
	votesUntil     time.Duration
	moments        []time.Duration // in order
	margin         time.Duration   // below 0, there is no room for routine messages
}

// delivery is a message that is not yet put into words, since most are dropped.
type delivery struct {
	sent, at time.Duration
	from, to int32
	number   int64 // in order of arrival
	message  wire.Message
	told     *record.Message // at once, if the message has a body: the nodes use those again
}

func (s *sampler) keyMoment(at time.Duration) {
	if len(s.moments) == 0 || s.moments[len(s.moments)-1] < at {
		s.moments = append(s.moments, at)
	}
}

func (s *sampler) add(d delivery) {
	s.added++
	switch d.number = s.added; {
	case d.told == nil || !slices.Contains(votesAndOrders, d.told.Kind):
		if s.routine = append(withRoom(s.routine), d); len(s.routine) == mostRoutine*3/2 {
			s.thinOut(append(slices.Clip(s.moments), d.at))
		}
	case len(s.votes) < mostVotes:
		s.votes = append(withRoom(s.votes), d)
	default:
		s.votesUntil = cmp.Or(s.votesUntil, d.at)
	}
}

// withRoom doubles a full list. Append would grow a long one by a quarter, and so copy it four times as much.
func withRoom(list []delivery) []delivery {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

// thinOut narrows the margin until the routine messages fit, and returns the times that it then covers.
func (s *sampler) thinOut(moments []time.Duration) [][2]time.Duration {
	for {
		windows, count := widened(moments, s.margin), 0
		parts := make([][]delivery, len(windows))
		for i, window := range windows {
			parts[i] = s.routine[s.countUpTo(window[0]-1):s.countUpTo(window[1])]
			count += len(parts[i])
		}
		if count <= mostRoutine {
			s.routine = s.routine[:0]
			for _, part := range parts {
				s.routine = append(s.routine, part...)
			}
			return windows
		}
		s.margin = s.margin*2/3 - time.Microsecond
	}
}

func (s *sampler) countUpTo(at time.Duration) int {
	return sort.Search(len(s.routine), func(i int) bool { return s.routine[i].at > at })
}

// widened adds a margin to each moment, and joins those that then touch.
func widened(moments []time.Duration, margin time.Duration) (windows [][2]time.Duration) {
	for _, at := range moments {
		if n := len(windows); n > 0 && at-margin <= windows[n-1][1] {
			windows[n-1][1] = at + margin
		} else if margin >= 0 {
			windows = append(windows, [2]time.Duration{max(at-margin, 0), at + margin})
		}
	}
	return windows
}

func (w *World) finishTraffic() *record.Traffic {
	s := &w.sampler
	t := &record.Traffic{Complete: s.thinOut(s.moments), VotesUntil: s.votesUntil}
	t.Messages = make([]record.Message, len(s.routine)+len(s.votes))
	for i := range t.Messages {
		next := &s.routine
		if len(s.routine) == 0 || len(s.votes) > 0 && s.votes[0].number < s.routine[0].number {
			next = &s.votes
		}
		t.Messages[i], *next = w.told(&(*next)[0]), (*next)[1:]
	}
	*s = sampler{}
	return t
}
