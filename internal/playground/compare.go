package playground

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

type compareRequest struct {
	Pinned, Text string
}

type compareReply struct {
	Settings []difference `json:"settings"`
	Steps    []difference `json:"steps"`
}

// compare tells how two scenarios differ in meaning.
func compare(_ context.Context, request compareRequest, _ Progress) (*compareReply, error) {
	var sides [2]*facts
	for i, text := range []string{request.Pinned, request.Text} {
		plan, err := load(text)
		if err != nil {
			return nil, err
		}
		sides[i] = factsOf(plan)
	}
	pinned, now := sides[0], sides[1]
	reply := &compareReply{Settings: changedSettings(pinned, now), Steps: differences(pinned.steps, now.steps)}
	if len(reply.Steps) == 0 && !slices.Equal(pinned.steps, now.steps) {
		reply.Steps = []difference{{"the same steps", "in one order", "in another"}}
	}
	return reply, nil
}

// changedSettings leaves out a default that only one side spells out.
func changedSettings(was, now *facts) []difference {
	changed := []difference{}
	for _, d := range differences(was.settings, now.settings) {
		if section, name, _ := strings.Cut(d.What, "."); section == "sentinel" || section == "redis" || section == "client" {
			d.Pinned, d.Now = cmp.Or(d.Pinned, was.plan.Default(section, name)), cmp.Or(d.Now, now.plan.Default(section, name))
		}
		if d.Pinned != d.Now {
			changed = append(changed, d)
		}
	}
	return changed
}
