package terminal

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/sentsim/sentsim/internal/text"
)

// Table is columns two spaces apart, with no borders. It makes its cells Safe.
type Table struct {
	Header []string // optional
	Align  string   // a letter for each column, l or r. Columns past its end are aligned left
	Indent string
	Rows   [][]string
	// Paint, if set, may colour a cell of the body.
	Paint func(row, column int, cell string) string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// String lays the table out. Each line ends in a line feed.
func (t *Table) String() string {
	rows := t.cells()
	if len(rows) == 0 {
		return ""
	}
	var laidOut strings.Builder
	table := tablewriter.NewTable(&laidOut,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{Global: tw.AlignLeft, PerColumn: t.alignment()}),
	)
	if err := table.Bulk(rows); err != nil {
		panic(err) // strings, written to memory
	}
	if err := table.Render(); err != nil {
		panic(err)
	}
	var out strings.Builder
	for line := range strings.Lines(laidOut.String()) {
		out.WriteString(strings.TrimRight(t.Indent+line, " \n") + "\n")
	}
	return out.String()
}

func (t *Table) cells() [][]string {
	var rows [][]string
	if t.Header != nil {
		header := make([]string, len(t.Header))
		for column, cell := range t.Header {
			header[column] = Bold(text.Safe(cell))
		}
		rows = append(rows, header)
	}
	for i, row := range t.Rows {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = text.Safe(cell)
			if t.Paint != nil {
				cells[column] = t.Paint(i, column, cells[column])
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

func (t *Table) alignment() []tw.Align {
	columns := make([]tw.Align, len(t.Align))
	for i := range columns {
		columns[i] = tw.AlignLeft
		if t.Align[i] == 'r' {
			columns[i] = tw.AlignRight
		}
	}
	return columns
}
