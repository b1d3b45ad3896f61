package node_test

import (
	"testing"

	"github.com/sentsim/sentsim/sim"
)

func TestSlowLookUps(t *testing.T) {
	for name, text := range map[string]string{
		"short stalls add up within one pass of the event loop": "dns: {}\n" +
			"steps: [{at: 1s, dns: {lookup-time: 300ms}}]\nexpect: {events: [+tilt]}",
		"a name that has never resolved costs five failures at each redial": "dns: {failure-time: 450ms}\ncluster: {sentinels: 1}\n" +
			"steps: [{at: 1s, leave: r1}, {at: 2s, restart: s1}]\nexpect: {events: [{event: +tilt, count: {min: 5}}]}",
		"a sentinel that keeps up does not tilt": "dns: {lookup-time: 20ms}\n" +
			"expect: {events: [{event: +tilt, never: true}]}",
	} {
		t.Run(name, func(t *testing.T) {
			plan := resolve(t, "duration: 30s\n"+text)
			for seed := range uint64(10) {
				if result := sim.New(plan, seed, sim.Options{}).Finish(); !result.Passed() {
					t.Errorf("seed %d fails", seed)
				}
			}
		})
	}
}
