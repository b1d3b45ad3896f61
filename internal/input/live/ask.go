package live

import (
	"context"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/redistext"
)

// The commands that are sent, besides AUTH. None of them changes anything.
const (
	sentinelCommands = "INFO, ACL LIST, and SENTINEL MYID, MASTERS, REPLICAS, SENTINELS and CONFIG GET"
	dataCommands     = "INFO, ACL LIST, CONFIG GET, COMMAND INFO and CLIENT LIST"
)

// sampleTime is how long a master's writes are counted.
const sampleTime = 2 * time.Second

// neededCommands are those that sentinels and replicas send to a data node.
var neededCommands = strings.Fields("config slaveof client multi exec publish subscribe ping psync replconf")

// fields are the names and values of a reply.
type fields map[string]string

func (f fields) addr() string         { return net.JoinHostPort(f["ip"], f["port"]) }
func (f fields) has(flag string) bool { return slices.Contains(strings.Split(f["flags"], ","), flag) }

func (f fields) number(name string) int64 {
	n, _ := strconv.ParseInt(f[name], 10, 64)
	return n
}

// server is a process, and what it has answered.
type server struct {
	listed     fields // as the first sentinel names it
	isSentinel bool
	group      *watch // of a data node
	skipped    string // why it is not dialled
	err        error

	ip     string
	info   fields
	config fields   // nil if it was refused
	users  []string // likewise

	id      string // of a sentinel
	watches []*watch

	missing []string // commands, of a data node
	later   fields   // a master's INFO after the sampleTime
	callers []string // its subscribers, as CLIENT LIST gives them
}

// watch is what a sentinel knows of one group.
type watch struct {
	master          fields
	replicas, peers []fields
}

func (s *server) answered() bool { return s.info != nil && s.err == nil }

func (r *reader) ask(ctx context.Context, s *server) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	as := &r.dataLogin
	if s.isSentinel {
		as = &r.sentinelLogin
	}
	c, info := r.connect(ctx, s.listed.addr(), as)
	s.ip, s.info = c.ip, redistext.InfoFields(info)
	isSentinel := s.info["redis_mode"] == "sentinel" || s.info["server_mode"] == "sentinel"
	switch id := s.listed["runid"]; {
	case c.err != nil:
	case s.isSentinel && !isSentinel:
		c.err = errors.New("it is no sentinel; those usually listen on port 26379")
	case s.isSentinel:
		r.askSentinel(c, s)
	case isSentinel || id != "" && id != s.info["run_id"]:
		c.err = errors.New("another server answers there than the sentinel sees, or it has just restarted")
	default:
		askData(ctx, c, s)
	}
	s.err = c.err
}

// list sends a command that a sentinel must answer with a list of instances.
func (c *connection) list(args ...any) (instances []fields) {
	items, err := redis.Values(c.do("SENTINEL", args...))
	for i := 0; i < len(items) && err == nil; i++ {
		var instance map[string]string
		instance, err = redis.StringMap(items[i], nil)
		instances = append(instances, instance)
	}
	if err != nil && c.err == nil {
		c.err = errors.New("it refuses SENTINEL " + args[0].(string) + " (" + code(err) + ")")
	}
	return instances
}

func (r *reader) askSentinel(c *connection, s *server) {
	for _, master := range c.list("MASTERS") {
		if name := master["name"]; c.err == nil && r.wants(name) {
			s.watches = append(s.watches, &watch{master, c.list("REPLICAS", name), c.list("SENTINELS", name)})
		}
	}
	if s.id, _ = redis.String(c.do("SENTINEL", "MYID")); s.id != "" && s.listed["runid"] != "" && s.id != s.listed["runid"] {
		c.err = errors.New("another sentinel answers there than the one that is listed")
	}
	s.config, _ = redis.StringMap(c.do("SENTINEL", "CONFIG", "GET", "*"))
	s.users, _ = redis.Strings(c.do("ACL", "LIST"))
}

func askData(ctx context.Context, c *connection, s *server) {
	began := time.Now()
	s.config, _ = redis.StringMap(c.do("CONFIG", "GET", "*"))
	s.users, _ = redis.Strings(c.do("ACL", "LIST"))
	known, _ := redis.Values(c.do("COMMAND", redis.Args{"INFO"}.AddFlat(neededCommands)...))
	for i, entry := range known[:min(len(known), len(neededCommands))] {
		if entry == nil {
			s.missing = append(s.missing, strings.ToUpper(neededCommands[i]))
		}
	}
	if s.listed.addr() != s.group.master.addr() {
		return
	}
	if len(s.users) > 1 { // a sentinel does not tell as whom it logs in
		callers, _ := redis.String(c.do("CLIENT", "LIST", "TYPE", "pubsub"))
		s.callers = strings.Split(callers, "\n")
	}
	select {
	case <-ctx.Done():
	case <-time.After(sampleTime - time.Since(began)):
	}
	later, _ := redis.String(c.do("INFO"))
	s.later = redistext.InfoFields(later)
}
