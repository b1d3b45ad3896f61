package html

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// reported is a run as --format json gives it. Times are milliseconds.
type reported struct {
	Master     string
	Writes     map[string]float64
	Outage     float64 `json:"write_outage_ms"`
	TwoMasters float64 `json:"two_masters_ms"`
	NoMaster   float64 `json:"no_master_ms"`
	Failover   map[string]any
	Clients    []struct {
		Name   string
		Writes map[string]float64
		Outage float64 `json:"write_outage_ms"`
		From   float64 `json:"outage_from_ms"`
	}
	Steps []struct {
		At           float64 `json:"t_ms"`
		Action, Text string
		Nodes        []string
	}
	Events []struct {
		At                   float64 `json:"t_ms"`
		Node, Event, Subject string
	}
}

// laneBox is a box in the timeline, in the milliseconds that the labels of its axis give it.
type laneBox struct {
	Lane, Kind string
	From, To   float64
	Tip        string
}

// picture is what a reader can take from a run's page.
type picture struct {
	Pixel     float64 // in milliseconds
	Figures   map[string]string
	PhaseBar  map[string]float64 // widths
	PhaseText map[string]string
	Bars      []laneBox
	Steps     []float64
	StepNames []string
}

// readPicture uses only the page's elements, and nothing that its script has worked out.
const readPicture = `(() => {
	const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const numbers = (path) => path.getAttribute("d").split("M").slice(1).map((part) => part.match(/-?[\d.]+/g).map(Number));
	const ticks = all("#timeline .axis text").map((label) => [numbers(label.previousSibling)[0][0], 1000 * parseFloat(label.textContent)]);
	const Pixel = (ticks.at(-1)[1] - ticks[0][1]) / (ticks.at(-1)[0] - ticks[0][0]);
	const time = (x) => ticks[0][1] + (x - ticks[0][0]) * Pixel;
	const laneAt = (y) => all("#timeline .names text").findLast((name) => Number(name.getAttribute("y")) < y).firstChild.data;
	const timeline = document.getElementById("timeline"), corner = timeline.getBoundingClientRect();
	const tipAt = (x, y) => {
		timeline.dispatchEvent(new PointerEvent("pointermove", {bubbles: true, clientX: corner.left + x, clientY: corner.top + y}));
		return document.getElementById("tip").textContent;
	};
	const by = (selector, key, value) => Object.fromEntries(all(selector).map((e) => [key(e), value(e)]));
	return {
		Pixel,
		Figures: by(".summary dt", (e) => e.textContent, (e) => e.nextSibling.textContent),
		PhaseBar: by(".phase-bar span", (e) => e.className, (e) => e.getBoundingClientRect().width),
		PhaseText: by(".phase-names button", (e) => e.firstChild.className, (e) => e.lastChild.textContent),
		Bars: all("#timeline .lanes > .span").flatMap((path) => numbers(path).map(([left, top, right, height]) => ({
			Lane: laneAt(top + height), Kind: path.classList[1], From: time(left), To: time(right + 1), Tip: tipAt((left + right) / 2, top + height / 2),
		}))).sort((a, b) => a.From - b.From),
		Steps: numbers(document.querySelector("#timeline .fault-start")).map(([x]) => time(x)).sort((a, b) => a - b),
		StepNames: all("#timeline .faults text").map((e) => e.textContent),
	};
})()`

type pictureCheck struct {
	picture
	json   reported
	faults []string
}

func faultsInPicture(p *tab, json reported) string {
	c := pictureCheck{picture: evaluate[picture](p, "%s", readPicture), json: json}
	c.summary()
	c.phases()
	c.steps()
	c.masters()
	c.sentinels()
	c.clients()
	return strings.Join(c.faults, "\n")
}

func (c *pictureCheck) same(what string, drawn, want, within float64) {
	if !(math.Abs(drawn-want) <= within) {
		c.faults = append(c.faults, fmt.Sprintf("%s: %.1f on the page, %.1f in the JSON", what, drawn, want))
	}
}

// numberIn reads 1,200 or, as milliseconds, 1.2s.
func numberIn(words string) float64 {
	digits, isTime := strings.CutSuffix(strings.NewReplacer(",", "", "never", "0").Replace(words), "s")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return math.NaN()
	} else if isTime {
		return math.Round(number * 1000)
	}
	return number
}

func (c *pictureCheck) bars(lane string, kinds ...string) []laneBox {
	return slices.DeleteFunc(slices.Clone(c.Bars), func(b laneBox) bool { return b.Lane != lane || !slices.Contains(kinds, b.Kind) })
}

// first gives a bar that equals nothing if there is none.
func (c *pictureCheck) first(lane string, kinds ...string) laneBox {
	return append(c.bars(lane, kinds...), laneBox{From: math.NaN()})[0]
}

func (c *pictureCheck) failover(key string) float64 {
	value, _ := c.json.Failover[key+"_ms"].(float64)
	return value
}

func (c *pictureCheck) summary() {
	for name, want := range map[string]float64{
		"failover time": c.failover("time"), "write outage": c.json.Outage, "lost writes": c.json.Writes["lost"], "two masters": c.json.TwoMasters,
	} {
		c.same("figure "+name, numberIn(c.Figures[name]), math.Floor(want), 0)
	}
	if c.Figures["last master"] != c.json.Master {
		c.faults = append(c.faults, "the last master is "+c.Figures["last master"])
	}
}

func (c *pictureCheck) phases() {
	var width, length float64
	for name, drawn := range c.PhaseBar {
		width, length = width+drawn, length+c.failover(name)
	}
	at := c.failover("start")
	for _, name := range []string{"detect", "agree", "elect", "promote", "recover"} {
		if want := c.failover(name); want > 0 {
			c.same("figure "+name, numberIn(c.PhaseText[name]), want, 0)
			c.same("phase bar "+name, c.PhaseBar[name]/width*length, want, 15*length/width) // each of five has 3 pixels more, to be seen
			c.same("start of "+name, c.first("phases", name).From, at, c.Pixel)
			at += want
			c.same("end of "+name, c.first("phases", name).To, at, 3*c.Pixel)
		}
	}
}

func (c *pictureCheck) steps() {
	c.same("number of steps", float64(len(c.Steps)), float64(len(c.json.Steps)), 0)
	for i, step := range c.json.Steps[:min(len(c.Steps), len(c.json.Steps))] {
		c.same("step "+step.Text, c.Steps[i], step.At, c.Pixel)
		if !slices.Contains(c.StepNames, step.Text) {
			c.faults = append(c.faults, "no step is named "+step.Text)
		}
		if step.Action == "crash" {
			c.same("lane of the crashed node", c.first(step.Nodes[0], "down").From, step.At, c.Pixel)
		}
	}
}

func (c *pictureCheck) masters() {
	total := func(what string, want float64, bars []laneBox) {
		var sum float64
		for _, b := range bars {
			sum += b.To - b.From
		}
		c.same(what, sum, want, 3*c.Pixel*float64(len(bars))+1)
	}
	total("row of two masters", c.json.TwoMasters, c.bars("masters", "two-masters", "two-writable"))
	total("row of no master", c.json.NoMaster, c.bars("masters", "no-master"))
	// The replica changes its role somewhere in the phase in which the leader waits for that.
	promoted, wait := c.failover("start")+c.failover("time"), c.failover("promote")
	c.same("lane of the new master", c.first(c.json.Master, "master").From, promoted-wait/2, wait/2+c.Pixel)
}

func (c *pictureCheck) sentinels() {
	kinds := map[string][]string{"+sdown": {"sdown", "odown"}, "+odown": {"odown"}, "+try-failover": {"election", "leading"}, "+elected-leader": {"leading"}}
	seen := map[string]bool{}
	for _, e := range c.json.Events {
		if what := "lane of " + e.Node + " at " + e.Event; kinds[e.Event] != nil && e.Subject == c.json.Failover["from"] && !seen[what] {
			seen[what] = true
			c.same(what, c.first(e.Node, kinds[e.Event]...).From, e.At, c.Pixel)
		}
	}
}

var writesTip = regexp.MustCompile(`(?m)^([\d,]+) (acked|lost|failed)\b.*?: ([\d.]+s).*$`)

func (c *pictureCheck) clients() {
	for _, client := range c.json.Clients {
		if outage := c.first(client.Name, "outage"); client.Outage > 500 {
			c.same("start of the outage", outage.From, client.From, c.Pixel)
			c.same("length of the outage", outage.To-outage.From, client.Outage, 2*c.Pixel)
		}
		sums, seen := map[string]float64{}, map[string]bool{}
		for _, b := range c.bars(client.Name, "acked", "lost", "failed") {
			nearest := math.Inf(1)
			for _, tip := range writesTip.FindAllStringSubmatch(b.Tip, -1) {
				if tip[2] == b.Kind {
					nearest = min(nearest, math.Abs(numberIn(tip[3])-b.From))
				}
				if !seen[tip[0]] {
					seen[tip[0]], sums[tip[2]] = true, sums[tip[2]]+numberIn(tip[1])
				}
			}
			c.same("distance of "+b.Kind+" writes from their tip's time", nearest, 0, 3*c.Pixel)
		}
		sums["acked"] += sums["lost"]
		for fate, want := range client.Writes {
			c.same(client.Name+"'s "+fate+" writes", sums[fate], want, 0)
		}
	}
}

func openReported(t *testing.T, name string) (*tab, reported) {
	h := historyOf(planOf(name))
	var page, line bytes.Buffer
	must(0, WriteRun(&page, h))
	must(0, resultjson.Write(&line, h.Result, resultjson.Options{Events: true}))
	var r reported
	must(0, json.Unmarshal(line.Bytes(), &r))
	return openTab(t, page.Bytes()), r
}

func TestARunsChartsShowWhatItsJSONSays(t *testing.T) {
	for _, name := range []string{"crash", "split-brain", "vote-split"} {
		t.Run(name, func(t *testing.T) {
			if faults := faultsInPicture(openReported(t, name)); faults != "" {
				t.Error(faults)
			}
		})
	}
}

func TestAFaultPlantedInARunsChartsIsSeen(t *testing.T) {
	slow(t)
	p, r := openReported(t, "split-brain")
	evaluate[bool](p, `(globalThis.sound = {playback: structuredClone(player.playback), summary: byId("summary").innerHTML}, true)`)
	const node = `playback.nodes.find((node) => node.name === %q)`
	for want, plant := range map[string]string{
		"figure lost writes":   `document.querySelector(".summary dd.bad").append("0")`,
		"phase bar detect":     `document.querySelector(".phase-bar .detect").style.flexGrow /= 2`,
		"start of promote":     `playback.groups[0].phases[3].from -= 2e5`,
		"step heal":            `playback.faults[1].from += 2e5`,
		"row of two masters":   `playback.groups[0].intervals[0].to -= 1e6`,
		"lane of s2 at +sdown": fmt.Sprintf(node, "s2") + `.watches[0].beliefs.find((belief) => belief.suspect).at -= 2e5`,
		"c1's lost writes":     fmt.Sprintf(node, "c1") + `.writes.find((writes) => writes.fate === "lost").count++`,
	} {
		evaluate[bool](p, `(player.show(structuredClone(sound)), ((playback) => %s)(player.playback), player.goTo(player.place()), true)`, plant)
		if faults := faultsInPicture(p, r); !strings.Contains(faults, want) {
			t.Errorf("%s went unseen: the faults are %q", plant, faults)
		}
	}
}
