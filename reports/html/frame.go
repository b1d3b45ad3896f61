package html

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/sentsim/sentsim/sim/record"
)

// PackRun gives the page of a run for another page, which must have ShowsRuns. A <details> element
// with it as its data-run attribute shows it when opened.
func PackRun(history *record.History) (string, error) {
	return packed(func(w io.Writer) error { return WriteRun(w, history) })
}

// packed gives what is written as gzip in base64, which is much smaller and has no markup in it.
func packed(write func(io.Writer) error) (string, error) {
	var out strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &out)
	zipper := gzip.NewWriter(encoder)
	err := errors.Join(write(zipper), zipper.Close(), encoder.Close())
	return out.String(), err
}
