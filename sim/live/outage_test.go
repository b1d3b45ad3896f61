package live_test

import (
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
)

// Like Jedis's pool, this application asks no sentinel after the crash. It only listens to one.
func TestTheWaitBeginsWithACommandAndNotAnEvent(t *testing.T) {
	t.Parallel()
	for _, writes := range []bool{false, true} {
		s := serve(t, "{duration: 1m, sentinel: {down-after-milliseconds: 300, quorum: 3}}")
		open := func(address string, command string, arguments ...any) redis.Conn {
			conn, err := redis.Dial("tcp", address, redis.DialReadTimeout(30*time.Second))
			if err == nil {
				t.Cleanup(func() { _ = conn.Close() })
				_, err = conn.Do(command, arguments...)
			}
			if err != nil {
				t.Fatal(err)
			}
			return conn
		}
		events, pooled := open(s.Sentinels()[0], "SUBSCRIBE", "+sdown"), open(s.address("m1"), "SET", "key", 1)
		s.control("STEP", "crash: [m1, s2]")
		if _, err := events.Receive(); err != nil {
			t.Fatal(err)
		}
		if writes {
			_, _ = pooled.Do("SET", "key", 2)
		}
		time.Sleep(300 * time.Millisecond)
		run, err := s.Finish()
		if err != nil {
			t.Fatal(err)
		}
		if (run.Writes.Failed > 0) != writes || run.Clients[0].OutageOpen != writes {
			t.Errorf("with a write after the crash (%t), %d have failed, and the outage is %s", writes, run.Writes.Failed, run.Outage)
		}
	}
}
