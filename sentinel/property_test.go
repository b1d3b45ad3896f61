package sentinel_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/sentinel"
)

func TestTickIntervalsAreThoseOfHz10To19(t *testing.T) {
	var got []sentinel.Millis
	for tenth := range uint64(10) {
		got = append(got, sentinel.TickInterval(math.MaxUint64/10*tenth+math.MaxUint64/20))
	}
	if want := []sentinel.Millis{100, 90, 83, 76, 71, 66, 62, 58, 55, 52}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// anyOf draws a line in which each word of the form a/b/c is one of its choices.
func anyOf(t *rapid.T, patterns ...string) string {
	words := strings.Fields(rapid.SampledFrom(patterns).Draw(t, "line"))
	for i, word := range words {
		words[i] = rapid.SampledFrom(strings.Split(word, "/")).Draw(t, "word")
	}
	return "> " + strings.Join(words, " ") + "\n"
}

func TestSkippingRecordsChangesNothingInAnyScript(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		script := anyOf(rt, "start groups=g/groups=g,h quorum=1/quorum=2 down-after=300ms/down-after=3s/down-after=20s "+
			"failover-timeout=2s/failover-timeout=20s reboot-down-after=0s/reboot-down-after=1s version=redis-8/version=redis-6.2/version=valkey")
		for range rapid.IntRange(1, 15).Draw(rt, "steps") {
			script += anyOf(rt,
				"set m1/m1/m2/r1/r2/s2/s2,s3 state=up/state=crashed/state=silent/reply=PONG/reply=LOADING/reply=BUSY/reply=NOAUTH",
				"set m1/r1/r2 follows=/follows=m1/follows=r1/link=-1/link=up/run-id=new/deaf/no-hellos",
				"set s2/s2,s3 says-down/says-down=no/votes-for=s2",
				"hello s2/s3/s4 at=s2/at=s3/at=s5 group=g/group=h epoch=0/epoch=3 config-epoch=0/config-epoch=2 master=m1/master=r2",
				"clock -40s/-2s/-50ms/1500ms/5s", "pause 1500ms/4s", "restart",
				"SENTINEL FAILOVER/RESET/REMOVE g/h", "SENTINEL FAILOVER g COORDINATED", "SENTINEL MONITOR g m1/r1 6379 2",
				"SENTINEL SET g/h down-after-milliseconds/failover-timeout/quorum/auth-pass 1/500/9000",
				"SENTINEL DEBUG ping-period/publish-period/tilt-period/min-link-reconnect-period 200/5000", "SENTINEL DEBUG info-period 200/1000/5000",
				"SENTINEL IS-MASTER-DOWN-BY-ADDR m1/m2 6379 1/5 id-s2",
			) + anyOf(rt, "run 0s/100ms/700ms/4s/12s")
		}
		skipping, thorough := play(rt, script, false), play(rt, script, true)
		compareLines(rt, script, skipping.everything.String(), thorough.everything.String())
	})
}
