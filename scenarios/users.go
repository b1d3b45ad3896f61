package scenarios

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// checkUsers reads a server's user lines as its version does. An error names no user: in a line that
// lacks the name, a password stands there.
func checkUsers(access *sentinel.Access, version sentinel.Version, isSentinel bool) error {
	dialect := access.Dialect(version, isSentinel)
	for i, line := range access.Users {
		if _, err := redistext.ParseUser(line[1:], dialect); err != nil {
			return faultAt("", "in user %d of %d, %v", i+1, len(access.Users), err)
		}
	}
	return nil
}

// FirstLogin gives the first of a server's users who may make a call, and a password of that user.
// The default user goes first, and has no name here.
func FirstLogin(users [][]string, requirePass string, call *redistext.Call) (user, password string) {
	i := slices.IndexFunc(users, func(line []string) bool { return line[0] == "default" })
	if i < 0 {
		return "", requirePass
	}
	for n, line := range slices.Concat(users[i:i+1], users) {
		u, err := redistext.ParseUser(line[1:], redistext.Dialect{Valkey: true})
		if err != nil || !u.On || u.Denies(call) != redistext.Allowed {
			continue
		}
		if n > 0 {
			user = line[0]
		} else if u.NoPass {
			return "", ""
		}
		for _, rule := range slices.Concat(line[1:], []string{">" + requirePass, ">password-0"}) {
			if password, ok := strings.CutPrefix(rule, ">"); ok && password != "" && u.HasPassword(password) {
				return user, password
			}
		}
	}
	return "", requirePass
}

// RequirePass is that of a data node or a sentinel.
func (n *Node) RequirePass() string {
	if n.Sentinel != nil {
		return n.Sentinel.RequirePass
	}
	return n.Data.RequirePass
}

// UserLine gives the name and the rules of a server's user, or nil. No name is the default user, who is always there.
func (n *Node) UserLine(name string) []string {
	name = cmp.Or(name, "default")
	users := n.Access().Users
	if i := slices.IndexFunc(users, func(line []string) bool { return line[0] == name }); i >= 0 {
		return users[i]
	} else if name != "default" {
		return nil
	} else if n.RequirePass() == "" {
		return []string{name, "on", "nopass", "~*", "&*", "+@all"}
	}
	return []string{name, "on", ">" + n.RequirePass(), "~*", "&*", "+@all"}
}

// Logins lists each user of a server with each password that is written out. The default user goes
// first, and has no name here.
func (n *Node) Logins() (logins []sentinel.Credentials) {
	add := func(user string, rules []string) {
		for _, rule := range rules {
			if password, ok := strings.CutPrefix(rule, ">"); ok {
				logins = append(logins, sentinel.Credentials{User: user, Password: password})
			}
		}
	}
	add("", append(slices.Clone(n.UserLine("")), ">"+n.RequirePass()))
	for _, line := range n.Access().Users {
		if line[0] != "default" {
			add(line[0], line[1:])
		}
	}
	return logins
}

// Admits reports whether a server takes a login, and then allows the calls. With no password, none is sent.
func (p *Plan) Admits(server *Node, login sentinel.Credentials, calls ...redistext.Call) bool {
	if login.Password == "" {
		login.User = ""
	}
	line := server.UserLine(login.User)
	if line == nil {
		return false
	}
	user, err := redistext.ParseUser(line[1:], server.Access().Dialect(p.Version, server.Sentinel != nil))
	return err == nil && user.On && (user.NoPass || user.HasPassword(login.Password)) &&
		!slices.ContainsFunc(calls, func(call redistext.Call) bool { return user.Denies(&call) != redistext.Allowed })
}

// The calls without which a client cannot work.
var (
	ClientWrite  = redistext.Call{Command: "SET", Key: "0"}
	ClientLookup = redistext.Call{Command: "SENTINEL", First: "GET-MASTER-ADDR-BY-NAME"}
)
