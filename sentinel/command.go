package sentinel

import "strings"

// ValueKind is a RESP type.
type ValueKind uint8

// The kinds of Value.
const (
	Null ValueKind = iota
	Simple
	Error
	Integer
	Bulk
	Array
)

// Value is a reply to a command.
type Value struct {
	Kind  ValueKind
	Text  string // of an Integer too; an Error's has no leading dash
	Items []Value
}

// Lines flattens the value to one element a line.
func (v Value) Lines() []string {
	switch v.Kind {
	case Null:
		return []string{"(nil)"}
	case Array:
		var lines []string
		for _, item := range v.Items {
			lines = append(lines, item.Lines()...)
		}
		return lines
	}
	return []string{v.Text}
}

// Command runs an operator's command.
func (s *Sentinel) Command(now Millis, words []string) Value {
	s.now = now
	defer s.wakeAll()
	if len(words) < 3 || !strings.EqualFold(words[1], "failover") {
		return Value{Kind: Error, Text: "ERR unknown command"}
	}
	g := s.groupNamed(words[2])
	if g == nil {
		return Value{Kind: Error, Text: "ERR No such master with that name"}
	}
	if g.failover.state != NoFailover {
		return Value{Kind: Error, Text: "INPROG Failover already in progress"}
	}
	if chosen, _ := g.chooseReplica(); chosen == nil {
		return Value{Kind: Error, Text: "NOGOODSLAVE No suitable replica to promote"}
	}
	g.forceFailover(len(words) > 3)
	return Value{Kind: Simple, Text: "OK"}
}
