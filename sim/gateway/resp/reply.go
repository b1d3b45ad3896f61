package resp

import (
	"fmt"
	"strconv"

	"github.com/tidwall/redcon"

	"github.com/sentsim/sentsim/sentinel"
)

// MaxReply is the most bytes of one reply, and about the most that may be on their way to one client.
const MaxReply = 256 << 20

// Reply is one encoded reply. Nobody changes it once it is made.
type Reply []byte

// Version is a protocol: 2 or 3. The replies that differ between them are its methods.
type Version int

// OK is +OK.
var OK = Simple("OK")

// Simple is a status.
func Simple(text string) Reply { return redcon.AppendString(nil, text) }

// Error is an error, whose text starts with its code.
func Error(text string) Reply { return redcon.AppendError(nil, text) }

// Errorf is an Error with a format.
func Errorf(format string, args ...any) Reply { return Error(fmt.Sprintf(format, args...)) }

// Unsupported is the error for what Redis has and the gateway lacks.
func Unsupported(what string) Reply { return Errorf("ERR %.128s is not supported by sentsim", what) }

// Errors that many commands share.
var (
	SyntaxError = Error("ERR syntax error")
	NotInteger  = Error("ERR value is not an integer or out of range")
)

// Int is an integer.
func Int[N ~int | ~int64](n N) Reply { return redcon.AppendInt(nil, int64(n)) }

// Bulk is a string.
func Bulk(text string) Reply { return redcon.AppendBulkString(nil, text) }

// Array is a list.
func Array(items ...Reply) Reply { return aggregate('*', len(items), items) }

// Each makes one reply of each text.
func Each(texts []string, reply func(string) Reply) []Reply {
	items := make([]Reply, len(texts))
	for i, text := range texts {
		items[i] = reply(text)
	}
	return items
}

func aggregate(mark byte, count int, items []Reply) Reply {
	reply := append(strconv.AppendInt([]byte{mark}, int64(count), 10), "\r\n"...)
	for _, item := range items {
		reply = append(reply, item...)
	}
	return reply
}

func (v Version) aggregate(mark byte, count int, items []Reply) Reply {
	if v == 2 {
		return Array(items...)
	}
	return aggregate(mark, count, items)
}

// Map takes keys and values in turn.
func (v Version) Map(items ...Reply) Reply { return v.aggregate('%', len(items)/2, items) }

// Set is a list without an order.
func (v Version) Set(items ...Reply) Reply { return v.aggregate('~', len(items), items) }

// Push is a message that answers no command.
func (v Version) Push(items ...Reply) Reply { return v.aggregate('>', len(items), items) }

func (v Version) either(two, three string) Reply {
	if v == 2 {
		return Reply(two + "\r\n")
	}
	return Reply(three + "\r\n")
}

// Null stands for a string.
func (v Version) Null() Reply { return v.either("$-1", "_") }

// NullArray stands for a list.
func (v Version) NullArray() Reply { return v.either("*-1", "_") }

// Double is a number, given as text.
func (v Version) Double(text string) Reply {
	return v.either(fmt.Sprintf("$%d\r\n%s", len(text), text), ","+text)
}

// Text is lines for people to read, such as INFO's.
func (v Version) Text(text string) Reply {
	return v.either(fmt.Sprintf("$%d\r\n%s", len(text), text), fmt.Sprintf("=%d\r\ntxt:%s", len(text)+4, text))
}

// Value encodes a reply of the model.
func (v Version) Value(value sentinel.Value) Reply {
	switch value.Kind {
	case sentinel.Null:
		return v.NullArray()
	case sentinel.Simple:
		return Simple(value.Text)
	case sentinel.Error:
		return Error(value.Text)
	case sentinel.Integer:
		return Reply(":" + value.Text + "\r\n")
	case sentinel.Bulk:
		return Bulk(value.Text)
	}
	return Array(v.Values(value.Items)...)
}

// Values encodes each of some values.
func (v Version) Values(values []sentinel.Value) []Reply {
	items := make([]Reply, len(values))
	for i, value := range values {
		items[i] = v.Value(value)
	}
	return items
}

// IsError reports whether the reply is an error.
func (r Reply) IsError() bool { return r[0] == '-' }

// ErrorText is an error's text.
func (r Reply) ErrorText() string { return string(r[1 : len(r)-2]) }

// IsNull reports whether the reply is any kind of null.
func (r Reply) IsNull() bool { return r[0] == '_' || string(r) == "$-1\r\n" || string(r) == "*-1\r\n" }

// Integer reads a number as strictly as Redis does: with no plus sign and no leading zero.
func Integer(word string) (int64, bool) {
	n, err := strconv.ParseInt(word, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == word
}
