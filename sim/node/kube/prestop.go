package kube

import (
	"fmt"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// Bitnami's hook pauses writes for this much longer than it waits.
const pauseMarginSeconds = 2

// The runtime takes from this long to twice as long to start a hook in a container. It is a round figure, and
// decides whether a sentinel with no hook of its own is still there to be asked.
const hookLaunch = 40 * clock.Millisecond

func (c *container) runPreStop(done func()) {
	if c.spec.PreStop == scenarios.None {
		c.hook.sleep(0, done)
	} else {
		c.hook.sleep(hookLaunch+c.pod.k.upTo(hookLaunch), func() { c.playHook(done) })
	}
}

func (c *container) playHook(done func()) {
	s, wait := script{c.hook, c.pod, c}, *c.spec.PreStopSeconds
	poll := func(finished func(func(bool))) func() {
		return func() { s.retry(wait, always(clock.Second), finished, func(bool) { done() }) }
	}
	unless := func(finished func(func(bool)), then func()) func() {
		return func() {
			finished(func(yes bool) {
				if yes {
					done()
				} else {
					then()
				}
			})
		}
	}
	failOver := func() { s.failOver(func(bool) { poll(s.isReplaced)() }) }
	switch hook := c.spec.PreStop; {
	case hook == scenarios.PreStopSleep:
		s.sleep(seconds(wait), done)
	case s.data == nil:
		done()
	case hook == scenarios.PreStopWait:
		unless(s.isReplaced, poll(s.isReplaced))()
	case hook == scenarios.PreStopFailover:
		unless(s.isDemoted, unless(s.isReplaced, failOver))()
	case hook == scenarios.PreStopPauseAndFailover:
		unless(s.isDemoted, unless(s.isReplaced, func() {
			line := fmt.Sprintf("CLIENT PAUSE %d WRITE", (wait+pauseMarginSeconds)*1000)
			s.command(s.data, line, record.PreStop, s.hookReason(), func(string) { failOver() })
		}))()
	default:
		unless(s.isDemoted, func() {
			s.failOver(func(accepted bool) {
				if accepted {
					s.sleep(clock.Second, poll(s.isDemoted))
				} else {
					done()
				}
			})
		})()
	}
}

func (s script) hookReason() string {
	return s.from.Node.Name + " is to stop, and its pod holds the master"
}

// hookSentinel is the one that a hook talks to, or nil.
func (s script) hookSentinel() *container {
	if s.Scripts.PreStopAsks == scenarios.AskOwnSentinel && s.sentinel != nil {
		return s.sentinel
	}
	return s.service()
}

func (s script) failOver(then func(accepted bool)) {
	s.command(s.hookSentinel(), "SENTINEL FAILOVER "+s.masterName(), record.PreStop, s.hookReason(), func(reply string) { then(reply == "OK") })
}

// isReplaced asks whether another pod holds the master. A hook that asks the Service takes silence for a yes.
func (s script) isReplaced(then func(bool)) {
	s.lookUp(s.hookSentinel(), 0, func(master sentinel.Addr) {
		then(!s.isOwn(master) && (master.Host != "" || s.Scripts.PreStopAsks == scenarios.AskService))
	})
}

// isDemoted reports whether the data node does not say that it is a master.
func (s script) isDemoted(then func(bool)) {
	s.askRole(func(info *sentinel.Info) { then(info.Role != sentinel.Master) })
}

func (s script) askRole(then func(*sentinel.Info)) {
	s.call(s.queryOf(s.data, getInfo), func(reply *wire.Message) { then(infoIn(reply)) })
}
