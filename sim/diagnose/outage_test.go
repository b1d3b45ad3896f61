package diagnose

import "testing"

func TestASlowClientIsToldOfASettingThatItsKindHas(t *testing.T) {
	const freeze, frozenSentinel = "{at: 3s, pause: m1, for: 25s}", "{at: 2s, pause: s1, for: 1m}, {at: 3s, crash: m1}"
	for _, c := range []struct {
		client, steps string
		want          lesson
	}{
		{"kind: haproxy, rise: 4", freeze, lesson{Outage, SlowToLearn, "check-every"}},
		{"kind: haproxy, timeout: none", freeze, lesson{Outage, NoTimeout, "shutdown-sessions"}},
		{"kind: lettuce-master-replica", freeze, lesson{Outage, SlowToLearn, "5s after an event"}},
		{"kind: redisson, ask-every: 1m", freeze, lesson{Outage, SlowToLearn, "ask-every"}},
		{"kind: node-redis", frozenSentinel, lesson{Outage, SlowToLearn, "sentinel-timeout"}},
	} {
		plan := parse(t, "duration: 25s\ncluster: {clients: 1}\nsentinel: {down-after-milliseconds: 5000}\nclient: {"+c.client+"}\nsteps: ["+c.steps+"]")
		if _, story := checkRun(t, plan, 1); !c.want.in(story.Findings) {
			t.Errorf("%s: no %v in\n%s", c.client, c.want, told(story))
		}
	}
}
