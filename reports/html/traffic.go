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

// A page aims to hold wantedMessages. Past mostRoutine it keeps only votes and orders, and past
// mostMessages none.
const (
	wantedMessages = 40_000
	mostRoutine    = 50_000
	mostMessages   = 80_000
)

var votesAndOrders = []string{"vote-request", "vote", "SLAVEOF", "FAILOVER"}

// traffic holds messages as columns, which compress far better than rows.
type traffic struct {
	Recorded     []stretch `json:"recorded"`
	RoutineUntil micros    `json:"routineUntil"`
	VotesUntil   micros    `json:"votesUntil"`

	Gap   []micros `json:"gap"`
	Delay []micros `json:"delay"`
	From  []int    `json:"from"`
	To    []int    `json:"to"`
	Group []int    `json:"group"`
	Kind  []int    `json:"kind"`
	Text  []int    `json:"text"`
	Words []string `json:"words"`

	last  micros
	index map[string]int
}

// tappedWorld is a world that records its messages within some windows of time.
type tappedWorld struct {
	*sim.World
	windows []stretch // those not yet over
	traffic *traffic
}

func newTappedWorld(plan *scenarios.Plan, seed uint64, windows []stretch) *tappedWorld {
	t := &traffic{Recorded: windows, index: map[string]int{}}
	return &tappedWorld{sim.New(plan, seed, sim.Options{Trace: t.add}), windows, t}
}

func (w *tappedWorld) RunUntil(at time.Duration) {
	for ; len(w.windows) > 0 && w.windows[0].From.duration() <= at; w.windows = w.windows[1:] {
		from, to := w.windows[0].From.duration(), w.windows[0].To.duration()
		if w.Now() < from {
			w.SetTracing(false)
			w.World.RunUntil(from - 1)
		}
		w.SetTracing(w.traffic.VotesUntil == 0)
		w.World.RunUntil(min(at, to))
		if at < to {
			return
		}
	}
	w.SetTracing(false)
	w.World.RunUntil(at)
}

func (w *tappedWorld) finish() *traffic {
	if n := len(w.windows); n > 0 {
		w.RunUntil(w.windows[n-1].To.duration())
	}
	return w.traffic
}

// windowsOf gives the stretches to record, in order: the elections and key moments, with the widest
// margins that there is room for. In a small run that is all of it.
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
	at := microsOf(m.At)
	if len(t.Gap) >= mostRoutine {
		t.RoutineUntil = cmp.Or(t.RoutineUntil, at)
		if !slices.Contains(votesAndOrders, m.Kind) {
			return
		}
	}
	if len(t.Gap) == mostMessages {
		t.VotesUntil = cmp.Or(t.VotesUntil, t.last)
		return
	}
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
