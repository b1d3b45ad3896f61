package scenarios

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
)

// Describe says what a step does in a few words, without its timing and without passwords.
func (s Step) Describe() string {
	line := string(s.Action) + " "
	targets := strings.Join(s.Targets, ", ")
	switch s.Action {
	case Pause, Busy, FailDisk:
		line += targets + " for " + FormatDuration(s.For)
	case ClockJump:
		line += targets + " by " + FormatDuration(s.By)
	case Restart, Join:
		line += targets + s.Boot.describe()
	case Partition:
		sides := make([]string, len(s.Sides))
		for i, side := range s.Sides {
			sides[i] = strings.Join(side, " ")
		}
		line += strings.Join(sides, " | ")
	case Cut:
		line += strings.Join(s.Targets, " <-> ")
	case CutOneWay:
		line += strings.Join(s.Targets, " -> ")
	case Heal:
		line += "all"
	case SetNetwork:
		line += s.Network.describe()
	case SetDNS:
		line += s.DNS.describe()
	case Command:
		line = MaskCommand(s.Command) + " on " + targets
	default:
		line += targets
	}
	return text.Safe(line)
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
