package lua

import (
	"strings"

	glua "github.com/yuin/gopher-lua"

	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// patternFunctions are those of the string library that search.
func (e *Engine) patternFunctions() map[string]glua.LGFunction {
	return map[string]glua.LGFunction{"find": e.find, "match": e.match, "gmatch": e.gmatch, "gfind": e.gmatch, "gsub": e.gsub}
}

func (e *Engine) matcher(l *glua.LState) *matcher {
	return &matcher{meter: &e.meter, text: l.CheckString(1), pattern: l.CheckString(2)}
}

func (m *matcher) cutAnchor() (anchored bool) {
	m.pattern, anchored = strings.CutPrefix(m.pattern, "^")
	return anchored
}

// from reads the argument that says where a search begins.
func (m *matcher) from() int {
	from := m.state.OptInt(3, 1)
	if from < 0 {
		from += len(m.text) + 1
	}
	return min(max(from, 1)-1, len(m.text))
}

func (m *matcher) pushCaptures(count, start, end int) int {
	for n := range count {
		m.state.Push(m.captured(n, start, end))
	}
	return count
}

func (m *matcher) pushMatch(start, end int) int {
	return m.pushCaptures(max(1, len(m.captures)), start, end)
}

func (e *Engine) find(l *glua.LState) int {
	m := e.matcher(l)
	start, end := m.from(), noMatch
	if !l.ToBool(4) && strings.ContainsAny(m.pattern, "^$*+?.([%-") {
		start, end = m.search(start, m.cutAnchor())
	} else if i := strings.Index(m.text[start:], m.pattern); i >= 0 {
		start, end = start+i, start+i+len(m.pattern)
	}
	if end == noMatch {
		return push(l, glua.LNil)
	}
	return push(l, glua.LNumber(start+1)) + push(l, glua.LNumber(end)) + m.pushCaptures(len(m.captures), start, end)
}

func (e *Engine) match(l *glua.LState) int {
	m := e.matcher(l)
	if start, end := m.search(m.from(), m.cutAnchor()); end != noMatch {
		return m.pushMatch(start, end)
	}
	return push(l, glua.LNil)
}

func (e *Engine) gmatch(l *glua.LState) int {
	m, from := e.matcher(l), 0
	return push(l, l.NewFunction(func(*glua.LState) int {
		start, end := m.search(from, false)
		if end == noMatch {
			return 0
		}
		from = max(end, start+1)
		return m.pushMatch(start, end)
	}))
}

func (e *Engine) gsub(l *glua.LState) int {
	m := e.matcher(l)
	l.CheckTypes(3, glua.LTString, glua.LTNumber, glua.LTTable, glua.LTFunction)
	with, most, anchored := l.Get(3), l.OptInt(4, len(m.text)+1), m.cutAnchor()
	if anchored {
		most = min(most, 1)
	}
	var result strings.Builder
	write := func(text string) {
		if m.count(1 + len(text)>>5); result.Len()+len(text) > resp.MaxWord {
			l.RaiseError("%s is not supported by sentsim", longResult)
		}
		result.WriteString(text)
	}
	count, copied := 0, 0
	for from := 0; count < most; count++ {
		start, end := m.search(from, anchored)
		if end == noMatch {
			break
		}
		write(m.text[copied:start])
		m.replace(with, start, end, write)
		copied, from = end, max(end, start+1)
	}
	write(m.text[copied:])
	return push(l, glua.LString(result.String())) + push(l, glua.LNumber(count))
}

func (m *matcher) replace(with glua.LValue, start, end int, write func(string)) {
	l := m.state
	var value glua.LValue
	switch with.Type() {
	case glua.LTTable:
		value = l.GetTable(with, m.captured(0, start, end))
	case glua.LTFunction:
		l.Push(with)
		l.Call(m.pushMatch(start, end), 1)
		value = l.Get(-1)
		l.Pop(1)
	default:
		m.fillIn(glua.LVAsString(with), start, end, write)
		return
	}
	switch {
	case glua.LVIsFalse(value):
		write(m.text[start:end])
	case glua.LVCanConvToString(value):
		write(glua.LVAsString(value))
	default:
		m.fail("invalid replacement value (a " + value.Type().String() + ")")
	}
}

// fillIn writes a replacement, with the captures that it names.
func (m *matcher) fillIn(template string, start, end int, write func(string)) {
	for {
		plain, rest, _ := strings.Cut(template, "%")
		switch write(plain); {
		case rest == "":
			return
		case rest[0] == '0':
			write(m.text[start:end])
		case rest[0] >= '1' && rest[0] <= '9':
			write(glua.LVAsString(m.captured(int(rest[0]-'1'), start, end)))
		default:
			write(rest[:1])
		}
		template = rest[1:]
	}
}
