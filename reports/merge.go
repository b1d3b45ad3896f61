package reports

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// Merger joins the lines of one sweep, which may come in any order and from many files. Its zero
// value is empty.
type Merger struct {
	// Want, if set, are the seeds that there should be. Otherwise those are the lowest to the highest read.
	Want *explore.Seeds

	sweep        Sweep
	fingerprint  string
	rows         map[string]*mergedRow // by label
	combinations int                   // how many rows there should be
	repeated     []uint64              // seeds
}

// digestSeed shortens digests, so that a million take little room.
var digestSeed = maphash.MakeSeed()

type mergedRow struct {
	*Row
	digests map[uint64]uint64 // by seed
	lowest  uint64            // the seed whose line gave the replay command
}

// Add counts a line, unless its run has been counted.
func (m *Merger) Add(line resultjson.Line) error {
	if err := m.check(line); err != nil {
		return err
	}
	row := m.row(line)
	m.combinations = max(m.combinations, min(line.Combinations, explore.MaxVariants))
	digest := maphash.String(digestSeed, line.Digest)
	if earlier, seen := row.digests[line.Seed]; seen {
		if earlier != digest {
			return fmt.Errorf("seed %d came before with another digest: the lines are from different builds of sentsim", line.Seed)
		}
		m.repeated = append(m.repeated, line.Seed)
		return nil
	}
	row.digests[line.Seed] = digest
	if line.Seed <= row.lowest {
		row.lowest, row.Command = line.Seed, strings.TrimSuffix(line.Replay, WithSeed("", line.Seed))
	}
	m.sweep.Seeds = explore.Seeds{First: min(m.sweep.Seeds.First, line.Seed), Last: max(m.sweep.Seeds.Last, line.Seed)}
	sample := explore.SampleOf(line.Result)
	row.Summary.Add(&sample)
	return nil
}

func (m *Merger) check(line resultjson.Line) error {
	if m.rows == nil {
		m.sweep = Sweep{Scenario: line.Scenario, Model: line.Model, OldFormat: line.Format < resultjson.Version, Seeds: explore.Seeds{First: line.Seed, Last: line.Seed}}
		m.fingerprint, m.rows = line.ScenarioDigest, map[string]*mergedRow{}
	}
	samePath := func(a, b resultjson.Setting) bool { return a.Path == b.Path }
	switch {
	case line.ScenarioDigest == "" || line.Server != "":
		return errors.New("not a line of sweep --format jsonl; for runs on real servers, use sentsim verify")
	case (line.Format < resultjson.Version) != m.sweep.OldFormat:
		return errors.New("formats 1 and 2 count lost writes and failover time differently, and these runs have both: report each apart, or sweep again")
	case line.Model != m.sweep.Model:
		return fmt.Errorf("this run is from model %d, and the first from model %d", line.Model, m.sweep.Model)
	case line.ScenarioDigest != m.fingerprint && line.Scenario != m.sweep.Scenario:
		return fmt.Errorf("this run is of the scenario %q, and the first of %q", line.Scenario, m.sweep.Scenario)
	case line.ScenarioDigest != m.fingerprint:
		return fmt.Errorf("this run is of another version of %q than the first: the file or --set differed", line.Scenario)
	case len(m.sweep.Rows) > 0 && !slices.EqualFunc(line.Vary, m.sweep.Rows[0].Vary, samePath):
		return errors.New("this run varies other settings than the first")
	case m.Want != nil && (line.Seed < m.Want.First || line.Seed > m.Want.Last):
		return fmt.Errorf("seed %d is outside --seeds %s", line.Seed, m.Want)
	}
	return nil
}

func (m *Merger) row(line resultjson.Line) *mergedRow {
	label := (&Row{Vary: line.Vary}).Label()
	if m.rows[label] == nil {
		m.rows[label] = &mergedRow{Row: &Row{Vary: line.Vary}, digests: map[uint64]uint64{}, lowest: line.Seed}
		m.sweep.Rows = append(m.sweep.Rows, m.rows[label].Row)
	}
	return m.rows[label]
}

// Sweep gives the statistics so far; nil if there was no line.
func (m *Merger) Sweep() *Sweep {
	if m.rows == nil {
		return nil
	}
	sweep := m.sweep
	sweep.Seeds, sweep.Rows = *cmp.Or(m.Want, &sweep.Seeds), slices.Clone(sweep.Rows)
	for len(sweep.Rows) < m.combinations {
		sweep.Rows = append(sweep.Rows, &Row{})
	}
	return &sweep
}

// Overlaps names the seeds that came more than once; empty if none did.
func (m *Merger) Overlaps() string {
	var stretches []explore.Seeds
	for _, seed := range slices.Compact(slices.Sorted(slices.Values(m.repeated))) {
		if last := len(stretches) - 1; last >= 0 && stretches[last].Last+1 == seed {
			stretches[last].Last = seed
		} else {
			stretches = append(stretches, explore.Seeds{First: seed, Last: seed})
		}
	}
	return listSeeds(stretches)
}

// Gaps names the missing seeds, in a line for each row that lacks some.
func (m *Merger) Gaps() []string {
	var lines []string
	all := m.Sweep().Seeds
	for _, row := range m.sweep.Rows {
		var gaps []explore.Seeds
		seeds, next := slices.Sorted(maps.Keys(m.rows[row.Label()].digests)), all.First
		for _, seed := range seeds {
			if seed > next {
				gaps = append(gaps, explore.Seeds{First: next, Last: seed - 1})
			}
			next = seed + 1
		}
		if seeds[len(seeds)-1] < all.Last {
			gaps = append(gaps, explore.Seeds{First: next, Last: all.Last})
		}
		if len(gaps) > 0 && len(row.Vary) > 0 {
			lines = append(lines, listSeeds(gaps)+" of "+row.Label())
		} else if len(gaps) > 0 {
			lines = append(lines, listSeeds(gaps))
		}
	}
	if absent := m.combinations - len(m.rows); absent > 0 {
		lines = append(lines, fmt.Sprintf("%s of %s", all, text.Count(absent, "more combination")))
	}
	return lines
}

func listSeeds(stretches []explore.Seeds) string {
	const mostShown = 10
	names := make([]string, len(stretches))
	for i, seeds := range stretches {
		names[i] = seeds.String()
	}
	return text.List(names, mostShown)
}
