package conf

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// A password becomes a label as soon as it is read. Equal passwords get equal labels, also where an
// ACL rule gives only the hash.

// openPassword stands for one that a placeholder leaves open.
const openPassword = "open"

func (r *reader) label(kind, secret string) string {
	key := kind + secret
	if r.labels[key] == "" {
		r.labels[key] = kind + "-" + strconv.Itoa(len(r.labels)+1)
	}
	return r.labels[key]
}

func (r *reader) password(word string) string {
	if r.isOnlyPlaceholder(word) {
		return openPassword
	}
	hash := sha256.Sum256([]byte(r.literal(word)))
	return r.label("password", hex.EncodeToString(hash[:]))
}

func (r *reader) setPassword(settings scenarios.Settings, at position, name, word string) {
	delete(settings, name)
	if word != "" {
		settings[name] = r.password(word)
	}
	if settings[name] == openPassword {
		r.assume("the %s that %v leaves open is the right one", name, at)
	}
}

// rename hides a command's new name, which serves as a password.
func (r *reader) rename(settings scenarios.Settings, at position, args []string) {
	if !r.filled(at, args[0]) {
		return
	}
	command, renamed := strings.ToUpper(args[0]), strings.ToUpper(r.literal(args[1]))
	if renamed != "" && renamed != command {
		renamed = r.label("renamed", renamed)
	}
	settings["rename-command"] = strings.TrimSpace(settings["rename-command"] + " " + redistext.Join(command, renamed))
}

// user is an ACL user, as far as logging in goes.
type user struct {
	passwords []string
	open      bool // nopass
}

const defaultUser = "default"

func (r *reader) credential(c *config, at position, name string, args []string) {
	switch name {
	case "masteruser":
		c.peerUser = r.literal(args[0])
	case "aclfile":
		c.hasACLFile = args[0] != ""
		r.leaveOut(at, name, "ACL rules are not modelled")
	case "user":
		r.user(c, at, r.literal(args[0]), args[1:])
	case "masterauth":
		if !c.isSentinel {
			r.setPassword(c.settings, at, name, args[0])
		}
	default:
		r.setPassword(c.settings, at, name, args[0])
	}
}

func (r *reader) user(c *config, at position, name string, rules []string) {
	u := &user{open: slices.Contains(rules, "nopass")}
	limited := !slices.Contains(rules, "+@all") && !slices.Contains(rules, "allcommands")
	for _, rule := range rules {
		if secret, ok := strings.CutPrefix(rule, ">"); ok {
			u.passwords = append(u.passwords, r.password(secret))
		} else if hash, ok := strings.CutPrefix(rule, "#"); ok {
			u.passwords = append(u.passwords, r.label("password", strings.ToLower(hash)))
		}
		limited = limited || strings.HasPrefix(rule, "-")
	}
	if limited {
		r.leaveOut(at, "user", "what an ACL user may do is not modelled")
	}
	c.users[name] = u
}

// applyDefaultUser lets the default user's rule decide on the password, as it does in Redis.
func (c *config) applyDefaultUser() {
	switch u := c.users[defaultUser]; {
	case u == nil:
	case u.open && c.isSentinel: // it asks for none, but still offers its requirepass to peers
		if offered := cmp.Or(c.settings["sentinel-pass"], c.settings["requirepass"]); offered != "" {
			c.settings["sentinel-pass"] = offered
		}
		delete(c.settings, "requirepass")
	case u.open:
		delete(c.settings, "requirepass")
	case c.settings["requirepass"] == "" && len(u.passwords) > 0:
		c.settings["requirepass"] = u.passwords[0]
	}
}

// admits reports whether a login may work on the server, as far as its file tells.
func (c *config) admits(name, password string) bool {
	if c == nil || c.hasACLFile || password == openPassword {
		return true
	}
	u := c.users[name]
	return u != nil && (u.open || slices.Contains(u.passwords, password) || slices.Contains(u.passwords, openPassword))
}

// logIn turns a login into the password that the model knows: that of the default user if the server
// admits it, and otherwise the one given, which will then be refused.
func logIn(settings scenarios.Settings, name, userName string, server *server) {
	isDefault := userName == "" || userName == defaultUser
	given := settings[name]
	if given == openPassword || (!isDefault || server.config != nil && given != "") && server.config.admits(cmp.Or(userName, defaultUser), given) {
		setOrDelete(settings, name, server.settings["requirepass"])
	}
}

func setOrDelete(settings scenarios.Settings, name, value string) {
	if settings[name] = value; value == "" {
		delete(settings, name)
	}
}

// firstPassword is the first that the settings give, under the names in turn.
func firstPassword(all []scenarios.Settings, names ...string) string {
	found := ""
	for _, name := range names {
		for _, settings := range all {
			if settings[name] == openPassword {
				found = "password-0"
			} else if settings[name] != "" {
				return settings[name]
			}
		}
	}
	return found
}

// fillPasswords gives the passwords that the files leave open the values that work, so that only
// a mismatch between what the files do say shows.
func (d *deployment) fillPasswords(g *group) {
	var stated []scenarios.Settings
	for _, s := range g.servers {
		if s.config != nil {
			stated = append(stated, s.config.settings)
		}
	}
	stated = append(stated, d.watches(g)...)
	usual, master := firstPassword(stated, "masterauth", "requirepass", "auth-pass"), g.servers[0]
	for _, s := range g.servers {
		if s.config == nil || s.settings["requirepass"] == openPassword {
			setOrDelete(s.settings, "requirepass", usual)
		}
	}
	for _, s := range g.servers {
		if s.config == nil {
			setOrDelete(s.settings, "masterauth", master.settings["requirepass"])
		} else {
			logIn(s.settings, "masterauth", s.config.peerUser, master)
		}
	}
	for _, s := range d.watchers(g) {
		if m := s.monitors[g]; m.at.file == "" {
			setOrDelete(s.watches[g], "auth-pass", master.settings["requirepass"])
		} else {
			logIn(s.watches[g], "auth-pass", m.user, master)
		}
	}
}

func (d *deployment) fillPeerPasswords() {
	usual := firstPassword(settingsOf(d.sentinels), "requirepass", "sentinel-pass")
	for _, s := range d.sentinels {
		if s.settings["requirepass"] == openPassword {
			s.settings["requirepass"] = usual
		}
	}
	for i, s := range d.sentinels {
		logIn(s.settings, "sentinel-pass", s.like.peerUser, d.sentinels[(i+1)%len(d.sentinels)])
	}
}

// checkPasswords warns of the first server that cannot log in to another, now or after a failover.
func (d *deployment) checkPasswords() {
	check := func(from *server, setting, offered string, targets []*server) {
		for _, to := range targets {
			// A sentinel ignores the error to a password that was not asked for. A replica does not.
			switch asked := to.settings["requirepass"]; {
			case from == to || offered == asked || asked == "" && setting != "masterauth" || !d.once("passwords"+strconv.FormatBool(to.like != nil)):
			case offered == "":
				d.warn(position{}, "passwords do not match: %s has no %s, and %s has a requirepass", from.name, setting, to.name)
			case asked == "":
				d.warn(position{}, "passwords do not match: %s has a %s, and %s has no requirepass", from.name, setting, to.name)
			default:
				d.warn(position{}, "passwords do not match: %s's %s is not %s's requirepass", from.name, setting, to.name)
			}
		}
	}
	for _, g := range d.groups {
		for _, s := range d.watchers(g) {
			check(s, "auth-pass", s.watches[g]["auth-pass"], g.servers)
		}
		for _, s := range g.servers {
			check(s, "masterauth", s.settings["masterauth"], g.servers)
		}
	}
	for _, s := range d.sentinels {
		check(s, "sentinel-pass or requirepass", cmp.Or(s.settings["sentinel-pass"], s.settings["requirepass"]), d.sentinels)
	}
}
