package fidelity

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sim/record"
)

// tallies has a gauge for each fact that some run states, which counts how often a run states it.
func tallies(runs []*run, unit Unit, headline bool, facts func(*run) []string) (all []gauge) {
	counts := map[string]map[*run]float64{}
	for _, r := range runs {
		for _, fact := range facts(r) {
			if counts[fact] == nil {
				counts[fact] = map[*run]float64{}
			}
			counts[fact][r]++
		}
	}
	for _, fact := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, gauge{fact, unit, headline, func(r *run) float64 { return counts[fact][r] }, unmoved})
	}
	return all
}

func firstMaster(r *run) []string {
	if r.Master == "" {
		return []string{"no sentinel names a master"}
	}
	return []string{r.Master + " ends as master"}
}

func masters(r *run) (facts []string) {
	if len(r.Groups) == 1 {
		return firstMaster(r)
	}
	for _, group := range r.Groups {
		if group.Master == "" {
			facts = append(facts, "no sentinel names a master of "+group.Name)
		} else {
			facts = append(facts, group.Master+" ends as master of "+group.Name)
		}
	}
	return facts
}

func replies(r *run) (facts []string) {
	for _, reply := range r.Replies {
		facts = append(facts, reply.Command+" gets "+gist(reply))
	}
	return facts
}

var (
	status = regexp.MustCompile(`^(?:[A-Z]+\b|0$|\(nil\)$)`)
	number = regexp.MustCompile(`^\d+$`)
)

// gist leaves out of a reply what differs between runs and versions: ids, addresses, counts, and the words after a code.
func gist(reply record.Reply) string {
	first := strings.Join(reply.Lines[:min(1, len(reply.Lines))], "")
	switch code := status.FindString(first); {
	case strings.HasPrefix(first, "no reply"):
		return "no reply"
	case len(reply.Lines) == 1 && code != "":
		return code
	case len(reply.Lines) == 1 && number.MatchString(first):
		return "1 or more"
	}
	return "an answer"
}
