package redistext_test

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/redistext"
)

const sampleLogLine = "23629:X 02 Jan 2027 15:32:14.798 # +sdown master mymaster 10.0.0.1 6379"

func TestALogLineIsReadWithEitherLineEnd(t *testing.T) {
	want := redistext.LogLine{
		PID: 23629, Role: 'X', Time: time.Date(2027, 1, 2, 15, 32, 14, 798e6, time.UTC), Level: '#', Text: "+sdown master mymaster 10.0.0.1 6379",
	}
	for _, line := range []string{sampleLogLine, sampleLogLine + "\r"} {
		if got, ok := redistext.ParseLogLine(line); !ok || got != want || got.String() != sampleLogLine {
			t.Errorf("%q gives %+v, %v", line, got, ok)
		}
	}
}

func FuzzParseLogLine(f *testing.F) {
	f.Add(sampleLogLine)
	f.Fuzz(func(t *testing.T, line string) {
		if got, ok := redistext.ParseLogLine(line); ok {
			if again, ok := redistext.ParseLogLine(got.String()); !ok || again != got {
				t.Errorf("%q gives %+v, whose line gives %+v", line, got, again)
			}
		}
	})
}
