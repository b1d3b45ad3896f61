package html

import (
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// traffic holds messages as columns, which compress far better than rows.
type traffic struct {
	Complete   []stretch `json:"complete"`
	VotesUntil micros    `json:"votesUntil"`

	Gap   []micros `json:"gap"`
	Delay []micros `json:"delay"`
	From  []int    `json:"from"`
	To    []int    `json:"to"`
	Group []int    `json:"group"`
	Kind  []int    `json:"kind"`
	Text  []int    `json:"text"`
	Words []string `json:"words"`

	index map[string]int
}

func trafficOf(recorded *record.Traffic) *traffic {
	t := &traffic{index: map[string]int{}}
	if recorded == nil {
		return t
	}
	t.VotesUntil = microsOf(recorded.VotesUntil)
	for _, window := range recorded.Complete {
		t.Complete = append(t.Complete, between(window[0], window[1]))
	}
	for _, column := range []*[]int{&t.From, &t.To, &t.Group, &t.Kind, &t.Text} {
		*column = make([]int, 0, len(recorded.Messages))
	}
	t.Gap, t.Delay = make([]micros, 0, len(recorded.Messages)), make([]micros, 0, len(recorded.Messages))
	var last micros
	for _, m := range recorded.Messages {
		at := microsOf(m.At)
		t.Gap, t.Delay, last = append(t.Gap, at-last), append(t.Delay, at-microsOf(m.Sent)), at
		t.From, t.To = append(t.From, t.word(m.From)), append(t.To, t.word(m.To))
		t.Group = append(t.Group, t.word(m.Group))
		t.Kind, t.Text = append(t.Kind, t.word(m.Kind)), append(t.Text, t.word(m.Text))
	}
	return t
}

func (t *traffic) word(word string) int {
	i, ok := t.index[word]
	if !ok {
		i = len(t.Words)
		t.index[word], t.Words = i, append(t.Words, text.Safe(word))
	}
	return i
}
