package audit

import (
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// strandedClient tells of a client that cannot write at the end, and whose sentinels have all been
// retired. It gives "" if there is none.
func strandedClient(h *record.History) string {
	for _, client := range h.Clients {
		i, _ := h.Plan.Index(client.Name)
		config := *h.Plan.Nodes[i].Client
		for _, step := range ownSteps(h.Result) {
			if step.Action.Is(scenarios.StartsProcess) && slices.Contains(step.Nodes, client.Name) {
				config = h.Plan.RestartedClient(i, config, &h.Plan.Scenario.Steps[step.Index].Boot)
			}
		}
		var listed []string
		runs := false
		for _, s := range h.Plan.SentinelsOf(&config) {
			listed, runs = append(listed, h.Plan.Nodes[s].Name), runs || h.Final[s].Status == record.Running
		}
		if client.Waiting > 0 && !client.Pinned && !runs {
			return fmt.Sprintf("%s is set up with only %s, and none of those runs. Give it the new sentinels before the old ones are retired.", client.Name, text.Names(listed))
		}
	}
	return ""
}
