package redistext

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Dialect is what the meaning of ACL rules depends on.
type Dialect struct {
	Before7     bool // Redis 6.2: no selectors, no read and write patterns, and no rights for subcommands
	Valkey      bool // rules may name databases
	Sentinel    bool // the server has only a sentinel's commands
	AllChannels bool // acl-pubsub-default
}

// User is an ACL user.
type User struct {
	On     bool
	NoPass bool // any password will do

	dialect   Dialect
	hashes    []string
	selectors []selector // the first is the user's own rules
}

// LacksPassword reports whether no password at all will do.
func (u *User) LacksPassword() bool { return !u.NoPass && len(u.hashes) == 0 }

// selector is one set of rights. A command needs one selector that allows all of it.
type selector struct {
	commands     []commandRule // the last that matches decides
	writableKeys []string
	readableKeys []string
	channels     []string
	allKeys      bool
	allChannels  bool
	otherDBs     bool // it may not use database 0
}

type commandRule struct {
	allows         bool
	category       string
	command, first string
}

// ParseUser reads the rules of a user line, after the name. Its errors never repeat a password.
func ParseUser(rules []string, dialect Dialect) (*User, error) {
	u := &User{dialect: dialect}
	u.reset()
	for i := 0; i < len(rules); i++ {
		rule, position := rules[i], i+1
		for !dialect.Before7 && strings.HasPrefix(rule, "(") && !strings.HasSuffix(rule, ")") && i+1 < len(rules) {
			i++
			rule += " " + rules[i]
		}
		if err := u.apply(rule); err != nil {
			return nil, fmt.Errorf("rule %d %w", position, err)
		}
	}
	return u, nil
}

func (u *User) reset() {
	*u = User{dialect: u.dialect, selectors: []selector{{allChannels: u.dialect.AllChannels}}}
}

var errRule = errors.New("is no ACL rule of this version; a password starts with >, and needs quotes if it has spaces")

func (u *User) apply(rule string) error {
	switch word := strings.ToLower(rule); {
	case word == "" || word == "sanitize-payload" || word == "skip-sanitize-payload":
	case word == "on" || word == "off":
		u.On = word == "on"
	case word == "nopass" || word == "resetpass":
		u.NoPass, u.hashes = word == "nopass", nil
	case word == "reset":
		u.reset()
	case strings.ContainsAny(rule[:1], "><#!"):
		return u.applyPassword(rule[0], rule[1:])
	case word == "clearselectors" && !u.dialect.Before7:
		u.selectors = u.selectors[:1]
	case rule[0] == '(' && strings.HasSuffix(rule, ")") && !u.dialect.Before7:
		added := selector{allChannels: u.dialect.AllChannels}
		for inner := range strings.FieldsSeq(rule[1 : len(rule)-1]) {
			if err := added.apply(inner, u.dialect); err != nil {
				return err
			}
		}
		u.selectors = append(u.selectors, added)
	default:
		return u.selectors[0].apply(rule, u.dialect)
	}
	return nil
}

// HashPassword gives what follows # in a rule.
func HashPassword(password string) string {
	sum := sha256.Sum256([]byte(password))
	return hex.EncodeToString(sum[:])
}

func (u *User) applyPassword(sign byte, hash string) error {
	if sign == '>' || sign == '<' {
		hash = HashPassword(hash)
	} else if len(hash) != 2*sha256.Size || strings.Trim(hash, "0123456789abcdef") != "" {
		return errors.New("is no hash, which has 64 hex digits in lower case")
	}
	switch i := slices.Index(u.hashes, hash); {
	case sign == '>' || sign == '#':
		if u.NoPass = false; i < 0 {
			u.hashes = append(u.hashes, hash)
		}
	case i < 0:
		return errors.New("removes a password that the user does not have")
	default:
		u.hashes = slices.Delete(u.hashes, i, i+1)
	}
	return nil
}

func (s *selector) apply(rule string, dialect Dialect) error {
	switch word := strings.ToLower(rule); {
	case word == "allkeys" || word == "~*" || word == "resetkeys":
		s.allKeys, s.writableKeys, s.readableKeys = word != "resetkeys", nil, nil
	case word == "allchannels" || word == "&*" || word == "resetchannels":
		s.allChannels, s.channels = word != "resetchannels", nil
	case word == "allcommands" || word == "nocommands":
		s.commands = []commandRule{{allows: word == "allcommands", category: "all"}}
	case dialect.Valkey && (word == "alldbs" || word == "resetdbs" || strings.HasPrefix(word, "db=")):
		s.otherDBs = word != "alldbs" && !slices.Contains(strings.Split(word[len("db="):], ","), "0")
	case rule[0] == '~' || rule[0] == '%' && !dialect.Before7:
		return s.addKeys(rule)
	case rule[0] == '&' && s.allChannels:
		return errors.New("adds a channel to a user who has them all; put resetchannels before it")
	case rule[0] == '&' && !strings.ContainsAny(rule, spacesInPatterns):
		s.channels = append(s.channels, rule[1:])
	case rule[0] == '+' || rule[0] == '-':
		return s.addCommands(rule[0] == '+', word[1:], dialect)
	default:
		return errRule
	}
	return nil
}

const spacesInPatterns = " \t\n\v\f\r\x00"

func (s *selector) addKeys(rule string) error {
	rights, pattern, _ := strings.Cut(rule, "~")
	rights = strings.ToUpper(rights)
	switch {
	case s.allKeys:
		return errors.New("adds keys to a user who has them all; put resetkeys before it")
	case rights == "%" || strings.Trim(strings.TrimPrefix(rights, "%"), "RW") != "" || strings.ContainsAny(pattern, spacesInPatterns):
		return errRule
	}
	if rights == "" || strings.Contains(rights, "W") {
		s.writableKeys = append(s.writableKeys, pattern)
	}
	if rights == "" || strings.Contains(rights, "R") {
		s.readableKeys = append(s.readableKeys, pattern)
	}
	return nil
}

func (s *selector) addCommands(allows bool, name string, dialect Dialect) error {
	rule := commandRule{allows: allows}
	if category, ok := strings.CutPrefix(name, "@"); ok {
		if !slices.Contains(categoryNames, category) {
			return errors.New("names a category that the server does not have")
		}
		rule.category = category
	} else {
		var divided bool
		rule.command, rule.first, divided = strings.Cut(name, "|")
		hasRights := !dialect.Before7 && slices.Contains(containers, rule.command)
		switch {
		case !dialect.Has(rule.command):
			return errors.New("names a command that the server does not have")
		case divided && (rule.first == "" || !dialect.Before7 && strings.Contains(rule.first, "|")):
			return errRule
		case divided && !allows && !hasRights:
			return errors.New("takes away a subcommand that has no rights of its own in this version")
		}
	}
	s.commands = append(s.commands, rule)
	return nil
}

// HasPassword reports whether AUTH takes a password, provided that the user is on.
func (u *User) HasPassword(password string) bool {
	return u.NoPass || slices.Contains(u.hashes, HashPassword(password))
}

// Denial is why a user may not make a call.
type Denial uint8

// The denials, in the order in which Redis tests.
const (
	Allowed Denial = iota
	CommandDenied
	KeyDenied // or its database
	ChannelDenied
)

// Denies says why the user may not make a call, if it may not.
func (u *User) Denies(call *Call) Denial {
	furthest := CommandDenied
	for i := range u.selectors {
		denial := u.selectors[i].denies(call, u.dialect)
		if denial == Allowed {
			return Allowed
		}
		furthest = max(furthest, denial)
	}
	return furthest
}

func (s *selector) denies(call *Call, dialect Dialect) Denial {
	matches := func(patterns []string, text string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, text) })
	}
	switch {
	case !s.allowsCommand(call, dialect):
		return CommandDenied
	case call.Key != "" && (s.otherDBs || !s.allKeys && !matches(s.writableKeys, call.Key)),
		call.ReadKey != "" && (s.otherDBs || !s.allKeys && !matches(s.readableKeys, call.ReadKey)):
		return KeyDenied
	case dialect.Before7 && dialect.Sentinel && call.Command == "PUBLISH": // its own, whose channel nobody checks
	case call.Channel != "" && !s.allChannels && !matches(s.channels, call.Channel):
		return ChannelDenied
	}
	return Allowed
}

func (s *selector) allowsCommand(call *Call, dialect Dialect) bool {
	categories := call.categories(dialect)
	for _, rule := range slices.Backward(s.commands) {
		named := strings.EqualFold(rule.command, call.Command) && (rule.first == "" || strings.EqualFold(rule.first, call.First))
		if named || rule.category == "all" || slices.Contains(categories, rule.category) {
			return rule.allows
		}
	}
	return false
}
