package kube

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

// The sidecar is redis-ha's split-brain-fix. It looks a second time after this long.
const secondLook = 10 * clock.Second

func (p *pod) checkRoleLater() {
	p.sidecar.sleep(seconds(*p.Scripts.SplitBrainFixSeconds), p.checkRole)
}

func (p *pod) checkRole() {
	s := script{p.sidecar, p, p.data}
	ifAstray := func(then func()) {
		s.keepAsking(pingTries, growingPause, 0, func(master sentinel.Addr) {
			s.askRole(func(info *sentinel.Info) {
				if master.Host == "" || p.isOwn(master) && info.Role == sentinel.Master || !p.isOwn(master) && info.Master.Host == master.Host {
					p.checkRoleLater()
				} else {
					then()
				}
			})
		})
	}
	ifAstray(func() { s.sleep(secondLook, func() { ifAstray(p.reinitialize) }) })
}

func (p *pod) reinitialize() {
	p.runStartScript(p.sidecar, p.data, func(chosen *choice) {
		if p.data.written = chosen; p.data.Running() {
			p.data.take(scenarios.Step{Action: scenarios.Stop}, record.Sidecar, "its role is not what the sentinels say")
		}
		p.checkRoleLater()
	})
}

// endSidecar is its SIGTERM, on which a shell acts only when the command in hand, mostly a sleep, has ended.
func (p *pod) endSidecar(grace clock.Time) {
	if p.sidecar.active() {
		p.sidecar.sleep(min(max(grace, leastStopTime), p.k.Clock.When(&p.sidecar.timer)-p.k.Clock.Now()), p.k.soon)
	}
}
