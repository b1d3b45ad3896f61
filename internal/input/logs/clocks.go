package logs

import (
	"cmp"
	"math"
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// A message is logged by its sender before it is logged by its receiver. Each such pair bounds how far one
// clock can be ahead of the other, and a question with its answer bounds that from both sides.

const (
	unbounded  = millis(math.MaxInt64 / 4)
	mostClocks = 100 // past this, a TILT begins no new one
)

// clock is a node's clock for as long as nothing shows that it may have been stepped.
type clock struct {
	of            *excerpt
	shift         millis // as the marks suggested
	offset, error millis
	afterTilt     bool
	fixed         bool
}

// clocks holds, for each two clocks, the most by which the second can be ahead of the first.
type clocks struct {
	all   []clock
	ahead [][]millis
}

// setClocks works out the offset of each clock, and gives each line its time by the common one.
func (r *roster) setClocks() *clocks {
	c := &clocks{}
	var steps [][2]*line
	for _, x := range r.excerpts {
		var before *line
		for i := range x.lines {
			own := &x.lines[i]
			stepped := before != nil && !before.context && (own.event.Kind == sentinel.Tilt || own.at < before.at-second) && len(c.all) < mostClocks
			if before == nil || stepped {
				c.all = append(c.all, clock{of: x, afterTilt: stepped})
			}
			if own.clock = len(c.all) - 1; stepped {
				steps = append(steps, [2]*line{before, own})
			}
			c.all[own.clock].shift, before = own.at-x.shifted(own.at), own
		}
	}
	c.ahead = make([][]millis, len(c.all))
	for i := range c.all {
		c.ahead[i] = slices.Repeat([]millis{unbounded}, len(c.all))
		c.ahead[i][i] = 0
	}
	for _, pair := range slices.Concat(steps, r.messagePairs(), r.guessedVotes()) {
		c.tie(pair[0], pair[1])
	}
	c.fix()
	for _, x := range r.excerpts {
		x.member.ClockError = record.Never
		for i := range x.lines {
			own, at := &x.lines[i], &c.all[x.lines[i].clock]
			if own.common = own.at - at.offset; at.error < unbounded || x.member.ClockError == record.Never {
				x.member.ClockOffset = at.offset.duration()
			}
			if at.error < unbounded {
				x.member.ClockError = at.error.duration()
			}
		}
	}
	return c
}

// tie notes that one line came before another. A pair that goes against the earlier ones was wrongly matched.
func (c *clocks) tie(first, then *line) {
	a, b, most := first.clock, then.clock, then.at-first.at+1
	if then.part.bare && then.at%second == 0 { // syslog keeps whole seconds
		most += second
	}
	if most >= c.ahead[a][b] || c.ahead[b][a]+most < 0 {
		return
	}
	for i := range c.all {
		for j := range c.all {
			if c.ahead[i][a] < unbounded && c.ahead[b][j] < unbounded {
				c.ahead[i][j] = min(c.ahead[i][j], c.ahead[i][a]+most+c.ahead[b][j])
			}
		}
	}
}

// width is how far apart the bounds on two clocks are.
func (c *clocks) width(a, b int) millis {
	if max(c.ahead[a][b], c.ahead[b][a]) == unbounded {
		return unbounded
	}
	return c.ahead[a][b] + c.ahead[b][a]
}

// reference is the clock that most others agree with, and of those one that was never in doubt.
func (c *clocks) reference() (best int) {
	score := func(i int) (score int) {
		for j := range c.all {
			if c.width(i, j) < unbounded && c.ahead[i][j] >= 0 && c.ahead[j][i] >= 0 {
				score += 8
			}
			if c.width(i, j) < unbounded && j != i {
				score |= 4
			}
		}
		if nearestZone(c.all[i].shift) == 0 { // the zone in which the incidents are listed
			score += 8 * len(c.all)
		}
		if !c.all[i].afterTilt {
			score += 2
		}
		if c.all[i].of.sentinel {
			score++
		}
		return score
	}
	for i := range c.all {
		if score(i) > score(best) {
			best = i
		}
	}
	return best
}

// fix gives each clock its offset, the best known first. It takes the plainest that the bounds allow: the
// node's own before or after a TILT, that of a zone, none, or else the middle.
func (c *clocks) fix() {
	if len(c.all) == 0 {
		return
	}
	base := c.reference()
	order := make([]int, len(c.all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.width(base, a), c.width(base, b)) })
	c.all[base].fixed = true
	for _, i := range order {
		own := &c.all[i]
		if own.fixed {
			continue
		}
		low, high, plain := -unbounded, unbounded, []millis(nil)
		for j, other := range c.all {
			if !other.fixed {
				continue
			}
			low, high = max(low, other.offset-c.ahead[i][j]), min(high, other.offset+c.ahead[j][i])
			if other.of == own.of && (j == i-1 || j == i+1) {
				plain = append(plain, other.offset)
			}
		}
		shift := own.shift - c.all[base].shift
		if zone := nearestZone(shift); (shift-zone).abs() <= minute || high-low < unbounded/2 {
			plain = append(plain, zone)
		}
		switch at := slices.IndexFunc(append(plain, 0), func(offset millis) bool { return low <= offset && offset <= high }); {
		case at >= 0:
			own.offset = append(plain, 0)[at]
		case high-low < unbounded/2:
			own.offset = low + (high-low)/2
		default:
			own.offset = min(max(shift, low), high)
		}
		if own.fixed, own.error = true, unbounded; c.width(base, i) < unbounded {
			own.error = max(c.ahead[base][i]-own.offset, own.offset+c.ahead[i][base])
		}
	}
}

// exchange is one message between two nodes, or a chain of them.
type exchange struct {
	what      string
	by, about *member
	epoch     int64
}

// messagePairs gives the lines at which a message was sent and received, those with an epoch first.
func (r *roster) messagePairs() (pairs [][2]*line) {
	type received struct {
		exchange
		*line
	}
	sent, all := map[exchange][]*line{}, []received(nil)
	for _, x := range r.excerpts {
		var epoch int64
		for i := range x.lines {
			own := &x.lines[i]
			if own.event.Kind == sentinel.NewEpoch {
				epoch = own.number
			}
			if own.context || own.kind == "" {
				continue
			}
			sends, receives := r.exchangesOf(x.member, own, epoch)
			sent[sends], all = append(sent[sends], own), append(all, received{receives, own})
		}
	}
	delete(sent, exchange{})
	slices.SortStableFunc(all, func(a, b received) int { return int(min(1, b.epoch) - min(1, a.epoch)) })
	for _, one := range all {
		if lines := sent[one.exchange]; lines != nil {
			gap := func(other *line) millis { return (other.common - one.common).abs() }
			if nearest := slices.MinFunc(lines, func(a, b *line) int { return cmp.Compare(gap(a), gap(b)) }); len(lines) == 1 && one.epoch != 0 || gap(nearest) < leadIn {
				pairs = append(pairs, [2]*line{nearest, one.line})
			}
		}
	}
	return pairs
}

// guessedVotes ties the votes of sentinels whose ids are not known to the last answer of their epoch,
// if the candidate heard from all that they could be.
func (r *roster) guessedVotes() (pairs [][2]*line) {
	doubtful := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return !m.sentinel || m.excerpt != nil && !m.Guessed })
	heardAll := map[int64]*line{}
	for _, x := range r.excerpts {
		heard := map[int64]int{}
		for i := range x.lines {
			if own := &x.lines[i]; own.event.Kind == sentinel.PeerVoted && slices.Contains(doubtful, r.of(own.event.Subject)) {
				if heard[own.number]++; heard[own.number] == len(doubtful) {
					heardAll[own.number] = own
				}
			}
		}
	}
	for _, x := range r.excerpts {
		for i := range x.lines {
			if own := &x.lines[i]; x.member.Guessed && own.event.Kind == sentinel.VoteForLeader && heardAll[own.number] != nil {
				pairs = append(pairs, [2]*line{own, heardAll[own.number]})
			}
		}
	}
	return pairs
}

// exchangesOf says what a line sends, and what it shows to have arrived.
func (r *roster) exchangesOf(self *member, own *line, epoch int64) (sends, receives exchange) {
	var subject *member
	if own.event.Subject.Role != 0 {
		subject = r.of(own.event.Subject)
	}
	switch own.event.Kind {
	case sentinel.TryFailover:
		sends = exchange{"request", self, nil, epoch}
	case sentinel.VoteForLeader:
		if receives = (exchange{"request", subject, nil, own.number}); !self.Guessed {
			sends = exchange{"vote", self, nil, own.number}
		}
	case sentinel.PeerVoted:
		receives = exchange{"vote", subject, nil, own.number}
	case sentinel.StateWaitPromotion:
		sends = exchange{"promote", self, subject, 0}
	case sentinel.PromotedReplica:
		sends, receives = exchange{"news", nil, subject, 0}, exchange{"promoted", nil, subject, 0}
	case sentinel.SwitchMaster:
		receives = exchange{"news", nil, subject, 0}
	case sentinel.ReconfSent, sentinel.ConvertToReplica, sentinel.FixReplicaConfig:
		sends = exchange{"follow", self, subject, 0}
	case sentinel.ReconfInProgress:
		receives = exchange{"follows", self, subject, 0}
	default:
		if by := r.orderer(own); self.Guessed || by == nil {
			break
		} else if own.kind == record.BecameMaster {
			sends, receives = exchange{"promoted", nil, self, 0}, exchange{"promote", by, self, 0}
		} else {
			sends, receives = exchange{"follows", by, self, 0}, exchange{"follow", by, self, 0}
		}
	}
	return sends, receives
}
