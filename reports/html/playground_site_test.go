//go:build browsers

package html

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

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
	u.opensFromReport(p, "sentinel.conf")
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
