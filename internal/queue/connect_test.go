package queue

import (
	"strings"
	"testing"
)

// The tests with a server are in cmd/sentsim, where worker processes can be started.

func TestHostsOfDropsCredentials(t *testing.T) {
	for urls, want := range map[string]string{
		"nats://a:4222":                         "a:4222",
		"a:4222, b":                             "a:4222,b",
		"tls://me:secret@a:4222":                "a:4222",
		"secret@a":                              "a",
		"nats://me:sec%2Fret@a,nats://secret@b": "a,b",
		"nats://me:sec@ret@a":                   "a",
		"nats://me:12/secret@a":                 "",
		"nats://me:12#secret@a":                 "",
		"nats://me:12,secret@a":                 "",
		"nats://me:sec ret@a":                   "",
		"nats://me:secret":                      "",
		"":                                      "",
	} {
		got, err := hostsOf(urls)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave %q, %v; want %q", urls, got, err, want)
		}
	}
}
