package reports

import (
	"io"
	"time"

	"github.com/sentsim/sentsim/reports/outlook"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

type futuresJSON struct {
	Scenario  string                   `json:"scenario"`
	Seed      uint64                   `json:"seed"`
	Model     int                      `json:"model"`
	Passed    bool                     `json:"passed"`
	Runs      int                      `json:"runs"`
	Outcome   *explore.Mishap          `json:"outcome"`
	WentWrong []string                 `json:"went_wrong"`
	Answer    string                   `json:"answer"`
	NoReturn  *noReturnJSON            `json:"no_return"`
	Spread    lookJSON                 `json:"spread"`
	Measures  map[string]quantilesJSON `json:"measures"`
	Shares    map[string]rateJSON      `json:"shares"`
	Run       futureJSON               `json:"run"`
	Futures   []futureJSON             `json:"futures"`
}

type futureJSON struct {
	Number   uint64            `json:"future,omitempty"`
	Digest   string            `json:"digest"`
	Bad      bool              `json:"bad"`
	Measures map[string]*int64 `json:"measures"`
	Open     []string          `json:"open,omitempty"` // the measures that the end of the run cut short
	Replay   string            `json:"replay,omitempty"`
}

type lookJSON struct {
	At float64 `json:"t_ms"`
	Of int64   `json:"of"`
	rateJSON
	Escape uint64 `json:"escape,omitempty"`
	Replay string `json:"replay,omitempty"` // of the escape
}

type noReturnJSON struct {
	lookJSON
	Sudden   bool       `json:"sudden"`
	Happened string     `json:"happened,omitempty"`
	Before   *lookJSON  `json:"before"`
	Seeds    *rateJSON  `json:"seeds"`
	Looks    []lookJSON `json:"looks"`
}

// WriteJSON writes all of it as one object.
func (f Futures) WriteJSON(w io.Writer) error { return jsonEncoder(w, "  ").Encode(f.json()) }

func (f Futures) json() *futuresJSON {
	measures := f.Summary.Measures()
	out := &futuresJSON{
		Scenario: f.Run.Scenario, Seed: f.Run.Seed, Model: f.Run.Model, Passed: f.Passed(), Runs: f.Runs, Outcome: f.Mishap,
		WentWrong: convertAll(f.WentWrong, func(m explore.Mishap) string { return m.Key }),
		Answer:    outlook.Answer(f.Outlook), Spread: f.lookJSON(f.Spread()), Measures: map[string]quantilesJSON{}, Shares: map[string]rateJSON{},
		Run: newFutureJSON(&f.Sample, f.Happened, measures),
		Futures: convertAll(f.Futures, func(future explore.Future) futureJSON {
			one := newFutureJSON(&future.Sample, future.Bad, measures)
			one.Number, one.Replay = future.Seed, f.replay(f.At, future.Seed)
			return one
		}),
	}
	for _, m := range measures {
		out.Measures[m.Key()] = newQuantilesJSON(&f.Summary, m)
	}
	for _, trait := range explore.Traits() {
		out.Shares[trait.Key()] = newRateJSON(f.Summary.Shares[trait])
	}
	if n := f.NoReturn; n != nil {
		out.NoReturn = &noReturnJSON{lookJSON: f.lookJSON(n.Look), Sudden: n.Sudden(), Happened: outlook.AtTheMoment(f.Outlook), Looks: convertAll(n.Looks, f.lookJSON)}
		if n.Before != nil {
			out.NoReturn.Before = new(f.lookJSON(*n.Before))
		}
		if n.Seeds != nil {
			out.NoReturn.Seeds = new(newRateJSON(n.Seeds.Share))
		}
	}
	return out
}

func (f Futures) lookJSON(look explore.Look) lookJSON {
	return lookJSON{float64(look.At) / float64(time.Millisecond), look.Of, newRateJSON(look.Share), look.Escape, f.replay(look.At, look.Escape)}
}

func newFutureJSON(sample *explore.Sample, bad bool, measures []record.Measure) futureJSON {
	out := futureJSON{Digest: sample.Digest, Bad: bad, Measures: map[string]*int64{}}
	for _, m := range measures {
		if out.Measures[m.Key()] = nullIfNever(sample.Values[m]); sample.Open[m] {
			out.Open = append(out.Open, m.Key())
		}
	}
	return out
}
