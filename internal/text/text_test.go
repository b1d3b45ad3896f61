package text

import (
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Safe("a\x1b[2J\n\u009b\u202e\xffé主"), `a\x1b[2J\n\u009b\u202e\xffé主`},
		{SafeLines("a\tb\nc\r"), "a\tb\nc\\r"},
		{Seconds(12345678 * time.Microsecond), "12.345s"},
		{Seconds(-50 * time.Millisecond), "-0.050s"},
		{Duration(200 * time.Microsecond), "200us"},
		{Duration(2 * time.Minute), "2m"},
		{Duration(70 * time.Second), "1m10s"},
		{Duration(24 * time.Hour), "24h"},
		{Duration(90 * time.Minute), "1h30m"},
		{Count(1, "write"), "1 write"},
		{Count(1200, "write"), "1,200 writes"},
		{Percent(0), "0%"},
		{Percent(1), "100%"},
		{Percent(0.5), "50.0%"},
		{Percent(0.000004), "0.0004%"},
		{Percent(0.999996), "99.9996%"},
		{List([]string{"a", "b", "c", "d"}, 2), "a, b and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
