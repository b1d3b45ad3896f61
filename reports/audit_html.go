package reports

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/audit"
)

var (
	//go:embed audit.html
	auditBody string
	//go:embed audit.css
	auditStyle string
)

// WriteHTML writes the audit as a page that works offline, with every row's scenario and timeline in it.
func (a Audit) WriteHTML(w io.Writer) error {
	body, err := template.New("audit").Funcs(template.FuncMap{
		"verdict": a.verdict, "leads": a.leads, "gate": a.gate, "clean": a.clean, "replay": a.replay, "why": a.why, "left": a.auditLeft,
		"title": auditTitle, "layout": auditLayout, "load": auditLoad, "method": auditMethod, "cells": auditCells, "first": firstOf,
		"effect": auditEffect, "rejection": auditRejection, "adviceTitle": auditAdviceTitle, "libraries": libraryTable, "objective": objectiveName,
		"assumed": a.assumed, "timeline": a.timeline, "join": strings.Join,
		"columns": func() []string { return auditColumns },
		"text":    func(file []byte) string { return string(file) },
	}).Parse(auditBody)
	if err != nil {
		return err
	}
	page := html.Page{Kind: "audit", Title: a.Name, Facts: []string{text.Count(a.Runs, "run")}, Style: template.CSS(auditStyle), ShowsRuns: true}
	return page.Write(w, body, a)
}

func (a Audit) timeline(row *audit.Row) (string, error) {
	history, err := row.History()
	if err != nil {
		return "", err
	}
	history.Replay = a.replay(row.Number)
	return html.PackRun(history)
}
