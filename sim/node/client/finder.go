package client

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/wire"
)

// A client that goes round the sentinels until one answers waits this much longer after each round.
const (
	roundPauseStep = 10 * clock.Millisecond
	roundPauseMax  = clock.Second
)

// finder asks the sentinels for the master's address, when the link or the watcher wants it to.
type finder struct {
	client  *Client
	lookup  *scenarios.Lookup
	request wire.Message
	listed  []int // the nodes in the client's own list
	timer   *clock.Timer
	made    []*contact // for reuse, in the order of their making
	known   []*contact // in the order of asking
	finderState
}

type finderState struct {
	running     bool
	current     *contact // the one that last answered
	asked       int      // in this round
	rounds      int
	pending     int         // of those asked all at once
	racing      bool        // all have been asked at once
	answer      *wire.Found // the current one's
	subscribing bool        // the look-up waits for the listener
	interrupted int         // look-ups in a row that the current sentinel has used up
}

func (f *finder) init(c *Client) {
	f.client, f.lookup, f.listed = c, &c.config.Lookup, c.m.Plan.SentinelsOf(c.config)
	f.request = wire.Message{Kind: wire.FindMaster, Body: &wire.Body{Group: c.group.MasterName}}
	if f.lookup.Reads != scenarios.Address {
		f.request.N = wire.ByListing
	}
	f.timer = c.m.NewTimer(f.askNext)
}

func (f *finder) forget() {
	for _, contact := range f.known {
		contact.forget()
	}
	f.known, f.finderState = f.known[:0], finderState{}
}

func (f *finder) start() {
	for _, i := range f.listed {
		if names := f.client.m.Names; len(f.client.config.Sentinels) == 0 {
			f.add(names.Front(i))
		} else {
			f.add(names.Addr(i))
		}
	}
	if f.lookup.Order == scenarios.AllAtOnce {
		f.shuffle() // so that any of several equally near sentinels may win the race
	}
}

func (f *finder) shuffle() {
	for i := range f.known {
		j := f.client.m.Random.Below(int64(i) + 1)
		f.known[i], f.known[j] = f.known[j], f.known[i]
	}
}

func (f *finder) add(addr sentinel.Addr) {
	if slices.ContainsFunc(f.known, func(c *contact) bool { return c.addr == addr }) {
		return
	}
	if len(f.known) == len(f.made) {
		f.made = append(f.made, newContact(f))
	}
	contact := f.made[len(f.known)]
	contact.addr, contact.listener.addr = addr, addr
	f.known = append(f.known, contact)
}

// find starts a look-up, unless one is under way.
func (f *finder) find() {
	if f.running {
		return
	}
	f.running, f.rounds, f.asked = true, 0, 0
	if f.lookup.Order == scenarios.Shuffled && f.current != nil {
		f.shuffle()
	}
	f.askNext()
}

func (f *finder) askNext() {
	f.asked++
	switch atOnce := f.lookup.Order == scenarios.AllAtOnce; {
	case atOnce && f.current != nil && f.asked <= 2:
		f.current.inquire()
	case atOnce && len(f.known) > 0:
		f.askAll()
	case f.asked > len(f.known):
		f.roundFailed()
	case f.known[f.asked-1].shunned:
		f.askNext()
	default:
		f.known[f.asked-1].inquire()
	}
}

func (f *finder) askAll() {
	f.dropCurrent()
	f.racing, f.pending = true, len(f.known)
	for _, contact := range f.known {
		contact.inquire()
	}
}

func (f *finder) dropCurrent() {
	if f.current == nil {
		return
	}
	if f.lookup.Order == scenarios.AllAtOnce {
		f.current.close()
	}
	if f.client.config.Subscription.To == scenarios.OneSentinel {
		f.current.listener.stop()
	}
	f.current = nil
}

func (f *finder) roundFailed() {
	if !slices.ContainsFunc(f.known, func(c *contact) bool { return !c.shunned }) {
		f.shun(nil)
	}
	if !f.lookup.Persists && (!f.lookup.HoldsWrites || f.rounds >= f.client.config.Retries) {
		f.client.watcher.conclude(false)
		return
	}
	f.rounds++
	f.asked = 0
	f.client.m.Clock.After(f.timer, cmp.Or(clock.Of(f.lookup.RoundPause), min(clock.Time(f.rounds)*roundPauseStep, roundPauseMax)))
}

func (f *finder) shun(addrs []sentinel.Addr) {
	for _, contact := range f.known {
		contact.shunned = slices.Contains(addrs, contact.addr)
	}
}

// heard takes a sentinel's answer, which is nil if it gave none.
func (f *finder) heard(from *contact, found *wire.Found) {
	if found != nil && found.Down && f.lookup.Reads == scenarios.ListingUnlessDown {
		found = nil
	}
	switch {
	case f.racing:
		f.heardInRace(from, found)
	case found == nil && from.established && f.lookup.Order == scenarios.Shuffled && f.current != nil:
		f.client.m.Clock.After(f.timer, clock.Of(f.lookup.Every))
	case found == nil:
		f.askNext()
	case found.Unsettled && f.lookup.Reads == scenarios.ListingOnceSettled:
		f.roundFailed()
	default:
		f.believe(from, found)
		f.finish()
	}
}

// finish hands on the answer, or waits until it has subscribed.
func (f *finder) finish() {
	listener := &f.current.listener
	if f.subscribing = f.client.config.Subscription.Awaited && listener.first; !f.subscribing {
		f.client.watcher.answered(f.answer, f.current.addr)
	}
}

// heardInRace believes the first answer. That calls off the dials, but not the reads, of the others.
func (f *finder) heardInRace(from *contact, found *wire.Found) {
	f.pending--
	if found != nil && f.current == nil {
		for _, other := range f.known {
			if other.busy && !other.awaitsReply() {
				other.cancel()
				f.pending--
			}
		}
		f.believe(from, found)
	} else {
		from.close()
	}
	if f.pending > 0 {
		return
	}
	f.racing = false
	if f.current == nil {
		f.roundFailed()
	} else {
		f.finish()
	}
}

func (f *finder) believe(from *contact, found *wire.Found) {
	f.interrupted, f.answer = 0, found
	if f.lookup.Learns && f.asksInFull(from) {
		for _, peer := range found.Peers {
			f.add(peer)
		}
	}
	if from != f.current {
		f.dropCurrent()
		f.current = from
	}
	if f.shun(nil); f.lookup.Forgets {
		f.shun(found.Failing)
	}
	f.reorder(from)
	f.subscribe()
}

// asksInFull reports whether a sentinel is asked for more than the address.
func (f *finder) asksInFull(c *contact) bool {
	return c != f.current || f.lookup.Order != scenarios.AllAtOnce
}

func (f *finder) reorder(answered *contact) {
	switch i, order := slices.Index(f.known, answered), f.lookup.Order; order {
	case scenarios.InTurn:
		f.rotate(i + 1)
	case scenarios.FromLastAnswer:
		f.rotate(i)
	case scenarios.AnswerMovesFirst:
		f.known[0], f.known[i] = answered, f.known[0]
	}
}

func (f *finder) subscribe() {
	to := f.client.config.Subscription.To
	for _, contact := range f.known {
		if to == scenarios.EverySentinel || to == scenarios.OneSentinel && contact == f.current {
			contact.listener.start()
		}
	}
}

func (f *finder) rotate(first int) {
	slices.Reverse(f.known[:first])
	slices.Reverse(f.known[first:])
	slices.Reverse(f.known)
}

// confirm hears that the last answer led to a master.
func (f *finder) confirm() {
	if f.lookup.Order == scenarios.InTurn && f.client.config.Subscription.To != scenarios.NoSentinel && f.current != nil && !f.running {
		f.rotate(slices.Index(f.known, f.current))
	}
}

// distrust has the next look-up begin with another sentinel.
func (f *finder) distrust() {
	if f.running {
		return
	} else if f.lookup.Order == scenarios.AllAtOnce {
		f.dropCurrent()
	} else if len(f.known) > 0 && f.known[0] == f.current && f.lookup.Order != scenarios.AsListed {
		f.rotate(1)
	}
}

// interrupt calls off a look-up that ran out of time. That does not count against the current
// sentinel, so a silent one is asked again and again, until the pool of connections to it gives up
// dialling. Each look-up leaves one dial behind, which fails once it has used all its attempts.
// A frozen sentinel accepts every dial, so that one is never given up.
func (f *finder) interrupt() {
	f.client.m.Clock.Stop(f.timer)
	for _, contact := range f.known {
		if contact.busy {
			contact.cancel()
		}
	}
	f.running, f.racing, f.subscribing = false, false, false
	if f.interrupted++; f.current != nil && f.current.established {
		f.interrupted = 1
	}
	if dialing := f.client.config.Dialing; dialing.PoolSize > 0 && f.interrupted > dialing.PoolSize+dialing.Retries {
		f.dropCurrent()
	}
}
