//go:build real

package live_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/google/go-cmp/cmp"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/live"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/audit"
)

var serverPath = flag.String("server", "redis-server", "the server to start")

const secret = "hunter2"

// cluster is a master, two replicas and three sentinels on loopback, in that order.
type cluster struct {
	dir       string
	ports     []int
	processes []*exec.Cmd
	tls       *tls.Config
	password  string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startCluster adds lines to the data nodes' and the sentinels' files. In them, PORT is the server's own.
func startCluster(t *testing.T, dataLines, sentinelLines string) *cluster {
	c := &cluster{dir: t.TempDir()}
	if strings.Contains(dataLines, secret) {
		c.password = secret
	}
	common := "port PORT\n"
	if strings.Contains(dataLines, "tls-replication") {
		common = "port 0\ntls-port PORT\n" + c.writeCertificate(t)
	}
	for i := range 6 {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		c.ports = append(c.ports, listener.Addr().(*net.TCPAddr).Port)
		text, file := fmt.Sprintf("bind 127.0.0.1\ndir %s\n%s", t.TempDir(), common), filepath.Join(c.dir, fmt.Sprintf("%d.conf", i))
		args := []string{file}
		switch {
		case i > 2:
			text += fmt.Sprintf("sentinel monitor cache 127.0.0.1 %d 2\nsentinel down-after-milliseconds cache 6000\nsentinel failover-timeout cache 20000\n%s\n", c.ports[0], sentinelLines)
			args = append(args, "--sentinel")
		case i > 0:
			text += fmt.Sprintf("replicaof 127.0.0.1 %d\n", c.ports[0])
			fallthrough
		default:
			text += "repl-diskless-sync-delay 0\n" + dataLines + "\n"
		}
		process := exec.CommandContext(t.Context(), *serverPath, args...)
		if err := errors.Join(os.WriteFile(file, []byte(strings.ReplaceAll(text, "PORT", fmt.Sprint(c.ports[i]))), 0o600), listener.Close(), process.Start()); err != nil {
			t.Fatal(err)
		}
		c.processes = append(c.processes, process)
		t.Cleanup(func() { _ = process.Wait() })
	}
	for i := 3; i < 6; i++ {
		c.await(t, i, "slaves=2,sentinels=3", "INFO")
	}
	return c
}

// writeCertificate saves the one that Go's test servers use, which is for 127.0.0.1.
func (c *cluster) writeCertificate(t *testing.T) string {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, file := must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)), filepath.Join(c.dir, "tls.pem")
	blocks := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := os.WriteFile(file, blocks, 0o600); err != nil {
		t.Fatal(err)
	}
	c.tls = &tls.Config{RootCAs: x509.NewCertPool()}
	c.tls.RootCAs.AddCert(server.Certificate())
	return fmt.Sprintf("tls-cert-file %s\ntls-key-file %[1]s\ntls-ca-cert-file %[1]s\ntls-auth-clients no\n", file)
}

func (c *cluster) do(i int, command string, args ...any) string {
	conn, err := redis.Dial("tcp", fmt.Sprint("127.0.0.1:", c.ports[i]), redis.DialPassword(c.password), redis.DialUseTLS(c.tls != nil), redis.DialTLSConfig(c.tls))
	if err != nil {
		return err.Error()
	}
	defer func() { _ = conn.Close() }()
	reply, err := conn.Do(command, args...)
	return fmt.Sprintf("%s %v", reply, err)
}

func (c *cluster) await(t *testing.T, i int, want, command string, args ...any) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(c.do(i, command, args...), want); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("server %d never said %q: %s", i, want, c.do(i, command, args...))
		}
	}
}

func (c *cluster) read(t *testing.T, config *tls.Config, password string) (*conf.Import, error) {
	target := must(live.ParseURL(fmt.Sprint("redis://127.0.0.1:", c.ports[3])))
	target.TLS = c.tls != nil
	getenv := func(name string) string { return map[string]string{live.AnyPassword: password}[name] }
	return live.Read(t.Context(), target, live.Options{TLS: config, Getenv: getenv, Log: io.Discard})
}

// written lists how often each server has run each command, but for those that read, and those with
// which the cluster keeps itself going.
func (c *cluster) written() (lines []string) {
	harmless := strings.Fields("info auth config|get acl|list command|info client|list ping publish subscribe replconf psync client|setname")
	for i := range 3 {
		for name, stats := range redistext.InfoFields(c.do(i, "INFO", "commandstats")) {
			name = strings.TrimPrefix(name, "cmdstat_")
			// Redis 6.2 does not count subcommands apart.
			if calls, _, _ := strings.Cut(stats, ","); !slices.ContainsFunc(harmless, func(h string) bool { return h == name || strings.HasPrefix(h, name+"|") }) {
				lines = append(lines, fmt.Sprint(i, name, calls))
			}
		}
		lines = append(lines, fmt.Sprint(i, " changes ", redistext.InfoFields(c.do(i, "INFO"))["rdb_changes_since_last_save"]))
	}
	for i := range 6 {
		lines = append(lines, string(must(os.ReadFile(filepath.Join(c.dir, fmt.Sprintf("%d.conf", i))))))
	}
	slices.Sort(lines)
	return lines
}

func auditText(t *testing.T, imported *conf.Import) string {
	var out strings.Builder
	report := must(audit.Run(t.Context(), must(imported.Scenario.Resolve()), audit.Options{Seeds: 4, NoAdvice: true}))
	if err := (reports.Audit{Report: report}).WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestALiveAuditEqualsThatOfTheFilesAndWritesNothing(t *testing.T) {
	const passwords = "requirepass " + secret + "\n"
	for name, lines := range map[string][2]string{
		"defaults":  {"", ""},
		"passwords": {passwords + "masterauth " + secret + "\nappendonly yes\nmin-replicas-to-write 1\nrepl-backlog-size 4mb", passwords + "sentinel auth-pass cache " + secret},
		"users and TLS": {
			passwords + "tls-replication yes\nsave \"\"\nuser ops on >other ~* &* +@all\nmasteruser ops\nmasterauth other",
			passwords + "tls-replication yes\nsentinel auth-user cache ops\nsentinel auth-pass cache other",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t, lines[0], lines[1])
			before := c.written()
			asked, err := c.read(t, c.tls, c.password)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(before, c.written()); diff != "" {
				t.Errorf("the servers have changed:\n%s", diff)
			}
			if shown := string(asked.Marshal()); asked.Unknowns != nil || asked.Warnings != nil || strings.Contains(shown, secret) || strings.Contains(shown, redistext.HashPassword(secret)) {
				t.Errorf("the import has doubts, or a password:\n%s", shown)
			}
			files := must(conf.Read([]string{c.dir}, conf.Options{Version: asked.Scenario.Version}))
			if diff := cmp.Diff(auditText(t, files), auditText(t, asked)); diff != "" {
				t.Errorf("the audits differ (-files +live):\n%s\n%s\n%s", diff, files.Marshal(), asked.Marshal())
			}
			if _, err := c.read(t, c.tls, "wrong-"+secret); c.password != "" && (err == nil || strings.Contains(err.Error(), secret)) {
				t.Errorf("with a wrong password: %v", err)
			}
			if _, err := c.read(t, nil, c.password); c.tls != nil && (err == nil || !strings.Contains(err.Error(), "--cacert")) {
				t.Errorf("with an unknown authority: %v", err)
			}
		})
	}
}

func TestALiveImportTakesTheLoadAndTheDeadAndSaysWhatIsRefused(t *testing.T) {
	t.Parallel()
	c := startCluster(t, `rename-command CONFIG ""`, "")
	c.do(0, "SETRANGE", "large", 30<<20, "x")
	if err := c.processes[5].Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.await(t, 3, "s_down", "SENTINEL", "SENTINELS", "cache")
	writer := must(redis.Dial("tcp", fmt.Sprint("127.0.0.1:", c.ports[0])))
	go func() {
		defer func() { _ = writer.Close() }()
		for began, n := time.Now(), 0; t.Context().Err() == nil; n++ {
			time.Sleep(time.Until(began.Add(time.Duration(n) * 5 * time.Millisecond)))
			_, _ = writer.Do("SET", "key", strings.Repeat("v", 1000))
		}
	}()
	asked := must(c.read(t, nil, ""))
	plan, shown := must(asked.Scenario.Resolve()), string(asked.Marshal())
	client, master, sentinel := plan.Nodes[len(plan.Nodes)-1].Client, plan.Nodes[0].Data, plan.Nodes[3].Sentinel
	for what, holds := range map[string]bool{
		"200 writes a second": client.Pipeline >= 10 && client.Pipeline <= 40,
		"of 1000 bytes":       client.ValueSize > 900 && client.ValueSize < 1100,
		"30 MB of data":       master.DataSize >= 30<<20 && master.DataSize < 70<<20,
		"a dead peer":         sentinel.StaleSentinels == 1 && len(plan.Nodes) == 6,
		"CONFIG is refused":   len(asked.Unknowns) > 0 && strings.Contains(asked.Unknowns[0].Text, "CONFIG is refused"),
	} {
		if !holds {
			t.Errorf("the import does not show %s:\n%s", what, shown)
		}
	}
}
