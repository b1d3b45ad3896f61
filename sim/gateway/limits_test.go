package gateway_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/gateway"
)

func TestBadInputHarmsNoOtherConnection(t *testing.T) {
	eval := func(script string) string { return string(encode("EVAL", script, "0")) }
	c := newCluster(t, quickCluster, gateway.Options{})
	other := c.dial("", "m1")
	other.do("SET k v ; SADD set 1")
	for _, test := range [][2]string{
		{"PING\r\n*1\r\n$-5\r\n", "+PONG -ERR Protocol error: invalid bulk length (closed)"},
		{"*1\r\n$999999999999\r\n", "invalid bulk length (closed)"},
		{"*999999999\r\n", "invalid multibulk length (closed)"},
		{"*1\r\n:1\r\n", "expected '$', got ':' (closed)"},
		{"GET \"k\r\n", "unbalanced quotes in request (closed)"},
		{strings.Repeat("x", 70_000), "too big inline request (closed)"},
		{"POST / HTTP/1.1\r\nHost: x\r\n\r\nDEL k\r\n", "(closed)"},
		{"*0\r\n\r\n*-1\r\nECHO 'a b'\n", "$3 a b"},
		{"SETRANGE big 500000000 x\r\n", "is not supported by sentsim"},
		{"SRANDMEMBER set -9999999999\r\n", "is not supported by sentsim"},
		{eval("while true do pcall(function() while true do end end) end"), "sentsim stopped the script: it has run for over 10 million steps"},
		{eval("local s = 'x' while true do s = s .. s end"), "sentsim stopped the script"},
		{eval("return string.rep('x', 1e12)"), "is not supported by sentsim"},
		{eval("return #string.rep('x', 2e6):match('.*')"), ":2000000"},
		{eval("return pcall(string.find, string.rep('x', 100), string.rep('.-', 20) .. 'y')"), "it has run for over 10 million steps"},
		{eval("return string.find('x', string.rep('y?', 1e6))"), "pattern too complex"},
		{eval("return select(2, string.rep('x', 5e5):gsub('x', 'yy'))"), ":500000"},
		{eval("local s = string.rep('x', 1e6) return s:gsub('x', s)"), "a string of over 64 MB is not supported by sentsim"},
		{eval("return string.format('%999999d', 1)"), "invalid format (width or precision too long)"},
		{eval("local t = {} for i = 1, 6e5 do t[i] = i end table.sort(t)"), "it has run for over 10 million steps"},
		{eval("return (string.rep('x', 2e6) .. 'y'):find('y', 1, true)"), ":2000001"},
		{eval("local t, s = {}, string.rep('x', 1e4) for i = 1, 1e4 do t[i] = s end return table.concat(t)"), "is not supported by sentsim"},
		{eval("local t = {} for w in ('a b c'):gmatch('%a') do t[#t + 1] = w:rep(2) end return table.concat(t, '-', 2)"), "$5 bb-cc"},
		{"SETRANGE big 1000000 x\r\n" + strings.Repeat("GET big\r\n", 50_000), "(reset)"},
		{eval("local t = {} t[1] = t return t"), "is not supported by sentsim"},
		{eval("local t = {} t[1] = t return cjson.encode(t)"), "is not supported by sentsim"},
		{eval("local function f() return 1 + f() end return f()"), "stack overflow"},
		{eval("return " + strings.Repeat("{", 10_000) + strings.Repeat("}", 10_000)), "-ERR"},
		{eval("rawset(redis, 'call', 1)"), "Attempt to modify a readonly table"},
		{eval("getmetatable('').rep = nil"), "-ERR"},
		{eval("return loadfile('x')"), "nonexistent global variable 'loadfile'"},
	} {
		k := c.dial("", "m1")
		k.conn.Write([]byte(test[0]))
		c.sleep(5 * time.Millisecond)
		if got := k.read(); !strings.Contains(got, test[1]) {
			t.Errorf("%.60q: got %.200q, want %q", test[0], got, test[1])
		}
		if got := other.do(`EVAL "return string.rep(redis.call('get', 'k'), 2)" 0`); got != "$2 vv" {
			t.Fatalf("after %.60q another connection gets %q", test[0], got)
		}
	}
}

// Any bytes get the same replies whether they come at once or one by one, and leave the server working.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\nGET k\r\n", "MULTI\nLPUSH l a\nBLPOP l 0\nEXEC\n", "HELLO 3\nSUBSCRIBE a\nPUBLISH a b\n",
		"XREAD BLOCK 1 STREAMS a $\n", "EVAL 'return {KEYS[1]}' 1 k\n", "COPY a b DB 3\nZUNIONSTORE a 2 b c\n", "CLIENT TRACKING ON\nCOMMAND INFO get\n", "*1\r\n$-1\r\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var replies [2]string
		for i, size := range []int{1, len(input) + 1} {
			c := newCluster(t, "duration: 1m\ncluster: {replicas: 1, sentinels: 1}", gateway.Options{})
			for _, node := range []string{"m1", "r1", "s1"} {
				k := c.dial("", node)
				for rest := bytes.NewBuffer(input); rest.Len() > 0; {
					k.conn.Write(rest.Next(size))
				}
				c.sleep(200 * time.Millisecond)
				replies[i] += k.read()
			}
			c.History()
		}
		if replies[0] != replies[1] {
			t.Errorf("byte by byte: %q\nat once: %q", replies[0], replies[1])
		}
	})
}

func BenchmarkCommands(b *testing.B) {
	for name, words := range map[string][]string{
		"SET": {"SET", "", "value", "EX", "100"}, "GET": {"GET", ""}, "EVAL": {"EVAL", "return redis.call('incr', ARGV[1])", "0", ""},
	} {
		b.Run(name, func(b *testing.B) {
			k, key := newCluster(b, quickCluster, gateway.Options{}).dial("", "m1"), 1+2*(len(name)-3)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				words[key] = strconv.Itoa(i % 10_000)
				k.conn.Write(encode(words...))
				k.sleep(50 * time.Microsecond)
				k.received = k.received[:0]
			}
		})
	}
}
