package sentinel

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
)

// Access is who can reach a server, be it a sentinel or a data node, and who may do what there. Its
// slices are replaced, never changed, so copies of a config may share them.
type Access struct {
	ProtectedMode     bool
	Bind              []string      // as in a config file, or OwnAddress or OtherAddress; none: every address
	Port, TLSPort     int           // 0: it does not listen
	TLSReplication    bool          // it speaks TLS on the connections that it makes
	Users             [][]string    // for each user line, the name and then the rules
	PubsubAllChannels bool          // acl-pubsub-default
	IdleTimeout       time.Duration // timeout; 0 is never
}

// Words of Bind that a config file would have an IP address for.
const (
	OwnAddress   = "self"  // the one by which the other nodes know the server
	OtherAddress = "other" // one of its host to which no other node has a route
)

// The ports that servers listen on unless told otherwise.
const (
	DefaultDataPort = 6379
	DefaultPort     = 26379
)

// DefaultAccess is Redis's default, but with protected mode off, as it is on a sentinel.
func DefaultAccess(version Version, port int) Access {
	return Access{Port: port, PubsubAllChannels: version == Redis62}
}

// PortFor is the port that suits a caller who speaks TLS or does not, or else the only one there is.
func (a *Access) PortFor(tls bool) int {
	return pick(a.Port == 0 || tls && a.TLSPort > 0, a.TLSPort, a.Port)
}

// AccessDirectives are those of Directives that data nodes have too. They reach only a config's Access.
var AccessDirectives = []Directive{
	{"port", OfRedis, "The port for plain text. 0 is none.", number("PORT", 0, maxPort, func(s Section) *int { return &s.Port })},
	{"tls-port", OfRedis, "The port for TLS. 0 is none.", number("PORT", 0, maxPort, func(s Section) *int { return &s.TLSPort })},
	{"tls-replication", OfRedis, "Whether it speaks TLS to the servers that it connects to.", yesNo(func(s Section) *bool { return &s.TLSReplication })},
	{"bind", OfRedis, "Where it listens: *, a loopback address, self or other. Any other address stands for self.", Syntax{Usage: "ADDRESS...", Set: setBind, Lines: bindLines}},
	{"protected-mode", OfRedis, "Whether it refuses other hosts while the default user has no password.", yesNo(func(s Section) *bool { return &s.ProtectedMode })},
	{"timeout", OfRedis, "Idle seconds after which it closes a client's connection. 0 is never.", seconds(func(s Section) *time.Duration { return &s.IdleTimeout })},
	{"acl-pubsub-default", OfRedis, "The channels that a new user may use.", either("resetchannels", "allchannels", func(s Section) *bool { return &s.PubsubAllChannels })},
	{"user", OfRedis | Secret, "ACL users: for each, its name and its rules.", Syntax{Usage: "NAME RULE...", Set: setUser, Lines: func(s Section) [][]string { return s.Users }}},
}

func setBind(s Section, words []string) error {
	const most = 16
	if len(words) > most {
		return errors.New("takes 16 addresses at most")
	}
	s.Bind = words
	return nil
}

func bindLines(s Section) [][]string { return pick(len(s.Bind) > 0, [][]string{s.Bind}, nil) }

// setUser replaces an earlier user of the same name.
func setUser(s Section, words []string) error {
	if len(words) == 0 || strings.IndexAny(words[0], "><#!") == 0 {
		return errors.New("must be a user's name, and then its rules")
	}
	others := slices.DeleteFunc(slices.Clone(s.Users), func(user []string) bool { return user[0] == words[0] })
	s.Users = append(others, words)
	return nil
}

func seconds(at func(Section) *time.Duration) Syntax {
	s := single("SECONDS", func(word string) (time.Duration, error) {
		n, err := redistext.Number(word, "seconds", 0, maxNumber)
		return time.Duration(n) * time.Second, err
	}, func(d time.Duration) string { return decimal(d / time.Second) }, at)
	s.Max = maxNumber
	return s
}

// either is one of two words, and gives true for the second.
func either(no, yes string, at func(Section) *bool) Syntax {
	parse := func(word string) (bool, error) {
		on := strings.EqualFold(word, yes)
		return on, pick(on || strings.EqualFold(word, no), nil, errors.New("must be "+no+" or "+yes))
	}
	return single(no+"|"+yes, parse, func(on bool) string { return pick(on, yes, no) }, at)
}
