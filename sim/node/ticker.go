package node

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/random"
)

// maxOversleep is how late Redis's timers can be: its event loop rounds each wait up to a whole millisecond.
const maxOversleep = clock.Millisecond

// longestSleep bounds how far ahead ticks are drawn, for a sentinel with nothing to watch.
const longestSleep sentinel.Millis = 10_000

// ticker is a sentinel's timer. Most ticks have nothing to do, so their times are drawn all the same,
// but the timer is set only for the first at which something is due.
type ticker struct {
	tickTimer  *clock.Timer
	earliest   tick            // no tick from this one on has been reported to the sentinel
	target     tick            // the one that the timer is set for
	plannedFor sentinel.Millis // the due time that it was chosen by
	awake      bool            // the next tick is not to be skipped
	lastTick   sentinel.Millis
}

type tick struct {
	at, previous clock.Time
	stream       random.Stream
}

// from returns the first tick at or after a time.
func (t tick) from(at clock.Time) tick {
	for t.at < at {
		draw := t.stream.Uint64()
		oversleep := clock.Time(uint64(uint32(draw)) * uint64(maxOversleep) >> 32)
		t.previous = t.at
		t.at += clock.Time(sentinel.TickInterval(draw))*clock.Millisecond + oversleep
	}
	return t
}

func (s *Sentinel) startTicking(after clock.Time) {
	s.target.at = s.Now() + after
	s.earliest, s.awake = s.target, true
	s.Clock.Set(s.tickTimer, s.target.at)
}

func (s *Sentinel) tick() {
	if s.terminated {
		s.Kill(string(scenarios.Stop))
		return
	}
	s.reportSkipped()
	now := s.WallMillis()
	if gap := now - s.lastTick; uint64(gap) > 1000 {
		s.Checker.ClockGap(s.Index, now, gap)
	}
	s.lastTick = now
	if !s.pingInLull(now) {
		s.state.Tick(now)
	}
	end := s.Now() + s.blockedFor
	s.earliest, s.awake = tick{at: end, stream: s.target.stream}.from(end+1), false
	s.chooseTick(s.earliest)
	s.Clock.Set(s.tickTimer, s.target.at)
	s.finishCall()
}

func (s *Sentinel) reportSkipped() {
	last := s.lastTick
	if skipped := sentinel.Millis(s.Wall.Millis(s.target.previous)); s.target.at != s.earliest.at {
		last = skipped
	}
	s.lastTick = last
	s.state.SkippedTicks(last)
}

func (s *Sentinel) chooseTick(from tick) {
	s.target, s.plannedFor = from, s.state.Due()
	if !s.awake && s.plannedFor > 0 {
		s.target = from.from(s.Wall.When(int64(min(s.plannedFor, s.lastTick+longestSleep))))
	}
}

// replan follows a change in when the sentinel next has something to do.
func (s *Sentinel) replan() {
	from := s.target
	was := from.at
	if s.state.Due() < s.plannedFor && !s.awake {
		from = s.comingTick()
	}
	if s.chooseTick(from); s.target.at != was {
		s.Clock.Set(s.tickTimer, s.target.at)
	}
}

// Wake makes the next tick a real one. It must come before anything that the sentinel is not told
// of but would notice in a tick: a pause, a step of its clock, a signal.
func (s *Sentinel) Wake() {
	if s.awake || s.state == nil {
		return
	}
	s.target, s.awake = s.comingTick(), true
	s.reportSkipped()
	s.earliest = s.target
	s.Clock.Set(s.tickTimer, s.target.at)
}

// comingTick is the first tick that is not yet past.
func (s *Sentinel) comingTick() tick { return s.earliest.from(max(s.Now(), s.LastStep+1)) }

// RedrawTicks keeps the next tick, whose time the last one has set, and draws those after it from the machine's stream.
func (s *Sentinel) RedrawTicks() {
	s.Wake()
	s.target.stream = random.Stream(s.Machine.Random.Uint64())
	s.earliest.stream = s.target.stream
}
