package logs

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// part is a stretch of a stream that one process wrote.
type part struct {
	*stream
	from, to    int
	first, last millis
	id          sentinel.ID
	port        int
	starts      bool // with the start of the process
	stops       bool
	goesBack    bool // only its times set it apart from the part before
	ofSentinel  bool
	tells       bool // it has more than routine lines
}

// log is all that one node wrote, in order.
type log struct {
	parts    []part
	id       sentinel.ID // the last
	port     int
	sentinel bool
	shifts   []shift
}

func (l *log) end() *part { return &l.parts[len(l.parts)-1] }

func (l *log) notes() iter.Seq2[*part, note] {
	return func(yield func(*part, note) bool) {
		for i := range l.parts {
			p := &l.parts[i]
			for j := p.from; j < p.to; j++ {
				if !yield(p, p.at(j)) {
					return
				}
			}
		}
	}
}

// join makes the logs of nodes out of the streams.
func (r *reader) join() error {
	r.dropUnusable()
	r.findYears()
	var parts []part
	for _, s := range r.streams {
		parts = r.split(parts, s)
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.file, b.file), cmp.Compare(a.at(a.from).line*a.direction(), b.at(b.from).line*b.direction()))
	})
	for _, p := range parts {
		if r.place(p); len(r.logs) > mostLogs {
			return fmt.Errorf("the logs seem to be of more than %d nodes: give those of one set of sentinels and their data nodes", mostLogs)
		}
	}
	r.logs = slices.DeleteFunc(r.logs, func(l *log) bool { return !slices.ContainsFunc(l.parts, func(p part) bool { return p.tells }) })
	slices.SortStableFunc(r.logs, func(a, b *log) int {
		return cmp.Or(strings.Compare(a.end().name, b.end().name), strings.Compare(a.end().label, b.end().label))
	})
	return nil
}

func (s *stream) direction() int {
	if s.reversed {
		return -1
	}
	return 1
}

// dropUnusable leaves out lines with no time beside those with one, and those of other programs that only sound alike.
func (r *reader) dropUnusable() {
	timed := slices.ContainsFunc(r.streams, func(s *stream) bool { return !s.untimed && s.used > 0 })
	headed := slices.ContainsFunc(r.streams, func(s *stream) bool { return !s.bare && s.used > 0 })
	for _, s := range r.streams {
		quotes := s.bare && headed
		for i := 0; quotes && i < s.count; i++ {
			m := &r.messages[s.at(i).message]
			quotes = m.event.Kind == sentinel.SwitchMaster || m.kind == record.Started || m.kind == ready
		}
		if s.untimed && timed && s.count > 0 && !quotes {
			r.warn("The lines of %s have no times, so they cannot be merged with the others. Give that file alone.", s.name)
		}
		if s.untimed && timed || quotes {
			r.drop(s)
		}
	}
	r.Untimed = !timed
	r.streams = slices.DeleteFunc(r.streams, func(s *stream) bool { return s.count == 0 })
}

// findYears puts each stream that has no years as near as it can be to one that has, or else to the first.
func (r *reader) findYears() {
	if r.Untimed || len(r.streams) == 0 {
		return
	}
	dated := slices.IndexFunc(r.streams, func(s *stream) bool { return !s.yearless || s.yearKnown })
	r.NoYear, r.block = dated < 0, unpacked{}
	model := r.streams[max(dated, 0)]
	end := model.at(model.count - 1).at
	for _, s := range r.streams {
		if s.yearless && !s.yearKnown {
			own := s.at(s.count - 1).at
			s.years = end.time().Year() - own.time().Year()
			if gap := own.addYears(s.years) - end; gap.abs() > 183*day {
				s.years -= int(gap / gap.abs())
			}
			r.block = unpacked{}
		}
	}
}

// split cuts a stream where a process starts, and where time goes back to another node's lines.
func (r *reader) split(parts []part, s *stream) []part {
	p, stage := part{stream: s}, 0
	for i := range s.count {
		n := s.at(i)
		m := &r.messages[n.message]
		startsAgain := m.stage > 0 && (m.stage <= stage || stage == 0) && (p.tells || n.at-p.first > second)
		if i > p.from && (startsAgain || p.breaksAt(n, m)) {
			parts, p, stage = append(parts, p), part{stream: s, from: i, goesBack: !startsAgain}, 0
		}
		if i == p.from {
			p.first, p.ofSentinel = n.at, s.sentinel
		}
		p.starts = p.starts || !p.tells && (m.stage > 0 || m.event.Kind == sentinel.Monitor)
		if p.to, p.last = i+1, n.at; n.message == 0 {
			continue
		}
		stage, p.tells, p.stops = m.stage, true, m.kind == record.Stopped
		p.ofSentinel = p.ofSentinel || m.ofSentinel()
		if m.stage > 0 {
			p.id, p.port = cmp.Or(m.id, p.id), cmp.Or(m.own.Port, p.port)
		}
	}
	return append(parts, p)
}

// lowPID is above the pids that the first processes of containers share.
const lowPID = 64

// breaksAt reports whether a note that goes back in time is another node's or a copy, and not the work of a clock.
func (p *part) breaksAt(n note, m *message) bool {
	back := p.last - n.at
	if back < second || m.event.Kind == sentinel.Tilt {
		return false
	}
	summerEnds := back > 50*minute && back <= hour
	return (p.pid <= lowPID || n.at <= p.first) && !summerEnds || p.find(n) >= 0
}

// find gives the place of a note like this one, or -1.
func (p *part) find(n note) int {
	i := p.from + sort.Search(p.to-p.from, func(i int) bool { return p.at(p.from+i).at >= n.at })
	for ; i < p.to && p.at(i).at == n.at; i++ {
		if p.at(i).repeats(n) {
			return i
		}
	}
	return -1
}

// place adds a part to the log that it continues or repeats, or begins a new one.
func (r *reader) place(p part) {
	var best *log
	bestFit := 0
	for _, l := range r.logs {
		if l.sentinel != p.ofSentinel && p.tells && l.end().tells {
			continue
		}
		if rest, repeats := l.without(p); repeats {
			if rest.from < rest.to {
				l.add(rest)
			}
			return
		}
		if fit := l.fit(&p); fit > bestFit || fit == bestFit && fit > 0 && l.end().last > best.end().last {
			best, bestFit = l, fit
		}
	}
	if best == nil {
		best = &log{}
		r.logs = append(r.logs, best)
	}
	best.add(p)
}

func (l *log) add(p part) {
	l.parts, l.id, l.port, l.sentinel = append(l.parts, p), cmp.Or(p.id, l.id), cmp.Or(p.port, l.port), l.sentinel || p.ofSentinel
}

// without gives what is new in a part that begins as a copy of the log's last lines.
func (l *log) without(p part) (rest part, repeats bool) {
	const enough = 8 // two sentinels on one host may log a few lines alike, to the millisecond
	end := l.end()
	if p.pid != end.pid || p.first > end.last || p.loose || p.untimed || p.label != end.label && p.file == end.file {
		return p, false
	}
	for p.from < p.to && p.at(p.from).message == 0 && p.at(p.from).at <= end.last {
		p.from++ // which routine lines are kept depends on where a file begins
	}
	if p.from == p.to || p.at(p.from).at > end.last {
		return p, p.pid > lowPID || p.family == end.family && !p.starts
	}
	start, alike := end.find(p.at(p.from)), 0
	for i := start; start >= 0 && i < end.to && p.from < p.to; {
		// A batch at a time, since the two share one unpacked block.
		own := end.told(&i, blockSize)
		other := p.told(&p.from, len(own))
		if !slices.EqualFunc(own[:len(other)], other, note.repeats) {
			return p, false
		}
		alike += len(other)
	}
	p.starts = false
	return p, alike >= enough || alike > 0 && (p.pid > lowPID || p.family == end.family && p.label == end.label)
}

// told gives the next notes that are not routine, and moves the place past them.
func (p *part) told(place *int, most int) (notes []note) {
	for ; *place < p.to && len(notes) < most; *place++ {
		if n := p.at(*place); n.message != 0 {
			notes = append(notes, n)
		}
	}
	return notes
}

// fit says how surely a part is the next of a log; 0 if it is not.
func (l *log) fit(p *part) int {
	end := l.end()
	samePlace := p.family == end.family && p.label == end.label
	switch {
	case p.untimed || p.first < end.last || p.port != 0 && l.port != 0 && p.port != l.port:
		return 0
	case !p.id.IsZero() && p.id == l.id:
		return 5
	case !p.starts && p.pid == end.pid && (samePlace && (p.file != end.file || p.loose) || p.pid > lowPID):
		return 4
	case !samePlace || !p.starts && p.file == end.file && end.tells:
		return 0
	case p.port != 0 && p.port == l.port && end.stops:
		return 3
	case end.stops || p.port != 0 && p.port == l.port:
		return 2
	}
	return 1
}
