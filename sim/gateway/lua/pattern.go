package lua

import (
	"strings"

	glua "github.com/yuin/gopher-lua"
)

// matcher searches by Lua 5.1's patterns, and counts its work. gopher-lua's own cannot be stopped.
type matcher struct {
	*meter
	text, pattern string
	captures      []capture
	tries, depth  int
}

type capture struct{ from, to int }

// What a capture's end can be instead, and where a match ends that fails.
const (
	unfinished = -1
	position   = -2
	noMatch    = -1
)

const (
	triesPerStep = 8
	maxCaptures  = 32
	maxChoices   = 5000 // that are open at once: each takes a frame of Go's stack
)

func (m *matcher) count(tries int) {
	if m.tries += tries; m.tries >= 1<<10 {
		m.charge(m.tries / triesPerStep)
		m.tries = 0
	}
}

func (m *matcher) fail(why string) { m.state.RaiseError("%s", why) }

// search gives the first match from a place on.
func (m *matcher) search(from int, anchored bool) (start, end int) {
	for start = from; start <= len(m.text); start++ {
		m.captures = m.captures[:0]
		if end = m.match(start, m.pattern); end != noMatch || anchored {
			return start, end
		}
	}
	return start, noMatch
}

// match gives where a pattern ends that begins at a place in the text.
func (m *matcher) match(at int, pattern string) int {
	if m.depth++; m.depth > maxChoices {
		m.fail("pattern too complex")
	}
	for m.count(1); at != noMatch && pattern != ""; {
		at, pattern = m.item(at, pattern)
	}
	m.depth--
	return at
}

// item matches the first item of a pattern. One that has a choice matches the rest too.
func (m *matcher) item(at int, pattern string) (end int, rest string) {
	switch escaped := pattern[:min(2, len(pattern))]; {
	case pattern[0] == '(':
		return m.open(at, pattern[1:]), ""
	case pattern[0] == ')':
		return m.close(at, pattern[1:]), ""
	case pattern == "$":
		return endIf(at == len(m.text), at), ""
	case escaped == "%b":
		return m.balanced(at, pattern[2:])
	case escaped == "%f":
		if !strings.HasPrefix(pattern[2:], "[") {
			m.fail("missing '[' after '%f' in pattern")
		}
		set, rest := m.cutClass(pattern[2:])
		return endIf(!inClass(m.byteAt(at-1), set) && inClass(m.byteAt(at), set), at), rest
	case escaped >= "%0" && escaped <= "%9":
		n := int(escaped[1]) - '1'
		if n < 0 || n >= len(m.captures) || m.captures[n].to == unfinished {
			m.fail("invalid capture index")
		}
		c := m.captures[n]
		m.count(max(1, (c.to-c.from)>>5))
		return endIf(c.to != position && strings.HasPrefix(m.text[at:], m.text[c.from:c.to]), at+c.to-c.from), pattern[2:]
	}
	return m.repeated(at, pattern)
}

func endIf(matches bool, end int) int {
	if matches {
		return end
	}
	return noMatch
}

// byteAt gives zero outside the text.
func (m *matcher) byteAt(at int) byte {
	if at < 0 || at >= len(m.text) {
		return 0
	}
	return m.text[at]
}

func (m *matcher) repeated(at int, pattern string) (end int, rest string) {
	class, rest := m.cutClass(pattern)
	fits := func(at int) bool {
		m.count(len(class))
		return at < len(m.text) && inClass(m.text[at], class)
	}
	least, most := at, len(m.text)
	switch rest[:min(1, len(rest))] {
	case "-":
		for end = m.match(at, rest[1:]); end == noMatch && fits(at); at++ {
			end = m.match(at+1, rest[1:])
		}
		return end, ""
	case "+":
		least++
	case "?":
		most = at + 1
	case "*":
	default:
		return endIf(fits(at), at+1), rest
	}
	for at < most && fits(at) {
		at++
	}
	for end = noMatch; end == noMatch && at >= least; at-- {
		end = m.match(at, rest[1:])
	}
	return end, ""
}

func (m *matcher) open(at int, rest string) int {
	if len(m.captures) == maxCaptures {
		m.fail("too many captures")
	}
	c := capture{at, unfinished}
	if strings.HasPrefix(rest, ")") {
		c.to, rest = position, rest[1:]
	}
	m.captures = append(m.captures, c)
	end := m.match(at, rest)
	if end == noMatch {
		m.captures = m.captures[:len(m.captures)-1]
	}
	return end
}

func (m *matcher) close(at int, rest string) int {
	n := len(m.captures) - 1
	for n >= 0 && m.captures[n].to != unfinished {
		n--
	}
	if n < 0 {
		m.fail("invalid pattern capture")
	}
	m.captures[n].to = at
	end := m.match(at, rest)
	if end == noMatch {
		m.captures[n].to = unfinished
	}
	return end
}

func (m *matcher) balanced(at int, pattern string) (end int, rest string) {
	if len(pattern) < 2 {
		m.fail("unbalanced pattern")
	} else if !strings.HasPrefix(m.text[at:], pattern[:1]) {
		return noMatch, ""
	}
	for depth := 1; depth > 0; {
		m.count(1)
		switch at++; {
		case at == len(m.text):
			return noMatch, ""
		case m.text[at] == pattern[1]:
			depth--
		case m.text[at] == pattern[0]:
			depth++
		}
	}
	return at + 1, pattern[2:]
}

// cutClass cuts off what stands for one byte.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	end := 1
	switch pattern[0] {
	case '%':
		if end++; end > len(pattern) {
			m.fail("malformed pattern (ends with '%')")
		}
	case '[':
		first := len(pattern) - len(strings.TrimPrefix(pattern[1:], "^"))
		for end = first; end < len(pattern) && (end == first || pattern[end] != ']'); end++ {
			if pattern[end] == '%' {
				end++
			}
		}
		if end++; end > len(pattern) {
			m.fail("malformed pattern (missing ']')")
		}
	}
	m.count(end)
	return pattern[:end], pattern[end:]
}

func inClass(c byte, class string) bool {
	switch class[0] {
	case '%':
		return isOfKind(c, class[1])
	case '[':
		set, negated := strings.CutPrefix(class[1:len(class)-1], "^")
		for ; set != ""; set = set[1:] {
			var found bool
			switch {
			case set[0] == '%' && len(set) > 1:
				found, set = isOfKind(c, set[1]), set[1:]
			case len(set) > 2 && set[1] == '-':
				found, set = set[0] <= c && c <= set[2], set[2:]
			default:
				found = set[0] == c
			}
			if found {
				return !negated
			}
		}
		return negated
	}
	return class[0] == '.' || class[0] == c
}

// kinds are the sets that a letter stands for after a percent sign. Its capital stands for all else.
var kinds = [256]string{
	'a': "[a-zA-Z]", 'c': "[\x00-\x1f\x7f]", 'd': "[0-9]", 'l': "[a-z]", 'p': "[!-/:-@[-`{-~]", 's': "[\t-\r ]",
	'u': "[A-Z]", 'w': "[a-zA-Z0-9]", 'x': "[0-9a-fA-F]", 'z': "\x00",
}

func isOfKind(c, letter byte) bool {
	const lowerCase = 'a' - 'A'
	if set := kinds[letter|lowerCase]; set != "" {
		return inClass(c, set) == (letter >= 'a')
	}
	return c == letter
}

// captured gives a capture. With none in the pattern, the first is the whole match.
func (m *matcher) captured(n, start, end int) glua.LValue {
	switch {
	case n == 0 && len(m.captures) == 0:
		return glua.LString(m.text[start:end])
	case n >= len(m.captures):
		m.fail("invalid capture index")
	case m.captures[n].to == unfinished:
		m.fail("unfinished capture")
	case m.captures[n].to == position:
		return glua.LNumber(m.captures[n].from + 1)
	}
	return glua.LString(m.text[m.captures[n].from:m.captures[n].to])
}
