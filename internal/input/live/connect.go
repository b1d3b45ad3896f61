package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/sentinel"
)

// The limits of one server.
const (
	timeout   = 5 * time.Second // to connect, and for each reply
	mostBytes = 32 << 20        // in all its replies
)

// Target is the sentinel to ask first. It prints without its login.
type Target struct {
	Addr  string
	TLS   bool
	Group string // the only one to import; empty for all
	login sentinel.Credentials
}

var anyScheme = regexp.MustCompile(`^[a-zA-Z][\w+.-]+://`)

// IsURL reports whether an argument is for ParseURL. One of any scheme is, as no message may repeat its password.
func IsURL(arg string) bool { return anyScheme.MatchString(arg) }

// ParseURL reads redis://[USER:PASSWORD@]HOST[:PORT][/MASTER-NAME]. Its errors repeat no part of the text.
func ParseURL(text string) (Target, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" || strings.ContainsAny(text, "?#") || strings.ContainsAny(u.Path, "@") || strings.Contains(u.Host, ",") {
		return Target{}, errors.New("write the URL of one sentinel as redis://HOST:26379 or rediss://HOST:26379, and put a password in " + SentinelPassword)
	}
	port := u.Port()
	if port == "" {
		port = strconv.Itoa(sentinel.DefaultPort)
	}
	t := Target{Addr: net.JoinHostPort(u.Hostname(), port), TLS: u.Scheme == "rediss", Group: strings.Trim(u.Path, "/")}
	if t.Group == "0" { // a database, as in clients' URLs
		t.Group = ""
	}
	// As in redis-cli, one word alone is a password.
	if password, hasUser := u.User.Password(); hasUser {
		t.login = sentinel.Credentials{User: u.User.Username(), Password: password}
	} else {
		t.login.Password = u.User.Username()
	}
	return t, nil
}

func (t Target) String() string {
	u := url.URL{Scheme: "redis", Host: t.Addr, Path: t.Group}
	if t.TLS {
		u.Scheme = "rediss"
	}
	return u.String()
}

// The variables of the environment that hold the logins.
const (
	SentinelUser     = "SENTSIM_SENTINEL_USER"
	SentinelPassword = "SENTSIM_SENTINEL_PASSWORD"
	RedisUser        = "SENTSIM_REDIS_USER"
	RedisPassword    = "SENTSIM_REDIS_PASSWORD"
	AnyPassword      = "REDISCLI_AUTH"
)

// login is how to get into the sentinels, or into the data nodes.
type login struct {
	whom, source string // whose password it is, and where the user gives it
	sync.Mutex          // so that the user is asked once
	sentinel.Credentials
	prompt func(whom string) (string, error) // nil once it has been used
}

// get asks for the password if one is needed and there is none.
func (l *login) get(needed bool) (_ sentinel.Credentials, err error) {
	l.Lock()
	defer l.Unlock()
	if needed && l.Password == "" && l.prompt != nil {
		l.Password, err = l.prompt(l.whom)
		l.prompt = nil
	}
	return l.Credentials, err
}

// connection keeps the first error that ends it. A command that is only refused does not.
type connection struct {
	conn redis.Conn
	ip   string // that the host led to
	err  error
}

type limitedConn struct {
	net.Conn
	replies io.Reader
}

func (c limitedConn) Read(p []byte) (int, error) { return c.replies.Read(p) }

// connect dials a server and logs in. A password is sent only if a user is named or the server asks for one.
func (r *reader) connect(ctx context.Context, addr string, as *login) (c *connection, info string) {
	c = &connection{}
	check := func(_, resolved string, _ syscall.RawConn) error { // only now is it known where a name leads
		if host, _, _ := net.SplitHostPort(resolved); r.meansAnother(host) {
			return errors.New(anotherMachine)
		}
		return nil
	}
	dial := func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: timeout, Control: check}).DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		c.ip, _, _ = net.SplitHostPort(conn.RemoteAddr().String())
		return limitedConn{conn, io.LimitReader(conn, mostBytes)}, nil
	}
	c.conn, c.err = redis.DialContext(ctx, "tcp", addr, redis.DialContextFunc(dial), redis.DialReadTimeout(timeout), redis.DialWriteTimeout(timeout),
		redis.DialUseTLS(r.target.TLS), redis.DialTLSConfig(r.TLS), redis.DialTLSHandshakeTimeout(timeout))
	info, refusal := redis.String(c.do("INFO"))
	if given, _ := as.get(false); c.err == nil && (given.User != "" || code(refusal) == "NOAUTH" || code(refusal) == "NOPERM") {
		c.logIn(as)
		info, refusal = redis.String(c.do("INFO"))
	}
	if c.err == nil && refusal != nil {
		c.err = fmt.Errorf("it refuses INFO (%s)", code(refusal))
	}
	return c, info
}

func (c *connection) logIn(as *login) {
	given, err := as.get(true)
	args := redis.Args{given.Password}
	if given.User != "" {
		args = redis.Args{given.User, given.Password}
	}
	if c.err = err; err == nil && given.Password == "" {
		c.err = errors.New("it asks for a password: put it in " + as.source)
	} else if _, refusal := c.do("AUTH", args...); c.err == nil && refusal != nil {
		c.err = fmt.Errorf("it refuses the login (%s): check %s", code(refusal), as.source)
	}
}

func (c *connection) do(command string, args ...any) (reply any, err error) {
	if c.err != nil {
		return nil, c.err
	}
	defer func() {
		if recover() != nil { // the library believes any length that a reply claims
			c.err = errors.New("its reply is not Redis's")
			err = c.err
		}
	}()
	reply, err = c.conn.Do(command, args...)
	if _, refused := errors.AsType[redis.Error](err); !refused {
		c.err = err
	}
	return reply, err
}

// code gives the first word of a server's refusal. The rest may repeat the arguments, and so a password.
func code(err error) string {
	refusal, _ := errors.AsType[redis.Error](err)
	word, _, _ := strings.Cut(string(refusal), " ")
	if word != strings.ToUpper(word) || word == "" {
		return "ERR"
	}
	return word
}
