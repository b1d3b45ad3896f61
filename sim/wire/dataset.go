package wire

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/sim/random"
)

// WriteID names one write: which client made it, and its number among that client's writes.
type WriteID int64

const numberBits = 47

// NewWriteID takes a client's position among all clients, which must be below 65,536.
func NewWriteID(client int, number int64) WriteID { return WriteID(int64(client)<<numberBits | number) }

// Client is the writer's position among all clients.
func (id WriteID) Client() int { return int(id >> numberBits) }

// Number is the write's number.
func (id WriteID) Number() int64 { return int64(id) & (1<<numberBits - 1) }

// Range is the write numbers from From up to, but not including, To.
type Range struct {
	From, To int64
}

// Dataset is what a data node holds: ranges of each client's writes, not keys, so a day of steady
// writing takes no more room than a second. The zero value is empty.
type Dataset struct {
	Bulk   int64 // bytes of data that no simulated client wrote
	first  int   // the client at ranges[0]; a group's clients are numbered together
	ranges [][]Range
}

// Add stores a write. Storing it twice changes nothing.
func (d *Dataset) Add(id WriteID) {
	if i := id.Client() - d.first; uint(i) < uint(len(d.ranges)) {
		if held := d.ranges[i]; len(held) > 0 && held[len(held)-1].To == id.Number() {
			held[len(held)-1].To++
			return
		}
	}
	d.insert(id)
}

func (d *Dataset) insert(id WriteID) {
	client, number := id.Client(), id.Number()
	if len(d.ranges) == 0 {
		d.first = client
	}
	if client < d.first {
		d.ranges, d.first = append(make([][]Range, d.first-client), d.ranges...), client
	}
	for client-d.first >= len(d.ranges) {
		d.ranges = append(d.ranges, nil)
	}
	held := d.ranges[client-d.first]
	i := firstEndingFrom(held, number)
	switch {
	case i == len(held) || number < held[i].From-1:
		held = slices.Insert(held, i, Range{number, number + 1})
	case number < held[i].To:
		held[i].From = min(held[i].From, number)
	case i+1 < len(held) && held[i+1].From == number+1:
		held[i].To = held[i+1].To
		held = slices.Delete(held, i+1, i+2)
	default:
		held[i].To++
	}
	d.ranges[client-d.first] = held
}

// Merge adds all the writes of another dataset.
func (d *Dataset) Merge(other *Dataset) {
	for i, theirs := range other.ranges {
		if len(theirs) == 0 {
			continue
		}
		d.insert(NewWriteID(other.first+i, theirs[0].From)) // makes room for the client
		held := &d.ranges[other.first+i-d.first]
		all := slices.SortedFunc(slices.Values(slices.Concat(*held, theirs)), func(a, b Range) int { return cmp.Compare(a.From, b.From) })
		*held = all[:1]
		for _, r := range all[1:] {
			if last := &(*held)[len(*held)-1]; r.From <= last.To {
				last.To = max(last.To, r.To)
			} else {
				*held = append(*held, r)
			}
		}
	}
}

func firstEndingFrom(held []Range, number int64) int {
	i, _ := slices.BinarySearchFunc(held, number, func(r Range, n int64) int { return cmp.Compare(r.To, n) })
	return i
}

// Held lists a client's writes in order, as ranges that do not touch. The caller must not change them.
func (d *Dataset) Held(client int) []Range {
	if i := client - d.first; uint(i) < uint(len(d.ranges)) {
		return d.ranges[i]
	}
	return nil
}

// Has reports whether a write is held.
func (d *Dataset) Has(id WriteID) bool {
	held := d.Held(id.Client())
	i := firstEndingFrom(held, id.Number()+1)
	return i < len(held) && held[i].From <= id.Number()
}

// Clone returns a snapshot.
func (d *Dataset) Clone() *Dataset {
	clone := &Dataset{Bulk: d.Bulk, first: d.first, ranges: make([][]Range, len(d.ranges))}
	for i, held := range d.ranges {
		clone.ranges[i] = slices.Clone(held)
	}
	return clone
}

// Weigh sums weight over all writes, where each write of a client weighs the same.
func (d *Dataset) Weigh(weight func(client int) int64) (total int64) {
	for i, held := range d.ranges {
		for _, r := range held {
			total += (r.To - r.From) * weight(d.first+i)
		}
	}
	return total
}

// MissingFrom counts the writes that other does not hold, with a weight as in Weigh.
func (d *Dataset) MissingFrom(other *Dataset, weight func(client int) int64) int64 {
	missing := d.Weigh(weight)
	for i, held := range d.ranges {
		theirs := other.Held(d.first + i)
		for _, r := range held {
			for j := firstEndingFrom(theirs, r.From); j < len(theirs) && theirs[j].From < r.To; j++ {
				missing -= (min(r.To, theirs[j].To) - max(r.From, theirs[j].From)) * weight(d.first+i)
			}
		}
	}
	return missing
}

// Fingerprint is equal for datasets that hold the same.
func (d *Dataset) Fingerprint() uint64 {
	hash := uint64(d.Bulk)
	for i, held := range d.ranges {
		for _, r := range held {
			hash = random.Fold(random.Fold(hash, uint64(NewWriteID(d.first+i, r.From))), uint64(r.To))
		}
	}
	return hash
}

// WriteSize is the bytes that a SET of a 12-byte key takes in the replication stream.
func WriteSize(valueSize int64) int64 {
	return 23 + 12 + 2 + valueSize + int64(len(strconv.FormatInt(valueSize, 10)))
}
