package scenarios

import (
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
