package server

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/internal/playground"
)

func TestItAnswersOnlyItsOwnPage(t *testing.T) {
	handler := New(8080, []byte("the page"), playground.New("mine", "duration: 1s # private"))
	for _, c := range []struct {
		method, target, origin string
		status                 int
	}{
		{"GET", "http://127.0.0.1:8080/", "", 200},
		{"POST", "http://127.0.0.1:8080/ask", "http://127.0.0.1:8080", 200},
		{"POST", "http://localhost:8080/ask", "http://localhost:8080", 200},
		{"GET", "http://other.test:8080/", "", 403},
		{"POST", "http://other.test:8080/ask", "http://other.test:8080", 403},
		{"POST", "http://127.0.0.1:8080/ask", "http://127.0.0.1:8081", 403},
		{"POST", "http://127.0.0.1:8080/ask", "null", 403},
		{"POST", "http://127.0.0.1:8080/ask", "", 403},
		{"GET", "http://127.0.0.1:8080/ask", "", 405},
		{"GET", "http://127.0.0.1:8080/server.go", "", 404},
	} {
		request := httptest.NewRequestWithContext(t.Context(), c.method, c.target, strings.NewReader(`{"ask": "start"}`))
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		if told := strings.Contains(response.Body.String(), "private"); response.Code != c.status || told != (c.status == 200 && c.method == "POST") {
			t.Errorf("%v: status %d and %.80q", c, response.Code, response.Body)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestARequestHasALimit(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), "POST", "http://127.0.0.1:8080/ask", endless{})
	request.Header.Set("Origin", "http://127.0.0.1:8080")
	response := httptest.NewRecorder()
	if New(8080, nil, playground.New("", "")).ServeHTTP(response, request); response.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d", response.Code)
	}
}

func TestARunEndsWhenThePageStopsListening(t *testing.T) {
	engine, ended := playground.New("", ""), make(chan error, 1)
	run := engine["run"]
	engine["run"] = func(ctx context.Context, request []byte, progress playground.Progress) (any, error) {
		reply, err := run(ctx, request, progress)
		ended <- err
		return reply, err
	}
	web := httptest.NewUnstartedServer(nil)
	web.Config.Handler = New(web.Listener.Addr().(*net.TCPAddr).Port, nil, engine)
	web.Start()
	defer web.Close()

	request, _ := http.NewRequestWithContext(t.Context(), "POST", web.URL+"/ask", strings.NewReader(`{"ask": "run", "text": "duration: 30d"}`))
	request.Header.Set("Origin", web.URL)
	response, err := web.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	if _ = response.Body.Close(); err != nil || !strings.HasPrefix(line, `{"progress":`) {
		t.Errorf("the first line is %.80q, with %v", line, err)
	}
	if err := <-ended; err == nil {
		t.Error("the run went on to its end")
	}
}
