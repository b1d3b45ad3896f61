package html_test

import (
	"bytes"
	"net"
	"net/http/httptest"
	"testing"

	"github.com/sentsim/sentsim/internal/course"
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/server"
	"github.com/sentsim/sentsim/reports/html"
)

// The engine imports package html, so only a test outside that package can start it.
func init() {
	html.ServePlayground = func(t testing.TB, scenario string) string {
		t.Helper()
		var page bytes.Buffer
		if err := course.WritePlayground(&page, html.Playground{}); err != nil {
			t.Fatal(err)
		}
		web := httptest.NewUnstartedServer(nil)
		web.Config.Handler = server.New(web.Listener.Addr().(*net.TCPAddr).Port, page.Bytes(), playground.New("mine", scenario))
		web.Start()
		t.Cleanup(web.Close)
		return web.URL + "/"
	}
}
