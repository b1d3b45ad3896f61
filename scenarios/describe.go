package scenarios

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
)

// Describe says what a step does in a few words, without its timing and without passwords.
func (s Step) Describe() string {
	value, detail := s.describeParts()
	if s.Action == Command {
		return text.Safe(value)
	}
	return text.Safe(string(s.Action) + " " + value + detail)
}

func (s *Step) describeParts() (value, detail string) {
	row := s.Action.row()
	if row.action != "" {
		value = row.value.describe(s)
	}
	if row.detail != nil {
		detail = row.detail.describe(s)
	}
	return value, detail
}

var verbForms = regexp.MustCompile(`\{(\w+)\|(\w+)\}`)

// Sentence tells what a step did, given the nodes or sides that its names stood for when it fired.
func (s Step) Sentence(nodes []string, sides [][]string) string {
	sentence, verb := s.Action.row().sentence, "$2"
	if len(nodes) == 1 {
		verb = "$1"
	}
	ends := append(slices.Clone(sides), nil, nil)
	switch {
	case s.Action.Is(SplitsNetwork) && len(sides) <= 2 && (len(ends[0]) == 0 || len(ends[1]) == 0):
		return fmt.Sprintf("The step %q finds nobody on one side.", s.Describe())
	case len(nodes) == 0 && strings.Contains(sentence, "{nodes}"):
		return fmt.Sprintf("The step %q finds no node to act on.", s.Describe())
	}
	value, detail := s.describeParts()
	return text.Safe(strings.NewReplacer(
		"{nodes}", text.Names(nodes), "{first}", text.Names(ends[0]), "{second}", text.Names(ends[1]), "{sides}", describeSides(sides, 16),
		"{value}", value, "{detail}", detail, "{command}", MaskCommand(s.Command),
	).Replace(verbForms.ReplaceAllString(sentence, verb)))
}

// describeSides names so many nodes of each side at most.
func describeSides(sides [][]string, most int) string {
	texts := make([]string, len(sides))
	for i, side := range sides {
		texts[i] = cmp.Or(strings.ReplaceAll(text.List(side, most), ",", ""), "nobody")
	}
	return strings.Join(texts, " | ")
}

// phrases collects the parts of a description.
type phrases []string

func (p *phrases) addIf(applies bool, phrase string) {
	if applies {
		*p = append(*p, phrase)
	}
}

func (p phrases) String() string { return strings.Join(p, ", ") }

func (b Boot) describe() string {
	var parts phrases
	parts.addIf(b.WipeDisk, "disk wiped")
	parts.addIf(b.OriginalConfig, "original config")
	for _, name := range sortedKeys(b.Set) {
		parts.addIf(IsSecret(name), name+" "+hidden)
		parts.addIf(!IsSecret(name), name+" "+cmp.Or(b.Set[name], `""`))
	}
	parts.addIf(b.MyID == Fresh, "new id")
	parts.addIf(b.MyID != Fresh && b.MyID != "", "id of "+b.MyID)
	parts.addIf(b.Address == Fresh, "new address")
	parts.addIf(b.Address != Fresh && b.Address != "", "address of "+b.Address)
	if len(parts) == 0 {
		return ""
	}
	return " (" + parts.String() + ")"
}

func (n Network) describe() string {
	var parts phrases
	parts.addIf(n.Quality != Quality{}, n.Quality.describe())
	parts.addIf(n.CrossZone != Quality{}, n.CrossZone.describe()+" across zones")
	for _, link := range n.Links {
		parts = append(parts, fmt.Sprintf("%s between %s and %s", link.describe(), link.Between[0], link.Between[1]))
	}
	return strings.Join(parts, "; ")
}

func (q Quality) describe() string {
	var parts phrases
	if q.Latency != nil {
		parts = append(parts, "latency "+FormatDuration(*q.Latency))
	}
	if q.Jitter != nil {
		parts = append(parts, "jitter "+FormatDuration(*q.Jitter))
	}
	if q.Loss != nil {
		parts = append(parts, "loss "+strconv.FormatFloat(*q.Loss*100, 'g', 6, 64)+"%")
	}
	return parts.String()
}

func (d DNS) describe() string {
	var parts phrases
	if d.Lookup != nil {
		parts = append(parts, "look-ups take "+FormatDuration(*d.Lookup))
	}
	if d.FailedLookup != nil {
		parts = append(parts, "failures take "+FormatDuration(*d.FailedLookup))
	}
	if d.Fail != nil {
		parts = append(parts, "fails for "+cmp.Or(strings.Join(*d.Fail, " "), "nobody"))
	}
	return parts.String()
}
