package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim"
)

// notify tells the user something on standard error, which keeps it out of what programs read.
func notify(cmd *cobra.Command, message string) {
	if isTerminal(cmd.ErrOrStderr()) {
		cmd.PrintErr("\r\x1b[K") // a progress bar may be on this line
	}
	cmd.PrintErrln("sentsim:", text.Safe(message))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progress is a bar on standard error, if that is a terminal. Its zero value shows nothing.
type progress struct{ bar *progressbar.ProgressBar }

// newProgress counts units, such as "runs", up to a total; -1 if that is not known.
func newProgress(cmd *cobra.Command, total int64, units string) progress {
	if !isTerminal(cmd.ErrOrStderr()) {
		return progress{}
	}
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWidth(25),
		progressbar.OptionShowCount(),
		progressbar.OptionShowIts(),
		progressbar.OptionSetItsString(units),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) add(n int) {
	if p.bar != nil {
		_ = p.bar.Add(n) // a bar that cannot be drawn must not end the work
	}
}

// clear wipes the bar off the screen for good. Call it before printing.
func (p progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

// quietTime is how long a run may take before it says how far it is.
const quietTime = 3 * time.Second

// withSignsOfLife gives the command's context, under which a long run says how far it is, up to a simulated time.
func withSignsOfLife(cmd *cobra.Command, until time.Duration) context.Context {
	signs := &signsOfLife{began: time.Now(), until: until, tell: func(news string) { notify(cmd, news) }}
	return sim.WithProgress(cmd.Context(), signs.listen)
}

// signsOfLife speaks for all runs of a command, ever more seldom.
type signsOfLife struct {
	began time.Time
	until time.Duration
	tell  func(string)
	next  atomic.Int64 // the time since began at which it may speak again
}

func (s *signsOfLife) listen(seed uint64) sim.Listener {
	began := time.Since(s.began)
	zero := began // when the run passed time 0
	return func(p sim.Progress) {
		now, next := time.Since(s.began), s.next.Load()
		if p.Now <= 0 {
			zero = now
		}
		if p.Now < s.until && now-began >= quietTime && int64(now) >= next && s.next.CompareAndSwap(next, int64(now+min(now, time.Minute))) {
			s.tell(fmt.Sprintf("seed %d: %s", seed, howFar(p, now-zero)))
		}
	}
}

func howFar(p sim.Progress, sinceZero time.Duration) string {
	if p.Now <= 0 {
		return fmt.Sprintf("the servers are starting and finding each other; %s of simulated time is left before time 0", text.Seconds(-p.Now))
	}
	const longest = 1e6 * float64(time.Hour) // a Duration holds little more
	left := time.Duration(min(float64(sinceZero)*float64(p.End-p.Now)/float64(p.Now), longest))
	return fmt.Sprintf("%s of the run is done; at this pace the rest takes %s",
		text.Percent(float64(p.Now)/float64(p.End)), text.Duration(left.Round(time.Second)))
}
