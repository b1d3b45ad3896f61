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

// roundTripEstimate is the sender's idea of the round trip. A lost acknowledgement makes a long
// sample, so on a lossy path the time-outs grow well beyond their 200 ms.
type roundTripEstimate struct {
	smoothed, deviation clock.Time // smoothed is 0 on a reliable path, where there is nothing to estimate
	margin              clock.Time // four deviations at their recent peak, and at least minRTO
}

func (c *Conn) startEstimating() {
	if c.estimate.smoothed == 0 {
		c.estimate = roundTripEstimate{smoothed: c.path.roundTrip(), margin: minRTO}
	}
}

// timesOutEarly is true while the sender has yet to learn that its path has become slower than its
// time-out. It then takes a packet for lost, and holds back all that follows until that is acknowledged.
func (c *Conn) timesOutEarly() bool {
	return c.estimate.smoothed != 0 && c.estimate.rto(0) < c.path.roundTrip()
}

func (e *roundTripEstimate) sample(took clock.Time) {
	miss := took - e.smoothed
	e.smoothed += miss / 8
	change := max(miss, -miss) - e.deviation
	if eased := min(change, change/8); miss < 0 {
		change = eased // a quick reply is little reason to wait longer
	}
	e.deviation += change / 4
	wanted := max(minRTO, 4*e.deviation)
	e.margin = max(wanted, e.margin-(e.margin-wanted)/4)
}

// rto is the retransmission time-out after so many doublings.
func (e *roundTripEstimate) rto(doublings int) clock.Time {
	return min(wholeJiffies(e.smoothed+e.margin)<<min(doublings, 10), maxRTO)
}

func wholeJiffies(t clock.Time) clock.Time { return (t + jiffy - 1) / jiffy * jiffy }

// kernelTimer is when a timer set now really fires. The kernel's timer wheel rounds up, and eight
// times more coarsely for each eightfold of the delay: one second becomes 1.024.
func (n *Network) kernelTimer(delay clock.Time) clock.Time {
	return n.kernelTimerFrom(n.clock.Now(), delay)
}

func (n *Network) kernelTimerFrom(set, delay clock.Time) clock.Time {
	delay = wholeJiffies(delay)
	grain := jiffy
	for delay >= 63*grain {
		grain *= 8
	}
	phase := n.tickPhase - clock.Earliest
	return ((set+phase+delay)/grain+1)*grain - phase
}
