package lua

import (
	"bytes"
	"math"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	glua "github.com/yuin/gopher-lua"
)

var msgpackFunctions = map[string]glua.LGFunction{
	"pack": func(l *glua.LState) int {
		var out bytes.Buffer
		for i := range l.GetTop() {
			packValue(l, msgpack.NewEncoder(&out), &out, l.Get(i+1), 0)
		}
		return push(l, glua.LString(out.String()))
	},
	"unpack": func(l *glua.LState) (count int) {
		in := strings.NewReader(l.CheckString(1))
		for from := msgpack.NewDecoder(in); in.Len() > 0; count++ {
			l.Push(unpackValue(l, from, 0))
		}
		return count
	},
}

// packValue ignores errors, as writing to a buffer has none. Like cmsgpack, it writes nil for tables 16 deep.
func packValue(l *glua.LState, to *msgpack.Encoder, out *bytes.Buffer, value glua.LValue, depth int) {
	checkSize(l, out.Len(), depth)
	switch value := value.(type) {
	case glua.LString:
		_ = to.EncodeString(string(value))
	case glua.LBool:
		_ = to.EncodeBool(bool(value))
	case glua.LNumber:
		switch n := float64(value); {
		case n == math.Trunc(n) && math.Abs(n) < 1<<63:
			_ = to.EncodeInt(int64(n))
		case n == float64(float32(n)):
			_ = to.EncodeFloat32(float32(n))
		default:
			_ = to.EncodeFloat64(n)
		}
	case *glua.LTable:
		switch count, last := shape(value); {
		case depth == 16:
			_ = to.EncodeNil()
		case count == last:
			_ = to.EncodeArrayLen(count)
			for i := range count {
				packValue(l, to, out, value.RawGetInt(i+1), depth+1)
			}
		default:
			_ = to.EncodeMapLen(count)
			for key, item := value.Next(glua.LNil); key != glua.LNil; key, item = value.Next(key) {
				packValue(l, to, out, key, depth+1)
				packValue(l, to, out, item, depth+1)
			}
		}
	default:
		_ = to.EncodeNil()
	}
}

func unpackValue(l *glua.LState, from *msgpack.Decoder, depth int) glua.LValue {
	checkSize(l, 0, depth)
	switch code := unpacked(l, from.PeekCode); {
	case code == msgpcode.Nil:
		_ = from.DecodeNil()
		return glua.LNil
	case code == msgpcode.True || code == msgpcode.False:
		return glua.LBool(unpacked(l, from.DecodeBool))
	case msgpcode.IsString(code):
		return glua.LString(unpacked(l, from.DecodeString))
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		table := l.CreateTable(0, 0)
		for i := range unpacked(l, from.DecodeArrayLen) {
			table.RawSetInt(i+1, unpackValue(l, from, depth+1))
		}
		return table
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		table := l.CreateTable(0, 0)
		for range unpacked(l, from.DecodeMapLen) {
			key := unpackValue(l, from, depth+1)
			l.RawSet(table, key, unpackValue(l, from, depth+1))
		}
		return table
	}
	return glua.LNumber(unpacked(l, from.DecodeFloat64))
}

func unpacked[T any](l *glua.LState, decode func() (T, error)) T {
	value, err := decode()
	if err != nil {
		l.RaiseError("Bad data format in input.")
	}
	return value
}
