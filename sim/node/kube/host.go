package kube

import (
	"fmt"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
)

// host is a Kubernetes node. A spare one has no name.
type host struct {
	name          string
	off, cordoned bool
}

// Kubernetes's defaults.
const (
	leaseInterval      = 10 * clock.Second // between a kubelet's signs of life
	monitorPeriod      = 5 * clock.Second  // node-monitor-period
	monitorGracePeriod = 50 * clock.Second // node-monitor-grace-period
	toleration         = 300 * clock.Second
	evictionRetry      = 5 * clock.Second // of kubectl drain
)

// schedule keeps the pod on its host if it can.
func (p *pod) schedule() {
	switch {
	case !p.host.off && !p.host.cordoned:
	case *p.SpareHosts && !p.isDocker():
		p.host = &host{}
		wall := *p.containers[0].Wall
		for _, c := range p.containers {
			c.Wall = &wall
		}
	default:
		p.noteHeld("Pending, since its host is drained or lost and no other can take it")
		return
	}
	p.start()
}

func (p *pod) drain() {
	if p.host.cordoned = true; !p.eviction.active() {
		p.eviction.sleep(0, p.evict)
	}
}

func (p *pod) evict() {
	switch {
	case p.deleted || p.phase <= unscheduled:
	case p.allowsEviction(p):
		p.take(scenarios.DeletePod, record.Kubernetes, "the drain evicts "+p.name)
	default:
		p.noteHeld(fmt.Sprintf("not evicted yet, since its disruption budget has maxUnavailable %d", *p.MaxUnavailable))
		p.eviction.sleep(evictionRetry, p.evict)
	}
}

// loseHost is a loss of power, of which the control plane learns only by missing the kubelet.
func (p *pod) loseHost() {
	p.host.off = true
	p.halt()
	if p.phase <= unscheduled || p.isDocker() || p.loss.active() || p.unreachable {
		return
	}
	p.loss.sleep(monitorGracePeriod-p.k.upTo(leaseInterval)+p.k.upTo(monitorPeriod), func() {
		p.unreachable, p.whyNotReady = true, "its host has been silent for "+inWords(monitorGracePeriod)
		p.k.soon()
		p.loss.sleep(toleration, func() {
			p.deleted = false // or else a deletion that the host never finished would hide this one
			p.take(scenarios.DeletePod, record.Kubernetes, "the host of "+p.name+" has been unreachable for "+inWords(toleration))
		})
	})
}

// regainHost starts the host's pods again, with new addresses and with what their volumes hold.
func (k *Controller) regainHost(h *host) {
	h.off = false
	for _, w := range k.workloads {
		for _, p := range w.pods {
			if p.host != h || p.phase <= unscheduled {
				continue
			}
			p.loss.cancel()
			if p.unreachable = false; p.deleted {
				continue
			}
			for _, c := range p.containers {
				c.cause = "its host is back"
			}
			p.start()
		}
	}
}
