package gateway_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// One run has a planted repeat, a stale read, a loss, and a wait of which the end is the application's own.
func TestTheStoryNamesEachPlantedHarm(t *testing.T) {
	c := newCluster(t, quickCluster+"nodes: {r2: {replica-priority: 0}}", gateway.Options{})
	first := c.dial("", "m1")
	first.do("PING")
	c.step("pause: m1, for: 100ms")
	first.do("INCR counter")
	first.conn.Close()
	c.sleep(200 * time.Millisecond)
	second := c.dial("", "m1")
	second.do("INCR counter")
	c.step("partition: [[m1], [r1, r2]]")
	second.do("SET order private")
	c.dial("", "r1").do("GET order")
	c.step("crash: m1")
	c.dial("", "m1")
	c.sleep(10 * time.Second)
	c.dial("", "r1").do("SET later private")

	h := c.History()
	if err := h.Check(); err != nil {
		t.Error(err)
	}
	var story string
	for _, f := range diagnose.Explain(h).Findings {
		story += f.Text + strings.Join(f.Details, "\n") + "\n"
	}
	for _, want := range []string{
		"Applied twice: 1 write of app", "INCR counter at", "Stale: 1 read of app on r1", "it missed SET order",
		"Lost: 1 write that m1 acknowledged", "(SET order)", "after its longest wait, 10s", "of the wait is the application's own",
	} {
		if !strings.Contains(story, want) {
			t.Errorf("no %q in\n%s", want, story)
		}
	}
	var encoded strings.Builder
	err := resultjson.Write(&encoded, h.Result, resultjson.Options{})
	if text := encoded.String(); err != nil || !strings.Contains(text, `"harm":"repeated"`) || strings.Contains(story+text, "private") {
		t.Errorf("the JSON lacks the commands, or a value is shown (%v):\n%s", err, text)
	}
}
