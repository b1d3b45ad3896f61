//go:build real

package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loginWorks runs a worker and a job with the right flags. Each of the wrong ones must be refused with
// a cause that matches its key.
func loginWorks(t *testing.T, right []string, wrong map[string][]string) {
	t.Helper()
	startWorker(t, right...)
	sweepsAsItDoesLocally(t, right...)
	secret := regexp.MustCompile(`hunter|SU[A-Z2-7]{50}`)
	for cause, flags := range wrong {
		_, stderr, status := callSentsim(t, append([]string{"sweep", "crash"}, flags...)...)
		if status != exitBadInput || !regexp.MustCompile(cause).MatchString(stderr) || secret.MatchString(stderr) {
			t.Errorf("status %d, want 2 and %q with no secret: %s", status, cause, stderr)
		}
	}
}

func TestRealNATSToken(t *testing.T) {
	server := startNATS(t, "--jetstream", "--auth", "hunter2")
	worker := exec.Command("sentsim", "worker", "--nats", server.host)
	worker.Env = append(worker.Environ(), "NATS_TOKEN=hunter2")
	startProcess(t, worker)
	sweepsAsItDoesLocally(t, "--nats", "hunter2@"+server.host)
	loginWorks(t, []string{"--nats", "hunter2@" + server.host}, map[string][]string{"Authorization Violation": {"--nats", "hunter3@" + server.host}})
}

func TestRealNATSNKey(t *testing.T) {
	user := must(nkeys.CreateUser())
	server := startNATS(t, "--jetstream", "--config", writeTemporary(t, fmt.Sprintf("authorization: {users: [{nkey: %s}]}", must(user.PublicKey()))))
	with := func(file string) []string { return []string{"--nats", server.host, "--nats-nkey", file} }
	loginWorks(t, with(writeTemporary(t, string(must(user.Seed())))), map[string][]string{
		"Authorization Violation": with(writeTemporary(t, string(must(must(nkeys.CreateUser()).Seed())))),
		"--nats-nkey: .*seed":     with(writeTemporary(t, "hunter2")),
		"--nats-nkey: .*missing":  with("missing"),
	})
}

func TestRealNATSCredentialsFile(t *testing.T) {
	operator, config := must(nkeys.CreateOperator()), "resolver: MEMORY\nresolver_preload: {\n"
	account := func(limits jwt.JetStreamLimits) nkeys.KeyPair {
		key := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		claims.Limits.JetStreamLimits = limits
		config += fmt.Sprintf("%s: %q\n", claims.Subject, must(claims.Encode(operator)))
		return key
	}
	// Hosted services give limits like these.
	limited := account(jwt.JetStreamLimits{DiskStorage: 20 << 20, Streams: 5, Consumer: 5, MaxAckPending: 1000, MaxBytesRequired: true})
	plain, system := account(jwt.JetStreamLimits{}), account(jwt.JetStreamLimits{})
	config += fmt.Sprintf("}\noperator: %q\nsystem_account: %s\n",
		must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)), must(system.PublicKey()))
	server := startNATS(t, "--jetstream", "--config", writeTemporary(t, config))
	with := func(file string) []string { return []string{"--nats", server.host, "--nats-creds", file} }
	userOf := func(account nkeys.KeyPair) []string {
		user := must(nkeys.CreateUser())
		token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
		return with(writeTemporary(t, string(must(jwt.FormatUserConfig(token, must(user.Seed()))))))
	}
	loginWorks(t, userOf(limited), map[string][]string{
		"Authorization Violation":  userOf(must(nkeys.CreateAccount())),
		"account has no JetStream": userOf(plain),
		"missing":                  with("missing"),
		"seed":                     with(writeTemporary(t, "hunter2")),
	})
}

// selfSigned saves a certificate for 127.0.0.1 that serves either side, and is its own authority.
func selfSigned(t *testing.T) (certificate, key string) {
	t.Helper()
	private := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	save := func(kind string, der []byte) string {
		return writeTemporary(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return save("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, private.Public(), private))),
		save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
}

func TestRealNATSClientCertificate(t *testing.T) {
	serverCert, serverKey := selfSigned(t)
	cert, key := selfSigned(t)
	otherCert, otherKey := selfSigned(t)
	server := startNATS(t, "--jetstream", "--tlsverify", "--tlscert", serverCert, "--tlskey", serverKey, "--tlscacert", cert)
	with := func(authority string, flags ...string) []string {
		return append([]string{"--nats", "tls://" + server.host, "--nats-ca", authority}, flags...)
	}
	loginWorks(t, with(serverCert, "--nats-cert", cert, "--nats-key", key), map[string][]string{
		"give --nats-cert":  with(serverCert),
		"trusts":            with(serverCert, "--nats-cert", otherCert, "--nats-key", otherKey),
		"does not match":    with(serverCert, "--nats-cert", cert, "--nats-key", otherKey),
		"unknown authority": with(otherCert, "--nats-cert", cert, "--nats-key", key),
	})
}

func TestRealNATSHandshakeFirst(t *testing.T) {
	certificate, key := selfSigned(t)
	config := writeTemporary(t, fmt.Sprintf("tls: {cert_file: %q, key_file: %q, handshake_first: true}", certificate, key))
	if out, _ := exec.Command("nats-server", "-t", "--config", config).CombinedOutput(); strings.Contains(string(out), "handshake_first") {
		t.Skip("handshake_first needs nats-server 2.10.4")
	}
	server := startNATS(t, "--jetstream", "--config", config)
	flags := []string{"--nats", "tls://" + server.host, "--nats-ca", certificate, "--nats-tls-first"}
	loginWorks(t, flags, map[string][]string{"--nats-tls-first": flags[:4]})
}

func TestRealNATSNamesAMissingPermission(t *testing.T) {
	config := strings.Replace(documentedUser(t), `"$JS.API.STREAM.CREATE.SENTSIM_TASKS",`, "", 1)
	server := startNATS(t, "--jetstream", "--config", writeTemporary(t, config))
	_, stderr, status := callSentsim(t, "sweep", "crash", "--nats", "sim:pw@"+server.host)
	if status != exitBadInput || !regexp.MustCompile(`cannot set up .*STREAM.CREATE.*lists the permissions`).MatchString(stderr) {
		t.Errorf("status %d: %s", status, stderr)
	}
}
