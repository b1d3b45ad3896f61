package html

import "testing"

// Tab is a page in the browser, for the tests that need package reports, which imports this one.
type Tab struct{ tab *tab }

// Slow leaves a test to make test-browsers.
var Slow = slow

// Open shows a page on a laptop.
func Open(t *testing.T, page []byte) Tab { return Tab{openTab(t, page)} }

// Evaluate gives the value of an expression.
func Evaluate[T any](p Tab, expression string) T { return evaluate[T](p.tab, "%s", expression) }

// Texts gives the words of each element on show that a selector matches.
func (p Tab) Texts(selector string) []string { return p.tab.texts(selector) }

// OnEveryMedium checks the page on a laptop, a phone and paper. On each, all of its text must be readable.
func (p Tab) OnEveryMedium(check func(medium string)) {
	for _, medium := range []struct {
		name string
		use  func()
	}{{"laptop", func() {}}, {"phone", func() { p.tab.use(phone) }}, {"paper", p.tab.usePaper}} {
		medium.use()
		p.tab.fits()
		check(medium.name)
	}
}
