package scenarios

import (
	"net/netip"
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
	saved SavedState
}

func defaultSentinel(version sentinel.Version) sentinelFile {
	config := SentinelConfig{Options: sentinel.DefaultOptionsOf(version), SaveTime: DefaultSaveTime}
	return sentinelFile{SentinelConfig: config, group: sentinel.DefaultGroupOptions(0)}
}

var sentinelDirectives = table[sentinelFile]{noun: "sentinel directive", others: &otherSentinelDirectives, settings: append(append(sentinelSettings(), savedStateSettings...),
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

// accessSettings are the directives that data nodes share with sentinels.
func accessSettings() (settings []setting[DataConfig]) {
	for _, d := range sentinel.AccessDirectives {
		shared := sentinelSetting(d)
		apply := func(c *DataConfig, text string) error {
			var file sentinelFile
			file.Access = c.Access
			err := shared.apply(&file, text)
			c.Access = file.Access
			return err
		}
		lines := func(c *DataConfig) [][]string {
			return d.Lines(sentinel.Section{Config: &sentinel.Config{Options: sentinel.Options{Access: c.Access}}})
		}
		settings = append(settings, setting[DataConfig]{d.Name, d.Doc, apply, lines, shared.schema, shared.traits})
	}
	return settings
}

// sentinelSetting turns the text of a scenario into the lines that a config file would have.
func sentinelSetting(d sentinel.Directive) setting[sentinelFile] {
	asLine := func(word string) [][]string { return oneLine(word) }
	value := converted(word, asLine)
	switch {
	case d.Max > 0:
		value.schema = integer(d.Min, d.Max).schema
	case d.Usage == "yes|no":
		value = converted(yesNo, yesNo.lines)
	case strings.Contains(d.Usage, "|"):
		value.schema = &schema{Enum: strings.Split(d.Usage, "|")}
	case d.Usage == "HOST":
		value = converted(address, asLine)
	case d.Name == "bind":
		value = converted(words, bindLine)
	case d.Name == "user":
		value, d.Traits = eachLine(redistext.Split), d.Traits|addsUp|byLine
	}
	apply := func(f *sentinelFile, text string) error {
		lines, err := value.parse(strings.TrimSpace(text))
		s := sentinel.Section{Config: &sentinel.Config{Options: f.Options}, Group: &sentinel.GroupConfig{GroupOptions: f.group}}
		for i := 0; i < len(lines) && err == nil; i++ {
			err = d.Set(s, lines[i])
		}
		f.Options, f.group = s.Options, s.Group.GroupOptions
		return err
	}
	return setting[sentinelFile]{name: d.Name, doc: d.Doc, apply: apply, schema: value.schema, traits: d.Traits}
}

// bindLine takes an address for the node's own, as a scenario's nodes have no fixed ones.
func bindLine(words []string) [][]string {
	for i, word := range words {
		host, optional := strings.CutPrefix(strings.ToLower(word), "-")
		switch ip, err := netip.ParseAddr(host); {
		case host == "localhost":
			host = "127.0.0.1"
		case host != "*" && host != "::*" && host != sentinel.OtherAddress && (err != nil || !ip.IsLoopback() && !ip.IsUnspecified()):
			host = sentinel.OwnAddress
		}
		if words[i] = host; optional {
			words[i] = "-" + host
		}
	}
	return oneLine(words...)
}

// IsGroupDirective reports whether a sentinel keeps the directive for each group.
func IsGroupDirective(name string) bool {
	return sentinelDirectives.find(canonicalName(name)).has(sentinel.OfGroup)
}

// EditSentinel applies one directive to a sentinel's config file; one of a group goes to every group.
func EditSentinel(config *sentinel.Config, name, value string) error {
	name = canonicalName(name)
	if sentinelDirectives.find(name).has(savedState) {
		return faultAt(name, "cannot be edited at a restart; use SENTINEL RESET, REMOVE or MONITOR")
	}
	if name == "myid" || sentinelDirectives.find(name).has(notInRedis) {
		return faultAt(name, "cannot be edited at a restart; for another id, give the step myid: new")
	}
	file := sentinelFile{SentinelConfig: SentinelConfig{Options: config.Options}}
	if _, err := sentinelDirectives.set(&file, config.Version, name, value); err != nil {
		return within(name, err)
	}
	if err := checkUsers(&file.Access, config.Version, true); err != nil {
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
