package queue

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Server says how to reach a NATS server. Only URL is required.
type Server struct {
	URL                   string // or several, with commas between
	User, Password, Token string
	CredentialsFile       string
	NKeyFile              string
	CAFile                string
	CertFile, KeyFile     string
	TLSFirst              bool // shake hands before the server's greeting
}

// Conn is a connection to a server. If that is lost, it keeps trying to come back.
type Conn struct {
	nats   *nats.Conn
	js     jetstream.JetStream
	hosts  string // the URL without credentials
	model  int
	notify func(string)
	placed atomic.Pointer[jetstream.StreamInfo] // where the stream was when it last answered
}

// Connect reaches the server and sets up the queue for a model version. Notify is told, from any
// goroutine, of what the user should know. Neither it nor any error is given a password.
func Connect(ctx context.Context, server Server, model int, notify func(string)) (*Conn, error) {
	hosts, err := hostsOf(server.URL)
	if err != nil {
		return nil, err
	}
	c := &Conn{hosts: hosts, model: model, notify: notify}
	options, err := server.options()
	if err != nil {
		return nil, err
	}
	connect := func() (*nats.Conn, error) { return nats.Connect(server.URL, append(options, c.options()...)...) }
	if c.nats, err = unlessEnded(ctx, connect, (*nats.Conn).Close); err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w%s", hosts, err, server.hintFor(err))
	}
	if c.js, err = jetstream.New(c.nats); err == nil {
		_, _, err = c.setUp(ctx)
	}
	if err != nil && !errors.Is(err, errUnavailable) { // jobs and workers wait for a cluster, and say so
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() { c.nats.Close() }

// hostsOf checks the URLs before the client library does, whose errors would quote them.
func hostsOf(urls string) (string, error) {
	malformed := errors.New("the NATS URL is not like nats://HOST:4222; a password in it must be percent-encoded, or go in NATS_PASSWORD")
	var hosts []string
	for one := range strings.SplitSeq(urls, ",") {
		if one = strings.TrimSpace(one); !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		parsed, err := url.Parse(one)
		if err != nil || parsed.Host == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
			return "", malformed
		}
		// If only some have credentials, a comma may have cut a password in two.
		if (parsed.User != nil) != strings.Contains(urls, "@") {
			return "", malformed
		}
		hosts = append(hosts, parsed.Host)
	}
	return strings.Join(hosts, ","), nil
}

func (s Server) options() ([]nats.Option, error) {
	var options []nats.Option
	when := func(given bool, option nats.Option) {
		if given {
			options = append(options, option)
		}
	}
	when(s.User != "", nats.UserInfo(s.User, s.Password))
	when(s.Token != "", nats.Token(s.Token))
	when(s.CredentialsFile != "", nats.UserCredentials(s.CredentialsFile))
	when(s.CAFile != "", nats.RootCAs(s.CAFile))
	when(s.CertFile != "", nats.ClientCert(s.CertFile, s.KeyFile))
	when(s.TLSFirst, nats.TLSHandshakeFirst())
	if s.NKeyFile == "" {
		return options, nil
	}
	nkey, err := nats.NkeyOptionFromSeed(s.NKeyFile)
	if err != nil {
		return nil, fmt.Errorf("--nats-nkey: %w", err)
	}
	return append(options, nkey), nil
}

// hintFor gives the likely fix for a failure to connect whose own words do not point to it.
func (s Server) hintFor(err error) string {
	network, _ := errors.AsType[*net.OpError](err)
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return "; check the login: NATS_USER and NATS_PASSWORD, NATS_TOKEN, --nats-creds or --nats-nkey"
	case unknownAuthority:
		return "; give the server's authority with --nats-ca"
	case network != nil && (network.Op == "remote error" || errors.Is(err, nats.ErrTLS)): // an alert, or the close that follows it
		return "; give --nats-cert and --nats-key with a certificate that the server trusts"
	case !s.TLSFirst && (errors.Is(err, io.EOF) || network != nil && network.Op == "read" && network.Timeout()):
		return "; it sent no greeting, and a server with handshake_first needs --nats-tls-first"
	}
	return ""
}

func (c *Conn) options() []nats.Option {
	return []nats.Option{
		nats.Name("sentsim"),
		nats.Timeout(requestTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(10 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.notify("lost NATS at " + c.hosts + "; trying again") }),
		nats.ReconnectHandler(func(*nats.Conn) { c.notify("NATS is back") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.notify(err.Error()) }),
	}
}

// unlessEnded waits for a call that takes no context only until the context ends. The call goes on by itself.
func unlessEnded[T any](ctx context.Context, call func() (T, error), discard func(T)) (none T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome)
	go func() {
		value, err := call()
		select {
		case done <- outcome{value, err}:
		case <-ctx.Done():
			if err == nil {
				discard(value)
			}
		}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// closed is the error of a connection that has given up, as it does when its credentials are refused.
func (c *Conn) closed() error {
	if !c.nats.IsClosed() {
		return nil
	}
	return fmt.Errorf("NATS at %s closed the connection: %w", c.hosts, cmp.Or(c.nats.LastError(), nats.ErrConnectionClosed))
}
