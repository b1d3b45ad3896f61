package logs

import (
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// reader turns lines into notes.
type reader struct {
	*Logs
	Options
	opened  []fs.FileInfo
	chunk   []byte
	streams []*stream
	packed  int
	ids     map[message]int // in messages
	parsed  map[string]int  // the same by text, for speed
	block   unpacked

	// Of the file that is being read:
	file     *File
	family   string
	line     int
	byKey    map[streamKey]*stream
	last     *stream
	label    []byte
	channel  string          // an event's name that stood alone on the line before
	scripted map[string]bool // the labels whose start script has just chosen the role of master
}

func newReader(options Options) *reader {
	r := &reader{Logs: &Logs{messages: []message{{}}}, Options: options, chunk: make([]byte, longestLine)}
	r.ids, r.parsed = map[message]int{}, map[string]int{}
	return r
}

func (r *reader) beginFile(name string) {
	r.Files = append(r.Files, File{Name: name})
	r.file, r.line, r.last, r.channel = &r.Files[len(r.Files)-1], 0, nil, ""
	r.family, r.byKey, r.scripted = family(name), map[streamKey]*stream{}, map[string]bool{}
}

// endFile settles what only the whole file shows: its direction, and whether its labels name nodes.
func (r *reader) endFile() {
	forward, notes, headed := 0, 0, false
	for _, s := range r.byKey {
		forward, notes, headed = forward+s.forward, notes+s.count, headed || !s.bare && s.used > 0
	}
	r.file.NewestFirst = forward < 0
	for _, s := range r.byKey {
		s.reversed = r.file.NewestFirst
		if len(r.byKey) > 10 && 2*len(r.byKey) > notes { // each line has an id of its own
			s.label, s.loose = "", true
		}
		if s.bare && headed { // another program quotes the events, or syslog has them twice
			r.drop(s)
		}
	}
}

func (r *reader) drop(s *stream) {
	f := &r.Files[s.file]
	f.Used, f.Other, s.used, s.count = f.Used-s.used, f.Other+s.used, 0, 0
}

func (r *reader) readLine(line string) {
	r.line++
	logged, before, headed := redistext.FindLogLine(line)
	if !headed {
		if logged, before = r.findBare(line); logged.Text == "" {
			r.file.Other++
			return
		}
	}
	said, after := cutWrapper(logged.Text)
	n := note{line: r.line, role: logged.Role, at: millis(logged.Time.UnixMilli())}
	if logged.Time.IsZero() {
		n.at = millis(r.line)
	}
	n.message, n.number = r.readMessage(said, logged.Time)
	m := &r.messages[n.message]
	switch {
	case n.message == 0 && !headed:
		r.file.Other++
		return
	case logged.Role == 'C' && m.stage == 0, r.farOutside(logged.Time):
		r.file.Routine++
		return
	}
	r.label = appendLabel(appendLabel(r.label[:0], before, true), after, false)
	if m.kind == scriptChoseMaster {
		r.scripted[string(r.label)] = true
		r.file.Used++
		return
	} else if m.stage > 0 && r.scripted[string(r.label)] {
		delete(r.scripted, string(r.label))
		n.role, n.number = 'M', record.StartedByScript
	}
	key := streamKey{pid: logged.PID, bare: !headed, untimed: logged.Time.IsZero()}
	key.sentinel = logged.Role == 'X' || logged.Role == 0 && logged.PID == 0 && m.ofSentinel()
	s := r.streamOf(key)
	if !headed && m.event.Kind == sentinel.FailoverDelayed && millis(n.number) >= 2*zoneStep {
		n.number = 0 // the wrapper's time is most likely of another zone than the message's
	}
	s.noteZone(line, n.at)
	r.keep(s, n, said)
}

// farOutside reports whether a time is out of the range by more than any zone.
func (r *reader) farOutside(at time.Time) bool {
	dated := func(t time.Time) bool { return !t.IsZero() && t.Year() > redistext.NoYear }
	return dated(r.From) && dated(at) && at.Before(r.From.Add(-widestShift.duration())) ||
		dated(r.To) && dated(at) && at.After(r.To.Add(widestShift.duration()))
}

func (r *reader) streamOf(key streamKey) *stream {
	if r.last != nil && r.last.label == string(r.label) {
		key.label = r.last.label
	} else {
		key.label = string(r.label)
	}
	if r.last != nil && r.last.streamKey == key {
		return r.last
	}
	if len(r.byKey) > mostStreams/10 && r.byKey[key] == nil { // so many are no names of nodes
		key.label = ""
	}
	if r.last = r.byKey[key]; r.last == nil {
		r.last = &stream{streamKey: key, file: len(r.Files) - 1, name: r.file.Name, family: r.family, block: &r.block}
		r.byKey[key], r.streams = r.last, append(r.streams, r.last)
	}
	return r.last
}

// keep adds a note to its stream. Of routine lines it keeps enough to show that the process ran, and its role.
func (r *reader) keep(s *stream, n note, said string) {
	n.at = s.continued(n.at)
	if n.message != 0 {
		r.file.Used++
		s.used++
	} else if r.file.Routine++; s.count > 0 && n.role == s.latest.role && (n.at-s.latest.at).abs() < second {
		return
	}
	if s.yearless && r.messages[n.message].event.Kind == sentinel.FailoverDelayed {
		s.noteYear(n.at, said)
	}
	r.packed += s.add(n)
}

// findBare finds a message that has lost its head, as in syslog or in redis-cli. Time and pid are the wrapper's.
func (r *reader) findBare(line string) (logged redistext.LogLine, before string) {
	channel := r.channel
	if r.channel = ""; channel != "" {
		if _, payload, quoted := strings.Cut(line, `"`); quoted {
			line = payload
		}
		logged.Text = channel + " " + line
		return logged, ""
	}
	start := findMessage(line)
	if start < 0 {
		return logged, ""
	}
	before, logged.Text = line[:start], strings.Replace(line[start:], `","`, " ", 1) // redis-cli --csv
	if said, _ := cutWrapper(logged.Text); eventKinds[said] {
		r.channel, logged.Text = strings.Clone(said), ""
		r.file.Other, r.file.Used = r.file.Other-1, r.file.Used+1
	}
	if logged.Time, _ = redistext.FindTime(before); logged.Time.IsZero() {
		_, after := cutWrapper(logged.Text)
		logged.Time, _ = redistext.FindTime(after)
	}
	if end := strings.LastIndex(before, "]:"); end > 0 {
		logged.PID, _ = strconv.Atoi(before[strings.LastIndexByte(before[:end], '[')+1 : end])
	}
	return logged, before
}

// readMessage gives the index of what a text says, and its number. The index of all that is routine is 0.
func (r *reader) readMessage(said string, at time.Time) (index int, number int64) {
	p := patternOf(said)
	if p == nil {
		return 0, 0
	}
	switch p.event {
	case sentinel.FailoverDelayed:
		number, said = waitUntil(said[len(p.start):], at), p.start
	case sentinel.NewEpoch, sentinel.VoteForLeader, sentinel.PeerVoted:
		said, number = cutEpoch(said, p.event)
	}
	index, known := r.parsed[said]
	if known {
		return index, number
	}
	said = strings.Clone(said) // its chunk will be overwritten
	if m := p.parse(said); m.kind != "" {
		if index = r.ids[m]; index == 0 {
			index = len(r.messages)
			r.ids[m], r.messages = index, append(r.messages, m)
		}
	}
	if len(r.parsed) > mostMessages/10 {
		clear(r.parsed)
	}
	r.parsed[said] = index
	return index, number
}

// waitUntil reads the end of "I will not start a failover before", and gives the wait in milliseconds, or 0.
func waitUntil(written string, now time.Time) int64 {
	until, ok := redistext.FindTime(written) // its year comes last, and is left out
	if !ok || now.IsZero() {
		return 0
	}
	if until = until.AddDate(now.Year()-until.Year(), 0, 0); until.Before(now.AddDate(0, -6, 0)) {
		until = until.AddDate(1, 0, 0)
	} else if until.Before(now.Add(-time.Minute)) { // the two are of different zones
		return 0
	}
	return until.Sub(now).Milliseconds()
}

// cutEpoch takes the epoch off the end of an event.
func cutEpoch(said string, kind sentinel.EventKind) (rest string, epoch int64) {
	words, end := 1, 0
	switch kind {
	case sentinel.VoteForLeader:
		words = 2
	case sentinel.PeerVoted:
		words = 4
	}
	for range words {
		end += strings.IndexByte(said[end:], ' ') + 1
	}
	for _, digit := range []byte(said[end:min(len(said), end+18)]) {
		if digit-'0' > 9 {
			break
		}
		epoch = epoch*10 + int64(digit-'0')
	}
	return said[:end], epoch
}

// untimedGap is record.UntimedGap.
const untimedGap = millis(record.UntimedGap / time.Millisecond)
