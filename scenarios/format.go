package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/sentsim/sentsim/redistext"
)

var scenarioForm = object(
	field("name", "What reports call the scenario.", func(s *Scenario) *string { return &s.Name }, wordForm),
	field("description", "What it shows, in a sentence.", func(s *Scenario) *string { return &s.Description }, proseForm),
	field("seed", "Used unless --seed is given. 1 by default.", func(s *Scenario) **uint64 { return &s.Seed }, optional(seedForm)),
	field("duration", "How long the run lasts.", func(s *Scenario) *time.Duration { return &s.Duration }, durationForm).needed(),
	field("version", "Whose defaults and behaviour to follow.", func(s *Scenario) *string { return &s.Version }, wordForm.described(&schema{Enum: versionNames()})),
	field("start", "Whether time 0 finds the cluster settled, or starts every process.", func(s *Scenario) *bool { return &s.ColdStart }, twoWords("settled", "cold")),
	field("cluster", "The nodes.", func(s *Scenario) *Cluster { return &s.Cluster }, clusterForm),
	field("groups", "The monitored groups, by name. By default there is one, mymaster.", func(s *Scenario) *[]Group { return &s.Groups }, groupsForm),
	field("workloads", "The pods or containers that the servers run in, by workload.", func(s *Scenario) *[]Workload { return &s.Workloads }, workloadsForm),
	field("hosts", "The nodes on each host.", func(s *Scenario) *[]Place { return &s.Hosts }, placesForm),
	field("zones", "The hosts or nodes in each zone.", func(s *Scenario) *[]Place { return &s.Zones }, placesForm),
	field("sentinel", "sentinel.conf directives for every sentinel.", func(s *Scenario) *Settings { return &s.Sentinel }, settingsForm("sentinel")),
	field("redis", "redis.conf directives for every data node.", func(s *Scenario) *Settings { return &s.Redis }, settingsForm("redis")),
	field("client", "Settings for every client.", func(s *Scenario) *Settings { return &s.Client }, settingsForm("client")),
	field("nodes", "Directives and settings for single nodes.", func(s *Scenario) *map[string]Settings { return &s.Nodes }, byName(settingsForm("sentinel", "redis", "client"))),
	field("network", "The paths between nodes.", func(s *Scenario) *Network { return &s.Network }, object(append(networkKeys, synTimeoutsKey)...)),
	field("dns", "If set, nodes know each other by host name.", func(s *Scenario) **DNS { return &s.DNS }, optional(dnsForm)),
	field("steps", "What happens.", func(s *Scenario) *[]Step { return &s.Steps }, listOf(stepForm)),
	field("expect", "What should come of it.", func(s *Scenario) *Expect { return &s.Expect }, expectForm),
	field("replay", "Marks a saved run.", func(s *Scenario) **Replay { return &s.Replay }, optional(replayForm)),
)

// proseForm is for text that may be left blank.
var proseForm = form[string]{
	read: func(c cursor, text *string) error {
		if isNull(c.node) {
			return nil
		}
		return textForm.read(c, text)
	},
	write:  textForm.write,
	schema: &schema{Type: types{"string", "number", "null"}},
}

var nodesForm = optional(shorthand(
	part(func(n *Nodes) *[]string { return &n.Names }, listOf(wordForm)), intForm,
	func(count int) Nodes { return Nodes{Count: count} },
	func(n Nodes) (int, bool) { return n.Count, len(n.Names) == 0 },
).alwaysShort())

var clusterForm = object(
	field("master", "The master's name. m1 by default.", func(c *Cluster) *string { return &c.Master }, wordForm),
	field("replicas", "A number, or a list of names. 2 by default.", func(c *Cluster) **Nodes { return &c.Replicas }, nodesForm),
	field("sentinels", "A number, or a list of names. 3 by default.", func(c *Cluster) **Nodes { return &c.Sentinels }, nodesForm),
	field("clients", "A number, or a list of names. None by default.", func(c *Cluster) **Nodes { return &c.Clients }, nodesForm),
)

var groupsForm = namedList(func(g *Group) *string { return &g.Name }, object(
	field("count", "Makes that many alike groups: NAME1, NAME2...", func(g *Group) *int { return &g.Count }, positiveForm),
	field("master", "The master's name. NAME-m1 by default.", func(g *Group) *string { return &g.Master }, wordForm),
	field("master-name", "What sentinels and clients call the group. Its own name by default.", func(g *Group) *string { return &g.MasterName }, wordForm),
	field("replicas", "A number, or a list of names.", func(g *Group) **Nodes { return &g.Replicas }, nodesForm),
	field("clients", "A number, or a list of names.", func(g *Group) **Nodes { return &g.Clients }, nodesForm),
	field("sentinel", "Directives for this group on every sentinel.", func(g *Group) *Settings { return &g.Sentinel }, settingsForm("sentinel")),
	field("redis", "Directives for this group's data nodes.", func(g *Group) *Settings { return &g.Redis }, settingsForm("redis")),
	field("client", "Settings for this group's clients.", func(g *Group) *Settings { return &g.Client }, settingsForm("client")),
	field("overrides", "Directives for this group, by sentinel.", func(g *Group) *map[string]Settings { return &g.Overrides }, byName(settingsForm("sentinel"))),
	field("watched-by", "The sentinels that monitor this group. All by default.", func(g *Group) *[]string { return &g.WatchedBy }, namesForm.checked(notEmpty)),
))

// positiveForm is for numbers whose 0 stands, in Go, for "not set".
var positiveForm = intForm.described(&schema{Type: types{"integer"}, Minimum: new(int64(1))}).checked(func(c cursor, n *int) error {
	if *n == 0 {
		return c.failf("must be 1 or more")
	}
	return nil
})

func notEmpty(c cursor, names *[]string) error {
	if len(*names) == 0 {
		return c.failf("names nobody")
	}
	return nil
}

var placesForm = namedList(func(p *Place) *string { return &p.Name }, part(func(p *Place) *[]string { return &p.Members }, namesForm))

var qualityKeys = []key[Quality]{
	field("latency", "One way.", func(q *Quality) **time.Duration { return &q.Latency }, optional(durationForm)),
	field("jitter", "Adds a uniform 0..jitter to each packet.", func(q *Quality) **time.Duration { return &q.Jitter }, optional(durationForm)),
	field("loss", "The chance that a packet is dropped.", func(q *Quality) **float64 { return &q.Loss }, optional(chanceForm)),
}

var pairForm = form[[2]string]{
	read: func(c cursor, pair *[2]string) error {
		var names []string
		if err := namesForm.read(c, &names); err != nil {
			return err
		}
		if len(names) != len(pair) {
			return c.failf("takes two names, such as [a, b]")
		}
		copy(pair[:], names)
		return nil
	},
	write:  func(w *writer, pair *[2]string) *yaml.Node { return namesForm.write(w, new(pair[:])) },
	schema: pairSchema,
}

var linkForm = object(slices.Insert(
	inline(func(l *Link) *Quality { return &l.Quality }, qualityKeys), 0,
	field("between", "Two nodes, hosts or zones.", func(l *Link) *[2]string { return &l.Between }, pairForm).needed(),
)...)

var networkKeys = slices.Clip(append(
	inline(func(n *Network) *Quality { return &n.Quality }, qualityKeys),
	field("cross-zone", "Paths between different zones.", func(n *Network) *Quality { return &n.CrossZone }, object(qualityKeys...)),
	field("links", "Paths between two nodes, hosts or zones. Later ones override earlier ones.", func(n *Network) *[]Link { return &n.Links }, listOf(linkForm)),
))

var synTimeoutsKey = field("tcp-syn-linear-timeouts", "Linux's setting of that name: 4, or 0 before kernel 6.5.",
	func(n *Network) **int { return &n.SynLinearTimeouts }, optional(intForm))

var dnsForm = object(
	field("lookup-time", "How long a look-up blocks its caller.", func(d *DNS) **time.Duration { return &d.Lookup }, optional(durationForm)),
	field("failure-time", "How long a failing look-up blocks its caller.", func(d *DNS) **time.Duration { return &d.FailedLookup }, optional(durationForm)),
	field("fail", "The nodes whose names do not resolve.", func(d *DNS) **[]string { return &d.Fail }, optional(namesForm)),
)

var replayForm = object(
	field("model", "The version of the model that made the run.", func(r *Replay) *int { return &r.Model }, intForm),
	field("digest", "The run's digest.", func(r *Replay) *string { return &r.Digest }, wordForm),
)

var outcomeKeys = append(
	slices.Insert(limitKeys(false), 2,
		field("master", "The master at the end: one name, or any of a list.", func(o *Outcome) *[]string { return &o.Master }, namesForm.checked(notEmpty))),
	field("no-dual-master", "Two nodes never would accept a write at the same moment.", func(o *Outcome) *bool { return &o.NoDualMaster }, flagForm),
	field("converges", "This long after the last step, there is one master and all agree on it.", func(o *Outcome) **time.Duration { return &o.Converges }, optional(durationForm)),
)

func clientOutcomeForm() form[ClientOutcome] {
	whole := object(limitKeys(true)...)
	return form[ClientOutcome]{
		read: func(c cursor, v *ClientOutcome) error {
			var o Outcome
			err := whole.read(c, &o)
			*v = o.ClientOutcome
			return err
		},
		write:  func(w *writer, v *ClientOutcome) *yaml.Node { return whole.write(w, &Outcome{ClientOutcome: *v}) },
		schema: whole.schema,
	}
}

var expectForm = object(append(
	inline(func(e *Expect) *Outcome { return &e.Outcome }, outcomeKeys),
	field("settles", "At the end, replicas are in sync and every sentinel knows every node that runs.", func(e *Expect) *bool { return &e.Settles }, flagForm),
	field("groups", "The same for single groups.", func(e *Expect) *map[string]Outcome { return &e.Groups }, byName(object(outcomeKeys...))),
	field("clients", "Outage and loss for single clients.", func(e *Expect) *map[string]ClientOutcome { return &e.Clients }, byName(clientOutcomeForm())),
	field("events", "Events that do or do not occur.", func(e *Expect) *[]EventExpectation { return &e.Events }, listOf(expectedEventForm)),
	field("replies", "What command steps are answered.", func(e *Expect) *[]ReplyExpectation { return &e.Replies }, listOf(expectedReplyForm)),
)...)

var countBoundsForm, timeBoundsForm = boundsForm(int64Form), boundsForm(durationForm)

func boundsForm[T int64 | time.Duration](value form[T]) form[*Bounds[T]] {
	ends := object(
		field("min", "At least this.", func(b *Bounds[T]) **T { return &b.Min }, optional(value)),
		field("max", "At most this.", func(b *Bounds[T]) **T { return &b.Max }, optional(value)),
	)
	return optional(shorthand(ends, value, func(v T) Bounds[T] { return *Exactly(v) }, Bounds[T].only))
}

var eventForm = scalar(&schema{Enum: eventNames}, func(text string) (string, error) { return canonicalKey(text), nil }, textNode)

var expectedEventForm = shorthand(
	object(
		field("event", "Redis's name for it, such as +sdown.", func(e *EventExpectation) *string { return &e.Event }, eventForm),
		field("node", "The sentinel that logs it.", func(e *EventExpectation) *string { return &e.Node }, wordForm),
		field("subject", "The node that it is about.", func(e *EventExpectation) *string { return &e.Subject }, wordForm),
		field("group", "The group that it is about.", func(e *EventExpectation) *string { return &e.Group }, wordForm),
		field("after", "Counts events from this time on.", func(e *EventExpectation) *time.Duration { return &e.After }, durationForm),
		field("before", "Counts events up to this time.", func(e *EventExpectation) **time.Duration { return &e.Before }, optional(durationForm)),
		field("count", "How often. At least once by default.", func(e *EventExpectation) **Bounds[int64] { return &e.Count }, countBoundsForm).
			writtenIf(func(e *EventExpectation) bool { return e.Count != nil && !e.never() }),
		key[EventExpectation]{name: "never", doc: "Short for a count of 0.", form: neverForm, shown: (*EventExpectation).never},
	).checked(func(c cursor, _ *EventExpectation) error {
		if c.has("count") && c.has("never") {
			return c.failf("give count or never, not both")
		}
		return nil
	}),
	eventForm,
	func(event string) EventExpectation { return EventExpectation{Event: event} },
	func(e EventExpectation) (string, bool) { return e.Event, e == EventExpectation{Event: e.Event} },
)

var neverForm = form[EventExpectation]{
	read: func(c cursor, e *EventExpectation) error {
		var never bool
		err := flagForm.read(c, &never)
		if never {
			e.Count = Exactly[int64](0)
		}
		return err
	},
	write:  func(w *writer, _ *EventExpectation) *yaml.Node { return flagForm.write(w, new(true)) },
	schema: flagForm.schema,
}

var expectedReplyForm = object(
	field("command", "How the command begins.", func(r *ReplyExpectation) *string { return &r.Command }, commandForm),
	field("node", "The node that answers.", func(r *ReplyExpectation) *string { return &r.Node }, wordForm),
	field("after", "Looks at commands from this time on.", func(r *ReplyExpectation) *time.Duration { return &r.After }, durationForm),
	field("before", "Looks at commands up to this time.", func(r *ReplyExpectation) **time.Duration { return &r.Before }, optional(durationForm)),
	field("contains", "Text that each reply has.", func(r *ReplyExpectation) *string { return &r.Contains }, textForm).needed(),
)

// unknownKey also knows the directives, which people put outside their section.
func unknownKey(name string, keys []string) error {
	if slices.Contains(keys, "sentinel") || slices.Contains(keys, "sentinels") {
		if section := sectionOf(name); section != "" {
			return fmt.Errorf("unknown key %q; it belongs in the %s section", name, section)
		}
	}
	return unknown("key", name, keys)
}

// settingsForm is the form of directives or client settings from the named sections.
func settingsForm(sections ...string) form[Settings] {
	refs := make([]*schema, len(sections))
	for i, section := range sections {
		refs[i] = &schema{Ref: "#/$defs/" + section}
	}
	return form[Settings]{readSettings, writeSettings, anyOf(refs...)}
}

func canonicalName(name string) string { return redistext.Canonical(canonicalKey(name)) }

func readSettings(c cursor, settings *Settings) error {
	entries, err := c.entries(canonicalName)
	for i := 0; i < len(entries) && err == nil; i++ {
		if *settings == nil {
			*settings = Settings{}
		}
		(*settings)[entries[i].key], err = settingText(entries[i])
	}
	return err
}

// settingText reads a setting's value. A list stands for repeated lines of a config file, and a
// mapping, for rename-command, for pairs of words.
func settingText(c cursor) (text string, err error) {
	var parts []cursor
	switch {
	case c.key == "user" && cutAtHash(c.node):
		return "", c.failf("YAML reads a password's hash as the start of a comment; put the line in quotes")
	case c.node.Kind == yaml.ScalarNode || isPassword(c.key):
		return c.text()
	case c.node.Kind == yaml.MappingNode && c.key == "rename-command":
		parts, err = c.entries(strings.TrimSpace)
	default:
		parts, err = c.items()
	}
	words := make([]string, len(parts))
	for i := 0; i < len(parts) && err == nil; i++ {
		if words[i], err = parts[i].text(); c.node.Kind == yaml.MappingNode {
			words[i] = redistext.Join(parts[i].key, words[i])
		} else if words[i] == "" {
			words[i] = `""`
		}
	}
	if hasTrait(c.key, byLine) {
		return strings.Join(words, "\n"), err
	}
	return strings.Join(words, " "), err
}

var hashComment = regexp.MustCompile(`^#[0-9a-fA-F]{64}`)

func cutAtHash(node *yaml.Node) bool {
	return hashComment.MatchString(node.LineComment) || slices.ContainsFunc(node.Content, cutAtHash)
}

func writeSettings(w *writer, settings *Settings) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range sortedKeys(*settings) {
		value := (*settings)[name]
		if !w.secrets {
			value = w.labels.Setting(name, value)
		}
		written := plainNode(value)
		if lines := splitLines(value); len(lines) > 1 && hasTrait(canonicalName(name), byLine) {
			written = listOf(textForm).write(w, &lines)
		}
		node.Content = append(node.Content, textNode(canonicalName(name)), written)
	}
	return node
}
