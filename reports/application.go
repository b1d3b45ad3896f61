package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

// harmedCommands shows the first of a real application's commands that were lost, repeated or stale.
func harmedCommands(r *record.Result) string {
	applications := slices.DeleteFunc(slices.Clone(r.Clients), func(c record.ClientResult) bool { return c.Kind != record.Application })
	if len(applications) == 0 {
		return ""
	}
	var lost int64
	for _, client := range applications {
		lost += client.Writes.Lost
	}
	out := labelled("Your data", fmt.Sprintf("%s lost, %s applied twice, %s",
		text.Count(lost, "write"), text.Number(r.Writes.Repeated), text.Count(r.StaleReads, "stale read")))
	for _, harm := range []struct {
		record.Harm
		label string
		count int64
	}{{record.WriteLost, "Lost", lost}, {record.WriteRepeated, "Twice", r.Writes.Repeated}, {record.ReadStale, "Stale", r.StaleReads}} {
		var commands []record.Command
		for _, client := range applications {
			commands = append(commands, client.Harmed(harm.Harm)...)
		}
		for _, c := range commands[:min(len(commands), mostTableRows)] {
			line := fmt.Sprintf("%s on %s: %s; %s", text.Seconds(c.At), c.Node, terminal.Clip(c.Text, 160), terminal.Clip(c.Why(), 200))
			out += paintedLabel(terminal.Bad, harm.label, strings.TrimSuffix(line, "; "))
			harm.label = ""
		}
		if rest := harm.count - mostTableRows; rest > 0 {
			out += labelled("", fmt.Sprintf("and %s more; --format json and --html list up to %s", text.Number(rest), text.Number(record.MaxCommands)))
		}
	}
	return out
}

// wroteNothingTo reports whether there is an application that has not used a new master, and does not wait for one.
func wroteNothingTo(master string, clients []record.ClientResult) (found bool) {
	for _, c := range clients {
		if c.Kind != record.Application {
			continue
		}
		if found = true; c.Waiting > 0 || slices.ContainsFunc(c.Spans, func(s record.WriteSpan) bool { return s.Node == master }) {
			return false
		}
	}
	return found
}
