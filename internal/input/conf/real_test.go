package conf

import (
	"context"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/sentsim/sentsim/redistext"
)

var refused = regexp.MustCompile(`FATAL CONFIG FILE ERROR|Unresolved Configuration|error while loading ACLs|an ACL file path is invalid|Failed to configure TLS`)

// TestARealServerRefusesThemToo holds the list of refusals to the redis-server on PATH, if there is one.
func TestARealServerRefusesThemToo(t *testing.T) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		t.Skip("no redis-server on PATH")
	}
	// A server that did start would find only this port to dial.
	own, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = own.Close() }()
	port := strconv.Itoa(own.Addr().(*net.TCPAddr).Port)
	local := strings.NewReplacer("10.0.0.1", loopback, "10.0.0.2", loopback, "6379", port)
	version, err := exec.Command(program, "--version").Output()
	if err != nil {
		t.Fatal(err)
	}
	// A Redis 8 sentinel takes an unknown line for a module's, and never asks which.
	lenient := map[string]string{"template": "Redis server v=8", "without sentinel": "Redis server v=8", "half a save point": "Redis server v=6", "user twice": "Redis server v=6"}
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			if prefix, ok := lenient[c.name]; ok && strings.HasPrefix(string(version), prefix) {
				t.Skip("this version ignores the line")
			}
			files{"x.conf": "port 0\nunixsocket s\nbind 127.0.0.1\n" + local.Replace(c.content)}.enter(t)
			args := []string{"./x.conf"}
			if strings.Contains(c.content, "sentinel") {
				args = append(args, "--sentinel")
			}
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			output, _ := exec.CommandContext(ctx, program, args...).CombinedOutput()
			if !refused.Match(output) {
				t.Errorf("the server did not refuse it:\n%s", output)
			}
		})
	}
}

// TestEveryDirectiveOfARealServerIsTaken imports the server's own defaults.
func TestEveryDirectiveOfARealServerIsTaken(t *testing.T) {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		t.Skip("no redis-server on PATH")
	}
	files{}.enter(t)
	server := exec.CommandContext(t.Context(), program, "--port", "0", "--unixsocket", "s", "--save", "")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: "./s", MaxRetries: 50, MinRetryBackoff: 100 * time.Millisecond})
	defer func() { _ = client.Close() }()
	defaults, err := client.ConfigGet(t.Context(), "*").Result()
	if err != nil || len(defaults) < 100 {
		t.Fatalf("got %d directives, %v", len(defaults), err)
	}
	var content string
	for name, value := range defaults {
		if value != "" || redistext.CheckValue(name, "") == nil && redistext.Canonical(name) != "replicaof" {
			content += redistext.Join(name, value) + "\n"
		}
	}
	if r := importAll(t, files{"r.conf": content}, Options{}); strings.Contains(r.text, "is left out") {
		t.Errorf("a default is outside the model:\n%s", r.text)
	}
}
