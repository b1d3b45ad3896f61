package keyspace

import (
	"math/big"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// field is one GET, SET or INCRBY of a BITFIELD.
type field struct {
	action, overflow string
	signed           bool
	offset, width    int64 // in bits
	argument         int64
}

func (k *Keyspace) bitfield(db int, protocol resp.Version, call command.Call) resp.Reply {
	fields, refusal := readFields(call)
	if refusal != nil {
		return refusal
	}
	reply := k.do(db, "GET", call.Words[1])
	if reply.IsError() {
		return reply
	}
	before := texts(reply)[0]
	bits := []byte(before)
	var replies []resp.Reply
	for _, f := range fields {
		if missing := (f.offset+f.width+7)/8 - int64(len(bits)); f.action != "get" && missing > 0 {
			bits = append(bits, make([]byte, missing)...)
		}
		replies = append(replies, f.apply(bits, protocol))
	}
	if string(bits) != before {
		k.do(db, "SET", call.Words[1], string(bits), "KEEPTTL")
	}
	return resp.Array(replies...)
}

var fieldWords = map[string]int{"get": 3, "set": 4, "incrby": 4, "overflow": 2}

func readFields(call command.Call) (fields []field, refusal resp.Reply) {
	overflow := "wrap"
	for rest := call.Words[2:]; len(rest) > 0; {
		f := field{action: strings.ToLower(rest[0]), overflow: overflow}
		count := fieldWords[f.action]
		switch {
		case count == 0 || count > len(rest):
			return nil, resp.SyntaxError
		case f.action == "overflow":
			if overflow = strings.ToLower(rest[1]); !slices.Contains([]string{"wrap", "sat", "fail"}, overflow) {
				return nil, resp.Error("ERR Invalid OVERFLOW type specified")
			}
		case f.action != "get" && call.ReadOnly:
			return nil, resp.Error("ERR BITFIELD_RO only supports the GET subcommand")
		default:
			if refusal := f.read(rest[1:count]); refusal != nil {
				return nil, refusal
			}
			fields = append(fields, f)
		}
		rest = rest[count:]
	}
	return fields, nil
}

// read takes a type such as u16, an offset such as 32 or #2, and perhaps a number.
func (f *field) read(words []string) resp.Reply {
	kind := words[0]
	f.signed = strings.HasPrefix(kind, "i")
	f.width, _ = resp.Integer(kind[min(1, len(kind)):])
	if !f.signed && (!strings.HasPrefix(kind, "u") || f.width == 64) || f.width < 1 || f.width > 64 {
		return resp.Error("ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	position, inFields := strings.CutPrefix(words[1], "#")
	offset, valid := resp.Integer(position)
	if !valid || offset < 0 {
		return resp.Error("ERR bit offset is not an integer or out of range")
	}
	if f.offset = min(offset, 8*resp.MaxWord); inFields {
		f.offset *= f.width
	}
	if f.offset+f.width > 8*resp.MaxWord {
		return resp.Unsupported("a string of over 64 MB")
	}
	if len(words) > 2 {
		if f.argument, valid = resp.Integer(words[2]); !valid {
			return resp.NotInteger
		}
	}
	return nil
}

func (f field) apply(bits []byte, protocol resp.Version) resp.Reply {
	old := f.get(bits)
	if f.action == "get" {
		return resp.Int(old)
	}
	value := big.NewInt(f.argument)
	if f.action == "incrby" {
		value.Add(value, big.NewInt(old))
	} else if !f.signed { // Redis takes a negative number for a huge one
		value.SetUint64(uint64(f.argument))
	}
	least, most := int64(0), int64(uint64(1)<<f.width-1)
	if f.signed {
		least = -1 << (f.width - 1)
		most = ^least
	}
	below, above := value.Cmp(big.NewInt(least)) < 0, value.Cmp(big.NewInt(most)) > 0
	switch {
	case f.overflow == "fail" && (below || above):
		return protocol.Null()
	case f.overflow == "sat" && below:
		value.SetInt64(least)
	case f.overflow == "sat" && above:
		value.SetInt64(most)
	}
	for i := range f.width { // the low bits alone, which wraps
		at := f.offset + i
		bits[at/8] = bits[at/8]&^(0x80>>(at%8)) | byte(value.Bit(int(f.width-1-i)))<<(7-at%8)
	}
	if f.action == "set" {
		return resp.Int(old)
	}
	return resp.Int(f.get(bits))
}

func (f field) get(bits []byte) (value int64) {
	for at := f.offset; at < f.offset+f.width; at++ {
		if value <<= 1; at/8 < int64(len(bits)) {
			value |= int64(bits[at/8] >> (7 - at%8) & 1)
		}
	}
	if f.signed {
		return value << (64 - f.width) >> (64 - f.width)
	}
	return value
}
