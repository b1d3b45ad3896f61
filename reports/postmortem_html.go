package reports

import (
	"io"

	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// WriteHTML writes the page of a run, under the first screen of the text.
func (p *Postmortem) WriteHTML(w io.Writer) error {
	panels, err := p.Replay.panels()
	if err != nil {
		return err
	}
	return html.WriteIncident(w, p.History, html.Incident{
		Headline: p.headline(), Facts: append(p.facts(diagnose.Explain(p.History)), p.Replay.facts()...), Panels: panels,
		Nodes: p.nodeTable().Rows, Notes: append(p.clockNotes(), p.reading()...),
	})
}
