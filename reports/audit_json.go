package reports

import (
	"encoding/json"
	"io"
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
	Sections   []auditSectionJSON `json:"sections"`
}

type auditSectionJSON struct {
	Groups     []string          `json:"groups"`
	Together   bool              `json:"together"`
	WriteEvery float64           `json:"write_every_ms"`
	Hold       int64             `json:"hold_ms"`
	Rows       []auditRowJSON    `json:"rows"`
	Advice     []auditAdviceJSON `json:"advice"`
	Advised    string            `json:"advised_scenario,omitempty"`
	Remaining  []diagnose.Cause  `json:"weaknesses_after_advice"`
}

type auditRowJSON struct {
	Row      int            `json:"row"`
	Failures []string       `json:"failures"`
	Cause    diagnose.Cause `json:"cause"`
	Weakness bool           `json:"weakness"`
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
	Lost          int64  `json:"lost_writes_max"`
	LostFromStart bool   `json:"lost_from_start"`
	TwoMasters    int64  `json:"two_masters_max_ms"`
}

type auditAdviceJSON struct {
	Change      string                `json:"change"`
	Cause       diagnose.Cause        `json:"cause"`
	Recommended bool                  `json:"recommended"`
	Caveat      string                `json:"caveat,omitempty"`
	Helps       []auditComparisonJSON `json:"helps"`
	Costs       []auditComparisonJSON `json:"costs"`
}

type auditComparisonJSON struct {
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
		Assumed: append([]string{}, a.Assumed...), Warnings: append([]string{}, a.Warnings...),
		Sections: convertAll(a.Sections, a.sectionJSON),
	})
}

func (a Audit) sectionJSON(s *audit.Section) auditSectionJSON {
	section := auditSectionJSON{
		Groups: s.Groups, Together: s.Together, WriteEvery: float64(s.Facts.WriteEvery) / float64(time.Millisecond), Hold: s.Facts.Hold.Milliseconds(),
		Rows: convertAll(s.Rows, a.rowJSON), Advice: convertAll(s.Advice, adviceJSON),
	}
	remaining := s.Rows
	if s.Advised != nil {
		section.Advised, remaining = string(s.MarshalAdvised()), s.Remaining
	}
	section.Remaining = append([]diagnose.Cause{}, audit.Weaknesses(remaining)...)
	return section
}

func (a Audit) rowJSON(row *audit.Row) auditRowJSON {
	return auditRowJSON{
		Row: row.Number, Failures: row.Failures, Cause: row.Cause, Weakness: audit.Avoidable(row.Cause),
		Why: row.Why, Detail: row.Detail, auditFiguresJSON: figuresJSON(row.Figures), Missed: append([]audit.Objective{}, row.Missed...),
		Broken: row.Broken, Replay: a.replay(row.Number), Scenario: string(row.Marshal()),
	}
}

func adviceJSON(advice audit.Advice) auditAdviceJSON {
	comparison := func(c audit.Comparison) auditComparisonJSON {
		return auditComparisonJSON{c.Row, c.Failures, figuresJSON(c.Before), figuresJSON(c.After)}
	}
	return auditAdviceJSON{
		Change: advice.Change, Cause: advice.Cause, Recommended: advice.Recommended, Caveat: advice.Caveat,
		Helps: convertAll(advice.Helps, comparison), Costs: convertAll(advice.Costs, comparison),
	}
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
		OutageP50: ended(f.OutageP50), OutageP99: ended(f.OutageP99),
		Lost: f.Lost, LostFromStart: f.LostFromStart, TwoMasters: f.TwoMasters.Milliseconds(),
	}
}
