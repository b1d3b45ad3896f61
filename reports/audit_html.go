package reports

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

var (
	//go:embed audit.html
	auditBody string
	//go:embed audit.css
	auditStyle string
)

// WriteHTML writes the audit as a page that works offline, with every row's scenario in it.
func (a Audit) WriteHTML(w io.Writer) error {
	body, err := template.New("audit").Funcs(template.FuncMap{
		"avoidable": audit.Avoidable, "verdict": a.verdict, "gate": a.gate, "weaknesses": a.weaknesses, "replay": a.replay, "why": a.why,
		"title": auditTitle, "layout": auditLayout, "method": auditMethod, "cells": auditCells, "first": firstOf,
		"effect": auditEffect, "rejection": auditRejection, "remaining": auditRemaining, "adviceTitle": auditAdviceTitle,
		"columns":  func() []string { return auditColumns },
		"text":     func(file []byte) string { return string(file) },
		"harmless": func(row *audit.Row) bool { return row.Cause == diagnose.Harmless },
	}).Parse(auditBody)
	if err != nil {
		return err
	}
	page := html.Page{Kind: "audit", Title: a.Name, Facts: []string{text.Count(a.Runs, "run")}, Style: template.CSS(auditStyle)}
	return page.Write(w, body, a)
}
