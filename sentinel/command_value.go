package sentinel

import (
	"fmt"
	"strconv"
	"strings"
)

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

// Lines flattens the value to one element a line. An element of several lines, such as INFO's, is split.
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
	return strings.Split(strings.TrimSuffix(v.Text, "\r\n"), "\r\n")
}

var replyOK = Value{Kind: Simple, Text: "OK"}

// oneLine keeps a user's word from ending an error reply early.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func refusal(format string, args ...any) Value {
	return Value{Kind: Error, Text: oneLine.Replace(fmt.Sprintf(format, args...))}
}

func bulk(text string) Value     { return Value{Kind: Bulk, Text: text} }
func integer(n int64) Value      { return Value{Kind: Integer, Text: decimal(n)} }
func array(items ...Value) Value { return Value{Kind: Array, Items: items} }

func decimal[N ~int | ~int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// add appends a name and its value to an array.
func (v *Value) add(name, value string) { v.Items = append(v.Items, bulk(name), bulk(value)) }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// parseInteger is as strict as Redis: no plus sign and no leading zero.
func parseInteger(word string) (int64, bool) {
	n, err := strconv.ParseInt(word, 10, 64)
	return n, err == nil && decimal(n) == word
}
