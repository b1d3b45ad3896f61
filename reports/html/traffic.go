package html

import (
	"cmp"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// A page aims to hold wantedMessages, and never holds more than mostMessages.
const (
	wantedMessages = 40_000
	mostMessages   = 60_000
)

// traffic holds messages as columns, which compress far better than rows.
type traffic struct {
	Recorded []stretch `json:"recorded"`
	Gap      []micros  `json:"gap"`
	Delay    []micros  `json:"delay"`
	From     []int     `json:"from"`
	To       []int     `json:"to"`
	Group    []int     `json:"group"`
	Kind     []int     `json:"kind"`
	Text     []int     `json:"text"`
	Words    []string  `json:"words"`

	last  micros
	index map[string]int
}

// recordTraffic runs the seed again for its messages: all of them if they fit, or else those around
// the elections and key moments.
func recordTraffic(plan *scenarios.Plan, seed uint64, f *film) *traffic {
	t := &traffic{index: map[string]int{}}
	world := sim.New(plan, seed, sim.Options{Trace: t.add})
	for _, window := range windowsOf(f, messageRate(plan, seed)) {
		world.SetTracing(false)
		world.RunUntil(window.From.duration() - 1)
		world.SetTracing(true)
		world.RunUntil(window.To.duration())
		if len(t.Gap) == mostMessages {
			t.Recorded = append(t.Recorded, stretch{window.From, t.last})
			break
		}
		t.Recorded = append(t.Recorded, window)
	}
	return t
}

func (m micros) duration() time.Duration { return time.Duration(m) * time.Microsecond }

// messageRate is how many messages a second the cluster sends at first.
func messageRate(plan *scenarios.Plan, seed uint64) float64 {
	count := 1
	sample := min(4*time.Second, plan.Scenario.Duration)
	sim.New(plan, seed, sim.Options{Trace: func(record.Message) { count++ }}).RunUntil(sample)
	return float64(count) / sample.Seconds()
}

// windowsOf gives the stretches to record, in order: the elections and key moments, with the widest
// margins that there is room for.
func windowsOf(f *film, rate float64) []stretch {
	var cores []stretch
	for _, m := range f.Moments {
		cores = append(cores, stretch{m.At, m.At})
	}
	for _, g := range f.Groups {
		for _, election := range g.Elections {
			cores = append(cores, election.stretch)
		}
	}
	if len(cores) == 0 {
		cores = []stretch{{}}
	}
	slices.SortFunc(cores, func(a, b stretch) int { return cmp.Compare(a.From, b.From) })
	for margin := f.Duration; ; margin = margin * 2 / 3 {
		windows, length := widened(cores, margin, f.Duration)
		if length.duration().Seconds()*rate <= wantedMessages || margin.duration() < time.Millisecond {
			return windows
		}
	}
}

// widened adds a margin to each stretch and joins those that then touch.
func widened(stretches []stretch, margin, end micros) (joined []stretch, length micros) {
	for _, s := range stretches {
		s = stretch{max(s.From-margin, 0), min(s.To+margin, end)}
		if n := len(joined); n > 0 && s.From <= joined[n-1].To {
			joined[n-1].To = max(joined[n-1].To, s.To)
		} else {
			joined = append(joined, s)
		}
	}
	for _, s := range joined {
		length += s.To - s.From
	}
	return joined, length
}

func (t *traffic) add(m record.Message) {
	if len(t.Gap) == mostMessages {
		return
	}
	at := microsOf(m.At)
	t.Gap, t.Delay, t.last = append(t.Gap, at-t.last), append(t.Delay, at-microsOf(m.Sent)), at
	t.From, t.To = append(t.From, t.word(m.From)), append(t.To, t.word(m.To))
	t.Group = append(t.Group, t.word(m.Group))
	t.Kind, t.Text = append(t.Kind, t.word(m.Kind)), append(t.Text, t.word(m.Text))
}

func (t *traffic) word(word string) int {
	i, ok := t.index[word]
	if !ok {
		i = len(t.Words)
		t.index[word], t.Words = i, append(t.Words, text.Safe(word))
	}
	return i
}
