package writer

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/gomodule/redigo/redis"
)

// plain is the sentinel and pinned kinds: one connection, no retries and no subscription.
type plain struct {
	*Job
	proxy    string // where it connects, if not to the master
	conn     redis.Conn
	server   string
	informer int // the sentinel that last answered
}

var errTooFewReplicas = errors.New("too few replicas have the write")

func openPlain(job *Job) (library, error) { return (&plain{Job: job}).write, nil }

func (p *plain) write(key, value string) (string, error) {
	if p.conn == nil {
		if err := p.connect(); err != nil {
			return "", err
		}
	}
	_, err := p.conn.Do("SET", key, value)
	if err == nil && p.WaitReplicas > 0 {
		err = p.awaitReplicas()
	}
	if p.conn.Err() != nil || err != nil && strings.HasPrefix(err.Error(), "READONLY") && !p.KeepOnReadOnly {
		_ = p.conn.Close()
		p.conn = nil
	}
	return p.server, err
}

func (p *plain) awaitReplicas() error {
	patience := p.WaitTimeout + p.Timeout
	if p.WaitTimeout == 0 || p.Timeout == 0 {
		patience = 0
	}
	reached, err := redis.Int(redis.DoWithTimeout(p.conn, patience, "WAIT", p.WaitReplicas, p.WaitTimeout.Milliseconds()))
	if err == nil && reached < p.WaitReplicas {
		return errTooFewReplicas
	}
	return err
}

func (p *plain) connect() (err error) {
	if p.server, err = p.lookUp(); err == nil {
		p.conn, err = p.dial(p.server, p.User, p.Password)
	}
	return err
}

func (p *plain) lookUp() (string, error) {
	if p.proxy != "" {
		return p.proxy, nil
	} else if p.Pinned {
		addr, err := os.ReadFile(p.PinnedFile)
		return string(addr), err
	}
	for range p.SentinelAddrs {
		if conn, err := p.dial(p.SentinelAddrs[p.informer], p.SentinelUser, p.SentinelPassword); err == nil {
			master, err := redis.Strings(conn.Do("SENTINEL", "get-master-addr-by-name", p.Group))
			_ = conn.Close()
			if err == nil && len(master) == 2 {
				return net.JoinHostPort(master[0], master[1]), nil
			}
		}
		p.informer = (p.informer + 1) % len(p.SentinelAddrs)
	}
	return "", errors.New("no sentinel named a master")
}

func (p *plain) dial(addr, user, password string) (redis.Conn, error) {
	// A look-up blocks for as long as it takes, and the time-out starts after it.
	resolved, err := net.ResolveTCPAddr("tcp4", addr)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: cmp.Or(p.ConnectTimeout, p.Timeout), KeepAlive: -1}
	return redis.DialContext(context.Background(), "tcp4", resolved.String(),
		redis.DialContextFunc(p.dialer(&dialer)), redis.DialReadTimeout(p.Timeout), redis.DialWriteTimeout(p.Timeout),
		redis.DialUsername(user), redis.DialPassword(password))
}
