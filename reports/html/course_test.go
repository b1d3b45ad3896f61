package html

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

const (
	openLesson   = "#course [data-lesson]:not([hidden]) "
	openExercise = openLesson + ".exercise "
)

func (u user) cursorIs(want time.Duration) {
	u.Helper()
	if at := read[micros](u, `Math.round(playground.cursor)`); at != microsOf(want) {
		u.Errorf("the cursor is at %dµs, want %v", at, want)
	}
}

func (u user) awaitVerdict(phrase string) {
	u.Helper()
	u.await(`find(%q)`, openExercise+".verdict p")
	u.sees(openExercise+".verdict", phrase)
}

func TestANewcomerTakesTheFirstLesson(t *testing.T) {
	u, p := visit(t, ServePlayground(t, ""), laptop)
	u.click("#open-course")
	u.sees("#lessons", "Solved: 0 of 6")
	p.shoot("list")
	u.click(`#lessons [data-go="1"]`)
	u.sees(openLesson+"h2", "What is Sentinel?")
	u.choose(card("m1"), "Crash")
	h := u.made("5s crash m1")
	u.click(openLesson + "li:nth-child(3) button")
	u.cursorIs(h.Events[0].At)
	u.sees(".caption", "marks m1 down")
	p.fits()
	p.shoot("lesson")

	u.click(openExercise + "[data-scene]")
	u.cursorIs(2 * time.Second)
	u.choose(card("s3"), "Crash")
	u.click(openExercise + "[data-check]")
	u.awaitVerdict("Not yet: 1 of 2 goals met")
	u.sees(openExercise+".goal", "marked down by 2 sentinels")
	p.shoot("missed")
	u.seek(2 * time.Second)
	u.choose(card("s2"), "Crash")
	u.sees(openExercise+".verdict", "has changed since")
	u.click(openExercise + "[data-check]")
	u.awaitVerdict("Solved")

	// The link holds the lesson, the exercise, the learner's work and the progress.
	u.script(`await link.save()`)
	u, _ = visit(t, read[string](u, `location.href`), laptop)
	u.made("2s crash s3", "2s crash s2", "5s crash m1")
	u.sees(openExercise, "✓ solved")
	u.sees(openExercise+"button", "Check")
	u.click(openLesson + `[data-go=""]`)
	u.sees("#lessons", "Solved: 1 of 6")
}

func TestAnExerciseByKeyboard(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, "")+"#lesson=5", laptop)
	u.rest()
	tabTo := func(selector string) {
		t.Helper()
		for range 40 {
			if read[bool](u, `document.activeElement.matches(%q)`, selector) {
				return
			}
			u.press(kb.Tab)
		}
		t.Fatalf("Tab does not reach %s", selector)
	}
	enter := func(selector string) {
		t.Helper()
		tabTo(selector)
		u.press(kb.Enter)
		u.rest()
	}
	u.made("3s crash m1")
	enter(openExercise + "[data-scene]")
	tabTo(openExercise + "input")
	u.press("6000")
	enter(openExercise + "[data-check]")
	u.awaitVerdict("Not yet")
	u.sees(openExercise+".goal", "split the vote")
	u.script(fmt.Sprintf(`find(%q).focus()`, openLesson+"h2"))
	enter(openExercise + ".goal button")
	if since := u.words(openExercise + ".since"); since != "" {
		t.Errorf("with another seed, it says %q", since)
	}
	if outage := u.run().Outage; outage <= 15*time.Second {
		t.Errorf("the run that is shown as a miss has an outage of %v", outage)
	}
	tabTo(openExercise + "input")
	u.press("3000")
	enter(openExercise + "[data-check]")
	u.awaitVerdict("Solved")
	p.shoot("solved")
	enter(`[data-turn="1"]`)
	u.sees("#course :focus", "6. Which replica")
}

func TestTheCourseOnAPhone(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, "")+"#lesson=8", phone)
	u.rest()
	inSight := func(selector string) {
		t.Helper()
		u.await(`((box) => box.top >= 0 && box.bottom <= innerHeight)(find(%q).getBoundingClientRect())`, selector)
	}
	tap := func(selector string) {
		t.Helper()
		p.tap(selector)
		u.rest()
	}
	inSight(openLesson + "h2")
	step := openLesson + "li:nth-child(2) button"
	tap(step)
	inSight("#cluster")
	if lag := u.run().Plan.Scenario.Redis["min-replicas-max-lag"]; lag != "2" {
		t.Errorf("the step was done for the learner, and the lag is %s", lag)
	}
	u.await(`!byId("back-to-lesson").hidden`)
	p.shoot("run")
	tap("#back-to-lesson")
	inSight(step)

	tap(openExercise + "[data-scene]")
	u.script(`await playground.apply({remove: 0})`)
	tap(openExercise + "[data-check]")
	u.awaitVerdict("“partition m1 c1 | r1 r2 s1 s2 s3 c2” at 5s is gone or changed")
	tap(openExercise + "[data-scene]")
	tap(openExercise + "[data-check]")
	u.awaitVerdict("Not yet")
	p.fits()
	p.shoot("missed")
	for range 4 {
		tap(openLesson + `[data-turn="1"]`)
		p.fits()
	}
	u.sees(openLesson+"h2", "What should I set?")
	p.shoot("last")
}
