package reports

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

type auditJSON struct {
	Scenario   string             `json:"scenario"`
	Model      int                `json:"model"`
	Passed     bool               `json:"passed"`
	Weaknesses int                `json:"weaknesses"`
	Runs       int                `json:"runs"`
	Assumed    []string           `json:"assumed"`
	Warnings   []string           `json:"warnings"`
	Unknowns   []string           `json:"unknowns"`
	NotTried   []audit.Fault      `json:"not_tried"`
	Sections   []auditSectionJSON `json:"sections"`
}

type auditSectionJSON struct {
	Groups      []string              `json:"groups"`
	Together    bool                  `json:"together"`
	WriteEvery  float64               `json:"write_every_ms"`
	Hold        int64                 `json:"hold_ms"`
	Rows        []auditRowJSON        `json:"rows"`
	Advice      []auditAdviceJSON     `json:"advice"`
	Advised     string                `json:"advised_scenario,omitempty"`
	Remaining   []diagnose.Cause      `json:"weaknesses_after_advice"`
	Works       bool                  `json:"works_with_no_failure"`
	MissedAfter []audit.Objective     `json:"missed_after_advice"`
	Costs       []auditComparisonJSON `json:"costs_after_advice"`
	Rate        float64               `json:"writes_per_second"`
	Libraries   []auditLibraryJSON    `json:"libraries"`
}

type auditLibraryJSON struct {
	Name     string             `json:"name"`
	Failures []string           `json:"failures"`
	Figures  []auditFiguresJSON `json:"figures"`
	Missed   []audit.Objective  `json:"missed"`
}

type auditRowJSON struct {
	Row      int            `json:"row"`
	Failures []string       `json:"failures"`
	Cause    diagnose.Cause `json:"cause"`
	Weakness bool           `json:"weakness"`
	Kind     string         `json:"kind"`
	Why      string         `json:"why"`
	Detail   string         `json:"detail,omitempty"`
	auditFiguresJSON
	Missed   []audit.Objective `json:"missed"`
	Broken   string            `json:"broken_invariant,omitempty"`
	Replay   string            `json:"replay"`
	Scenario string            `json:"scenario"`
}

type auditFiguresJSON struct {
	Recovers      bool   `json:"recovers"`
	Runs          int    `json:"runs"`
	Waited        int    `json:"runs_down_until_healed"`
	Unrecovered   int    `json:"runs_unrecovered"`
	OutageP50     *int64 `json:"outage_p50_ms"` // null: writes never came back
	OutageP99     *int64 `json:"outage_p99_ms"`
	UsualOutage   *int64 `json:"outage_without_split_vote_ms"`
	Lost          int64  `json:"lost_writes_max"`
	LostFromStart bool   `json:"lost_from_start"`
	TwoMasters    int64  `json:"two_masters_max_ms"`
	TwoWritable   int64  `json:"two_writable_max_ms"`
	LostTime      int64  `json:"lost_max_ms"`
	LossGrows     bool   `json:"loss_grows"`
	Redundancy    *int64 `json:"redundancy_max_ms"` // null: the replicas never got in sync
	SplitVotes    int    `json:"runs_split_vote"`
	Needless      int    `json:"runs_needless_failover"`
}

type auditAdviceJSON struct {
	Change      string                `json:"change"`
	Cause       diagnose.Cause        `json:"cause"`
	Recommended bool                  `json:"recommended"`
	Caveat      string                `json:"caveat,omitempty"`
	Lines       []string              `json:"lines"`
	Brings      string                `json:"brings,omitempty"`
	Helps       []auditComparisonJSON `json:"helps"`
	Costs       []auditComparisonJSON `json:"costs"`
}

type auditComparisonJSON struct {
	Measure  audit.Measure    `json:"measure"`
	Row      int              `json:"row,omitempty"`
	Failures []string         `json:"failures"`
	Before   auditFiguresJSON `json:"before"`
	After    auditFiguresJSON `json:"after"`
}

// convertAll maps a list, and never gives nil, which JSON would show as null.
func convertAll[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// WriteJSON prints the audit as one object.
func (a Audit) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(auditJSON{
		Scenario: a.Name, Model: a.Model, Passed: a.Passed(), Weaknesses: a.weaknesses(), Runs: a.Runs,
		Assumed: a.assumed(), Warnings: append([]string{}, a.Warnings...),
		Unknowns: append([]string{}, a.Unknowns...), NotTried: append([]audit.Fault{}, a.NotTried...),
		Sections: convertAll(a.Sections, a.sectionJSON),
	})
}

func (a Audit) sectionJSON(s *audit.Section) auditSectionJSON {
	section := auditSectionJSON{
		Groups: s.Groups, Together: s.Together, WriteEvery: float64(s.Facts.WriteEvery) / float64(time.Millisecond), Hold: s.Facts.Hold.Milliseconds(),
		Rows: convertAll(s.Rows, a.rowJSON), Advice: convertAll(s.Advice, adviceJSON), Costs: convertAll(s.Costs, comparisonJSON),
		Remaining: append([]diagnose.Cause{}, audit.Weaknesses(s.Remaining())...), MissedAfter: []audit.Objective{},
		Works: s.Health.Works || s.Together, Rate: s.Facts.Rate, Libraries: convertAll(s.Libraries, libraryJSON),
	}
	if s.Advised != nil {
		section.Advised = string(s.MarshalAdvised())
	}
	for _, row := range s.Remaining() {
		section.MissedAfter = append(section.MissedAfter, row.Missed...)
	}
	slices.Sort(section.MissedAfter)
	section.MissedAfter = slices.Compact(section.MissedAfter)
	return section
}

func libraryJSON(l audit.Library) auditLibraryJSON {
	return auditLibraryJSON{l.Name, append([]string{}, l.Failures...), convertAll(l.Figures, figuresJSON), append([]audit.Objective{}, l.Missed...)}
}

func (a Audit) rowJSON(row *audit.Row) auditRowJSON {
	return auditRowJSON{
		Row: row.Number, Failures: row.Failures, Cause: row.Cause, Weakness: row.Kind == audit.Weakness, Kind: row.Kind.String(),
		Why: row.Why, Detail: row.Detail, auditFiguresJSON: figuresJSON(row.Figures), Missed: append([]audit.Objective{}, row.Missed...),
		Broken: row.Broken, Replay: a.replay(row.Number), Scenario: string(row.Marshal()),
	}
}

func comparisonJSON(c audit.Comparison) auditComparisonJSON {
	return auditComparisonJSON{c.Measure, c.Row, c.Failures, figuresJSON(c.Before), figuresJSON(c.After)}
}

func adviceJSON(advice audit.Advice) auditAdviceJSON {
	out := auditAdviceJSON{
		Change: advice.Text(), Cause: advice.Cause, Recommended: advice.Recommended, Lines: []string{}, Brings: advice.Brings,
		Helps: convertAll(advice.Helps, comparisonJSON), Costs: convertAll(advice.Costs, comparisonJSON),
	}
	for _, change := range advice.Changes {
		out.Lines, out.Caveat = append(out.Lines, change.Lines...), strings.TrimSpace(out.Caveat+" "+change.Caveat)
	}
	return out
}

func figuresJSON(f audit.Figures) auditFiguresJSON {
	ended := func(outage time.Duration) *int64 {
		if outage == audit.Forever {
			return nil
		}
		return new(outage.Milliseconds())
	}
	return auditFiguresJSON{
		Recovers: f.Recovers(), Runs: f.Runs, Waited: f.Waited, Unrecovered: f.Unrecovered,
		OutageP50: ended(f.OutageP50), OutageP99: ended(f.OutageP99), UsualOutage: ended(f.UsualOutage),
		Lost: f.Lost, LostFromStart: f.LostFromStart, TwoMasters: f.TwoMasters.Milliseconds(),
		TwoWritable: f.TwoWritable.Milliseconds(), LostTime: f.LostTime.Milliseconds(), LossGrows: f.LossGrows,
		Redundancy: ended(f.Redundancy), SplitVotes: f.SplitVotes, Needless: f.Needless,
	}
}
