package reports

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

type sweepJSON struct {
	Scenario  string    `json:"scenario"`
	FirstSeed uint64    `json:"first_seed"`
	LastSeed  uint64    `json:"last_seed"`
	Runs      uint64    `json:"runs"`
	Partial   bool      `json:"partial"`
	Passed    bool      `json:"passed"`
	Model     int       `json:"model"`
	Format    int       `json:"format"`
	Rows      []rowJSON `json:"rows"`
}

type rowJSON struct {
	Vary     []resultjson.Setting   `json:"vary,omitempty"`
	Runs     int64                  `json:"runs"`
	Measures map[string]measureJSON `json:"measures"`
	Shares   map[string]shareJSON   `json:"shares"`
	Failed   map[string]shareJSON   `json:"failed"`
	Skipped  map[string]shareJSON   `json:"skipped_steps,omitempty"`
}

// quantilesJSON has null for "never".
type quantilesJSON struct {
	Min     *int64   `json:"min"`
	P50     *int64   `json:"p50"`
	P90     *int64   `json:"p90"`
	P99     *int64   `json:"p99"`
	Max     *int64   `json:"max"`
	Never   int64    `json:"never"`
	Open    int64    `json:"open,omitempty"`     // the runs that ended while it lasted
	AtLeast []string `json:"at_least,omitempty"` // the percentiles that those could have raised
}

type measureJSON struct {
	quantilesJSON
	WorstSeed uint64 `json:"worst_seed"`
	Replay    string `json:"replay"`
}

type rateJSON struct {
	Count int64   `json:"count"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

type shareJSON struct {
	rateJSON
	FirstSeed *uint64 `json:"first_seed"`
}

// WriteJSON writes the statistics as one object.
func (s *Sweep) WriteJSON(w io.Writer) error {
	done, _ := s.Runs()
	out := sweepJSON{
		Scenario: s.Scenario, FirstSeed: s.Seeds.First, LastSeed: s.Seeds.Last, Runs: done, Partial: s.Partial(),
		Passed: s.Passed(), Model: s.Model, Format: resultjson.Version, Rows: []rowJSON{},
	}
	if s.OldFormat {
		out.Format = 1
	}
	for _, row := range s.startedRows() {
		out.Rows = append(out.Rows, newRowJSON(row))
	}
	return jsonEncoder(w, "  ").Encode(out)
}

// jsonEncoder leaves <, > and & as they are, for a person may read the output.
func jsonEncoder(w io.Writer, indent string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder
}

func newRowJSON(row *Row) rowJSON {
	s := &row.Summary
	out := rowJSON{row.Vary, s.Runs, map[string]measureJSON{}, map[string]shareJSON{}, sharesJSON(s.Failed()), sharesJSON(s.Skipped())}
	for _, m := range s.Measures() {
		worst := s.Distributions[m].WorstSeed
		out.Measures[m.Key()] = measureJSON{newQuantilesJSON(s, m), worst, row.Replay(worst)}
	}
	for _, trait := range explore.Traits() {
		out.Shares[trait.Key()] = newShareJSON(s.Shares[trait])
	}
	return out
}

func newQuantilesJSON(s *explore.Summary, m record.Measure) quantilesJSON {
	var at [5]*int64
	var atLeast []string
	for i, figure := range s.Figures(m, percentiles...) {
		if at[i] = nullIfNever(figure.Value); figure.Open {
			atLeast = append(atLeast, percentileKeys[i])
		}
	}
	d := &s.Distributions[m]
	return quantilesJSON{at[0], at[1], at[2], at[3], at[4], d.Nevers(), d.Ended().Nevers() - d.Nevers(), atLeast}
}

func nullIfNever(value int64) *int64 {
	if value == explore.Never {
		return nil
	}
	return &value
}

func sharesJSON(shares []explore.NamedShare) map[string]shareJSON {
	out := map[string]shareJSON{}
	for _, share := range shares {
		out[share.Name] = newShareJSON(share.Share)
	}
	return out
}

// newRateJSON rounds, as the last digits of an interval differ between processors.
func newRateJSON(share explore.Share) rateJSON {
	round := func(x float64) float64 { return math.Round(x*1e8) / 1e8 }
	low, high := share.Interval()
	return rateJSON{Count: share.Count, Rate: round(share.Rate()), Low: round(low), High: round(high)}
}

func newShareJSON(share explore.Share) shareJSON {
	out := shareJSON{rateJSON: newRateJSON(share)}
	if share.Count > 0 {
		out.FirstSeed = &share.FirstSeed
	}
	return out
}

// plainNumber may begin with a sign, and still is no formula.
var plainNumber = regexp.MustCompile(`^[-+]?[0-9.]+$`)

// spreadsheetText keeps a spreadsheet from taking a user's text for a formula.
func spreadsheetText(s string) string {
	s = text.Safe(s)
	if strings.IndexAny(strings.TrimSpace(s), "=+-@") == 0 && !plainNumber.MatchString(s) {
		return "'" + s
	}
	return s
}

func (s *Sweep) csvHeader(more ...string) []string {
	header := []string{"scenario"}
	for _, setting := range s.Rows[0].Vary {
		header = append(header, spreadsheetText(setting.Path))
	}
	return append(header, more...)
}

func (s *Sweep) csvRecord(row *Row, more ...string) []string {
	cells := []string{spreadsheetText(s.Scenario)}
	for _, setting := range row.Vary {
		cells = append(cells, spreadsheetText(setting.Value))
	}
	return append(cells, more...)
}

// csvValue spells "never" out. An empty cell would drop out of a spreadsheet's sorts and counts unseen.
func csvValue(value int64) string {
	if value == explore.Never {
		return "never"
	}
	return strconv.FormatInt(value, 10)
}

// amidMeasures puts other columns among those of the measures. The newer measures come after them, so
// that a new one moves no figure.
func amidMeasures(measures []string, others ...string) []string {
	each := len(measures) / int(record.MeasureCount)
	return slices.Insert(measures, each*int(record.UnservedWrites), others...)
}

// atLeastColumn is the last. It names the record's columns whose time had not ended when the run did.
const atLeastColumn = "at_least"

// RunsHeader is the first record of a CSV file with one for each run.
func (s *Sweep) RunsHeader() []string {
	var keys []string
	for m := range record.MeasureCount {
		keys = append(keys, m.Key())
	}
	return slices.Concat(s.csvHeader("seed"), amidMeasures(keys, "split_vote", "passed", "failed_checks", "unrecovered", "skipped_steps"), []string{atLeastColumn})
}

// RunRecord is the CSV record of one run.
func (s *Sweep) RunRecord(row *Row, sample *explore.Sample) []string {
	var values, atLeast []string
	for m := range record.MeasureCount {
		if values = append(values, csvValue(sample.Values[m])); sample.Open[m] {
			atLeast = append(atLeast, m.Key())
		}
	}
	return slices.Concat(s.csvRecord(row, seedText(sample.Seed)), amidMeasures(values, strconv.FormatBool(sample.Traits[explore.SplitVote]),
		strconv.FormatBool(len(sample.Failed) == 0), spreadsheetText(strings.Join(sample.Failed, " ")),
		strconv.FormatBool(sample.Traits[explore.NeverRecovered]), strconv.Itoa(len(sample.Skipped))), []string{strings.Join(atLeast, " ")})
}

// WriteCSV writes the statistics, with a record for each combination.
func (s *Sweep) WriteCSV(w io.Writer) error {
	var measures, shares []string
	for m := range record.MeasureCount {
		for _, part := range slices.Concat(percentileKeys, []string{"worst_seed"}) {
			measures = append(measures, m.Key()+"_"+part)
		}
	}
	for _, trait := range explore.Traits() {
		shares = append(shares, trait.Key()+"_rate", trait.Key()+"_low", trait.Key()+"_high")
	}
	records := [][]string{slices.Concat(s.csvHeader("runs", "partial"), amidMeasures(measures, shares...), []string{atLeastColumn})}
	for _, row := range s.startedRows() {
		var measures, shares, atLeast []string
		for m := range record.MeasureCount {
			for i, figure := range row.Summary.Figures(m, percentiles...) {
				if measures = append(measures, csvValue(figure.Value)); figure.Open {
					atLeast = append(atLeast, m.Key()+"_"+percentileKeys[i])
				}
			}
			measures = append(measures, seedText(row.Summary.Distributions[m].WorstSeed))
		}
		for _, share := range row.Summary.Shares {
			rounded := newShareJSON(share)
			for _, rate := range []float64{rounded.Rate, rounded.Low, rounded.High} {
				shares = append(shares, strconv.FormatFloat(rate, 'f', -1, 64))
			}
		}
		records = append(records, slices.Concat(s.csvRecord(row, csvValue(row.Summary.Runs), strconv.FormatBool(s.Partial())),
			amidMeasures(measures, shares...), []string{strings.Join(atLeast, " ")}))
	}
	return csv.NewWriter(w).WriteAll(records)
}
