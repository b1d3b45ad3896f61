package sentinel

import (
	"math/bits"
	"slices"
)

// Sentinel is one sentinel process.
type Sentinel struct {
	host     Host
	now      Millis
	lastTick Millis
	sentinelShortcuts

	id      ID
	epoch   int64
	options Options
	periods Periods
	tuning  tuning

	tilt      bool
	tiltSince Millis
	tilts     int

	groups    []*group // in the order of visiting
	byName    map[string]*group
	peerLinks map[ID]*link

	crashAfterElection, crashAfterPromotion bool
	exited                                  bool
}

// New starts a sentinel from its config file, which it neither keeps nor changes.
func New(config *Config, host Host, now Millis) *Sentinel {
	s := &Sentinel{
		host: host, now: now, lastTick: now,
		id: config.ID, epoch: config.CurrentEpoch, options: config.Options, periods: DefaultPeriods(),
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

var tickIntervals = [...]Millis{1000 / 10, 1000 / 11, 1000 / 12, 1000 / 13, 1000 / 14, 1000 / 15, 1000 / 16, 1000 / 17, 1000 / 18, 1000 / 19}

// TickInterval turns 64 random bits into the sleep before the next tick. Each sleep is drawn anew, so
// that sentinels drift apart and seldom start an election at the same moment.
func TickInterval(random uint64) Millis {
	choice, _ := bits.Mul64(random, uint64(len(tickIntervals)))
	return tickIntervals[choice]
}

// Tick is the sentinel's timer.
func (s *Sentinel) Tick(now Millis) {
	gap := now - s.lastTick
	s.now, s.lastTick = now, now
	if s.startsTilt(gap) {
		s.tilt, s.tiltSince = true, now
		s.tilts++
		s.publish(nil, &Event{Kind: Tilt, Why: &Reason{Waited: gap, Limit: s.periods.TiltTrigger}})
	}
	if ended := s.visitGroups(); ended != nil {
		ended.switchToPromoted()
	}
}

func (s *Sentinel) startsTilt(gap Millis) bool { return gap < 0 || gap > s.periods.TiltTrigger }

// visitAll returns a group whose failover has ended. Only one can switch to its new master in a tick.
func (s *Sentinel) visitAll() (ended *group) {
	for _, g := range s.groups {
		for inst := range g.instances {
			inst.contact()
			inst.judge()
		}
		if g.failover.state == UpdateConfig {
			ended = g
		}
	}
	return ended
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
