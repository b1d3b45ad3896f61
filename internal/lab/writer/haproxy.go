package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

const (
	haproxyKind = "haproxy"
	proxyAddr   = "127.0.0.1:6379" // on the client's own machine
)

func findHAProxy() (string, error) {
	for _, name := range []string{"haproxy", "/usr/sbin/haproxy"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("kind haproxy needs haproxy 2.2 or later on PATH; install your system's package")
}

// openHAProxy starts an HAProxy, and returns the plain client in front of it.
func openHAProxy(job *Job) (library, error) {
	path, err := findHAProxy()
	if err != nil {
		return nil, err
	}
	const file = "haproxy.cfg"
	if err := os.WriteFile(file, []byte(haproxyConfig(job)), 0o600); err != nil {
		return nil, err
	}
	if !job.RehearseAt.IsZero() {
		time.Sleep(time.Until(job.RehearseAt) + rand.N(5*time.Second)) // so that its checks have no fixed phase
	}
	command := exec.CommandContext(context.Background(), path, "-db", "-f", file)
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() { log.Fatalf("haproxy ended: %v", command.Wait()) }()
	client := &plain{Job: job, proxy: proxyAddr}
	return func(key, value string) (string, error) {
		_, err := client.write(key, value)
		return "", err
	}, nil
}

func haproxyConfig(job *Job) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	millis := func(d time.Duration) int64 { return max(1, min(d, 24*time.Hour).Milliseconds()) }
	// A command goes in hexadecimal, so that no password or name needs quoting.
	exchange := func(want string, words ...string) {
		request := fmt.Sprintf("*%d\r\n", len(words))
		for _, word := range words {
			request += fmt.Sprintf("$%d\r\n%s\r\n", len(word), word)
		}
		line("  tcp-check send-binary %x\n  tcp-check expect binary %x", request, want)
	}
	begin := func(user, password string) {
		if line("  option tcp-check\n  tcp-check connect"); password != "" {
			exchange("+OK", "AUTH", cmp.Or(user, "default"), password)
		}
		exchange("+PONG", "PING")
	}

	proxy := job.Proxy
	line("global\n  nbthread 1\n  maxconn 200\ndefaults\n  mode tcp\n  timeout client 1d\n  timeout server 1d")
	line("  timeout connect %d\n  retries %d", millis(cmp.Or(job.ConnectTimeout, job.Timeout, scenarios.MaxWait)), job.Dialing.Retries)
	if line("  default-server check inter %d init-addr libc,none", millis(proxy.Every)); proxy.CheckTimeout > 0 {
		line("  timeout check %d", millis(proxy.CheckTimeout))
	}
	line("listen master\n  bind %s\n  balance roundrobin", proxyAddr)
	begin(job.User, job.Password)
	exchange("role:master", "INFO", "replication")
	options := fmt.Sprintf("rise %d fall %d", proxy.Rise, proxy.Fall)
	if proxy.ShutsDown {
		options += " on-marked-down shutdown-sessions"
	}
	for i, addr := range job.DataAddrs {
		if line("  server node%d %s %s", i, addr, options); proxy.Votes > 0 {
			line("  use-server node%d if { srv_is_up(node%[1]d) } { nbsrv(votes%[1]d) ge %d }", i, proxy.Votes)
		}
	}
	for i := 0; proxy.Votes > 0 && i < len(job.DataAddrs); i++ {
		host, _, _ := net.SplitHostPort(job.DataAddrs[i])
		line("backend votes%d", i)
		begin(job.SentinelUser, job.SentinelPassword)
		exchange("\n"+host+"\r", "SENTINEL", "GET-MASTER-ADDR-BY-NAME", job.Group)
		for j, addr := range job.SentinelAddrs {
			line("  server sentinel%d %s", j, addr)
		}
	}
	return b.String()
}
