package conf

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// password gives a password's label, so that none is kept once it has been read. A placeholder gets
// one too, which is noted as open.
func (r *reader) password(word string) string {
	if !r.isOnlyPlaceholder(word) {
		return r.labels.Password(r.literal(word))
	}
	p := r.placeholderAt(word)
	label := r.labels.Password("\x00" + p.name)
	r.openPasswords[label] = p
	return label
}

func setOrDelete(settings scenarios.Settings, name, value string) {
	if settings[name] = value; value == "" {
		delete(settings, name)
	}
}

// login is how one server logs in to some others, now or after a failover.
type login struct {
	from           *server
	to             []*server
	setting        string // the one that holds the password
	user, password string
}

func (d *deployment) logins() (all []login) {
	for _, g := range d.groups {
		for _, s := range d.watchers(g) {
			all = append(all, login{s, g.servers, "auth-pass", s.watches[g]["auth-user"], s.watches[g]["auth-pass"]})
		}
		for _, s := range g.servers {
			all = append(all, login{s, g.servers, "masterauth", s.settings["masteruser"], s.settings["masterauth"]})
		}
	}
	for _, s := range d.sentinels {
		if password := s.settings["sentinel-pass"]; password != "" {
			all = append(all, login{s, d.sentinels, "sentinel-pass", s.settings["sentinel-user"], password})
		} else {
			all = append(all, login{s, d.sentinels, "sentinel-pass or requirepass", "", s.settings["requirepass"]})
		}
	}
	for i := range all {
		if all[i].user == "" || all[i].password == "" {
			all[i].user = defaultUser
		}
	}
	return all
}

// passwordsOf lists the passwords that a server has for a user, and tells whether it needs none.
func (s *server) passwordsOf(user string) (passwords []string, needsNone bool) {
	rules := rulesOf(s.settings, user)
	if rules == nil && user == defaultUser {
		passwords = strings.Fields(s.settings["requirepass"])
		return passwords, len(passwords) == 0
	}
	for _, rule := range rules {
		if password, ok := strings.CutPrefix(rule, ">"); ok {
			passwords = append(passwords, password)
		}
	}
	return passwords, slices.Contains(rules, "nopass")
}

// fillLogins guesses only where no file speaks: a server whose users are not known takes the logins
// that it is given, and a placeholder stands for the password that works.
func (d *deployment) fillLogins() {
	for _, g := range d.groups {
		d.guessMasterPassword(g)
	}
	for _, l := range d.logins() {
		for _, to := range l.to {
			if to.like == nil || to.like.usersUnknown {
				to.admit(l)
			}
		}
	}
	for _, g := range d.groups {
		master := g.servers[0]
		for _, s := range g.servers {
			if s.like == nil {
				setOrDelete(s.settings, "masterauth", master.settings["requirepass"])
			}
		}
		for _, s := range d.watchers(g) {
			if s.monitors[g].at.file == "" {
				user, password := master.fullLogin()
				setOrDelete(s.watches[g], "auth-user", user)
				setOrDelete(s.watches[g], "auth-pass", password)
			}
		}
	}
	for d.fillOnePlaceholder() {
	}
}

// guessMasterPassword is for a master that is known only from a replica's file.
func (d *deployment) guessMasterPassword(g *group) {
	master := g.servers[0]
	if master.config != nil || master.like == nil || master.like.replicaOf.host == "" || master.like.usersUnknown || master.settings["user"] != "" {
		return
	}
	if offered := master.settings["masterauth"]; offered != "" && offered != master.settings["requirepass"] && master.settings["masteruser"] == "" {
		master.settings["requirepass"] = offered
		d.unknown("give the master's config file", "%s has no file, so its requirepass is taken to be the masterauth of %s", master.name, master.like.path)
	}
}

func (s *server) admit(l login) {
	switch {
	case l.password == "":
	case l.user == defaultUser:
		s.settings["requirepass"] = cmp.Or(s.settings["requirepass"], l.password)
	case rulesOf(s.settings, l.user) == nil:
		addUser(s.settings, redistext.Quote(l.user)+" on >"+l.password+" "+allRights)
	}
}

// fullLogin is the login that a sentinel would be given for this data node.
func (s *server) fullLogin() (user, password string) {
	var data scenarios.DataConfig
	_ = data.Set("user", s.settings["user"]) // each line has been checked
	return scenarios.FirstLogin(data.Users, s.settings["requirepass"], &redistext.Call{Command: "SLAVEOF"})
}

var passwordLabel = regexp.MustCompile(`\bpassword-[0-9]+\b`)

// fillOnePlaceholder makes the two ends of a login agree, if one of them is a placeholder.
func (d *deployment) fillOnePlaceholder() (filled bool) {
	for _, l := range d.logins() {
		for _, to := range l.to {
			asked, _ := to.passwordsOf(l.user)
			if to == l.from || l.password == "" || len(asked) == 0 || slices.Contains(asked, l.password) {
				continue
			}
			ends := append([]string{l.password}, asked...)
			i := slices.IndexFunc(ends, func(label string) bool { return d.openPasswords[label].name != "" })
			if i < 0 {
				continue
			}
			p, other := d.openPasswords[ends[i]], ends[1-min(i, 1)]
			d.unknown(p.fix(), "the password %s is not filled in, and is taken to be the right one", p.shown())
			d.replacePassword(ends[i], other)
			return true
		}
	}
	return false
}

func (d *deployment) replacePassword(old, label string) {
	delete(d.openPasswords, old)
	for _, settings := range append(settingsOf(d.servers()), d.watches(d.groups...)...) {
		for name, value := range settings {
			settings[name] = passwordLabel.ReplaceAllStringFunc(value, func(found string) string {
				if found == old {
					return label
				}
				return found
			})
		}
	}
}

// checkPasswords warns of the first data node, and the first sentinel, that refuses a password.
func (d *deployment) checkPasswords() {
	for _, l := range d.logins() {
		for _, to := range l.to {
			if problem := l.mismatch(to); problem != "" && d.once("passwords"+strconv.FormatBool(to.monitors != nil)) {
				d.warn(position{}, "passwords do not match: %s", problem)
			}
		}
	}
}

func (l *login) mismatch(to *server) string {
	asked, needsNone := to.passwordsOf(l.user)
	what := "requirepass"
	if l.user != defaultUser || rulesOf(to.settings, l.user) != nil {
		what = "password for the user " + l.user
	}
	switch {
	case to == l.from || slices.Contains(asked, l.password):
	case needsNone && l.password != "" && l.setting == "masterauth" && to.settings["user"] == "":
		// A sentinel ignores the error to a password that was not asked for. A replica does not.
		return l.from.name + " has a masterauth, and " + to.name + " has no requirepass"
	case needsNone:
	case len(asked) == 0:
		return l.from.name + " logs in as the user " + l.user + ", for which " + to.name + " has no password"
	case l.password == "":
		return l.from.name + " has no " + l.setting + ", and " + to.name + " has a " + what
	default:
		return l.from.name + "'s " + l.setting + " is not " + to.name + "'s " + what
	}
	return ""
}
