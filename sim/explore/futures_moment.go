package explore

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// Look is how many of the futures from one time have the mishap.
type Look struct {
	At time.Duration
	Share
	Escape uint64 // the first that does not have it, or 0
}

func (l *Look) add(future *Future) {
	if l.Add(future.Seed, future.Bad); !future.Bad && l.Escape == 0 {
		l.Escape = future.Seed
	}
}

// NoReturn is the moment from which a mishap was inevitable: all futures from then have it, and so
// has each that was tried from a later time.
type NoReturn struct {
	Look
	// Before is from a millisecond earlier, when some future still escaped. It is nil if the moment is 0.
	Before *Look
	// Seeds counts other runs and not futures, so it lacks what this run had drawn by time 0.
	// It is nil if the moment is after 0 and nothing Earlier was asked for.
	Seeds *Look
	Looks []Look // these two, the spread, and some from key moments, in order of time
}

// Sudden reports whether the last millisecond clearly made the difference. Otherwise the mishap was
// nearly certain before it, and other futures would give another moment.
func (n *NoReturn) Sudden() bool { return n.clearlyAbove(n.Before) }

// RarerOnSeeds reports whether other seeds clearly have the mishap less often than the futures do.
func (n *NoReturn) RarerOnSeeds() bool { return n.clearlyAbove(n.Seeds) }

func (l *Look) clearlyAbove(other *Look) bool {
	if other == nil {
		return false
	}
	_, high := other.Interval()
	low, _ := l.Interval()
	return high < low
}

// laterLooks is from how many key moments after the moment of no return it is checked.
const laterLooks = 2

func (s seer) noReturn(ctx context.Context) (*NoReturn, error) {
	search := &momentSearch{count: int64(s.Count), end: s.Run.Duration,
		run: func(at time.Duration, numbers Seeds, emit func(*Future) error) error {
			return s.from(ctx, at, numbers, emit)
		}}
	found, err := search.find(s.Spread(), keyTimes(s.Run), s.asked.Earlier)
	if err == nil && (found.At == 0 || s.asked.Earlier > 0) {
		found.Seeds = new(Look)
		*found.Seeds, err = s.onSeeds(ctx)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// keyTimes are the whole milliseconds by which each step and key moment of a run had happened.
func keyTimes(h *record.History) (times []time.Duration) {
	add := func(at time.Duration) { times = append(times, min((at+grain-1).Truncate(grain), h.Duration)) }
	for _, step := range h.Acts() {
		add(step.At)
	}
	for _, moment := range wording.Moments(h, wording.Major) {
		add(moment.At)
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// grain is how closely the moment is found.
const grain = time.Millisecond

// momentSearch looks for the last time from which a future escapes. One escape proves that the mishap
// was not yet inevitable, whatever earlier times gave, so the share need not rise steadily.
type momentSearch struct {
	count int64
	more  int64 // futures beyond count that the search tries too, since one of them escaped
	end   time.Duration
	run   func(at time.Duration, numbers Seeds, emit func(*Future) error) error
	looks []*Look         // in order of time. Most are left off at their first escape
	shown []time.Duration // the times of those that are there for the reader, and not only for the search
}

// find also takes in a look that is already made. It does so last, so that the moment depends on that only if it must.
func (s *momentSearch) find(known Look, keyTimes []time.Duration, earlier int) (*NoReturn, error) {
	s.lookAt(0)
	s.lookAt(s.end)
	if known.At == 0 {
		*s.lookAt(0) = known
	}
	for {
		moment, err := s.narrow()
		if err != nil {
			return nil, err
		}
		if look := s.lookAt(known.At); look.Of < known.Of {
			*look = known
		}
		split, exact := slices.BinarySearch(keyTimes, moment.At)
		before, after := keyTimes[:split], keyTimes[split:]
		if exact {
			after = after[1:]
		}
		if len(after) == 0 {
			after = []time.Duration{max(moment.At, ((moment.At + s.end) / 2).Truncate(grain))}
		}
		if err := s.complete(append([]time.Duration{known.At}, spaced(after, laterLooks)...)...); err != nil {
			return nil, err
		}
		if last := s.lastEscape(); last >= 0 && s.looks[last].At >= moment.At {
			continue
		}
		if err := s.confirm(moment); err != nil {
			return nil, err
		} else if moment.Escape == 0 {
			return s.describe(moment, before, earlier)
		}
	}
}

// confirm tries as many futures again, and counts them only if one escapes. The search has picked the moment
// for the luck of its futures, among many times, so those alone would give too kind an interval.
func (s *momentSearch) confirm(moment *Look) error {
	further := *moment
	err := s.extend(&further, moment.Of+s.count, false)
	if further.Escape != 0 {
		*moment, s.more = further, further.Of-s.count
	}
	return err
}

// narrow halves the stretch between the last escape and the next look. It does so with few futures at
// first, since a look from which none escapes costs them all.
func (s *momentSearch) narrow() (*Look, error) {
	for count, most := min(4, s.count), s.count+s.more; ; {
		last := s.lastEscape()
		if last == len(s.looks)-1 {
			return nil, &Bug{Cause: "a future from the end of the run differs from the run"}
		}
		next := s.looks[last+1]
		switch {
		case next.Of < count:
		case last >= 0 && next.At-s.looks[last].At > grain:
			next = s.lookAt(((s.looks[last].At + next.At + grain) / 2).Truncate(grain))
		case count < most:
			count = min(4*count, most)
		default:
			return next, nil
		}
		if err := s.extend(next, count, true); err != nil {
			return nil, err
		}
	}
}

func (s *momentSearch) describe(moment *Look, keyTimesBefore []time.Duration, earlier int) (*NoReturn, error) {
	for _, look := range s.looks {
		if look.Escape == 0 && look.Of > s.count { // only so many have confirmed the moment
			look.Count, look.Of = s.count, s.count
		}
	}
	found := &NoReturn{Look: *moment}
	var times []time.Duration
	if last := s.lastEscape(); last >= 0 {
		found.Before = s.looks[last]
		times = append(times, found.Before.At)
		if found.Before.Of > s.count {
			if err := s.extend(found.Before, s.count+s.more, false); err != nil {
				return nil, err
			}
		}
	}
	if earlier > 0 {
		times = append(append(times, 0), spaced(keyTimesBefore, earlier)...)
	}
	if err := s.complete(times...); err != nil {
		return nil, err
	}
	for _, look := range s.looks {
		if look == moment || slices.Contains(s.shown, look.At) {
			found.Looks = append(found.Looks, *look)
		}
	}
	return found, nil
}

// spaced picks so many times at most, evenly, with the first and the last among them.
func spaced(times []time.Duration, most int) []time.Duration {
	if len(times) <= most {
		return times
	}
	picked := make([]time.Duration, most)
	for i := range picked {
		picked[i] = times[i*(len(times)-1)/max(most-1, 1)]
	}
	return picked
}

// lastEscape is an index in looks, or -1.
func (s *momentSearch) lastEscape() int {
	last := len(s.looks) - 1
	for last >= 0 && s.looks[last].Escape == 0 {
		last--
	}
	return last
}

func (s *momentSearch) lookAt(at time.Duration) *Look {
	i, found := slices.BinarySearchFunc(s.looks, at, func(l *Look, at time.Duration) int { return cmp.Compare(l.At, at) })
	if !found {
		s.looks = slices.Insert(s.looks, i, &Look{At: at})
	}
	return s.looks[i]
}

func (s *momentSearch) complete(times ...time.Duration) error {
	s.shown = append(s.shown, times...)
	for _, at := range times {
		if err := s.extend(s.lookAt(at), s.count, false); err != nil {
			return err
		}
	}
	return nil
}

var errEscaped = errors.New("a future has escaped")

// extend runs the futures that a look lacks of a count.
func (s *momentSearch) extend(look *Look, count int64, untilEscape bool) error {
	if look.Of >= count {
		return nil
	}
	err := s.run(look.At, Seeds{uint64(look.Of) + 1, uint64(count)}, func(future *Future) error {
		if look.add(future); untilEscape && !future.Bad {
			return errEscaped
		}
		return nil
	})
	if errors.Is(err, errEscaped) {
		return nil
	}
	return err
}
