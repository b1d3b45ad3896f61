package lua

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/redcon"
	glua "github.com/yuin/gopher-lua"

	"github.com/sentsim/sentsim/sim/gateway/resp"
)

func (e *Engine) redisLibrary() *glua.LTable {
	library := e.library(map[string]glua.LGFunction{
		"call":               func(l *glua.LState) int { return e.callRedis(l, true) },
		"pcall":              func(l *glua.LState) int { return e.callRedis(l, false) },
		"status_reply":       func(l *glua.LState) int { return push(l, tagged(l, "ok", l.CheckString(1))) },
		"error_reply":        errorReply,
		"sha1hex":            func(l *glua.LState) int { return push(l, glua.LString(SHA(glua.LVAsString(l.CheckAny(1))))) },
		"log":                func(*glua.LState) int { return 0 },
		"replicate_commands": func(l *glua.LState) int { return push(l, glua.LTrue) },
		"setresp":            only(2, "redis.setresp(3)"),
		"set_repl":           only(3, "redis.set_repl with other than REPL_ALL"),
	})
	for i, level := range []string{"DEBUG", "VERBOSE", "NOTICE", "WARNING"} {
		library.RawSetString("LOG_"+level, glua.LNumber(i))
	}
	for i, target := range []string{"NONE", "AOF", "REPLICA", "ALL"} {
		library.RawSetString("REPL_"+target, glua.LNumber(i))
	}
	return library
}

// only is a function that sets something, and takes only the value that holds already.
func only(value int, other string) glua.LGFunction {
	return func(l *glua.LState) int {
		if l.CheckInt(1) != value {
			l.RaiseError("%s is not supported by sentsim", other)
		}
		return 0
	}
}

func tagged(l *glua.LState, tag, text string) *glua.LTable {
	table := l.CreateTable(0, 1)
	table.RawSetString(tag, glua.LString(text))
	return table
}

func errorReply(l *glua.LState) int {
	text := strings.TrimPrefix(l.CheckString(1), "-")
	if !strings.Contains(text, " ") {
		text = "ERR " + text
	}
	return push(l, tagged(l, "err", text))
}

func (e *Engine) callRedis(l *glua.LState, raises bool) int {
	reply := e.callWith(l)
	e.meter.steps += callSteps + len(reply)>>8
	_, parsed := redcon.ReadNextRESP(reply)
	value := toLua(l, parsed)
	if raises && reply.IsError() {
		e.where = l.Where(1)
		l.Error(value, 0)
	}
	return push(l, value)
}

func (e *Engine) callWith(l *glua.LState) resp.Reply {
	words := make([]string, l.GetTop())
	for i := range words {
		switch value := l.Get(i + 1).(type) {
		case glua.LString:
			words[i] = string(value)
		case glua.LNumber:
			words[i] = formatNumber(value, 17)
		default:
			return resp.Error("ERR Lua redis lib command arguments must be strings or integers")
		}
	}
	if len(words) == 0 {
		return resp.Error("ERR Please specify at least one argument for this redis lib call")
	}
	return e.call(words)
}

// formatNumber is C's %g with so many digits.
func formatNumber(number glua.LNumber, digits int) string {
	text := strconv.FormatFloat(float64(number), 'g', digits, 64)
	return strings.ToLower(strings.TrimPrefix(text, "+"))
}

func toLua(l *glua.LState, reply redcon.RESP) glua.LValue {
	switch {
	case resp.Reply(reply.Raw).IsNull():
		return glua.LFalse
	case reply.Type == redcon.Integer:
		return glua.LNumber(reply.Int())
	case reply.Type == redcon.String:
		return tagged(l, "ok", reply.String())
	case reply.Type == redcon.Error:
		return tagged(l, "err", reply.String())
	case reply.Type == redcon.Bulk:
		return glua.LString(reply.Data)
	}
	table := l.CreateTable(reply.Count, 0)
	reply.ForEach(func(item redcon.RESP) bool {
		table.Append(toLua(l, item))
		return true
	})
	return table
}

// encoder turns a script's result into a reply.
type encoder struct {
	protocol resp.Version
	size     int
}

func (e *encoder) tooLarge() bool { return e.size > resp.MaxReply }

func (e *encoder) reply(value glua.LValue, depth int) resp.Reply {
	if e.size += 32; depth > maxDepth || e.tooLarge() {
		e.size = resp.MaxReply + 1
		return nil
	}
	switch value := value.(type) {
	case glua.LString:
		e.size += len(value)
		return resp.Bulk(string(value))
	case glua.LNumber:
		if !(math.Abs(float64(value)) < 1<<63) {
			return resp.Int(int64(math.MinInt64))
		}
		return resp.Int(int64(value))
	case *glua.LTable:
		return e.table(value, depth+1)
	}
	if value == glua.LTrue {
		return resp.Int(1)
	}
	return e.protocol.Null()
}

func (e *encoder) table(table *glua.LTable, depth int) resp.Reply {
	if text, ok := table.RawGetString("err").(glua.LString); ok {
		return resp.Error(strings.TrimPrefix(string(text), "-"))
	}
	if text, ok := table.RawGetString("ok").(glua.LString); ok {
		return resp.Simple(string(text))
	}
	if number, ok := table.RawGetString("double").(glua.LNumber); ok {
		return e.protocol.Double(formatNumber(number, 17))
	}
	var items []resp.Reply
	if pairs, ok := table.RawGetString("map").(*glua.LTable); ok {
		for key, value := pairs.Next(glua.LNil); key != glua.LNil; key, value = pairs.Next(key) {
			items = append(items, e.reply(key, depth), e.reply(value, depth))
		}
		return e.protocol.Map(items...)
	}
	if members, ok := table.RawGetString("set").(*glua.LTable); ok {
		for key, _ := members.Next(glua.LNil); key != glua.LNil; key, _ = members.Next(key) {
			items = append(items, e.reply(key, depth))
		}
		return e.protocol.Set(items...)
	}
	for i := 1; table.RawGetInt(i) != glua.LNil; i++ {
		items = append(items, e.reply(table.RawGetInt(i), depth))
	}
	return resp.Array(items...)
}
