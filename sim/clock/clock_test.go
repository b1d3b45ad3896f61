package clock

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/internal/ring"
	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/sim/random"
)

func TestTimersFireInOrderAtTheirLastSetting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := New(-Second)
		timers, want := make([]Timer, 40), map[int]Time{}
		var fired []Time
		for i := range timers {
			timers[i].Fire = func() {
				if at, ok := want[i]; !ok || at != c.Now() {
					t.Fatalf("timer %d fired at %d, want %v", i, c.Now(), want)
				}
				delete(want, i)
				fired = append(fired, c.Now())
			}
		}
		for range 200 {
			i, delay := rapid.IntRange(0, len(timers)-1).Draw(t, "timer"), Time(rapid.IntRange(0, 50).Draw(t, "delay"))
			switch rapid.IntRange(0, 5).Draw(t, "move") {
			case 0:
				c.Stop(&timers[i])
				delete(want, i)
			case 1:
				c.RunUntil(c.Now() + delay/10)
			default:
				c.After(&timers[i], delay)
				want[i] = c.Now() + delay
			}
		}
		c.RunUntil(Second)
		if len(want) > 0 || !slices.IsSorted(fired) {
			t.Fatalf("never fired: %v; fired at: %v", want, fired)
		}
	})
}

// Each actor is a pair of timers, and a sender of traffic, with a script of its own. Small delays make many ties.
func TestOtherEventsNeverChangeTheOrderOfTwo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seeds := rapid.SliceOfN(rapid.Uint64(), 3, 12).Draw(t, "actors")
		run := func(skip int) (order []int) {
			c := New(0)
			traffic := newFixedDelay(c, 2)
			for i, seed := range seeds {
				if i == skip {
					continue
				}
				r := random.Stream(seed)
				timers := []Timer{{Phase: Phase(r.Below(3))}, {}}
				var act func()
				act = func() {
					order = append(order, i)
					if choice := r.Below(8); choice < 7 {
						c.After(&timers[choice%2], Time(r.Below(4)))
						return
					}
					traffic.add(act)
				}
				timers[0].Fire, timers[1].Fire = act, act
				act()
			}
			c.RunUntil(300)
			return order
		}
		other := rapid.IntRange(0, len(seeds)-1).Draw(t, "other")
		if with := slices.DeleteFunc(run(-1), func(i int) bool { return i == other }); !slices.Equal(with, run(other)) {
			t.Fatalf("actor %d changes the order of the others", other)
		}
	})
}

func TestTheOrderOfOneInstant(t *testing.T) {
	c, order := New(0), ""
	timer := func(name string, phase Phase) {
		c.Set(&Timer{Fire: func() { order += name }, Phase: phase}, 10)
	}
	timer("f", Last)
	timer("e", Late)
	timer("c", Normal)
	timer("d", Normal)
	traffic := newFixedDelay(c, 3)
	c.RunUntil(7)
	traffic.add(func() { order += "a" })
	traffic.add(func() { order += "b" })
	if c.RunUntil(10); order != "abcdef" {
		t.Errorf("got %s", order)
	}
}

func TestTrafficTakesTurnsWithTimersAndStopsAtTheLimit(t *testing.T) {
	c := New(0)
	var order []string
	traffic := newFixedDelay(c, 10)
	c.Set(&Timer{Fire: func() { order = append(order, "timer") }}, 12)
	for _, name := range []string{"a", "b", "c"} {
		traffic.add(func() { order = append(order, name) })
		c.RunUntil(c.Now() + 3)
	}
	c.RunUntil(15)
	if want := []string{"a", "timer", "b"}; !slices.Equal(order, want) || c.Next() != 16 {
		t.Errorf("got %v and next %d, want %v and 16", order, c.Next(), want)
	}
}

func TestInterruptReturnsAtTheEvent(t *testing.T) {
	c := New(0)
	c.Set(&Timer{Fire: c.Interrupt}, 5)
	if c.RunUntil(100) || c.Now() != 5 || !c.RunUntil(100) || c.Now() != 100 {
		t.Errorf("stands at %d", c.Now())
	}
}

func TestWallClockSteps(t *testing.T) {
	wall := NewWall(0)
	wall.Step(-10 * Second)
	if got, want := wall.Millis(1500*Millisecond), Origin.Add(-8500*time.Millisecond).UnixMilli(); got != want {
		t.Errorf("reads %d, want %d", got, want)
	}
}

// fixedDelay is Traffic whose events all wait equally long.
type fixedDelay struct {
	clock  *Clock
	delay  Time
	events ring.Ring[event]
}

type event struct {
	at   Time
	fire func()
}

func newFixedDelay(c *Clock, delay Time) *fixedDelay {
	traffic := &fixedDelay{clock: c, delay: delay}
	c.Traffic = traffic
	return traffic
}

func (f *fixedDelay) add(fire func()) {
	f.events.Push(event{at: f.clock.Now() + f.delay, fire: fire})
}

func (f *fixedDelay) Next() Time {
	if f.events.Len() == 0 {
		return Never
	}
	return f.events.At(0).at
}

func (f *fixedDelay) Deliver() {
	for f.clock.Advance(f.Next()) {
		f.events.Pop().fire()
	}
}
