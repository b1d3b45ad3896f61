package logs_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

func TestAWrittenZonePlacesALogThatSharesNoEvent(t *testing.T) {
	const sentinelLog = "2027-01-04T03:00:05.001Z 7:X 04 Jan 2027 03:00:05.000 # +sdown master g 10.0.0.1 6379\n"
	for _, stop := range []string{
		"2027-01-04T03:00:00.001234Z stdout F 8:M 04 Jan 2027 08:30:00.000 # Redis is now ready to exit, bye bye...",
		"8:M 2027-01-04T08:30:00.000+05:30 # Valkey is now ready to exit, bye bye...",
		"2027-01-03T22:00:00-0500 box redis[8]: 8:M 03 Jan 2027 22:00:00.000 # Redis is now ready to exit, bye bye...",
	} {
		if told := story(worst(t, map[string]string{"a": sentinelLog, "b": stop + "\n"})); !strings.Contains(told, "shut down at 03:00:00.000") {
			t.Errorf("%s:\n%s", stop, told)
		}
	}
}

func syslog(behind time.Duration) form {
	return func(node string, l redistext.LogLine) string {
		return l.Time.Add(-behind).Format(iso) + " " + node + " redis: " + l.Text
	}
}

func TestAWaitIsNotCountedAcrossZones(t *testing.T) {
	for _, behind := range []time.Duration{0, 5 * time.Hour, -5 * time.Hour} {
		waits := 0
		for _, entry := range worst(t, written(syslog(behind), "s1")).Journal {
			if entry.Event != nil && entry.Event.Kind == sentinel.FailoverDelayed {
				waits++
			}
		}
		if (waits > 0) != (behind == 0) {
			t.Errorf("with syslog %s behind the sentinel, %d waits are taken", behind, waits)
		}
	}
}

func TestSyslogShowsThatANodeStartedAsAMaster(t *testing.T) {
	told := story(worst(t, map[string]string{"all": `Jan  4 03:00:00 a redis[700]: +sdown master g 10.0.0.1 6379
Jan  4 03:00:02 a redis[700]: +switch-master g 10.0.0.1 6379 10.0.0.2 6379
Jan  4 03:00:07 b redis[800]: Redis version=7.0.15, bits=64
Jan  4 03:00:07 b redis[800]: Ready to accept connections
Jan  4 03:00:17 a redis[700]: +convert-to-slave slave 10.0.0.1:6379 10.0.0.1 6379 @ g 10.0.0.2 6379
Jan  4 03:00:17 b redis[800]: Connecting to MASTER 10.0.0.2:6379
Jan  4 03:00:17 b redis[800]: REPLICAOF 10.0.0.2:6379 enabled (user request from 'id=4 laddr=10.0.0.1:6379 name=sentinel-5cf4f565-cmd cmd=exec user=default')
`}))
	if !strings.Contains(told, "m1 starts as a master") || !strings.Contains(told, "masters at once for 10") {
		t.Error(told)
	}
}
