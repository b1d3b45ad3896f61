package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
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
	if c.nats, err = nats.Connect(server.URL, append(options, c.options()...)...); err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w", hosts, err)
	}
	if c.js, err = jetstream.New(c.nats); err == nil {
		_, _, err = c.setUp(ctx)
	}
	if err != nil {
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
	return append(options, nkey), err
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

// setUp makes the stream of tasks and this version's consumer, unless they exist. Any party may be
// the first, and a server may come back empty.
func (c *Conn) setUp(ctx context.Context) (jetstream.Stream, jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := c.js.Stream(ctx, streamName) // an administrator's own settings stay
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = c.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: streamName, Subjects: []string{taskSubjects + ".>"}, Retention: jetstream.WorkQueuePolicy, MaxAge: time.Hour,
		})
	}
	var consumer jetstream.Consumer
	if err == nil {
		consumer, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: "workers-" + c.version(), FilterSubject: taskSubjects + "." + c.version() + ".>",
			AckWait: ackWait, MaxAckPending: -1, MaxWaiting: 1 << 16,
		})
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		return nil, nil, fmt.Errorf("NATS at %s has no JetStream: start the server with --jetstream", c.hosts)
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot set up the stream %s at %s: %w", streamName, c.hosts, err)
	}
	return stream, consumer, nil
}

// closed is the error of a connection that has given up, as it does when its credentials are refused.
func (c *Conn) closed() error {
	if !c.nats.IsClosed() {
		return nil
	}
	return fmt.Errorf("NATS at %s closed the connection: %w", c.hosts, cmp.Or(c.nats.LastError(), nats.ErrConnectionClosed))
}
