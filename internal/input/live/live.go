// Package live makes a scenario of a running cluster. It asks one sentinel, and the servers which that
// names, with commands that change nothing. It writes their answers as config lines for package conf.
package live

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// MaxServers is the most that one import asks.
const MaxServers = 2000

// atOnce is how many servers are asked at a time.
const atOnce = 64

// Options say how to get in.
type Options struct {
	conf.Options
	TLS    *tls.Config // for a rediss target; nil verifies against the system's authorities
	Getenv func(name string) string
	// Prompt asks the user for the password of "the sentinels" or "the data nodes". It may be nil.
	Prompt func(whom string) (string, error)
	Log    io.Writer // is told who will be asked what, before they are dialled
}

type reader struct {
	Options
	target                   Target
	sentinelLogin, dataLogin login
	servers                  []*server  // the first sentinel first
	firstIP                  netip.Addr // where that one was reached

	assumed, warnings []string
	unknowns          []scenarios.Assumption
}

// Read imports the cluster that a sentinel knows.
func Read(ctx context.Context, target Target, options Options) (*conf.Import, error) {
	r := newReader(target, options)
	host, port, _ := net.SplitHostPort(target.Addr)
	first := &server{listed: fields{"ip": host, "port": port}, isSentinel: true}
	r.servers = []*server{first}
	_, _ = fmt.Fprintf(r.Log, "Asking %s, with these read-only commands:\n  sentinels:   %s\n  data nodes:  %s\n", text.Safe(target.String()), sentinelCommands, dataCommands)
	switch r.ask(ctx, first); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case first.err != nil:
		return nil, fmt.Errorf("%s: %w%s", target, first.err, r.hint(first.err))
	case first.watches == nil:
		return nil, fmt.Errorf("%s: the sentinel monitors no such master", target)
	}
	if r.listServers(first); len(r.servers) > MaxServers {
		return nil, fmt.Errorf("%s names %d servers, and the most is %d: add /MASTER-NAME to the URL", target, len(r.servers), MaxServers)
	}
	r.announce()
	var asking errgroup.Group
	asking.SetLimit(atOnce)
	for _, s := range r.servers[1:] {
		if s.skipped == "" {
			asking.Go(func() error { r.ask(ctx, s); return nil })
		}
	}
	if err := cmp.Or(asking.Wait(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	return r.assemble()
}

func newReader(target Target, options Options) *reader {
	r := &reader{Options: options, target: target}
	env := r.Getenv
	r.sentinelLogin = login{whom: "the sentinels", source: SentinelPassword, prompt: r.Prompt, Credentials: sentinel.Credentials{
		User: cmp.Or(target.login.User, env(SentinelUser)), Password: cmp.Or(target.login.Password, env(SentinelPassword), env(AnyPassword)),
	}}
	r.dataLogin = login{whom: "the data nodes", source: RedisPassword, prompt: r.Prompt, Credentials: sentinel.Credentials{
		User: env(RedisUser), Password: cmp.Or(env(RedisPassword), env(AnyPassword)),
	}}
	if target.login.Password != "" {
		r.sentinelLogin.source = "the URL"
	}
	return r
}

// wants reports whether a group is to be imported. Those that only other sentinels watch are not.
func (r *reader) wants(name string) bool {
	if len(r.servers) > 1 {
		return slices.ContainsFunc(r.servers[0].watches, func(w *watch) bool { return w.master["name"] == name })
	}
	return r.target.Group == "" || r.target.Group == name
}

func (r *reader) hint(err error) string {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return "; give the authority with --cacert, and the certificate's name with --sni"
	}
	if opError, ok := errors.AsType[*net.OpError](err); errors.Is(err, io.EOF) || ok && opError.Op != "dial" {
		return "; for TLS write rediss://, and add --cert and --key if the server asks for them"
	}
	return ""
}

const anotherMachine = "that address means another machine here than at the sentinel"

// meansAnother is true of a link-local address, and of the first sentinel's loopback unless that is ours too.
func (r *reader) meansAnother(host string) bool {
	ip, _ := netip.ParseAddr(host)
	loopback := ip.IsLoopback() || ip.Unmap().IsUnspecified() || host == "" || host == "localhost"
	return r.firstIP.IsValid() && (ip.IsLinkLocalUnicast() || loopback && !r.firstIP.IsLoopback())
}

// listServers takes whom the first sentinel names. What the others name is never dialled.
func (r *reader) listServers(first *server) {
	r.firstIP, _ = netip.ParseAddr(first.ip)
	seen := map[string]bool{}
	add := func(s *server) {
		switch {
		case seen[s.listed.addr()] && s.isSentinel:
			return
		case s.isDead() || s.listed.has("s_down"): // its address may be anyone's by now, who would get the password
			s.skipped = "it is marked down"
		case r.meansAnother(s.listed["ip"]):
			s.skipped = anotherMachine
		}
		seen[s.listed.addr()], r.servers = true, append(r.servers, s)
	}
	for _, w := range first.watches {
		for _, node := range append([]fields{w.master}, w.replicas...) {
			add(&server{listed: node, group: w})
		}
		for _, peer := range w.peers {
			add(&server{listed: peer, isSentinel: true})
		}
	}
}

// isDead is true of a replica or peer that the first sentinel marks down.
func (s *server) isDead() bool {
	return (s.listed.has("s_down") || s.listed["port"] == "0") && !s.listed.has("master")
}

func (s *server) role() string {
	switch {
	case s.isSentinel:
		return "sentinel"
	case s.listed.has("master"):
		return "master"
	}
	return "replica"
}

func (r *reader) announce() {
	table := terminal.Table{Indent: "  "}
	for _, s := range r.servers[1:] {
		var note string
		if s.skipped != "" {
			note = "not asked: " + s.skipped
		} else if s.group != nil {
			note = "of " + s.group.master["name"]
		}
		table.Add(text.Safe(s.listed.addr()), s.role(), text.Safe(note))
	}
	_, _ = io.WriteString(r.Log, "It names these, which are asked next:\n"+table.String())
}

func (r *reader) unknown(fix, format string, args ...any) {
	r.unknowns = append(r.unknowns, scenarios.Assumption{Text: fmt.Sprintf(format, args...), Fix: fix})
}

// addresses lists the servers that something holds for.
func (r *reader) addresses(holds func(*server) bool) string {
	var found []string
	for _, s := range r.servers {
		if holds(s) {
			found = append(found, s.listed.addr())
		}
	}
	return text.List(found, 4)
}

// version is the model's that is nearest to the server's.
func (s *server) version() (version sentinel.Version, modelled bool) {
	release := s.info["redis_version"]
	first, _, _ := strings.Cut(release, ".")
	switch major, _ := strconv.Atoi(first); {
	case s.info["valkey_version"] != "":
		return sentinel.Valkey, true
	case major < 7:
		return sentinel.Redis62, strings.HasPrefix(release, "6.2.")
	case major == 7:
		return sentinel.Redis7, true
	}
	return sentinel.Redis8, true
}
