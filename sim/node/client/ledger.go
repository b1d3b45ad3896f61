package client

import (
	"math/bits"

	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// ledger keeps the fate of a client's writes in spans, so that it grows with faults and not with time.
type ledger struct {
	every         clock.Time
	spans         []span
	acked, failed int64

	due        clock.Time // when the first write after the last acknowledged one was; Never while stopped
	outage     clock.Time
	outageFrom clock.Time
}

// span is a run of writes that ended alike, at a steady pace.
type span struct {
	from, to clock.Time
	first    int64 // the number of its first write, if they were acknowledged
	count    int64
	node     string
	cause    string // empty if they were acknowledged
}

func (l *ledger) reset(every clock.Time) {
	*l = ledger{every: every, spans: l.spans[:0], due: clock.Never}
}

func (l *ledger) expect(due clock.Time) { l.due = due }

func (l *ledger) stopWaiting(now clock.Time) {
	if now-l.due > l.outage {
		l.outage, l.outageFrom = now-l.due, l.due
	}
	l.due = clock.Never
}

func (l *ledger) ack(now clock.Time, number int64, node string) {
	l.acked++
	l.stopWaiting(now)
	if last := l.continued(now, node, ""); last != nil && last.first+last.count == number {
		last.to = now
		last.count++
		return
	}
	l.spans = append(l.spans, span{from: now, to: now, first: number, count: 1, node: node})
}

func (l *ledger) fail(now clock.Time, node, cause string) {
	l.failed++
	if last := l.continued(now, node, cause); last != nil {
		last.to = now
		last.count++
		return
	}
	l.spans = append(l.spans, span{from: now, to: now, count: 1, node: node, cause: cause})
}

// continued returns the last span if a write that ends now is like those in it, and keeps their
// pace to within a factor of two. That keeps interpolated times true.
func (l *ledger) continued(now clock.Time, node, cause string) *span {
	if len(l.spans) == 0 {
		return nil
	}
	last := &l.spans[len(l.spans)-1]
	gap, gaps, length := now-last.to, clock.Time(last.count-1), last.to-last.from
	slower := gap > 2*l.every && gap*gaps > 2*length
	faster := length > 2*max(gap, l.every)*gaps
	if slower || faster || last.node != node || last.cause != cause {
		return nil
	}
	return last
}

// result divides the acknowledged writes into those that are held, which get heldFate, and those that are lost.
func (l *ledger) result(held []wire.Range, heldFate record.Fate, end clock.Time) record.ClientResult {
	result := record.ClientResult{
		Outage: l.outage.Duration(), OutageFrom: l.outageFrom.Duration(), Waiting: max(0, end-l.due).Duration(),
		Spans: make([]record.WriteSpan, 0, len(l.spans)+1),
	}
	if end-l.due > l.outage {
		result.Outage, result.OutageFrom, result.OutageOpen = (end - l.due).Duration(), l.due.Duration(), true
	}
	for i := range l.spans {
		s := &l.spans[i]
		if s.cause != "" {
			result.Spans = append(result.Spans, s.part(record.Failed, 0, s.count))
			continue
		}
		for from := int64(0); from < s.count; {
			for len(held) > 0 && held[0].To <= s.first+from {
				held = held[1:]
			}
			fate, to := record.Lost, s.count
			if len(held) > 0 && held[0].From <= s.first+from {
				fate, to = heldFate, min(to, held[0].To-s.first)
			} else if len(held) > 0 {
				to = min(to, held[0].From-s.first)
			}
			result.Spans = append(result.Spans, s.part(fate, from, to))
			from = to
		}
	}
	for _, span := range result.Spans {
		result.Writes.Count(span)
	}
	return result
}

// part is the span's writes from one position up to, but not including, another.
func (s *span) part(fate record.Fate, from, to int64) record.WriteSpan {
	return record.WriteSpan{
		Fate: fate, From: s.timeOf(from).Duration(), To: s.timeOf(to - 1).Duration(),
		Count: to - from, Node: s.node, Cause: s.cause,
	}
}

func (s *span) timeOf(position int64) clock.Time {
	if position == 0 {
		return s.from
	}
	high, low := bits.Mul64(uint64(s.to-s.from), uint64(position))
	offset, _ := bits.Div64(high, low, uint64(s.count-1))
	return s.from + clock.Time(offset)
}
