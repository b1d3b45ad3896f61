package scenarios

import (
	"embed"
	"slices"
	"strings"
)

//go:embed builtin/*.yaml
var builtinFiles embed.FS

// Builtin is a scenario embedded in the binary.
type Builtin struct {
	Name, Description string
	Text              []byte
}

// Builtins lists the built-in scenarios by name.
func Builtins() []Builtin {
	var builtins []Builtin
	for _, name := range builtinNames() {
		text, _ := BuiltinText(name)
		s, err := Parse(name, text)
		if err != nil {
			panic(err)
		}
		builtins = append(builtins, Builtin{name, s.Description, text})
	}
	return builtins
}

func builtinNames() []string {
	files, _ := builtinFiles.ReadDir("builtin")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	slices.Sort(names)
	return names
}

// BuiltinText gives the text of a built-in, if there is one of that name. It never looks for a file.
func BuiltinText(name string) ([]byte, bool) {
	text, err := builtinFiles.ReadFile("builtin/" + name + ".yaml")
	return text, err == nil
}
