// Package terminal lays text out for a terminal: wrapping, colour and tables.
package terminal

import (
	"strings"

	"github.com/fatih/color"
	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"

	"github.com/sentsim/sentsim/internal/text"
)

// Width is the number of columns that prose is wrapped to.
const Width = 100

// Clip shortens s to a number of columns.
func Clip(s string, columns int) string { return runewidth.Truncate(s, columns, "...") }

// Wrap makes prose safe and breaks it into lines of Width. Each begins with the indent.
func Wrap(prose, indent string) string {
	lines := wordwrap.WrapString(text.Safe(strings.Join(strings.Fields(prose), " ")), uint(max(Width-len(indent), 20)))
	return indent + strings.ReplaceAll(lines, "\n", "\n"+indent)
}

// Hang wraps prose to the right of a label, with later lines under its first word. Paint colours the label.
func Hang(label, prose string, paint func(string) string) string {
	indent := strings.Repeat(" ", len(label))
	return paint(label) + strings.TrimPrefix(Wrap(prose, indent), indent)
}

// Good is green. Like the other styles, it does nothing unless standard output is a terminal and
// NO_COLOR is unset.
func Good(s string) string { return color.New(color.FgGreen).Sprint(s) }

// Plain is no style.
func Plain(s string) string { return s }

// Bad is red.
func Bad(s string) string { return color.New(color.FgRed).Sprint(s) }

// Warning is yellow.
func Warning(s string) string { return color.New(color.FgYellow).Sprint(s) }

// Bold is for headings.
func Bold(s string) string { return color.New(color.Bold).Sprint(s) }

// Faint is for what a reader may skip.
func Faint(s string) string { return color.New(color.Faint).Sprint(s) }
