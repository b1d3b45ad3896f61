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
	page := Page{
		Kind: "playground", Title: "Playground", ShowsRuns: true, AsksEngine: true,
		Style:  playerStyle() + template.CSS(asset(playgroundFiles("css")...)),
		Script: playerScript() + template.JS(asset("playground/state.js")+asset(playgroundFiles("js")...)+asset("playground/start.js")),
	}
	return page.Write(w, withPlayer("playground/page.html"), p)
}

// playgroundFiles lists the page's styles or scripts whose order does not matter.
func playgroundFiles(extension string) []string {
	folder, _ := fs.Sub(assets, "assets")
	names, _ := fs.Glob(folder, "playground/*."+extension)
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "playground/state.js" || name == "playground/start.js" || strings.Contains(name, "worker")
	})
}
