package scenarios

import (
	"errors"
	"strings"
	"time"

	"github.com/sentsim/sentsim/redistext"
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

var sentinelDirectives = table[sentinelFile]{noun: "sentinel directive", others: &otherSentinelDirectives, settings: append(sentinelSettings(),
	define("myid", "Any word. Sentinels with the same one share an id.", func(f *sentinelFile) *string { return &f.MyID }, word),
	define("stale-sentinels", "How many peers that are gone its config file still lists.", func(f *sentinelFile) *int { return &f.StaleSentinels }, integer(0, MaxSentinels)).marked(notInRedis),
	define("save-time", "How long a rewrite of its config file blocks it.", func(f *sentinelFile) *time.Duration { return &f.SaveTime }, span(0, MaxDelay)).marked(notInRedis),
)}

// sentinelSettings are the directives of package sentinel that a scenario sets.
func sentinelSettings() (settings []setting[sentinelFile]) {
	for _, d := range sentinel.Directives {
		if d.Name == "rename-command" {
			settings = append(settings, renaming(d.Doc, func(f *sentinelFile) *sentinel.Renames { return &f.group.Renames }).marked(d.Traits))
		} else if d.Doc != "" {
			settings = append(settings, sentinelSetting(d))
		}
	}
	return settings
}

// sentinelSetting turns the text of a scenario into the word that a config file would have.
func sentinelSetting(d sentinel.Directive) setting[sentinelFile] {
	value := word
	switch {
	case d.Max > 0:
		value.schema = integer(d.Min, d.Max).schema
	case d.Usage == "yes|no":
		value = converted(yesNo, redistext.FormatBool)
	case d.Usage == "HOST":
		value = address
	case d.Usage == "USER":
		value = defaultUser
	}
	apply := func(f *sentinelFile, text string) error {
		given, err := value.parse(strings.TrimSpace(text))
		s := sentinel.Section{Config: &sentinel.Config{Options: f.Options}, Group: &sentinel.GroupConfig{GroupOptions: f.group}}
		if err == nil {
			err = d.Set(s, []string{given})
		}
		f.Options, f.group = s.Options, s.Group.GroupOptions
		return err
	}
	return setting[sentinelFile]{name: d.Name, doc: d.Doc, apply: apply, schema: value.schema, traits: d.Traits}
}

var defaultUser = syntax[string]{func(text string) (string, error) {
	user := oneWord(text)
	if user != "" && user != "default" {
		return "", errors.New(noUsers)
	}
	return user, nil
}, &schema{Enum: []string{"default", ""}}, word.lines}

// IsGroupDirective reports whether a sentinel keeps the directive for each group.
func IsGroupDirective(name string) bool {
	return sentinelDirectives.find(canonicalName(name)).has(sentinel.OfGroup)
}

// EditSentinel applies one directive to a sentinel's config file; one of a group goes to every group.
func EditSentinel(config *sentinel.Config, name, value string) error {
	name = canonicalName(name)
	if name == "myid" || sentinelDirectives.find(name).has(notInRedis) {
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
