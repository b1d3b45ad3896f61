package html

import (
	"html/template"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// Playground is the page on which a scenario is changed and run. Its runs come from the engine.
type Playground struct {
	Wasm   bool          // the engine is in a worker beside the page, and not on a server
	Course template.HTML // its lessons, if it is to have any
}

// WritePlayground writes the page, with its styles and scripts inside it.
func WritePlayground(w io.Writer, p Playground) error {
	scripts := slices.Concat([]string{"playground/state.js"}, playgroundFiles("js"), []string{"playground/start.js"})
	page := Page{
		Kind: "playground", Title: "Playground", ShowsRuns: true, AsksEngine: true,
		Style:  playerStyle() + template.CSS(join(playgroundAssets, playgroundFiles("css")...)),
		Script: playerScript() + template.JS(join(playgroundAssets, scripts...)),
	}
	return page.Write(w, withPlayer("playground/page.html"), p)
}

// playgroundFiles lists the page's styles or scripts whose order does not matter.
func playgroundFiles(extension string) []string {
	folder, _ := fs.Sub(playgroundAssets, "assets")
	names, _ := fs.Glob(folder, "playground/*."+extension)
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "playground/state.js" || name == "playground/start.js" || strings.Contains(name, "worker")
	})
}
