package live

import (
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
)

func TestAURLPrintsWithoutItsLogin(t *testing.T) {
	for given, want := range map[string]string{
		"redis://10.0.0.1":                    "redis://10.0.0.1:26379",
		"REDISS://ops:hunter2@[::1]:5000/0":   "rediss://[::1]:5000",
		"redis://hunter2@cache.example/cache": "redis://cache.example:26379/cache",
		"redis://:hunter2/x@host":             "",
		"redis://ops:123/hunter2@host":        "",
		"redis://host?password=hunter2":       "",
		"redis://:hun ter2@host":              "",
		"redis-sentinel://:hunter2@host":      "",
		"redis://a:26379,b:26379":             "",
	} {
		target, err := ParseURL(given)
		if !IsURL(given) || want == "" && (err == nil || strings.Contains(err.Error(), "ter2")) || want != "" && target.String() != want {
			t.Errorf("%s: got %v, %v, want %q", given, target, err, want)
		}
	}
}

func TestOnlyAddressesThatMeanTheSameHereAreDialled(t *testing.T) {
	at := func(ip, flags string) fields { return fields{"ip": ip, "port": "6379", "flags": flags} }
	first := &server{ip: "192.0.2.1", watches: []*watch{{
		master:   at("192.0.2.2", "master"),
		replicas: []fields{at("127.0.0.1", "slave"), at("fe80::1", "slave"), at("192.0.2.3", "s_down,slave")},
	}, {master: at("192.0.2.4", "s_down,master")}}}
	r := &reader{}
	r.listServers(first)
	for i, s := range r.servers {
		if (s.skipped == "") != (i == 0) {
			t.Errorf("%s: skipped is %q", s.listed.addr(), s.skipped)
		}
	}
}

func TestANameThatLeadsToOurLoopbackIsNotDialled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	r := &reader{firstIP: netip.MustParseAddr("192.0.2.1")}
	if c, _ := r.connect(t.Context(), "localhost:"+port, &login{}); c.err == nil || !strings.Contains(c.err.Error(), anotherMachine) {
		t.Errorf("got %v", c.err)
	}
}

func TestTheLoginInAURLIsOnlyForTheSentinels(t *testing.T) {
	target, _ := ParseURL("redis://ops:hunter2@host")
	r := newReader(target, Options{Getenv: func(string) string { return "" }})
	if r.sentinelLogin.Password != "hunter2" || r.dataLogin.User+r.dataLogin.Password != "" {
		t.Errorf("the sentinels get %v, and the data nodes %v", r.sentinelLogin.Credentials, r.dataLogin.Credentials)
	}
}

func TestAServerThatIsNoSentinelGivesAnError(t *testing.T) {
	for reply, want := range map[string]string{
		"$21\r\nredis_mode:standalone\r\n":                            "no sentinel",
		"HTTP/1.1 400 Bad Request\r\n\r\n":                            "redis://127.0.0.1",
		"$9223372036854775000\r\n":                                    "not Redis's",
		"-NOAUTH\r\n-ERR unknown command AUTH, with args hunter2\r\n": "refuses the login (ERR): check the URL",
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = io.WriteString(conn, reply)
				_, _ = io.Copy(io.Discard, conn)
				_ = conn.Close()
			}
		}()
		target, _ := ParseURL("redis://:hunter2@" + listener.Addr().String())
		_, err = Read(t.Context(), target, Options{Getenv: func(string) string { return "" }, Log: io.Discard})
		if _ = listener.Close(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", reply, err, want)
		}
	}
}

func TestTheVersionIsTheServers(t *testing.T) {
	for release, want := range map[string]string{"5.0.14": "redis-6.2 false", "6.2.14": "redis-6.2 true", "7.4.1": "redis-7 true", "10.0.0": "redis-8 true"} {
		if got := fmt.Sprint((&server{info: fields{"redis_version": release}}).version()); got != want {
			t.Errorf("%s: got %s, want %s", release, got, want)
		}
	}
}
