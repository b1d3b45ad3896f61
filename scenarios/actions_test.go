package scenarios

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestEveryActionHasItsWords(t *testing.T) {
	manual, err := os.ReadFile("../docs/scenarios.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range actions {
		if !strings.Contains(string(manual), "`"+string(row.action)) {
			t.Errorf("docs/scenarios.md does not tell of %s", row.action)
		}
		if sentence := (Step{Action: row.action}).Sentence([]string{"m1"}, [][]string{{"m1"}, {"r1"}}); sentence == "" || strings.Contains(sentence, "{") {
			t.Errorf("%s is told as %q", row.action, sentence)
		}
		if milder := row.milder.row(); row.milder != "" && (milder.value.fields != row.value.fields || milder.detail != row.detail) {
			t.Errorf("%s takes other keys than %s", row.milder, row.action)
		}
	}
}

func TestSentences(t *testing.T) {
	for _, c := range []struct {
		step  Step
		nodes []string
		sides [][]string
		want  string
	}{
		{Step{Action: Stop}, []string{"m1"}, nil, "m1 is told to shut down."},
		{Step{Action: Stop}, []string{"s10", "s2"}, nil, "s2 and s10 are told to shut down."},
		{Step{Action: Restart, Boot: Boot{WipeDisk: true}}, []string{"m1"}, nil, "m1 restarts (disk wiped)."},
		{Step{Action: ClockJump, By: -3 * time.Second}, []string{"s1"}, nil, "The clock of s1 jumps by -3s."},
		{Step{Action: Crash, Targets: []string{Leader}}, nil, nil, `The step "crash leader" finds no node to act on.`},
		{Step{Action: Cut, Targets: []string{"m1", Leader}}, nil, [][]string{{"m1"}, nil}, `The step "cut m1 <-> leader" finds nobody on one side.`},
		{Step{Action: Partition}, nil, [][]string{{"m1", "s1"}, {"r1"}, nil}, "The network splits, silently: m1 s1 | r1 | nobody."},
		{Step{Action: Command, Command: "CONFIG SET requirepass hunter2"}, []string{"m1"}, nil, "An operator sends CONFIG SET requirepass " + hidden + " to m1."},
	} {
		if got := c.step.Sentence(c.nodes, c.sides); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}
