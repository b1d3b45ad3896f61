package html

import (
	"bytes"
	"html/template"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func TestAPageShowsARunInsideIt(t *testing.T) {
	scenario, err := scenarios.Parse("crash.yaml", []byte("duration: 40s\nsteps: [{at: 1s, crash: m1}]"))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	run, err := PackRun(sim.New(plan, 1, sim.Options{Playback: true}).History())
	if err != nil {
		t.Fatal(err)
	}
	var page bytes.Buffer
	body := template.Must(template.New("").Parse(`<details data-run="{{.}}"><summary>Timeline</summary></details>`))
	if err := (Page{ShowsRuns: true}).Write(&page, body, run); err != nil {
		t.Fatal(err)
	}
	p := openTab(t, page.Bytes())
	p.click("summary")
	const drawn = `new Promise((done) => setInterval(() => document.querySelector("iframe")?.contentDocument.querySelector("svg text") && done(true), 20))`
	if !evaluate[bool](p, drawn) || p.count("iframe") != 1 {
		t.Error("the run's timeline is not drawn")
	}
}
