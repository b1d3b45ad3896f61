package sentinel

import (
	"math"
	"math/bits"
	"slices"
)

const endOfTime Millis = math.MaxInt64

// Sentinel is one sentinel process.
type Sentinel struct {
	host     Host
	now      Millis
	lastTick Millis
	due      Millis // no tick before this has anything to do
	parked   int    // instances
	thorough bool

	id      ID
	epoch   int64
	port    int
	options Options
	periods Periods
	tuning  tuning

	tilt      bool
	tiltSince Millis
	tilts     int

	groups    []*group // in the order of visiting
	byName    map[string]*group
	peerLinks map[ID]*link
	greetings [3]*Args

	saved     Config
	unsaved   []*group // changed since the last save
	regrouped bool     // a group came or went since the last save

	crashAfterElection, crashAfterPromotion bool
	exited                                  bool
}

// New starts a sentinel from its config file, which it neither keeps nor changes.
func New(config *Config, host Host, now Millis) *Sentinel {
	s := &Sentinel{
		host: host, now: now, lastTick: now,
		id: config.ID, epoch: config.CurrentEpoch, port: config.Port, options: config.Options, periods: DefaultPeriods(),
		tuning: defaultTuning(),
		byName: make(map[string]*group, len(config.Groups)), peerLinks: map[ID]*link{},
	}
	for i := range config.Groups {
		s.addGroup(&config.Groups[i])
	}
	if s.id.IsZero() {
		s.id = NewID(host.Random)
		s.save()
	}
	for _, g := range s.groups {
		g.emit(Monitor, g.master, &Reason{Quorum: g.Quorum})
	}
	return s
}

// ID is the sentinel's id.
func (s *Sentinel) ID() ID { return s.id }

// CurrentEpoch is the highest epoch that it has seen.
func (s *Sentinel) CurrentEpoch() int64 { return s.epoch }

// Options are its settings as they are now.
func (s *Sentinel) Options() *Options { return &s.options }

// VisitEverything makes each tick visit every instance, due or not. That is slower and must change
// nothing, which is what tests use it for.
func (s *Sentinel) VisitEverything() { s.thorough = true }

var tickIntervals = [...]Millis{1000 / 10, 1000 / 11, 1000 / 12, 1000 / 13, 1000 / 14, 1000 / 15, 1000 / 16, 1000 / 17, 1000 / 18, 1000 / 19}

// TickInterval turns 64 random bits into the sleep before the next tick. Each sleep is drawn anew, so
// that sentinels drift apart and seldom start an election at the same moment.
func TickInterval(random uint64) Millis {
	choice, _ := bits.Mul64(random, uint64(len(tickIntervals)))
	return tickIntervals[choice]
}

// Due is a time before which no tick has anything to do. It may change in any call. A host may leave
// such ticks out, provided that it reports the last of them to SkippedTicks.
func (s *Sentinel) Due() Millis {
	if s.parked > 0 {
		return 0
	}
	return s.due
}

// SkippedTicks stands for ticks that were left out, by the time of the last.
func (s *Sentinel) SkippedTicks(lastTick Millis) { s.lastTick = lastTick }

// Tick is the sentinel's timer.
func (s *Sentinel) Tick(now Millis) {
	gap := now - s.lastTick
	s.now, s.lastTick = now, now
	if gap < 0 || gap > s.periods.TiltTrigger {
		s.tilt, s.tiltSince = true, now
		s.tilts++
		s.publish(nil, &Event{Kind: Tilt, Why: &Reason{Waited: gap, Limit: s.periods.TiltTrigger}})
	}
	// With so short a trigger, any tick could be the one that starts TILT.
	if s.tilt || s.thorough || s.periods.TiltTrigger <= 2*tickIntervals[0] {
		s.visitGroups(true)
		s.due = 0
	} else if now >= s.Due() {
		s.visitGroups(false)
	}
}

func (s *Sentinel) visitGroups(everything bool) {
	s.due = endOfTime
	anyParked := s.parked > 0
	var ended *group
	for _, g := range s.groups {
		if s.now >= g.due || everything || anyParked {
			g.tick(everything)
			if g.failover.state == UpdateConfig {
				ended = g
			}
		}
		s.due = min(s.due, g.due)
	}
	if ended != nil {
		ended.switchToPromoted()
	}
}

// Blocked tells the time after a Resolve that has blocked, and is the one call that a host may make
// from within its own methods. The rest of the tick then finds all its deadlines overdue, as Redis does.
func (s *Sentinel) Blocked(now Millis) { s.now = now }

// stillTilted ends TILT once its time is up.
func (s *Sentinel) stillTilted() bool {
	if s.tilt && s.now-s.tiltSince >= s.periods.Tilt {
		s.tilt = false
		s.publish(nil, &Event{Kind: TiltOver})
	}
	return s.tilt
}

// wakeAll is for after a change of settings, on which hellos and each instance's next visit may depend.
func (s *Sentinel) wakeAll() {
	s.due = 0
	for _, g := range s.groups {
		g.hello, g.heard = nil, nil
		g.wake()
	}
}

func (s *Sentinel) adoptEpoch(g *group, epoch int64) {
	if epoch > s.epoch {
		s.epoch = epoch
		s.save()
		s.publish(g, &Event{Kind: NewEpoch, Epoch: epoch})
	}
}

// publish logs an event, and notifies the script of the group that it belongs to.
func (s *Sentinel) publish(g *group, event *Event) {
	if s.exited {
		return
	}
	event.At = s.now
	s.host.Emit(event)
	if g != nil && g.NotificationScript != "" && event.Kind.Level() == Warning {
		s.host.RunScript(g.NotificationScript, []string{string(event.Kind), event.Text()})
	}
}

func (s *Sentinel) exit() {
	s.exited = true
	s.host.Exit()
}

func (s *Sentinel) randomBelow(n int) int {
	choice, _ := bits.Mul64(s.host.Random(), uint64(n))
	return int(choice)
}

// insertAnywhere stands in for Redis's hash tables, whose order differs from process to process.
func insertAnywhere[T *group | *instance](s *Sentinel, list []T, item T) []T {
	return slices.Insert(list, s.randomBelow(len(list)+1), item)
}
