package scenarios

import (
	"errors"
	"slices"
	"time"

	"github.com/sentsim/sentsim/sentinel"
)

// DefaultSaveTime is what a config rewrite costs a real sentinel on a memory file system.
const DefaultSaveTime = 100 * time.Microsecond

// sentinelFile is a sentinel's config with one group, which is what a list of directives describes.
type sentinelFile struct {
	SentinelConfig
	group sentinel.GroupOptions
}

func defaultSentinel(version sentinel.Version) sentinelFile {
	file := sentinelFile{SentinelConfig{Options: sentinel.DefaultOptions(), SaveTime: DefaultSaveTime}, sentinel.DefaultGroupOptions(0)}
	file.Version = version
	return file
}

var sentinelDirectives = table[sentinelFile]{
	noun: "sentinel directive", others: &otherSentinelDirectives, settings: slices.Concat(groupDirectives, processDirectives),
}

func millis(low int64) syntax[sentinel.Millis] { return milliseconds(sentinel.Millis(1), low, maxInt) }

// groupDirectives are those that a sentinel keeps for each group.
var groupDirectives = []setting[sentinelFile]{
	define("quorum", "How many sentinels must hold the master down. A majority by default.", func(f *sentinelFile) *int { return &f.group.Quorum }, integer(1, maxInt)),
	define("down-after-milliseconds", "How long a node may give no valid reply.", func(f *sentinelFile) *sentinel.Millis { return &f.group.DownAfter }, millis(1)),
	define("failover-timeout", "Milliseconds for each stage of a failover. A retry waits twice as long.", func(f *sentinelFile) *sentinel.Millis { return &f.group.FailoverTimeout }, millis(1)),
	define("master-reboot-down-after-period", "Milliseconds that a restarted master may take to answer PONG. 0 is off.", func(f *sentinelFile) *sentinel.Millis { return &f.group.RebootDownAfter }, millis(0)).newIn7(),
	define("parallel-syncs", "How many replicas are moved to the new master at a time.", func(f *sentinelFile) *int { return &f.group.ParallelSyncs }, integer(0, maxInt)),
	define("auth-pass", "The password for the group's data nodes.", func(f *sentinelFile) *string { return &f.group.Auth.Password }, word),
	define("auth-user", "The user for the group's data nodes. Only default is modelled.", func(f *sentinelFile) *string { return &f.group.Auth.User }, defaultUser),
	define("notification-script", "Its calls are recorded, never run.", func(f *sentinelFile) *string { return &f.group.NotificationScript }, word),
	define("client-reconfig-script", "Its calls are recorded, never run.", func(f *sentinelFile) *string { return &f.group.ReconfigScript }, word),
	renaming("Pairs of a command and the name to send for it.", func(f *sentinelFile) *sentinel.Renames { return &f.group.Renames }),
}

// processDirectives belong to the sentinel as a whole.
var processDirectives = []setting[sentinelFile]{
	define("announce-ip", "A node's name, for its address, or any other text, which leads nowhere.", func(f *sentinelFile) *string { return &f.AnnounceIP }, address),
	define("announce-port", "The port that its hellos give. Sentinels listen on 26379.", func(f *sentinelFile) *int { return &f.AnnouncePort }, integer(0, maxPort)),
	define("announce-hostnames", "Whether it hands out names, not IP addresses.", func(f *sentinelFile) *bool { return &f.AnnounceHostnames }, yesNo),
	define("resolve-hostnames", "Whether it takes host names.", func(f *sentinelFile) *bool { return &f.ResolveHostnames }, yesNo),
	define("deny-scripts-reconfig", "Whether SENTINEL SET refuses to change the scripts.", func(f *sentinelFile) *bool { return &f.DenyScriptsReconfig }, yesNo),
	define("requirepass", "The password that it asks for.", func(f *sentinelFile) *string { return &f.RequirePass }, word),
	define("sentinel-pass", "The password for other sentinels. Its own requirepass by default.", func(f *sentinelFile) *string { return &f.PeerAuth.Password }, word),
	define("sentinel-user", "The user for other sentinels. Only default is modelled.", func(f *sentinelFile) *string { return &f.PeerAuth.User }, defaultUser),
	define("myid", "Any word. Sentinels with the same one share an id.", func(f *sentinelFile) *string { return &f.MyID }, word),
	define("stale-sentinels", "How many peers that are gone its config file still lists.", func(f *sentinelFile) *int { return &f.StaleSentinels }, integer(0, MaxSentinels)).notInRedis(),
	define("save-time", "How long a rewrite of its config file blocks it.", func(f *sentinelFile) *time.Duration { return &f.SaveTime }, span(0, MaxDelay)).notInRedis(),
}

var defaultUser = syntax[string]{func(text string) (string, error) {
	user := oneWord(text)
	if user != "" && user != "default" {
		return "", errors.New(noUsers)
	}
	return user, nil
}, &schema{Enum: []string{"default", ""}}}

// IsGroupDirective reports whether a sentinel keeps the directive for each group.
func IsGroupDirective(name string) bool {
	name = spellSetting(name)
	return slices.ContainsFunc(groupDirectives, func(s setting[sentinelFile]) bool { return s.name == name })
}

// EditSentinel applies one directive to a sentinel's config file; one of a group goes to every group.
func EditSentinel(config *sentinel.Config, name, value string) error {
	name = spellSetting(name)
	if s := sentinelDirectives.find(name); name == "myid" || s != nil && s.own {
		return faultAt(name, "cannot be edited at a restart; for another id, give the step myid: new")
	}
	file := sentinelFile{SentinelConfig: SentinelConfig{Options: config.Options}}
	if _, err := sentinelDirectives.set(&file, config.Version, name, value); err != nil {
		return within(name, err)
	}
	config.Options = file.Options
	for i := range config.Groups {
		file.group = config.Groups[i].GroupOptions
		if _, err := sentinelDirectives.set(&file, config.Version, name, value); err != nil {
			return within(name, err)
		}
		config.Groups[i].GroupOptions = file.group
	}
	return nil
}
