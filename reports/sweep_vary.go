package reports

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

// variedTable begins a table with a header of two lines and a column for each varied setting.
func variedTable(rows []*Row) terminal.Table {
	table := terminal.Table{Align: strings.Repeat("l", len(rows[0].Vary)), Rows: make([][]string, 1+len(rows))}
	for _, setting := range rows[0].Vary {
		split := strings.LastIndexByte(setting.Path, '.') + 1
		table.Header = append(table.Header, setting.Path[:split])
		table.Rows[0] = append(table.Rows[0], setting.Path[split:])
	}
	for i, row := range rows {
		for _, setting := range row.Vary {
			table.Rows[1+i] = append(table.Rows[1+i], terminal.Clip(setting.Value, 40))
		}
	}
	table.Paint = func(row, _ int, cell string) string {
		if row == 0 {
			return terminal.Bold(cell)
		}
		return cell
	}
	return table
}

func addColumn(table *terminal.Table, rows []*Row, top, bottom string, cell func(*Row) string) {
	table.Header, table.Rows[0], table.Align = append(table.Header, top), append(table.Rows[0], bottom), table.Align+"r"
	for i, row := range rows {
		table.Rows[1+i] = append(table.Rows[1+i], cell(row))
	}
}

func variedMeasures(rows []*Row) string {
	columns := []struct {
		measure     record.Measure
		top, bottom string
		share       float64
	}{
		{record.FailoverTime, "failover", "p50", 0.5},
		{record.FailoverTime, "failover", "p99", 0.99},
		{record.Outage, "outage", "p50", 0.5},
		{record.Outage, "outage", "p99", 0.99},
		{record.LostWrites, "lost", "p50", 0.5},
		{record.LostWrites, "lost", "max", 1},
		{record.TwoMastersTime, "2 masters", "max", 1},
	}
	table := variedTable(rows)
	if slices.ContainsFunc(rows, func(row *Row) bool { return row.Summary.Runs != rows[0].Summary.Runs }) {
		addColumn(&table, rows, "", "runs", func(row *Row) string { return text.Number(row.Summary.Runs) })
	}
	for _, column := range columns {
		applies := func(row *Row) bool { return slices.Contains(row.Summary.Measures(), column.measure) }
		if !slices.ContainsFunc(rows, applies) {
			continue
		}
		addColumn(&table, rows, column.top, column.bottom, func(row *Row) string {
			if !applies(row) {
				return "-"
			}
			return row.Summary.Figures(column.measure, column.share)[0].String()
		})
	}
	addColumn(&table, rows, "slowest", "seed", func(row *Row) string { return seedText(headline(row).WorstSeed) })
	return withOpenNote(table)
}

// variedShares has a table for every few traits, to keep within the width of a screen.
func variedShares(rows []*Row) string {
	const traitsPerTable = 4
	summaries := make([]*explore.Summary, len(rows))
	for i, row := range rows {
		summaries[i] = &row.Summary
	}
	// The other tables tell these already.
	traits := slices.DeleteFunc(shownTraits(summaries...), func(t explore.Trait) bool {
		return t == explore.NoFailover || t == explore.LostAWrite
	})
	var tables []string
	for some := range slices.Chunk(traits, traitsPerTable) {
		table := variedTable(rows)
		for _, trait := range some {
			addColumn(&table, rows, trait.String(), "(95% interval)", func(row *Row) string {
				share := row.Summary.Shares[trait]
				return text.Percent(share.Rate()) + " (" + strings.Replace(share.IntervalText(), "% to ", "-", 1) + ")"
			})
		}
		tables = append(tables, table.String())
	}
	return paragraphs(tables...)
}
