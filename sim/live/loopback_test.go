package live_test

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/live"
)

// served is a cluster on loopback.
type served struct {
	*live.Cluster
	t              testing.TB
	controlAddress string
}

func serve(t testing.TB, scenarioText string) served {
	scenario, err := scenarios.Parse("test.yaml", []byte(scenarioText))
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := live.New(scenario, live.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cluster.Finish() })
	loopback, err := live.Listen(cluster, 0)
	if err != nil {
		t.Fatal(err)
	}
	return served{cluster, t, loopback.Control}
}

func ask(address, command string, arguments ...any) (any, error) {
	conn, err := redis.Dial("tcp", address, redis.DialReadTimeout(30*time.Second))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	return conn.Do(command, arguments...)
}

func (s served) control(words ...any) any {
	s.t.Helper()
	reply, err := ask(s.controlAddress, "SENTSIM", words...)
	if err != nil {
		s.t.Fatalf("SENTSIM %v: %v", words, err)
	}
	return reply
}

func (s served) address(node string) string { return string(s.control("ADDRESS", node).([]byte)) }

// exchange sends bytes, closes the sending half, and returns all that comes back.
func exchange(t *testing.T, address, request string) string {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, request)
	_ = conn.(*net.TCPConn).CloseWrite()
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func TestAFailoverOnLoopback(t *testing.T) {
	t.Parallel()
	s := serve(t, "{duration: 1s, sentinel: {down-after-milliseconds: 300, failover-timeout: 2000}, dns: {}}")
	if reply := exchange(t, s.address("m1"), "SET key value\r\nPING\r\n"); reply != "+OK\r\n+PONG\r\n" {
		t.Fatalf("the master answers %q", reply)
	}
	time.Sleep(100 * time.Millisecond) // for the replicas to get it
	s.control("step", "crash:", "current-master")
	event, _ := redis.Strings(s.control("WAIT", "event: +switch-master, node: s1"), nil)
	master, err := redis.Strings(ask(s.Sentinels()[0], "SENTINEL", "get-master-addr-by-name", "mymaster"))
	if err != nil || event[1] != "s1" || master[0] != "127.0.0.1" || strings.Join(master, ":") != s.address(event[2]) || s.address("current-master") != s.address(event[2]) {
		t.Fatalf("after %q the master is at %q (%v)", event, master, err)
	}
	if value, err := redis.String(ask(strings.Join(master, ":"), "GET", "key")); value != "value" {
		t.Errorf("the new master has %q (%v)", value, err)
	}
}

func TestOnlyAStoppedProcessRefuses(t *testing.T) {
	t.Parallel()
	s := serve(t, "duration: 1m")
	address := s.address("m1")
	for _, test := range [][2]string{
		{"crash: [m1, all-sentinels]", "refused"}, {"cut: [app, m1]", "silent"}, {"heal: all", "refused"},
		{"power-off: m1", "silent"}, {"restart: m1", "answers"}, {"pause: m1, for: 1m", "silent"},
	} {
		s.control("STEP", test[0])
		if test[1] == "answers" {
			time.Sleep(200 * time.Millisecond) // a process takes time to start
		}
		seen := "refused"
		if conn, err := redis.Dial("tcp", address, redis.DialReadTimeout(300*time.Millisecond)); err == nil {
			if test[1] == "answers" {
				_, err = ask(address, "PING")
			} else {
				_, err = conn.Do("PING")
			}
			seen = map[bool]string{err == nil: "answers", errors.Is(err, os.ErrDeadlineExceeded): "silent"}[true]
			_ = conn.Close()
		}
		if seen != test[1] {
			t.Errorf("after %s the port %s, want %s", test[0], seen, test[1])
		}
	}
}

func TestAFrozenNodeDoesNotAnswerAClose(t *testing.T) {
	s := serve(t, "duration: 1m")
	address, began := s.address("m1"), time.Now()
	s.control("STEP", "{pause: m1, for: 500ms}")
	if exchange(t, address, ""); time.Since(began) < 490*time.Millisecond {
		t.Errorf("it closed after %v", time.Since(began))
	}
}

func TestARefusedDialCountsAsAWait(t *testing.T) {
	t.Parallel()
	s := serve(t, "duration: 1m")
	write := func() error {
		master, err := redis.Strings(ask(s.Sentinels()[0], "SENTINEL", "get-master-addr-by-name", "mymaster"))
		if err == nil {
			_, err = ask(strings.Join(master, ":"), "SET", "key", "value")
		}
		return err
	}
	s.control("STEP", "crash: m1")
	if write() == nil {
		t.Fatal("a crashed master took a write")
	}
	time.Sleep(300 * time.Millisecond)
	s.control("STEP", "restart: m1")
	for write() != nil && s.Now() < time.Minute {
		time.Sleep(20 * time.Millisecond)
	}
	run, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	if run.Writes.Acked != 1 || run.Outage < 290*time.Millisecond {
		t.Errorf("in %s of trying, %d writes were acknowledged, and the outage is %s", run.Duration, run.Writes.Acked, run.Outage)
	}
}

func TestTheClockStartsAtTheFirstConnection(t *testing.T) {
	t.Parallel()
	s := serve(t, "duration: 1m")
	time.Sleep(100 * time.Millisecond)
	began := time.Now()
	s.address("m1")
	if now := s.Now(); now > time.Since(began)+time.Millisecond {
		t.Errorf("%s after the first connection, the clock is at %s", time.Since(began), now)
	}
}

func TestAWebPageCannotApplyAStep(t *testing.T) {
	t.Parallel()
	s := serve(t, "duration: 1m")
	for _, address := range []string{s.controlAddress, s.Sentinels()[0], s.address("m1")} {
		for _, method := range []string{"POST", "PUT"} {
			exchange(t, address, method+" / HTTP/1.1\r\nHost: localhost\r\n\r\nSENTSIM STEP crash: r1\r\nSET key value\r\n")
		}
	}
	if run, err := s.Finish(); err != nil || len(run.Steps) > 0 || run.Writes.Acked > 0 {
		t.Errorf("the requests gave the steps %v and %d writes (%v)", run.Steps, run.Writes.Acked, err)
	}
}

func TestControlSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := serve(t, "duration: 1m")
	for want, words := range map[string][]any{
		"the commands are":         {"STEP"},
		`did you mean "crash"`:     {"STEP", "crsh: m1"},
		`such as "crash: m1"`:      {"STEP", "crash m1"},
		"applied at once":          {"STEP", "at: 5s, crash: m1"},
		"goes in the scenario":     {"STEP", "after: 5s, crash: m1"},
		"no +sdown within 10ms":    {"WAIT", "+sdown", "10ms"},
		"the time-out":             {"WAIT", "+sdown", "soon"},
		`ERR unknown key "crsh"`:   {"STEP", "crsh: m1"},
		"no data node or sentinel": {"ADDRESS", "app"},
	} {
		if _, err := ask(s.controlAddress, "SENTSIM", words...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("SENTSIM %q gives %v, want %q", words, err, want)
		}
	}
}
