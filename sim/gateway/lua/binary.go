package lua

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

var bitFunctions = map[string]glua.LGFunction{
	"tobit":   foldBits(func(a, _ int32) int32 { return a }),
	"band":    foldBits(func(a, b int32) int32 { return a & b }),
	"bor":     foldBits(func(a, b int32) int32 { return a | b }),
	"bxor":    foldBits(func(a, b int32) int32 { return a ^ b }),
	"lshift":  foldBits(func(a, b int32) int32 { return a << (b & 31) }),
	"rshift":  foldBits(func(a, b int32) int32 { return int32(uint32(a) >> (b & 31)) }),
	"arshift": foldBits(func(a, b int32) int32 { return a >> (b & 31) }),
	"bnot":    func(l *glua.LState) int { return push(l, glua.LNumber(^bitsAt(l, 1))) },
	"tohex": func(l *glua.LState) int {
		digits, format := l.OptInt(2, 8), "%08x"
		if digits < 0 {
			digits, format = -digits, "%08X"
		}
		return push(l, glua.LString(fmt.Sprintf(format, uint32(bitsAt(l, 1)))[8-min(digits, 8):]))
	},
}

func bitsAt(l *glua.LState, i int) int32 {
	return int32(int64(math.RoundToEven(float64(l.CheckNumber(i)))))
}

func foldBits(combine func(a, b int32) int32) glua.LGFunction {
	return func(l *glua.LState) int {
		result := bitsAt(l, 1)
		for i := 2; i <= l.GetTop(); i++ {
			result = combine(result, bitsAt(l, i))
		}
		return push(l, glua.LNumber(result))
	}
}

var structFunctions = map[string]glua.LGFunction{"pack": packStruct, "unpack": unpackStruct}

// field is one letter of a struct's format.
type field struct {
	letter    byte
	size      int
	bigEndian bool
}

var (
	fieldPattern = regexp.MustCompile(`[iIc]\d{0,7}|\S`)
	fieldSizes   = map[byte]int{'b': 1, 'B': 1, 'h': 2, 'H': 2, 'i': 4, 'I': 4, 'l': 8, 'L': 8, 'T': 8, 'f': 4, 'd': 8, 'c': 1, 's': 0}
)

func readFormat(l *glua.LState) (fields []field) {
	bigEndian := false
	for _, part := range fieldPattern.FindAllString(l.CheckString(1), -1) {
		size, known := fieldSizes[part[0]]
		if len(part) > 1 {
			size, _ = strconv.Atoi(part[1:])
		}
		switch {
		case part == "<" || part == ">":
			bigEndian = part == ">"
		case !known || part[0] != 'c' && size > 8:
			l.RaiseError("the struct format '%s' is not supported by sentsim", part)
		default:
			fields = append(fields, field{part[0], size, bigEndian})
		}
	}
	return fields
}

// ordered turns little-endian bytes into the field's order, or back.
func (f field) ordered(b []byte) []byte {
	if f.bigEndian {
		slices.Reverse(b)
	}
	return b
}

func packStruct(l *glua.LState) int {
	var out []byte
	for i, f := range readFormat(l) {
		switch checkSize(l, len(out), 0); {
		case f.letter == 's':
			out = append(append(out, l.CheckString(i+2)...), 0)
		case f.letter == 'c' && f.size == 0:
			out = append(out, l.CheckString(i+2)...)
		case f.letter == 'c' && len(l.CheckString(i+2)) < f.size:
			l.ArgError(i+2, "string too short")
		case f.letter == 'c':
			out = append(out, l.CheckString(i + 2)[:f.size]...)
		default:
			out = append(out, f.ordered(binary.LittleEndian.AppendUint64(nil, f.toBits(float64(l.CheckNumber(i+2))))[:f.size])...)
		}
	}
	return push(l, glua.LString(out))
}

func (f field) toBits(number float64) uint64 {
	switch f.letter {
	case 'f':
		return uint64(math.Float32bits(float32(number)))
	case 'd':
		return math.Float64bits(number)
	}
	return uint64(int64(number))
}

func (f field) toNumber(data string) glua.LNumber {
	var whole [8]byte
	copy(whole[:], f.ordered([]byte(data)))
	switch bits, unused := binary.LittleEndian.Uint64(whole[:]), 64-8*f.size; {
	case f.letter == 'f':
		return glua.LNumber(math.Float32frombits(uint32(bits)))
	case f.letter == 'd':
		return glua.LNumber(math.Float64frombits(bits))
	case f.letter >= 'a': // signed
		return glua.LNumber(int64(bits) << unused >> unused)
	default:
		return glua.LNumber(bits)
	}
}

func unpackStruct(l *glua.LState) int {
	fields, data, top := readFormat(l), l.CheckString(2), l.GetTop()
	rest := data[min(max(l.OptInt(3, 1)-1, 0), len(data)):]
	for _, f := range fields {
		size, skipped := f.size, 0
		if f.letter == 's' {
			size, skipped = strings.IndexByte(rest, 0), 1
		} else if f.letter == 'c' && size == 0 && l.GetTop() > top { // the number before it is its length
			size = int(glua.LVAsNumber(l.Get(-1)))
			l.Pop(1)
		}
		if size < 0 || size > len(rest) {
			l.ArgError(2, "data string too short")
		}
		if f.letter == 's' || f.letter == 'c' {
			l.Push(glua.LString(rest[:size]))
		} else {
			l.Push(f.toNumber(rest[:size]))
		}
		rest = rest[size+skipped:]
	}
	l.Push(glua.LNumber(len(data) - len(rest) + 1))
	return l.GetTop() - top
}
