package input

import (
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/text"
)

// Arguments gives what a user would name on the command line, for files that were all handed over at
// once, and says whether they are for a post-mortem. Files that only others refer to are left out.
func Arguments(from disk.Disk, names []string) (args []string, areLogs bool, err error) {
	const sniffed = 1 << 20
	var composeFiles []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		if strings.HasPrefix(name, ".") || strings.Contains(name, "/.") {
			continue
		}
		opened, err := from.Open(name)
		if err != nil {
			return nil, false, err
		}
		start, _ := io.ReadAll(io.LimitReader(text.Decode(opened), sniffed)) // its reader says what is wrong
		_ = opened.Close()
		top, _, inFolder := strings.Cut(name, "/")
		if top == Stdin {
			top = "./" + top
		}
		switch kind := kindOf(name, start); {
		case kind == log:
			areLogs = true
		case kind == composeFile && !inFolder:
			composeFiles = append(composeFiles, name)
		}
		if !slices.Contains(args, top) {
			args = append(args, top)
		}
	}
	if len(args) == 0 {
		return nil, false, errors.New("there is no file here, apart from hidden ones")
	}
	if composeFiles != nil && !areLogs { // compose.yaml comes before compose.override.yaml
		slices.SortStableFunc(composeFiles, func(a, b string) int { return cmp.Compare(len(a)-len(path.Ext(a)), len(b)-len(path.Ext(b))) })
		return composeFiles, false, nil
	}
	return args, areLogs, nil
}
