package live

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

func TestAClusterThatIsBehindTheClockFinishesWhereItIs(t *testing.T) {
	c, err := New(&scenarios.Scenario{Duration: time.Minute}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const behind = 29 * 24 * time.Hour
	c.mu.Lock()
	c.startClock()
	c.zero = c.zero.Add(-behind)
	c.mu.Unlock()
	h, err := c.Finish()
	if err != nil {
		t.Fatal(err)
	}
	if h.Duration >= behind {
		t.Errorf("it caught up, to %s", h.Duration)
	}
}
