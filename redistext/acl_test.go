package redistext

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
)

var (
	setCall   = &Call{Command: "SET", First: "app:1", Key: "app:1"}
	helloCall = &Call{Command: "PUBLISH", First: "__sentinel__:hello", Channel: "__sentinel__:hello"}
	killCall  = &Call{Command: "CLIENT", First: "KILL"}
)

func TestRights(t *testing.T) {
	for _, c := range []struct {
		rules   string
		dialect Dialect
		call    *Call
		want    Denial
	}{
		{"+@all", Dialect{}, helloCall, ChannelDenied},
		{"+@all", Dialect{AllChannels: true}, helloCall, Allowed},
		{"+@pubsub &__sentinel__:*", Dialect{}, helloCall, Allowed},
		{"allchannels +@all reset +publish", Dialect{}, helloCall, ChannelDenied},
		{"+@all -@dangerous", Dialect{}, killCall, CommandDenied},
		{"+@all -@dangerous +client|kill", Dialect{Before7: true}, killCall, Allowed},
		{"+client -client|kill", Dialect{}, killCall, CommandDenied},
		{"+set %R~app:*", Dialect{}, setCall, KeyDenied},
		{"+set (~app:* +get)", Dialect{}, setCall, KeyDenied},
		{"+get (~app:* +set)", Dialect{}, setCall, Allowed},
		{"+set ~* db=1,2", Dialect{Valkey: true}, setCall, KeyDenied},
	} {
		if user, err := ParseUser(strings.Fields(c.rules), c.dialect); err != nil || user.Denies(c.call) != c.want {
			t.Errorf("%s, %+v: want denial %d of %s (%v)", c.rules, c.dialect, c.want, c.call, err)
		}
	}
}

func FuzzParseUser(f *testing.F) {
	for _, line := range []string{"on >secret ~* &* +@all", "(+set %W~a[^b-c]\\*) clearselectors <secret", "#secret", "+secret", "(", "%", "db="} {
		f.Add(line, false)
	}
	f.Fuzz(func(t *testing.T, line string, before7 bool) {
		user, err := ParseUser(strings.Split(line, " "), Dialect{Before7: before7, Valkey: !before7})
		if err != nil {
			if strings.Contains(err.Error(), "secret") {
				t.Errorf("the error repeats a rule: %v", err)
			}
			return
		}
		user.Denies(setCall)
		user.Denies(helloCall)
		reset, err := ParseUser(append(strings.Split(line, " "), "reset"), user.dialect)
		if err != nil || reset.On || reset.HasPassword("secret") || reset.Denies(killCall) == Allowed {
			t.Errorf("reset leaves %+v (%v)", reset, err)
		}
	})
}

// startServer runs the redis-server on PATH, on a socket in a directory of its own.
func startServer(t *testing.T, args ...string) (socket string, dialect Dialect) {
	version, err := exec.Command("redis-server", "--version").Output()
	if err != nil {
		t.Skip("no redis-server on PATH")
	}
	dir, err := os.MkdirTemp("", "acl") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	socket, config := filepath.Join(dir, "s"), filepath.Join(dir, "conf")
	if err := os.WriteFile(config, []byte("port 0\nunixsocket "+socket+"\ndir "+dir+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), "redis-server", append([]string{config}, args...)...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Wait(), os.RemoveAll(dir) })
	for range 1000 {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	old := strings.Contains(string(version), "v=6.")
	return socket, Dialect{Before7: old, AllChannels: old, Valkey: strings.HasPrefix(string(version), "Valkey"), Sentinel: len(args) > 0}
}

func TestARealServerAgreesOnRights(t *testing.T) {
	shared := `on off nopass resetpass >a >b <a #` + HashPassword("b") + ` !` + HashPassword("a") + ` #AB reset allcommands nocommands
		+@all +@all +@ALL -@all +@admin -@admin -@dangerous +@dangerous +@connection -@connection +@fast -@fast +@slow -@slow +@pubsub
		-@pubsub +@write -@string -@keyspace +@transaction -@transaction -@scripting +@nothing +ping -ping -info +INFO +publish -subscribe
		+client -client +client|kill -client|kill +client|setname -client|setname +set -set +sentinel -sentinel +nothing
		allchannels resetchannels &* &__sentinel__:hello &__s[a-e]ntinel__:* &_?x* &[^_]* allkeys resetkeys ~* ~app:* ~app:\1 ~b* %W~a* %R~* %RW~a*
		(+@all~*) (+set~app:?) (+publish&*) (on) clearselectors sanitize-payload word`
	for name, c := range map[string]struct {
		args         []string
		rules, calls string
	}{
		"data node": {nil, shared + " +slaveof -slaveof +replicaof +config|rewrite -config|rewrite -config +multi -exec -psync +sync +replconf|ack -replconf|ack -wait +script|kill -failover",
			"SET app:1 v,WAIT 0 1,MULTI,EXEC,SLAVEOF NO ONE,CONFIG REWRITE,CLIENT PAUSE 0,CLIENT UNPAUSE,SCRIPT KILL,FAILOVER ABORT,REPLCONF ACK,REPLCONF listening-port 1,PSYNC ? -1,SYNC"},
		"sentinel": {[]string{"--sentinel"}, shared + " +sentinel|masters -sentinel|masters +sentinel|is-master-down-by-addr +slaveof",
			"SENTINEL MASTERS,SENTINEL GET-MASTER-ADDR-BY-NAME g,SENTINEL IS-MASTER-DOWN-BY-ADDR 0.0.0.0 1 0 *"},
	} {
		t.Run(name, func(t *testing.T) {
			socket, dialect := startServer(t, c.args...)
			calls := strings.Split(c.calls+",PING,INFO,CLIENT SETNAME a,CLIENT KILL TYPE master,PUBLISH __sentinel__:hello x,SUBSCRIBE __sentinel__:hello", ",")
			do := func(user, password string, words ...string) string {
				client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, Protocol: 2, DisableIdentity: true, MaxRetries: -1, PoolSize: 1})
				defer func() { _ = client.Close() }()
				if err := client.Do(t.Context(), "AUTH", user, password).Err(); err != nil || words == nil {
					return errorText(err)
				}
				var args []any
				for _, word := range words {
					args = append(args, word)
				}
				reply, err := client.Do(t.Context(), args...).Result()
				text, _ := reply.(string)
				return cmp.Or(errorText(err), text)
			}
			rapid.Check(t, func(t *rapid.T) {
				rules := rapid.SliceOfN(rapid.SampledFrom(strings.Fields(c.rules)), 0, 7).Draw(t, "rules")
				for i, rule := range rules {
					if rule[0] == '(' {
						rules[i] = strings.NewReplacer("~", " ~", "&", " &").Replace(rule)
					}
				}
				rules = append([]string{"on", rapid.SampledFrom([]string{"+@all", "-@all"}).Draw(t, "start")}, rules...)
				do("default", "x", "ACL", "DELUSER", "u")
				user, err := ParseUser(rules, dialect)
				if reply := do("default", "x", append([]string{"ACL", "SETUSER", "u"}, rules...)...); (reply == "OK") != (err == nil) {
					t.Fatalf("the server says %q, and ParseUser %v", reply, err)
				}
				if err != nil {
					return
				}
				if reply := do("u", "a"); (reply == "") != (user.On && user.HasPassword("a")) {
					t.Fatalf("AUTH gives %q", reply)
				}
				do("default", "x", "ACL", "SETUSER", "u", "on", "nopass")
				for _, line := range calls {
					var reply string
					words := strings.Fields(line)
					switch {
					case !dialect.Before7:
						reply = do("default", "x", append([]string{"ACL", "DRYRUN", "u"}, words...)...)
					case strings.HasSuffix(words[0], "SYNC"): // 6.2 has no DRYRUN, and these cannot be run for real
						continue
					default:
						reply = do("u", "x", words...)
					}
					if got, want := user.Denies(callOf(words)), denialIn(reply); got != want {
						t.Fatalf("%s: denial %d, but the server says %q", line, got, reply)
					}
				}
			})
		})
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func callOf(words []string) *Call {
	call := &Call{Command: words[0], First: append(words, "")[1]}
	switch call.Command {
	case "SET":
		call.Key = call.First
	case "PUBLISH", "SUBSCRIBE":
		call.Channel = call.First
	}
	return call
}

func denialIn(reply string) Denial {
	switch {
	case !strings.Contains(reply, "no permissions"):
		return Allowed
	case strings.Contains(reply, "to run"):
		return CommandDenied
	case strings.Contains(reply, "channel"):
		return ChannelDenied
	}
	return KeyDenied
}
