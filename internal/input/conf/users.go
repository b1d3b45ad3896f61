package conf

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

const defaultUser = "default"

// allRights are the rules of a user who may do anything.
const allRights = "~* &* +@all"

var (
	valkeyRule = regexp.MustCompile(`(?i)^\(?(alldbs|resetdbs|db=)`)
	someKeys   = regexp.MustCompile(`(?i)^(%R?WR?)?~([^*]|\*.)`) // a rule that lets a user write some keys, but not all
)

// user reads a user line. Its passwords and hashes become labels.
func (r *reader) user(c *config, at position, words []string) {
	given, labelled := make([]string, len(words)), make([]string, len(words))
	for i, word := range words {
		given[i] = r.literal(word)
		switch kind := word[:min(1, len(word))]; {
		case i == 0 || kind == "~" || kind == "%":
			labelled[i] = given[i]
		case kind == ">" || kind == "<":
			labelled[i] = kind + r.password(word[1:])
		case kind == "#" && r.isOnlyPlaceholder(word[1:]):
			given[i], labelled[i] = ">any", ">"+r.password(word[1:])
		case kind == "#" && len(word) > 1 && strings.Trim(word[1:], word[1:2]) == "" && c.settings["requirepass"] != "" && given[0] == defaultUser:
			given[i], labelled[i] = ">any", ">"+c.settings["requirepass"]
			r.unknown("give the file as it is; no hash is ever shown", "the hash at %v has been masked, and is taken to be that of requirepass", at)
		case kind == "#":
			labelled[i] = ">" + r.labels.Hash(word[1:])
		case kind == "!":
			labelled[i] = "<" + r.labels.Hash(word[1:])
		case !r.filled(at, word):
			return
		default:
			labelled[i] = word
		}
	}
	if slices.ContainsFunc(given[1:], someKeys.MatchString) {
		labelled = append(labelled, "allkeys")
		r.assume("clients write only keys that their user may write")
	}
	c.isValkey = c.isValkey || slices.ContainsFunc(given, valkeyRule.MatchString)
	_, err := redistext.ParseUser(given[1:], redistext.Dialect{Valkey: true, Sentinel: c.isSentinel})
	if err = cmp.Or(new(scenarios.DataConfig).Set("user", redistext.Quote(given[0])), err); err != nil {
		r.refuse(at, "%v", err)
	} else if rulesOf(c.settings, given[0]) != nil {
		r.refuse(at, "this user has a line already; Redis 7 and later take one line for each user")
	}
	addUser(c.settings, redistext.Join(labelled...))
}

func addUser(settings scenarios.Settings, line string) {
	settings["user"] = strings.TrimSpace(settings["user"] + "\n" + line)
}

// rulesOf gives the words of a user's line, or nil if it has none.
func rulesOf(settings scenarios.Settings, user string) []string {
	for line := range strings.Lines(settings["user"]) {
		if words, _ := redistext.Split(line); len(words) > 0 && words[0] == user {
			return words
		}
	}
	return nil
}

// readACLFile adds the users of a server's aclfile, if that file can be found.
func (r *reader) readACLFile(c *config, dir string) {
	at, path := c.lines["aclfile"].position, c.value("aclfile")
	if path == "" {
		return
	}
	if c.settings["user"] != "" {
		r.fail(at, "Redis would refuse to start: a config cannot have both an aclfile and user lines")
		return
	}
	path = r.literal(path)
	users := &source{isACL: true, known: c.known}
	if c.usersUnknown = !r.loadACLFile(users, path, dir, c.path); c.usersUnknown {
		r.unknown("copy "+filepath.Base(path)+" next to the config file, or name it too",
			"the aclfile %s was not given, so every login is taken to work, with all rights", path)
		return
	}
	for _, l := range users.lines {
		if l.words[0] != "user" || len(l.words) < 2 {
			r.refuse(l.position, `each line of an aclfile is "user", a name and its rules`)
		} else {
			r.user(c, l.position, l.words[1:])
		}
	}
	if rulesOf(c.settings, defaultUser) == nil && c.settings["requirepass"] != "" {
		addUser(c.settings, "default on nopass "+allRights)
		r.warn(at, "with an aclfile, Redis ignores requirepass. This one has no default user, so the server asks for no password")
	}
}

// loadACLFile reports whether the file was found.
func (r *reader) loadACLFile(into *source, path, dir, top string) bool {
	if into.known != nil {
		return r.loadKnown(into, []string{path})
	}
	candidates := r.includeCandidates(path, dir, top)
	if namesakes := slices.DeleteFunc(slices.Clone(r.aclFiles), func(given string) bool { return filepath.Base(given) != filepath.Base(path) }); len(namesakes) == 1 {
		candidates = append(candidates, namesakes[0])
	}
	// A file that was given goes before one that this machine happens to have at the server's path.
	i := slices.IndexFunc(candidates, func(candidate string) bool { return r.isAmong(candidate, r.aclFiles) })
	if i < 0 {
		i = slices.IndexFunc(candidates, r.Disk.IsFile)
	}
	if i >= 0 {
		r.load(into, []string{candidates[i]})
		r.usedACLFiles = append(r.usedACLFiles, candidates[i])
	}
	return i >= 0
}

// dropRepeatedDefaultUser leaves out the line that a rewrite adds, where it only repeats requirepass.
func (c *config) dropRepeatedDefaultUser() {
	login := "nopass"
	if password := c.settings["requirepass"]; password != "" {
		login = ">" + password
	}
	rules := rulesOf(c.settings, defaultUser)
	line := redistext.Join(rules...)
	rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == "sanitize-payload" || rule == "alldbs" })
	if strings.Join(rules, " ") == "default on "+login+" "+allRights {
		others := slices.DeleteFunc(strings.Split(c.settings["user"], "\n"), func(other string) bool { return other == line })
		setOrDelete(c.settings, "user", strings.Join(others, "\n"))
	}
}
