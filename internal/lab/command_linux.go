package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/script"
)

const hidden = "******"

// answer is a reply, flattened to one element a line.
type answer struct {
	lines []string
	err   error
}

// ask sends a command from a server's own machine, as its operator, who may do anything and knows what
// its commands are called. The function that it returns waits for the answer, on any goroutine.
func (c *cluster) ask(m *member, words []string) func() answer {
	socket, login, err := c.dialAsOperator(m)
	if err != nil {
		return func() answer { return answer{err: err} }
	}
	conn, renames := redis.NewConn(socket, 0, 0), m.data.Renames
	for _, args := range login {
		err = errors.Join(err, conn.Send(renames.Name("AUTH"), args...)) // a wrong one leaves the connection as it was
	}
	err = errors.Join(err, conn.Send(renames.Name(strings.ToUpper(words[0])), redis.Args{}.AddFlat(words[1:])...), conn.Flush())
	return func() answer {
		defer func() { _ = conn.Close() }()
		if err != nil {
			return answer{err: err}
		}
		for range login {
			_, _ = conn.Receive()
		}
		value, err := conn.Receive()
		return answer{flatten(value), err}
	}
}

// dialAsOperator also gives the arguments of each AUTH to send. Our own sentinel has only its port and passwords.
func (c *cluster) dialAsOperator(m *member) (socket net.Conn, login []redis.Args, err error) {
	if !slices.Contains(c.OwnSentinels, m.Name) {
		socket, err = new(net.Dialer).DialContext(context.Background(), "unix", m.socketFile())
		return socket, []redis.Args{{operator, "any"}}, err
	}
	for _, password := range m.passwords {
		login = append(login, redis.Args{password})
	}
	err = m.port.Enter(func() (err error) {
		socket, err = new(net.Dialer).DialContext(context.Background(), "tcp4", fmt.Sprintf("127.0.0.1:%d", m.Sentinel.Port))
		return err
	})
	return socket, login, err
}

// send first gives the command before it a moment to be answered, as an operator's script would.
// Otherwise a CLIENT KILL could end that one's connection.
func (c *cluster) send(m *member, words []string, answered func(answer)) {
	const moment = 10 * time.Millisecond
	if m.lastAnswered != nil {
		select {
		case <-m.lastAnswered:
		case <-time.After(moment):
		}
	}
	wait, done := c.ask(m, words), make(chan struct{})
	m.lastAnswered = done
	go func() {
		a := wait()
		close(done)
		c.work <- func() { answered(a) }
	}()
}

func flatten(value any) (lines []string) {
	switch v := value.(type) {
	case nil:
		return []string{"(nil)"}
	case []byte:
		return []string{string(v)}
	case []any:
		for _, item := range v {
			lines = append(lines, flatten(item)...)
		}
		return lines
	}
	return []string{fmt.Sprint(value)}
}

// command takes a command step.
func (c *cluster) command(m *member, firing script.Firing) {
	if m.Client != nil {
		return
	}
	result, masked := c.run.Result, scenarios.MaskCommand(firing.Step.Command)
	index := len(result.Replies)
	result.Replies = append(result.Replies, record.Reply{At: c.now(), Node: m.Name, Command: masked, Error: true, Lines: []string{"no reply"}})
	if m.process == nil {
		return
	}
	words := c.commandWords(m, firing)
	c.send(m, words, func(a answer) {
		refusal, refused := errors.AsType[redis.Error](a.err)
		switch {
		case refused && (slices.ContainsFunc(words, scenarios.IsSecret) || masked != firing.Step.Command):
			a.lines = strings.Fields(string(refusal))[:1] // the rest may repeat the arguments
		case refused:
			a.lines = []string{string(refusal)}
		case a.err != nil:
			return
		}
		for i := 1; i < len(a.lines); i++ {
			if scenarios.IsSecret(a.lines[i-1]) {
				a.lines[i] = hidden
			}
		}
		reply := &result.Replies[index]
		reply.At, reply.Lines, reply.Error = c.now(), a.lines, refused
	})
}

// commandWords puts the lab's addresses in a command, and notes a password that it sets.
func (c *cluster) commandWords(m *member, firing script.Firing) []string {
	given, _ := redistext.Split(firing.Step.Command)
	words := c.resolver.Words(firing, func(i int) string { return c.names.Addr(i).Host })
	for i := 1; i < len(words); i++ {
		switch before := redistext.Canonical(given[i-1]); {
		case before == "requirepass":
			m.passwords = append(m.passwords, words[i])
		case before == "bind":
			words[i] = c.bindAddresses(m, given[i])
		case before == "announce-ip" || before == "replica-announce-ip":
			words[i] = c.names.Announced(m.index, given[i])
		case net.ParseIP(given[i]) != nil && !scenarios.IsSecret(before):
			words[i] = c.names.Host(given[i])
		}
	}
	return words
}
