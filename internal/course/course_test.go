package course

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark/ast"

	"github.com/sentsim/sentsim/docs"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var theCourse = must(parse(docs.Course))

// falseClaims runs each scene, and lists where it is not as its cue says.
func falseClaims(c *course) (faults []string) {
	for node, q := range c.cues {
		if q.scene == nil || q.Exercise != "" {
			continue
		}
		fail := func(format string, args ...any) {
			faults = append(faults, fmt.Sprintf("%q: ", c.words(node.PreviousSibling()))+fmt.Sprintf(format, args...))
		}
		scenario := must(scenarios.Parse("", []byte(q.scene.Text)))
		if q.Expect != "" {
			must(0, scenario.Set("expect", string(q.Expect)))
		} else if q.Says == "" {
			fail("it has neither expect nor says")
		}
		plan := must(scenario.Resolve())
		h := sim.New(plan, plan.Seed, sim.Options{Journal: true}).History()
		for _, failure := range h.Failures {
			fail("%s: expected %s; seen %s", failure.Check, failure.Expected, failure.Seen)
		}
		if !slices.ContainsFunc(diagnose.Explain(h).Findings, func(f diagnose.Finding) bool { return strings.Contains(f.Text, q.Says) }) && q.Says != "" {
			fail("the explanation lacks %q", q.Says)
		}
		if time.Duration(q.scene.Look.At)*time.Microsecond >= scenario.Duration {
			fail("the cursor is after the end")
		}
	}
	return faults
}

func TestEachClaimIsWhatTheRunShows(t *testing.T) {
	for _, fault := range falseClaims(theCourse) {
		t.Error(fault)
	}
	for _, cue := range []string{"expect: {failovers: 2}", "says: split the vote", "at: 1s"} {
		if faults := falseClaims(must(parse("## 1. A\n\nIt is so.\n<!-- open: crash, " + cue + " -->\n"))); len(faults) != 1 {
			t.Errorf("%s gives %q", cue, faults)
		}
	}
}

func TestEachStepHasACueAndNamesWhatIsOnThePage(t *testing.T) {
	var page bytes.Buffer
	must(0, html.WritePlayground(&page, html.Playground{}))
	for _, l := range theCourse.lessons {
		if title := theCourse.words(l.Title[0].Parent()); !strings.HasPrefix(title, fmt.Sprint(l.Number, ". ")) {
			t.Errorf("lesson %d is titled %q", l.Number, title)
		}
		for _, block := range l.Blocks {
			for _, step := range all[*ast.ListItem](block) {
				q, words := theCourse.cues[step.LastChild()], theCourse.words(step)
				if q == nil {
					t.Fatalf("%q has no cue", words)
				}
				run := ask[map[string]any](t, map[string]any{"ask": "run", "text": q.scene.Text})
				offered := fmt.Sprint(run["steps"], run["settings"], run["nodes"]) + page.String()
				for _, bold := range all[*ast.Emphasis](step) {
					if name := theCourse.words(bold); bold.Level == 2 && !strings.Contains(offered, name) {
						t.Errorf("%q: the page has no %q", words, name)
					}
				}
				for i, path := range viewOf(q).Settings {
					if !strings.Contains(offered, "path:"+path+" ") || !strings.Contains(words, q.Do[i].Set.Value) {
						t.Errorf("%q: the form has no %s, or the words give another value", words, path)
					}
				}
			}
		}
	}
}

func TestThePageSaysWhatToClickAndNotWhatToType(t *testing.T) {
	page := string(must(lessons()))
	words := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, "")
	for _, unwanted := range []string{"--", "sentsim ", ".md", "expect:"} {
		if i := strings.Index(words, unwanted); i >= 0 {
			t.Errorf("the page says %q", words[i:min(i+60, len(words))])
		}
	}
	if strings.Contains(page, "solution") || strings.Contains(page, "href=") {
		t.Error("the page has a solution or a link")
	}
	if string(must(must(parse(strings.ReplaceAll(docs.Course, "\n", "\r\n"))).html())) != page {
		t.Error("CRLF gives another page")
	}
}

func TestTheCourseIsNotInTheWebAssembly(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "../playground/worker")
	list.Env = append(list.Environ(), "GOOS=js", "GOARCH=wasm")
	packages := string(must(list.Output()))
	if !strings.Contains(packages, "sentsim/internal/playground\n") || strings.Contains(packages, "goldmark") || strings.Contains(packages, "sentsim/docs") {
		t.Errorf("it is built from:\n%s", packages)
	}
}

func TestAWrongCueIsRefusedAtItsLine(t *testing.T) {
	for cue, want := range map[string]string{
		"open: nowhere":                  `there is no scenario "nowhere"`,
		"open: crash, zom: 1s":           "field zom not found",
		"open: crash, at: +tilt":         "the run has no +tilt",
		"open: crash, do: [{remove: 4}]": "no step 4",
		"goal: {failovers: 1}":           "belong under a heading of level 3",
	} {
		if _, err := parse("## 1. A\n\nWords.\n<!-- " + cue + " -->\n"); err == nil || !strings.HasPrefix(err.Error(), "course.md:4: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", cue, err)
		}
	}
}
