// Package html writes reports as web pages. Each is one file that works offline: its styles, script
// and data are inside it, and its Content-Security-Policy allows no network use.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
)

// The files are in three sets, so that a WebAssembly program holds only those that it uses.
var (
	//go:embed assets/*.html assets/*/*.html
	templates embed.FS
	//go:embed assets/*.css assets/*.js assets/run/*.css assets/run/*.js assets/sweep/*.css assets/sweep/*.js
	assets embed.FS
	//go:embed assets/playground/*.css assets/playground/*.js
	playgroundAssets embed.FS
)

var shell = template.Must(template.ParseFS(templates, "assets/shell.html"))

// Page is a report in the frame that all reports share: a heading, light and dark colours, and the
// classes of assets/shell.css.
type Page struct {
	Kind        string // the command that made it, such as "sweep"
	Title       string
	Description string
	Facts       []string // a few words each, such as "seed 7"
	Style       template.CSS
	Script      template.JS // the only script that the page will run
	ShowsRuns   bool        // it holds pages from PackRun, and so allows their script too
	AsksEngine  bool        // it may call the address that it came from, and run WebAssembly in a worker
}

// Write writes the page with a body made from a template. Control characters, such as a terminal's
// escapes, are spelled out. It writes nothing if the template fails.
func (p Page) Write(w io.Writer, body *template.Template, data any) error {
	var content, page bytes.Buffer
	if err := body.Execute(&content, data); err != nil {
		return fmt.Errorf("drawing the %s page: %w", p.Kind, err)
	}
	p.Style = template.CSS(asset("shell.css", "cards.css")) + p.Style
	shared := template.JS(asset("shell.js"))
	var allowed []string
	if p.ShowsRuns {
		p.Script, allowed = p.Script+template.JS(asset("frame.js")), []string{hashOf(shared + runScript())}
	}
	if p.AsksEngine { // it shows the audit of dropped files in a frame
		allowed = append(allowed, hashOf(shared+template.JS(asset("frame.js"))))
	}
	p.Script = shared + p.Script
	err := shell.Execute(&page, struct {
		Page
		ScriptHashes []string
		Body         template.HTML
	}{p, append(allowed, hashOf(p.Script)), template.HTML(content.String())})
	if err != nil {
		return fmt.Errorf("drawing the %s page: %w", p.Kind, err)
	}
	_, err = io.WriteString(w, text.SafeLines(strings.ReplaceAll(page.String(), "\r\n", "\n")))
	return err
}

func hashOf(script template.JS) string {
	hash := sha256.Sum256([]byte(script))
	return base64.StdEncoding.EncodeToString(hash[:])
}

func asset(names ...string) string { return join(assets, names...) }

// join joins embedded files. A browser hashes a script with its line ends as LF, whatever a
// checkout made of them.
func join(from embed.FS, names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		content, err := from.ReadFile("assets/" + name)
		if err != nil {
			panic(err)
		}
		joined.Write(content)
	}
	return strings.ReplaceAll(joined.String(), "\r\n", "\n")
}
