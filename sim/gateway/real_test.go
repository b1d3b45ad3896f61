//go:build real && unix

package gateway_test

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/gateway/command"
)

var (
	serverFlag    = flag.String("redis-server", "redis-server", "the server to compare with")
	sequencesFlag = flag.Int("sequences", 100, "how many random sequences to send in each protocol")
)

// reply is a parsed reply of either protocol.
type reply struct {
	mark  byte
	text  string
	items []reply
}

func readReply(r *bufio.Reader) (reply, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return reply{}, err
	}
	v := reply{mark: line[0], text: line[1 : len(line)-2]}
	count, _ := strconv.Atoi(v.text)
	switch {
	case count < 0:
	case v.mark == '$' || v.mark == '=':
		body := make([]byte, count+2)
		_, err = io.ReadFull(r, body)
		v.text = string(body[:count])
	case strings.IndexByte("*%~>", v.mark) >= 0:
		if v.text = ""; v.mark == '%' {
			count *= 2
		}
		for ; count > 0 && err == nil; count-- {
			var item reply
			item, err = readReply(r)
			v.items = append(v.items, item)
		}
	}
	return v, err
}

func (v reply) String() string {
	if v.items == nil {
		return fmt.Sprintf("%c%q", v.mark, v.text)
	}
	return fmt.Sprintf("%c%v", v.mark, v.items)
}

// realServer is a master on a socket of its own.
type realServer struct {
	t      *testing.T
	conn   net.Conn
	reader *bufio.Reader
}

func startServer(t *testing.T) (server realServer, version string) {
	socket := filepath.Join(t.TempDir(), "s")
	process := exec.CommandContext(t.Context(), *serverFlag, "--port", "0", "--unixsocket", socket, "--save", "")
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() })
	conn, err := net.Dial("unix", socket)
	for tries := 0; err != nil && tries < 500; tries++ {
		time.Sleep(20 * time.Millisecond)
		conn, err = net.Dial("unix", socket)
	}
	if err != nil {
		t.Fatal(err)
	}
	server = realServer{t, conn, bufio.NewReader(conn)}
	info := server.do("INFO", "server").text
	for _, known := range [][2]string{{"valkey_version", "valkey"}, {"redis_version:6", "redis-6.2"}, {"redis_version:7", "redis-7"}} {
		if strings.Contains(info, known[0]) {
			return server, known[1]
		}
	}
	return server, "redis-8"
}

func (s realServer) do(words ...string) reply {
	_, _ = s.conn.Write(encode(words...))
	v, err := readReply(s.reader)
	if err != nil {
		s.t.Fatalf("%q: %v", words, err)
	}
	return v
}

func (k *client) parsed(words ...string) reply {
	k.conn.Write(encode(words...))
	for range 1000 {
		if k.sleep(time.Millisecond); len(k.received) > 0 {
			break
		}
	}
	r := bufio.NewReader(bytes.NewReader(k.received))
	v, err := readReply(r)
	if err != nil || r.Buffered() > 0 {
		k.t.Fatalf("%q is answered with %q", words, k.received)
	}
	k.received = nil
	return v
}

var (
	unordered    = strings.Fields("KEYS SMEMBERS SINTER SUNION SDIFF HKEYS HVALS HGETALL")
	timesToLive  = strings.Fields("TTL PTTL")
	scriptSuffix = regexp.MustCompile(` script: [0-9a-f]{40}.*`)
)

// comparable takes away the differences that docs/gateway.md lists.
func comparable(name string, v reply) reply {
	for i := range v.items {
		v.items[i] = comparable(name, v.items[i])
	}
	switch {
	case v.mark == '-' && (!strings.Contains(v.text, "sentsim") || strings.Contains(v.text, "unknown subcommand")):
		v.text = "an error"
	case slices.Contains(unordered, name) || v.mark == '~':
		slices.SortFunc(v.items, func(a, b reply) int { return strings.Compare(a.text, b.text) })
	case slices.Contains(timesToLive, name) && v.mark == ':' && v.text[0] != '-':
		v.text = "some time"
	}
	return v
}

// isListed finds the differences in docs/gateway.md after which the two may hold different keys.
func isListed(sequence [][]string, want, got reply) bool {
	words := sequence[len(sequence)-1]
	deleted := slices.ContainsFunc(sequence, func(words []string) bool { return words[0] == "XDEL" })
	foundNothing := want.mark == '_' || want.mark == '$' && want.text == "-1"
	return words[0] == "XADD" && deleted && want.mark == '-' || slices.Contains(words, "junk") && foundNothing && got.mark == '-'
}

// TestRandomCommandsGetARealMastersReplies stops a sequence at its first difference, and shows each kind once.
func TestRandomCommandsGetARealMastersReplies(t *testing.T) {
	server, version := startServer(t)
	differences, commands, errors, listed, worded := map[string]bool{}, 0, 0, 0, map[string]int{}
	for seed := range 2 * *sequencesFlag {
		c := newCluster(t, "duration: 1m\ncluster: {replicas: 0, sentinels: 1}\nversion: "+version, gateway.Options{})
		c.SetEpoch(time.Now())
		ours, random, protocol := c.dial("", "m1"), rand.New(rand.NewPCG(uint64(seed), 0)), strconv.Itoa(2+seed%2)
		server.do("RESET")
		server.do("FLUSHALL")
		server.do("HELLO", protocol)
		ours.parsed("HELLO", protocol)
		var queued []string
		sequence := randomSequence(random, 60, c.Plan().Version)
		for i, words := range sequence {
			want, got := server.do(words...), ours.parsed(words...)
			if commands++; want.mark == '-' && got.mark == '-' {
				if errors++; scriptSuffix.ReplaceAllString(want.text, "") != scriptSuffix.ReplaceAllString(got.text, "") {
					worded[fmt.Sprint(words[0], ": ", want.text, " / ", got.text)]++
				}
			}
			if words[0] == "EXEC" && len(want.items) == len(queued) && len(got.items) == len(queued) {
				for j, name := range queued {
					want.items[j], got.items[j] = comparable(name, want.items[j]), comparable(name, got.items[j])
				}
			}
			if want.text == "QUEUED" {
				queued = append(queued, words[0])
			} else if words[0] == "MULTI" && want.mark == '+' {
				queued = nil
			}
			if comparable(words[0], want).String() == comparable(words[0], got).String() {
				continue
			}
			if isListed(sequence[:i+1], want, got) {
				listed++
			} else if kind := fmt.Sprint(words[0], want.mark, got.mark); !differences[kind] {
				differences[kind] = true
				t.Errorf("RESP%s %q\n\treal %v\n\tours %v\n\tafter %q", protocol, words, want, got, sequence[:i])
			}
			break
		}
	}
	other := 0
	for text, count := range worded {
		other += count
		t.Log(count, text)
	}
	t.Logf("%d commands, %d errors, %d of them in other words; %d sequences ended at a listed difference", commands, errors, other, listed)
}

func TestScriptsGetARealMastersReplies(t *testing.T) {
	server, _ := startServer(t)
	ours := newCluster(t, quickCluster, gateway.Options{}).dial("", "m1")
	for _, script := range scripts {
		words := []string{"EVAL", script, "1", "k", "7", `{"a":[1,2.5,null,"x/y"]}`}
		if want, got := comparable("", server.do(words...)), comparable("", ours.parsed(words...)); want.String() != got.String() {
			t.Errorf("%s\n\treal %v\n\tours %v", script, want, got)
		}
	}
}

func TestTheTableOfCommandsIsARealServers(t *testing.T) {
	server, version := startServer(t)
	plan := newCluster(t, "duration: 1m\nversion: "+version, gateway.Options{}).Plan()
	for _, spec := range command.All() {
		if spec.Name == "sentinel" || version == "redis-6.2" && (strings.Contains(spec.Name, "|") || spec.Name == "quit") {
			continue
		}
		fields := server.do("COMMAND", "INFO", spec.Name).items[0].items
		if (fields != nil) != spec.In(plan.Version) {
			t.Errorf("%s: the table is wrong about %s having it", spec.Name, version)
		}
		if fields == nil || version == "redis-6.2" && spec.Container {
			continue
		}
		writes := slices.ContainsFunc(fields[2].items, func(flag reply) bool { return flag.text == "write" })
		if want, got := fmt.Sprintln(fields[3].text, fields[4].text, fields[5].text, writes), fmt.Sprintln(spec.First, spec.Last, spec.Step, spec.Write); want != got {
			t.Errorf("%s: keys and the write flag are %s, not %s", spec.Name, want, got)
		}
	}
}

var scripts = strings.Split(`return {1, 2.9, -2.9, 'x', true, false, {ok='fine'}, nil, 3}
return redis.error_reply('MY error')
return {KEYS, ARGV, #ARGV, tonumber(ARGV[1]) + 1, tostring(1/3), tostring(2^53), 10 .. '', 1.5 .. ''}
redis.call('set', KEYS[1], 1700000000000 * 4096 + 1) return redis.call('get', KEYS[1])
redis.call('set', KEYS[1], 0.5) return redis.call('get', KEYS[1])
return {redis.call('set', KEYS[1], 'a'), redis.pcall('incr', KEYS[1]).err, type(redis.call('get', 'none'))}
return redis.call('incr', KEYS[1])
local ok, why = pcall(redis.call, 'incr', KEYS[1]) return {tostring(ok), type(why)}
return redis.call('multi')
return redis.call('nothing')
x = 1
return x
redis.call = nil
return dofile('none')
return +
return {cjson.encode(cjson.decode(ARGV[2])), cjson.encode({}), cjson.encode({1, nil, 3}), cjson.encode('\0\255"\n'), cjson.encode(1700000000000), cjson.encode(2^60)}
return cjson.decode(ARGV[2]).a[3] == cjson.null
return cjson.decode('{')
return cmsgpack.pack({1, -1, 300, -300, 70000, 2^40, 0.5, 0.1, 'x', true, {}, {a='b'}}, 'more')
local a, b = cmsgpack.unpack(cmsgpack.pack({1, -200, 2^40, {k={2.5}}, string.rep('x', 40)}, 7)) return {a[1], a[2], a[3], tostring(a[4].k[1]), a[5], b}
return cmsgpack.unpack('\146\1')
return {struct.pack('dLc0', 1.5, 3, 'abc'), struct.pack('>HbI3s', 258, -1, 65536, 'z'), struct.pack('Bc0I', 2, 'ab', 9)}
return {struct.unpack('dLc0', struct.pack('dLc0', 15, 3, 'abc'))}
return {struct.unpack('>hsB', '\255\254ab\0\7')}
return {bit.band(255, 15, 7), bit.bor(1, 2), bit.bxor(5, 1), bit.bnot(0), bit.lshift(1, 31), bit.rshift(-1, 28), bit.arshift(-16, 2), bit.tohex(255), bit.tobit(2^32 + 5)}
return {string.format('%d %s %.2f %5d', 3, 'a', 1.005, 42), string.match('a:b:12', '.*:(%d+)'), (string.gsub('a b', ' ', '_')), table.concat({1, 2}, ','), math.floor(-1.5), math.fmod(7, 3), -7 % 3}
return {redis.sha1hex(''), unpack({1, 2, 3}, 2)}
return {tostring(tonumber('1e3')), tostring(tonumber('0x10')), tostring(tonumber('')), tostring(tonumber('1.7e+15')), tostring(tonumber('x')), tostring(tonumber('010')), tostring(tonumber('inf')), tostring(tonumber(false))}
return {string.format('%d', 1700000000000), string.format('%.0f', 2^53), string.format('%s', 1.5), table.getn({1}), string.format('%.f', 3)}
redis.call('select', 1) redis.call('set', 'only', 1) return redis.call('dbsize')
return redis.call('exists', 'only')`, "\n")
