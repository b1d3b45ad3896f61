package container

import (
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
)

// undecided follows the name of a directive, in a line or a flag of its own, if the arms of a branch
// disagree on it. The lines of one arm stay, as the value that is assumed.
const undecided = Unknown + "\ue001"

// Besides directives, these can be undecided.
const (
	whichMaster = "replicaof" // also the address in a monitor line
	whichKind   = "kind"
)

// joinText gives a text that stands for two.
func joinText(a, b string) string {
	if a == b {
		return b
	}
	lines := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
	}
	return strings.Join(joinLines(lines(a), lines(b), " "), "\n") + "\n"
}

// joinWords gives a command's words that stand for two lists of them.
func joinWords(a, b []string) []string {
	if slices.Equal(a, b) {
		return b
	}
	const gap = "\u2003" // a space that no word holds
	cut := func(words []string) (head, flags []string) {
		for _, word := range words {
			if name, isFlag := strings.CutPrefix(word, "--"); isFlag {
				flags = append(flags, name)
			} else if flags == nil {
				head = append(head, word)
			} else {
				flags[len(flags)-1] += gap + word
			}
		}
		return head, flags
	}
	headA, flagsA := cut(a)
	headB, flagsB := cut(b)
	words := make([]string, max(len(headA), len(headB)))
	for i := range words {
		if words[i] = Unknown; i < min(len(headA), len(headB)) && headA[i] == headB[i] {
			words[i] = headA[i]
		}
	}
	for _, flag := range joinLines(flagsA, flagsB, gap) {
		words = append(words, strings.Split("--"+flag, gap)...)
	}
	return words
}

// joinLines gives the lines of b, those of a for directives that b lacks, and a mark for each difference.
func joinLines(a, b []string, gap string) []string {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	var monitors, others []string
	inB := byDirective(b[same:])
	for _, line := range a[same:] {
		switch name, _ := directive(line); {
		case inB[name] != nil || strings.Contains(line, undecided):
		case name == "sentinel monitor": // the lines of its group must follow it
			monitors = append(monitors, line)
		default:
			others = append(others, line)
		}
	}
	joined := slices.Concat(b[:same], monitors, b[same:], others)
	marked := marksIn(b)
	for _, name := range slices.Concat(marksIn(a), differences(a[same:], b[same:])) {
		if !slices.Contains(marked, name) {
			marked, joined = append(marked, name), append(joined, strings.ReplaceAll(name+" "+undecided, " ", gap))
		}
	}
	return joined
}

// byDirective gives the words of each directive's lines.
func byDirective(lines []string) map[string][][]string {
	all := map[string][][]string{}
	for _, line := range lines {
		if name, args := directive(line); name != "" && name[0] != '#' && !strings.Contains(line, undecided) {
			all[name] = append(all[name], args)
		}
	}
	return all
}

func marksIn(lines []string) (names []string) {
	for _, line := range lines {
		if before, _, found := strings.Cut(line, undecided); found {
			names = append(names, strings.Join(strings.Fields(before), " "))
		}
	}
	return names
}

// differences names the directives that two configs do not give alike.
func differences(a, b []string) (names []string) {
	inA, inB := byDirective(a), byDirective(b)
	butForAddress := func(a, b []string) bool {
		return len(a) > 1 && len(b) > 1 && a[0] == b[0] && a[len(a)-1] == b[len(b)-1]
	}
	for _, name := range slices.Sorted(maps.Keys(keysOf(inA, inB))) {
		switch {
		case slices.EqualFunc(inA[name], inB[name], slices.Equal):
		case name == "sentinel monitor" && slices.EqualFunc(inA[name], inB[name], butForAddress):
			names = append(names, whichMaster)
		default:
			names = append(names, name)
		}
	}
	return names
}

func textsOf(lines []conf.Line) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return texts
}

// takeMarks notes the directives that are undecided, and gives the other lines.
func (p *Process) takeMarks(lines []conf.Line) []conf.Line {
	p.undecided = append(p.undecided, marksIn(textsOf(lines))...)
	return slices.DeleteFunc(lines, func(line conf.Line) bool { return strings.Contains(line.Text, undecided) })
}
