package reports

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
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
		"title": auditTitle, "layout": auditLayout, "load": auditLoad, "duration": text.Duration, "cells": auditCells, "first": firstOf,
		"effect": auditEffect, "rejection": auditRejection, "adviceTitle": auditAdviceTitle, "libraries": libraryTable, "objective": objectiveName,
		"assumed": a.assumed, "timeline": a.timeline, "join": strings.Join, "heading": auditHeading, "weakness": a.weaknessNumber,
		"columns": func() []string { return auditColumns },
		"text":    func(file []byte) string { return string(file) },
	}).Parse(auditBody)
	if err != nil {
		return err
	}
	page := html.Page{Kind: "audit", Title: a.title(), Facts: []string{text.Count(a.Runs, "run")}, Style: template.CSS(auditStyle), ShowsRuns: true}
	if files := text.List(a.Files, mostFilesListed); files != "" && files != page.Title {
		page.Description = "Read from " + files
	}
	return page.Write(w, body, a)
}

const mostFilesListed = 24

// title names what was audited: the files, without their folders, or the scenario.
func (a Audit) title() string {
	const fewFiles = 3
	var names []string
	for _, file := range a.Files {
		if name := filepath.Base(file); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(text.List(names, fewFiles), a.Name)
}

func (a Audit) timeline(row *audit.Row) (string, error) {
	history, err := row.History()
	if err != nil {
		return "", err
	}
	named := *history.Plan.Scenario
	named.Name = fmt.Sprintf("%s, row %d", a.title(), row.Number)
	history.Plan.Scenario, history.Replay = &named, a.replay(row.Number)
	return html.PackRun(history)
}
