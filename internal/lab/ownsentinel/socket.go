package ownsentinel

import (
	"context"
	"errors"
	"net"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/sentinel"
)

// socket is a connection that the sentinel has dialled. The host's lock guards it.
type socket struct {
	host    *host
	reports *sentinel.Conn
	closed  bool
	cancel  context.CancelFunc
	conn    redis.Conn // nil until it is established
	queue   [][]string
	// awaited has an entry for each command, which is 0 unless that is the last one of a request.
	awaited []sentinel.RequestKind
}

func (h *host) Dial(to sentinel.Addr, reports *sentinel.Conn) sentinel.Socket {
	ctx, cancel := context.WithCancel(context.Background())
	s := &socket{host: h, reports: reports, cancel: cancel}
	go func() {
		if conn, err := (&net.Dialer{KeepAlive: -1}).DialContext(ctx, "tcp4", to.String()); err == nil {
			s.receive(redis.NewConn(conn, 0, 0))
		}
		s.report(func(sentinel.Millis) {
			s.Close()
			reports.Broken()
		})
	}()
	return s
}

// report enters the sentinel, unless it has closed the socket.
func (s *socket) report(f func(now sentinel.Millis)) {
	s.host.call(func(now sentinel.Millis) {
		if !s.closed {
			f(now)
		}
	})
}

func (s *socket) receive(conn redis.Conn) {
	defer func() { _ = conn.Close() }()
	s.report(func(sentinel.Millis) {
		s.conn = conn
		s.flush()
	})
	for s.conn != nil {
		value, err := conn.Receive()
		if _, refused := errors.AsType[redis.Error](err); err != nil && !refused {
			return
		}
		s.report(func(now sentinel.Millis) {
			if len(s.awaited) == 0 {
				s.reports.Hello(now, decodeMessage(value))
				return
			}
			kind := s.awaited[0]
			if s.awaited = s.awaited[1:]; kind != 0 {
				s.reports.Reply(now, decodeReply(kind, value, err))
			}
		})
	}
}

func (s *socket) Send(request sentinel.Request) {
	commands := encodeRequest(request, s.host.sentinel.ID())
	s.queue = append(s.queue, commands...)
	s.awaited = append(s.awaited, make([]sentinel.RequestKind, len(commands)-1)...)
	s.awaited = append(s.awaited, request.Kind)
	s.host.unsent = append(s.host.unsent, s)
}

// flush ignores errors, since they end receive too.
func (s *socket) flush() {
	if s.conn == nil || s.closed {
		return
	}
	for _, words := range s.queue {
		_ = s.conn.Send(words[0], redis.Args{}.AddFlat(words[1:])...)
	}
	s.queue = nil
	_ = s.conn.Flush()
}

func (s *socket) Close() {
	s.closed = true
	s.cancel()
	if s.conn != nil {
		_ = s.conn.Close()
	}
}

func (s *socket) LocalIP() string { return s.host.IP }
