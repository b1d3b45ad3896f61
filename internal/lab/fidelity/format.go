package fidelity

import "fmt"

// Format writes one value.
func (u Unit) Format(value float64) string {
	switch {
	case value == Never:
		return "never"
	case u == Millis:
		return fmt.Sprintf("%.2fs", value/1000)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}

// Summarize writes a sample as its median and, unless they are the same, its p10 and p90.
func (u Unit) Summarize(s Sample) string {
	if u == Share {
		return fmt.Sprintf("%.0f%%", 100*s.Mean())
	}
	low, median, high := u.Format(s.Quantile(0.1)), u.Format(s.Quantile(0.5)), u.Format(s.Quantile(0.9))
	if low == high {
		return median
	}
	return fmt.Sprintf("%s (%s to %s)", median, low, high)
}

func (m Measure) String() string {
	text := fmt.Sprintf("%s: real %s, simulated %s, distance %.2f", m.Name, m.Unit.Summarize(m.Real), m.Unit.Summarize(m.Simulated), m.Distance)
	if m.Outliers > 0 {
		text += fmt.Sprintf(", %d real runs beyond every simulated one", m.Outliers)
	}
	return text
}
