package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// A History holds at most so many votes and orders, and so many other messages.
const (
	mostVotes   = 40_000
	mostRoutine = 40_000
)

// sampler chooses the messages for a History: those within a margin of a key moment, with the widest
// margin that there is room for. It cannot know when the next key moment will come, so it treats the
// present as one. The margin only ever narrows, so nothing is dropped that is wanted later.
type sampler struct {
	kept       []delivery
	votes      int
	votesUntil time.Duration
	moments    []time.Duration // in order
	margin     time.Duration   // below 0, there is no room for routine messages
}

// delivery is a message that is not yet put into words, since most are dropped.
type delivery struct {
	sent, at time.Duration
	from, to int32
	vote     bool // or an order
	message  wire.Message
	told     *record.Message // at once, if the message has a body: the nodes use those again
}

func (s *sampler) keyMoment(at time.Duration) {
	if len(s.moments) == 0 || s.moments[len(s.moments)-1] < at {
		s.moments = append(s.moments, at)
	}
}

func (s *sampler) add(d delivery) {
	switch {
	case d.vote && s.votes == mostVotes:
		s.votesUntil = cmp.Or(s.votesUntil, d.at)
		return
	case d.vote:
		s.votes++
	case s.margin < 0:
		return
	}
	if s.kept = append(s.kept, d); len(s.kept)-s.votes == 2*mostRoutine {
		s.thinOut(append(slices.Clip(s.moments), d.at))
	}
}

// thinOut narrows the margin until the routine messages fit, and returns the times that it then covers.
func (s *sampler) thinOut(moments []time.Duration) [][2]time.Duration {
	for {
		windows := widened(moments, s.margin)
		routine, wanted := -s.votes, wantedIn(windows)
		for i := range s.kept {
			if wanted(&s.kept[i]) {
				routine++
			}
		}
		if routine <= mostRoutine {
			wanted = wantedIn(windows)
			s.kept = slices.DeleteFunc(s.kept, func(d delivery) bool { return !wanted(&d) })
			return windows
		}
		s.margin = s.margin*2/3 - time.Microsecond
	}
}

// wantedIn tests messages that come in order of time.
func wantedIn(windows [][2]time.Duration) func(*delivery) bool {
	return func(d *delivery) bool {
		for len(windows) > 0 && windows[0][1] < d.at {
			windows = windows[1:]
		}
		return d.vote || len(windows) > 0 && windows[0][0] <= d.at
	}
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
	t.Messages = make([]record.Message, len(s.kept))
	for i := range s.kept {
		t.Messages[i] = w.told(&s.kept[i])
	}
	*s = sampler{}
	return t
}
