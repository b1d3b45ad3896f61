package sentinel_test

import (
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sentinel"
)

// FuzzCommand sends any words to a sentinel in the middle of a failover.
func FuzzCommand(f *testing.F) {
	for _, line := range []string{
		"", "INFO all", "SENTINEL RESET [", "SENTINEL REMOVE g", "SENTINEL MONITOR h m2 0 1", "SENTINEL INFO-CACHE",
		"SENTINEL SET g quorum 2147483647 rename-command ping x", "SENTINEL CONFIG GET *", "SENTINEL DEBUG tilt-trigger 1",
		"SENTINEL CONFIG SET announce-hostnames yes resolve-hostnames yes", "SENTINEL IS-MASTER-DOWN-BY-ADDR m1 6379 -1 *",
		"SENTINEL BO\r\nGUS", "PUBLISH __sentinel__:hello s2,26379," + id("s2").String() + ",9,g,r2,6379,9",
	} {
		f.Add(line)
	}
	const password = "\x00hunter2"
	f.Fuzz(func(t *testing.T, line string) {
		s := play(t, "> start\n> SENTINEL SET g auth-pass "+password+"\n> SENTINEL CONFIG SET sentinel-pass "+password+
			"\n> run 1s\n> SENTINEL FAILOVER g\n> until +promoted-slave\n", false)
		reply := s.sentinel.Command(s.now(), strings.Split(line, " "))
		if reply.Kind == sentinel.Error && strings.ContainsAny(reply.Text, "\r\n") {
			t.Errorf("the error %q is more than one line", reply.Text)
		}
		s.perform([]string{"run", "5s"})
		if !strings.Contains(line, password) && strings.Contains(s.out.String()[strings.Index(s.out.String(), "> run"):]+strings.Join(reply.Lines(), ""), password) {
			t.Errorf("the password shows in %q or in:\n%s", reply.Lines(), s.out.String())
		}
	})
}

func FuzzParseHello(f *testing.F) {
	f.Add("10.0.0.1,26379," + id("s2").String() + ",4,g,::1,6379,3")
	f.Add(",,,,,,,")
	f.Fuzz(func(t *testing.T, text string) {
		hello := sentinel.ParseHello(text)
		if hello == nil {
			return
		}
		if again := sentinel.ParseHello(hello.Text()); again == nil || *again != *hello {
			t.Errorf("%q reads as %+v, which reads back as %+v", text, hello, again)
		}
	})
}
