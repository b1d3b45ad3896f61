package sentinel_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/sentinel"
)

const (
	tickEvery    sentinel.Millis = 100
	wallAtStart  sentinel.Millis = 1_800_000_000_000 // 08:00:00 UTC
	dataPort                     = 6379
	sentinelPort                 = 26379
)

// stage is the host of the sentinel under test, s1. It ticks every 100 ms, the servers answer at once,
// and each random draw is the highest possible: lists keep their order, and the desync is 999 ms.
// An IP address is a server's name, such as m1, and a host name is one with a dot.
type stage struct {
	t          rapid.TB
	thorough   bool
	out        strings.Builder
	everything strings.Builder // what out would be with every topic shown
	scene
}

type scene struct {
	sentinel *sentinel.Sentinel // nil once it has exited
	disk     sentinel.Config
	diskFull bool
	elapsed  sentinel.Millis
	skew     sentinel.Millis
	servers  []*server
	sockets  []*socket
	dns      map[string]string

	topics  []string // shown besides events, orders and scripts
	watched []string // the servers whose traffic is shown; none: all
	quiet   bool
	logged  []sentinel.EventKind // during the current line of the script
}

func (s *stage) now() sentinel.Millis { return wallAtStart + s.elapsed + s.skew }

// id makes an id that prints as a short name, and sorts as that name does.
func id(name string) (made sentinel.ID) {
	copy(made[:], name)
	return made
}

var hexID = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

func (s *stage) print(shown bool, format string, args ...any) {
	line := hexID.ReplaceAllStringFunc(fmt.Sprintf(format, args...), func(digits string) string {
		parsed, _ := sentinel.ParseID(digits)
		return "id-" + strings.ReplaceAll(strings.TrimRight(string(parsed[:]), "\x00"), strings.Repeat("\xff", len(parsed)), "drawn")
	})
	line = strings.TrimRight(fmt.Sprintf(" %7.1f %s", float64(s.elapsed)/1000, line), " ") + "\n"
	s.everything.WriteString(line)
	if shown && !s.quiet {
		s.out.WriteString(line)
	}
}

func (s *stage) shows(topic, server string) bool {
	return slices.Contains(s.topics, topic) && (len(s.watched) == 0 || server == "" || slices.Contains(s.watched, server))
}

func (s *stage) Random() uint64 { return math.MaxUint64 }

func (s *stage) Resolve(host string, names bool) (string, bool) {
	if !strings.Contains(host, ".") {
		return host, true
	}
	if !names {
		return "", false
	}
	s.print(s.shows("lookup", ""), "look up %s", host)
	ip, ok := s.dns[host]
	return ip, ok
}

func (s *stage) Save(config *sentinel.Config) bool {
	s.print(s.shows("save", ""), "save")
	if !s.diskFull {
		s.disk = config.Clone()
	}
	return !s.diskFull
}

func (s *stage) Emit(event *sentinel.Event) {
	s.logged = append(s.logged, event.Kind)
	if event.Kind.Published() {
		s.print(true, "%s %s", event.Kind, event.Text())
	} else {
		s.print(true, "%s", event.Text())
	}
}

func (s *stage) RunScript(path string, args []string) { s.print(true, "run %s %q", path, args) }

func (s *stage) Exit() {
	s.print(true, "exit")
	s.sentinel = nil
}

func (s *stage) Dial(to sentinel.Addr, conn *sentinel.Conn) sentinel.Socket {
	s.print(s.shows("dial", to.Host), "dial %s", to)
	made := &socket{stage: s, server: s.server(to.Host), conn: conn}
	s.sockets = append(s.sockets, made)
	return made
}

type socket struct {
	stage      *stage
	server     *server
	conn       *sentinel.Conn
	name       string // cmd or pubsub
	queue      []sentinel.Request
	left       int // how many of the queue have left the sentinel
	subscribed bool
	closed     bool
}

func (c *socket) LocalIP() string { return "s1" }

func (c *socket) Send(request sentinel.Request) {
	if request.Kind == sentinel.Greet {
		c.name = request.Args.Name
	}
	c.queue = append(c.queue, request)
}

func (c *socket) Close() {
	c.stage.print(c.stage.shows("dial", c.server.name), "close %s %s", c.server.name, c.name)
	c.closed = true
}

func (c *socket) sever() {
	if !c.closed {
		c.closed = true
		c.conn.Broken()
	}
}

// settle lets out what the sentinel has queued and brings it the replies, until nothing is left.
func (s *stage) settle() {
	for busy := true; busy && s.sentinel != nil; {
		busy = false
		for _, c := range s.sockets {
			busy = c.exchange() || busy
		}
	}
	s.sockets = slices.DeleteFunc(s.sockets, func(c *socket) bool { return c.closed || s.sentinel == nil })
}

func (c *socket) exchange() (answered bool) {
	s := c.stage
	if c.server.state == "crashed" {
		c.sever()
	}
	if c.closed || s.sentinel == nil {
		return false
	}
	for ; c.left < len(c.queue); c.left++ {
		topic, text := describe(c.queue[c.left])
		s.print(topic == "" || s.shows(topic, c.server.name), "to %s: %s", c.server.name, text)
	}
	if len(c.queue) == 0 || c.server.state == "silent" {
		return false
	}
	request := c.queue[0]
	c.queue, c.left = c.queue[1:], c.left-1
	c.conn.Reply(s.now(), c.server.answer(c, request))
	return true
}

// describe gives the topic under which a request is shown, which is empty if it always is.
func describe(request sentinel.Request) (topic, text string) {
	args := request.Args
	if args == nil {
		args = &sentinel.Args{}
	}
	switch name := args.Renames.Name; request.Kind {
	case sentinel.Greet:
		return "greet", fmt.Sprintf("greeting %s, user %q, password %q", args.Name, args.Auth.User, args.Auth.Password)
	case sentinel.Ping:
		return "ping", name("PING")
	case sentinel.GetInfo:
		return "info", name("INFO")
	case sentinel.Publish:
		return "hello", name("PUBLISH") + " " + request.Hello.Text()
	case sentinel.Subscribe:
		return "greet", name("SUBSCRIBE")
	case sentinel.AskPeer:
		return "ask", fmt.Sprintf("is %s down? epoch %d, vote for %s", args.Ask.Master, args.Ask.Epoch, args.Ask.Candidate)
	case sentinel.ChangeRole:
		if args.Target == (sentinel.Addr{}) {
			return "", name("SLAVEOF") + " NO ONE"
		}
		return "", fmt.Sprintf("%s %s", name("SLAVEOF"), args.Target)
	case sentinel.KillScript:
		return "", name("SCRIPT") + " KILL"
	case sentinel.HandOver:
		return "", fmt.Sprintf("FAILOVER TO %s TIMEOUT %d", args.Target, args.Timeout)
	default:
		return "", "CLIENT KILL, CLIENT UNPAUSE"
	}
}
