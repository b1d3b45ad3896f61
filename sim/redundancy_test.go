package sim

import (
	"testing"
	"time"
)

func TestTimeToRedundancy(t *testing.T) {
	const busy = "cluster: {clients: 1}\nclient: {pipeline: 500, value-size: 1kb}\n"
	for name, c := range map[string]struct {
		file     string
		from, to time.Duration // 0 and 0: never
	}{
		"1 GB is copied and loaded": {"redis: {data-size: 1gb}\nsteps: [{at: 5s, restart: r1}]", 25 * time.Second, 28 * time.Second},
		"the buffer overflows":      {busy + "redis: {data-size: 20gb}\nsteps: [{at: 5s, restart: r1}]", 0, 0},
		"a buffer that is large enough": {
			busy + "redis: {data-size: 20gb, client-output-buffer-limit: replica 4gb 0 0}\nsteps: [{at: 5s, restart: r1}]", 410 * time.Second, 420 * time.Second,
		},
		"the old master cannot log in": {
			"redis: {requirepass: a}\nsentinel: {auth-pass: a}\nnodes: {r1: {masterauth: a}, r2: {masterauth: a}}\nsteps: [{at: 5s, crash: m1}, {at: 60s, restart: m1}]", 0, 0,
		},
	} {
		result := New(planFrom(t, "duration: 15m\nexpect: {converges: 10m, redundancy-time: {max: 1h}}\n"+c.file), 1, Options{}).Finish()
		if never := c.to == 0; result.NotRedundant != never || never != (len(result.Failures) == 2) || !never && (result.Redundancy < c.from || result.Redundancy > c.to) {
			t.Errorf("%s: redundant after %v (never: %v), with the failures %+v", name, result.Redundancy, result.NotRedundant, result.Failures)
		}
	}
}

func TestAPipelineCountsAsItsWrites(t *testing.T) {
	const file = "duration: 40s\ncluster: {clients: 1}\nsteps: [{at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}]\n"
	one, many := New(planFrom(t, file), 1, Options{}).Finish(), New(planFrom(t, file+"client: {pipeline: 7}"), 1, Options{}).Finish()
	if one.Writes.Lost == 0 || many.Writes.Lost != 7*one.Writes.Lost || many.Writes.Acked != 7*one.Writes.Acked {
		t.Errorf("one at a time %+v, and seven %+v", one.Writes, many.Writes)
	}
}

func TestFinishingEarlyIsAShorterRun(t *testing.T) {
	const file = "cluster: {clients: 1}\nsteps: [{at: 5s, crash: m1}]\n"
	long := New(planFrom(t, file+"duration: 10m"), 1, Options{})
	long.RunUntil(40 * time.Second)
	if early, short := long.FinishNow(), New(planFrom(t, file+"duration: 40s"), 1, Options{}).Finish(); early.Digest != short.Digest || early.Duration != short.Duration {
		t.Errorf("it gave %s after %v, and the short run %s", early.Digest, early.Duration, short.Digest)
	}
	if long.Reset(1); long.Finish().Duration != 10*time.Minute || long.Now() != 10*time.Minute {
		t.Errorf("the next run ended at %v", long.Now())
	}
}
