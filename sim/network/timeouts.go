package network

import "github.com/sentsim/sentsim/sim/clock"

// Linux's defaults.
const (
	jiffy          = 4 * clock.Millisecond // CONFIG_HZ=250, as Debian builds it
	minRTO         = 200 * clock.Millisecond
	maxRTO         = 120 * clock.Second
	initialRTO     = clock.Second
	synRetries     = 6
	giveUpAfter    = 924_600 * clock.Millisecond // tcp_retries2 = 15
	orphanGiveUp   = 102_200 * clock.Millisecond // 8 retries
	initialWindow  = 10
	severalInProbe = 2 * clock.Millisecond // the loss probe's margin with several packets in flight
)

func (p *path) roundTrip() clock.Time {
	return p.Latency + p.back.Latency + (p.Jitter+p.back.Jitter)/2
}

// rto is the retransmission time-out after so many doublings. The mean deviation of the round trip is
// about a sixth of the jitters' sum.
func (p *path) rto(doublings int) clock.Time {
	base := p.roundTrip() + max(minRTO, 4*(p.Jitter+p.back.Jitter)/6)
	return min(wholeJiffies(base)<<min(doublings, 10), maxRTO)
}

func wholeJiffies(t clock.Time) clock.Time { return (t + jiffy - 1) / jiffy * jiffy }

// kernelTimer is when a timer set now really fires. The kernel's timer wheel rounds up, and eight
// times more coarsely for each eightfold of the delay: one second becomes 1.024.
func (n *Network) kernelTimer(delay clock.Time) clock.Time {
	delay = wholeJiffies(delay)
	grain := jiffy
	for delay >= 63*grain {
		grain *= 8
	}
	phase := n.tickPhase - clock.Earliest
	return ((n.clock.Now()+phase+delay)/grain+1)*grain - phase
}
