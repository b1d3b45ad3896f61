// Package lua runs scripts as Redis does, on gopher-lua. miniredis has EVAL too, but its scripts cannot
// be stopped, can read files, and lack the cmsgpack, struct and bit libraries that job queues use.
package lua

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// MaxScript is the length of the longest script.
const MaxScript = 1 << 20

const chunkName = "user_script"

// Script is a compiled script.
type Script struct {
	SHA string
	// Declared says that it has a #!lua line. NoWrites is a flag there.
	Declared, NoWrites bool
	code               *glua.FunctionProto
}

// SHA is the name of a script.
func SHA(source string) string {
	sum := sha1.Sum([]byte(source))
	return hex.EncodeToString(sum[:])
}

// Compile gives a script, or else an error reply.
func Compile(source string) (*Script, resp.Reply) {
	if len(source) > MaxScript {
		return nil, resp.Unsupported("a script of over 1 MB")
	}
	script := &Script{SHA: SHA(source), Declared: strings.HasPrefix(source, "#!")}
	if script.Declared {
		first, rest, _ := strings.Cut(source, "\n")
		script.NoWrites, source = strings.Contains(first, "no-writes"), "\n"+rest
	}
	chunk, err := parse.Parse(strings.NewReader(source), chunkName)
	if err == nil {
		script.code, err = glua.Compile(chunk, chunkName)
	}
	if err != nil {
		return nil, resp.Errorf("ERR Error compiling script (new function): %s", strings.TrimSpace(err.Error()))
	}
	return script, nil
}

// Engine runs one script after another. None can leave anything behind for the next.
type Engine struct {
	state    *glua.LState
	globals  *glua.LTable   // behind env
	env      *glua.LTable   // what scripts see
	readOnly []*glua.LTable // env and the libraries
	null     *glua.LUserData
	random   *rand.Rand

	// Of the present script.
	call  func(words []string) resp.Reply
	meter meter
	where string // in the script, the last error
}

// NewEngine returns an engine whose math.random follows a seed.
func NewEngine(seed uint64) *Engine {
	l := glua.NewState(glua.Options{SkipOpenLibs: true, CallStackSize: 1000, RegistryMaxSize: 4 * resp.MaxWords, RegistryGrowStep: 1 << 16})
	e := &Engine{state: l, globals: l.NewTable(), null: l.NewUserData(), random: rand.New(rand.NewPCG(seed, 0))}
	for _, open := range []glua.LGFunction{glua.OpenBase, glua.OpenTable, glua.OpenString, glua.OpenMath} {
		open(l)
	}
	l.SetTop(0)
	e.meter.limitBuiltins(l)
	e.addBase()
	for name, library := range map[string]*glua.LTable{
		"redis": e.redisLibrary(), "cjson": e.jsonLibrary(), "cmsgpack": e.library(msgpackFunctions),
		"struct": e.library(structFunctions), "bit": e.library(bitFunctions),
		"table": e.standard("table", nil), "string": e.standard("string", e.patternFunctions()),
		"math": e.standard("math", map[string]glua.LGFunction{"random": e.mathRandom, "randomseed": e.mathRandomSeed}),
	} {
		e.globals.RawSetString(name, e.protect(library))
	}
	e.globals.RawSetString("server", e.globals.RawGetString("redis"))
	e.env = e.protect(e.globals)
	e.globals.RawSetString("_G", e.env)
	l.SetMetatable(e.globals, e.library(map[string]glua.LGFunction{"__index": func(l *glua.LState) int {
		l.RaiseError("Script attempted to access nonexistent global variable '%s'", l.Get(2))
		return 0
	}}))
	return e
}

func (e *Engine) library(functions map[string]glua.LGFunction) *glua.LTable {
	return e.state.SetFuncs(e.state.NewTable(), functions)
}

// standard is one of Lua's own libraries, with some functions replaced.
func (e *Engine) standard(name string, replaced map[string]glua.LGFunction) *glua.LTable {
	library := e.state.SetFuncs(e.state.GetGlobal(name).(*glua.LTable), replaced)
	library.RawSetString("__metatable", glua.LFalse) // the string library is also the metatable of strings
	return library
}

// addBase leaves out the functions that reach files, output or other scripts.
func (e *Engine) addBase() {
	l := e.state
	for name := range strings.FieldsSeq(`assert error getmetatable ipairs next pairs rawequal rawget select setmetatable
		type unpack xpcall _VERSION`) {
		e.globals.RawSetString(name, l.GetGlobal(name))
	}
	own := func(name string) glua.LGFunction { return l.GetGlobal(name).(*glua.LFunction).GFunction }
	rawSet, toString, toNumber, protectedCall := own("rawset"), own("tostring"), own("tonumber"), own("pcall")
	l.SetFuncs(e.globals, map[string]glua.LGFunction{
		"rawset": func(l *glua.LState) int {
			if slices.Contains(e.readOnly, l.CheckTable(1)) {
				return refuseChange(l)
			}
			return rawSet(l)
		},
		"tostring": func(l *glua.LState) int {
			if number, ok := l.Get(1).(glua.LNumber); ok {
				return push(l, glua.LString(formatNumber(number, 14)))
			}
			return toString(l)
		},
		"tonumber": func(l *glua.LState) int { // gopher-lua's does not read 1e3 or inf
			if text, ok := l.Get(1).(glua.LString); ok && l.GetTop() == 1 {
				if number, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil {
					return push(l, glua.LNumber(number))
				}
			}
			return toNumber(l)
		},
		"pcall": func(l *glua.LState) int { // gives an error of redis.call as text
			count := protectedCall(l)
			if failure, ok := l.Get(-1).(*glua.LTable); ok && l.Get(-count) == glua.LFalse && failure.RawGetString("err") != glua.LNil {
				l.Replace(-1, failure.RawGetString("err"))
			}
			return count
		},
	})
}

func refuseChange(l *glua.LState) int {
	l.RaiseError("Attempt to modify a readonly table")
	return 0
}

// protect gives a table through which another can be read, but not changed.
func (e *Engine) protect(table *glua.LTable) *glua.LTable {
	front, rules := e.state.NewTable(), e.library(map[string]glua.LGFunction{"__newindex": refuseChange})
	rules.RawSetString("__index", table)
	rules.RawSetString("__metatable", glua.LFalse)
	e.state.SetMetatable(front, rules)
	e.readOnly = append(e.readOnly, front)
	return front
}

func push(l *glua.LState, value glua.LValue) int {
	l.Push(value)
	return 1
}

// Run runs a script. call runs its commands, and answers in RESP2.
func (e *Engine) Run(script *Script, keys, args []string, protocol resp.Version, call func([]string) resp.Reply) resp.Reply {
	l := e.state
	e.call, e.meter, e.where = call, meter{state: l}, ""
	e.globals.RawSetString("KEYS", e.list(keys))
	e.globals.RawSetString("ARGV", e.list(args))
	l.SetContext(&e.meter)
	defer l.SetTop(0)
	function := l.NewFunctionFromProto(script.code)
	function.Env = e.env
	l.Push(function)
	var failure *glua.ApiError
	switch err := l.PCall(0, 1, nil); {
	case e.meter.exceeded != nil:
		return resp.Errorf("ERR sentsim stopped the script: %s", e.meter.exceeded)
	case errors.As(err, &failure):
		return e.failure(script, failure.Object)
	}
	result := encoder{protocol: protocol}
	if reply := result.reply(l.Get(-1), 0); !result.tooLarge() {
		return reply
	}
	return resp.Unsupported("a script's result of over 256 MB or 200 levels")
}

func (e *Engine) failure(script *Script, value glua.LValue) resp.Reply {
	text, where := "ERR "+value.String(), value.String()
	if table, ok := value.(*glua.LTable); ok {
		text, where = "ERR unknown error", e.where
		if given, ok := table.RawGetString("err").(glua.LString); ok {
			text = string(given)
		}
	}
	line := "1"
	if parts := strings.Split(where, ":"); len(parts) > 2 && parts[0] == chunkName {
		line = parts[1]
	}
	return resp.Errorf("%s script: %s, on @%s:%s.", text, script.SHA, chunkName, line)
}

func (e *Engine) list(words []string) *glua.LTable {
	table := e.state.CreateTable(len(words), 0)
	for _, word := range words {
		table.Append(glua.LString(word))
	}
	return table
}

func (e *Engine) mathRandom(l *glua.LState) int {
	fraction, low, high := e.random.Float64(), int64(1), l.OptInt64(1, 1)
	if l.GetTop() == 0 {
		return push(l, glua.LNumber(fraction))
	}
	if l.GetTop() > 1 {
		low, high = high, l.CheckInt64(2)
	}
	if high < low {
		l.ArgError(l.GetTop(), "interval is empty")
	}
	return push(l, glua.LNumber(low+int64(fraction*float64(high-low+1))))
}

func (e *Engine) mathRandomSeed(l *glua.LState) int {
	e.random = rand.New(rand.NewPCG(uint64(l.CheckInt64(1)), 0))
	return 0
}
