package logs

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
)

// millis is a length of time, or a time as a log writes it, counted from 1970.
type millis int64

const (
	second millis = 1000
	minute        = 60 * second
	hour          = 60 * minute
	day           = 24 * hour
)

func (m millis) abs() millis             { return max(m, -m) }
func (m millis) duration() time.Duration { return time.Duration(m) * time.Millisecond }
func (m millis) time() time.Time         { return time.UnixMilli(int64(m)).UTC() }

func (m millis) addYears(years int) millis { return millis(m.time().AddDate(years, 0, 0).UnixMilli()) }

// note is a line that was kept.
type note struct {
	at      millis
	line    int
	message int   // in Logs.messages
	number  int64 // an epoch, or a wait in milliseconds
	role    byte
}

func (n note) repeats(other note) bool {
	return n.at == other.at && n.message == other.message && n.number == other.number
}

// streamKey is what tells processes apart within a file.
type streamKey struct {
	label         string
	pid           int
	sentinel      bool
	bare, untimed bool // the lines lack Redis's own head, or any time
}

// stream holds the notes of one key, in a few bytes each: a gigabyte of logs can be all events.
type stream struct {
	streamKey
	file   int
	name   string // of the file
	family string
	loose  bool // its label was an id of one line

	blocks      [][]byte
	count, used int
	latest      note
	block       *unpacked // shared by all streams

	forward  int // how many more steps in time go forward than back
	reversed bool

	yearless  bool
	newYears  int // passed so far, if it has no years
	years     int // to add to its times
	yearKnown bool

	zone      millis // how far its times are ahead of UTC
	zoneKnown bool
}

const (
	blockSize = 128
	roles     = "\x00MSXC"
)

// unpacked is the block that was last read.
type unpacked struct {
	of    *stream
	index int
	notes []note
}

// add packs a note as its differences from the one before, and gives the bytes that it took.
func (s *stream) add(n note) int {
	before := s.latest
	if s.count > 0 && n.at != before.at {
		s.forward += int((n.at - before.at) / (n.at - before.at).abs())
	}
	if s.count%blockSize == 0 {
		var buffer []byte
		if last := len(s.blocks) - 1; last >= 0 {
			buffer, s.blocks[last] = s.blocks[last][:0], slices.Clone(s.blocks[last])
		}
		s.blocks, before = append(s.blocks, buffer), note{}
	}
	block := &s.blocks[len(s.blocks)-1]
	size, head := len(*block), n.message<<5|max(0, strings.IndexByte(roles, n.role))<<2
	if n.line != before.line+1 {
		head |= 1
	}
	if n.number != 0 {
		head |= 2
	}
	*block = binary.AppendVarint(binary.AppendUvarint(*block, uint64(head)), int64(n.at-before.at))
	if head&1 != 0 {
		*block = binary.AppendVarint(*block, int64(n.line-before.line-1))
	}
	if head&2 != 0 {
		*block = binary.AppendVarint(*block, n.number)
	}
	s.latest = n
	s.count++
	return len(*block) - size
}

// at gives a note by its place in order of time.
func (s *stream) at(i int) note {
	place := i
	if s.reversed {
		i = s.count - 1 - i
	}
	if s.block.of != s || s.block.index != i/blockSize {
		s.unpack(i / blockSize)
	}
	n := s.block.notes[i%blockSize]
	if s.untimed {
		n.at = millis(place+1) * untimedGap
	}
	return n
}

func (s *stream) unpack(index int) {
	data, notes := s.blocks[index], s.block.notes[:0]
	next := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	var n note
	var date, added millis // the years are added once for each day
	for len(data) > 0 {
		head, size := binary.Uvarint(data)
		data = data[size:]
		n = note{at: n.at + millis(next()), line: n.line + 1, message: int(head >> 5), role: roles[head>>2&7]}
		if head&1 != 0 {
			n.line += int(next())
		}
		if head&2 != 0 {
			n.number = next()
		}
		if s.years != 0 && n.at/day != date {
			date, added = n.at/day, n.at.addYears(s.years)-n.at
		}
		notes = append(notes, n)
		notes[len(notes)-1].at += added
	}
	*s.block = unpacked{s, index, notes}
}

var firstDated = millis(time.Date(redistext.NoYear+1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli())

// continued puts a time with no year in the year that is nearest to the line before.
func (s *stream) continued(at millis) millis {
	if s.untimed || at >= firstDated {
		return at
	}
	if s.yearless = true; s.newYears != 0 {
		at = at.addYears(s.newYears)
	}
	// A quiet log may skip months, so only a jump of most of a year is taken for New Year.
	if gap := at - s.latest.at; s.count > 0 && (gap < -183*day && s.forward >= 0 || gap > 183*day && s.forward < 0 || gap > 335*day) {
		years := int(-gap / gap.abs())
		at, s.newYears = at.addYears(years), s.newYears+years
	}
	return at
}

// noteYear takes the year from the end of "I will not start a failover before".
func (s *stream) noteYear(at millis, said string) {
	if year, err := strconv.Atoi(said[strings.LastIndexByte(said, ' ')+1:]); err == nil && !s.yearKnown && year > redistext.NoYear && year < 2200 {
		if at.time().Month() == time.December && strings.Contains(said, " Jan ") {
			year--
		}
		s.years, s.yearKnown = year-at.time().Year(), true
	}
}
