//go:build browsers

package html

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func init() { slowToo = true }

// serveSite hosts the folder that make site wrote, below a path as a teacher might.
func serveSite(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("SITE")
	if folder == "" {
		t.Fatal("name the site's folder in $SITE, as make test-browsers does")
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.RawQuery != "" {
			t.Errorf("something left the browser: %s %s", r.Method, r.URL)
		}
		http.StripPrefix("/class", http.FileServer(http.Dir(folder))).ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	return web.URL + "/class/"
}

func TestPlaygroundOnTheSite(t *testing.T) {
	u, p := visit(t, serveSite(t), laptop)
	u.mainPath()
	u.cancelsAHeavyRun(p)
	p.drop(p.fileOf("sentinel.conf", sentinelConf))
	u.report(p, "Audit of sentinel.conf")
	u.opensFromReport(1)
}

func TestPlaygroundInFirefox(t *testing.T) {
	f := startFirefox(t)
	for name, address := range map[string]string{"server": ServePlayground(t, ""), "site": serveSite(t)} {
		t.Log(name)
		f.open(address)
		u := user{t, f}
		u.mainPath()
		f.shoot(name)

		digest := u.run().Digest
		u.click("#copy-link")
		u.await(`byId("notice").textContent.includes("link")`)
		linked := read[string](u, `location.href`)
		f.open("about:blank")
		f.open(linked)
		u.sees("#digest", digest)
	}
}

func BenchmarkEditOnSite(b *testing.B) { benchmarkEdit(b, serveSite(b)) }

// The scenario and the dropped files are in the workers. Only one made from a blob is held to the page's policy.
func TestPlaygroundWorkersCannotReachAnotherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a worker reached another host") }))
	defer other.Close()
	u, p := visit(t, serveSite(t), laptop)
	u.rest()
	told := read[string](u, `await new Promise((resolve) => {
		const script = "fetch('%s', {mode: 'no-cors'}).then(() => postMessage('sent'), () => postMessage('refused'))";
		new Worker(URL.createObjectURL(new Blob([script]))).onmessage = (event) => resolve(event.data);
	})`, other.URL)
	script := read[string](u, `(await enginePrograms.get("engine")).script`)
	if p.console(); told != "refused" || !strings.HasPrefix(script, "blob:") {
		t.Errorf("the request was %s, and the engine's worker is from %s", told, script)
	}
}
