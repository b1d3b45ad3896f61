package explain

import (
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// Explain tells the story of a run, which must have been made with a journal.
func Explain(plan *scenarios.Plan, result *record.Result) *Story {
	story := &Story{}
	for _, step := range result.Steps {
		story.Findings = append(story.Findings, Finding{
			At: step.At, Until: step.Until, Times: 1, Kind: Step, Nodes: step.Nodes, Text: step.Text,
		})
	}
	return story
}
