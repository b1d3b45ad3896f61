package lua

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

func (e *Engine) jsonLibrary() *glua.LTable {
	library := e.library(map[string]glua.LGFunction{
		"encode": func(l *glua.LState) int { return push(l, glua.LString(e.appendJSON(nil, l.CheckAny(1), 0))) },
		"decode": func(l *glua.LState) int {
			text := l.CheckString(1)
			if !json.Valid([]byte(text)) {
				l.RaiseError("Expected value but found invalid token")
			}
			return push(l, e.readJSON(json.NewDecoder(strings.NewReader(text))))
		},
	})
	library.RawSetString("null", e.null)
	return library
}

// readJSON goes token by token, so that pairs gives an object's fields in the same order in every run.
func (e *Engine) readJSON(from *json.Decoder) glua.LValue {
	token, _ := from.Token() // the text is valid
	switch token := token.(type) {
	case string:
		return glua.LString(token)
	case float64:
		return glua.LNumber(token)
	case bool:
		return glua.LBool(token)
	case json.Delim:
		table := e.state.CreateTable(0, 0)
		for from.More() {
			if first := e.readJSON(from); token == '[' {
				table.Append(first)
			} else {
				table.RawSet(first, e.readJSON(from))
			}
		}
		_, _ = from.Token()
		return table
	}
	return e.null
}

// appendJSON writes as cjson does, which keeps bytes that are not UTF-8 and escapes a slash.
func (e *Engine) appendJSON(out []byte, value glua.LValue, depth int) []byte {
	checkSize(e.state, len(out), depth)
	switch value := value.(type) {
	case glua.LString:
		return appendJSONString(out, string(value))
	case glua.LNumber:
		if math.IsInf(float64(value), 0) || math.IsNaN(float64(value)) {
			e.state.RaiseError("Cannot serialise number: must not be NaN or Inf")
		}
		return append(out, formatNumber(value, 14)...)
	case glua.LBool:
		return append(out, value.String()...)
	case *glua.LTable:
		return e.appendJSONTable(out, value, depth+1)
	case *glua.LFunction:
		e.state.RaiseError("Cannot serialise function: type not supported")
	}
	return append(out, "null"...)
}

func (e *Engine) appendJSONTable(out []byte, table *glua.LTable, depth int) []byte {
	count, last := shape(table)
	switch {
	case count == 0:
		return append(out, "{}"...)
	case last > 10 && last > 2*count:
		e.state.RaiseError("Cannot serialise table: excessively sparse array")
	case last > 0:
		before := byte('[')
		for i := 1; i <= last; i, before = i+1, ',' {
			out = e.appendJSON(append(out, before), table.RawGetInt(i), depth)
		}
		return append(out, ']')
	}
	before := byte('{')
	for key, value := table.Next(glua.LNil); key != glua.LNil; key, value = table.Next(key) {
		if !glua.LVCanConvToString(key) {
			e.state.RaiseError("Cannot serialise %s: table key must be a number or string", key.Type())
		}
		out, before = e.appendJSON(append(appendJSONString(append(out, before), key.String()), ':'), value, depth), ','
	}
	return append(out, '}')
}

// shape counts a table's entries. last is its highest key if all are whole numbers from 1 up, and else -1.
func shape(table *glua.LTable) (count, last int) {
	table.ForEach(func(key, _ glua.LValue) {
		count++
		if n, ok := key.(glua.LNumber); ok && last >= 0 && n >= 1 && n <= math.MaxInt32 && n == glua.LNumber(int(n)) {
			last = max(last, int(n))
		} else {
			last = -1
		}
	})
	return count, last
}

func appendJSONString(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		switch i := strings.IndexByte("\"\\/\b\f\n\r\t", c); {
		case i >= 0:
			out = append(out, '\\', `"\/bfnrt`[i])
		case c < ' ' || c == 0x7f:
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
