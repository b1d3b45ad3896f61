// Package server serves the playground's page, and answers its requests, on loopback.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/sentsim/sentsim/internal/memory"
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/files"
)

// New gives the handler of a server that listens on a port of 127.0.0.1. It answers only its own page, with
// the engine and the reader of dropped files.
func New(port int, page []byte, engine playground.Engine) http.Handler {
	engine = maps.Clone(engine)
	engine["files"] = playground.Handle(files.Read)
	engine = withinMemory(engine)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page) // the browser has gone
	})
	routes.HandleFunc("POST /ask", func(w http.ResponseWriter, r *http.Request) { ask(w, r, engine) })

	// Another site can give its own name the address 127.0.0.1, but then it sends that name as Host.
	hosts := []string{fmt.Sprint("127.0.0.1:", port), fmt.Sprint("localhost:", port)}
	if port == 80 {
		hosts = []string{"127.0.0.1", "localhost"}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if !slices.Contains(hosts, r.Host) || origin != "http://"+r.Host && (origin != "" || r.Method == http.MethodPost) {
			http.Error(w, "sentsim ui answers only its own page, at http://"+hosts[0]+"/", http.StatusForbidden)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		routes.ServeHTTP(w, r)
	})
}

// withinMemory makes a request that needs too much memory fail, and not end the process.
func withinMemory(engine playground.Engine) playground.Engine {
	guarded := playground.Engine{}
	for name, handler := range engine {
		guarded[name] = func(ctx context.Context, request []byte, progress playground.Progress) (reply any, err error) {
			err = memory.Within(ctx, func(ctx context.Context) (err error) {
				reply, err = handler(ctx, request, progress)
				return err
			})
			return reply, err
		}
	}
	return guarded
}

func ask(w http.ResponseWriter, r *http.Request, engine playground.Engine) {
	request, err := io.ReadAll(http.MaxBytesReader(w, r.Body, playground.MaxRequestSize))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the request is larger than the limit of %d MiB", playground.MaxRequestSize>>20), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	_ = engine.Ask(r.Context(), request, flusher{w}) // the page has stopped listening
}

// flusher sends each line at once, so that progress is seen while the work goes on.
type flusher struct{ http.ResponseWriter }

func (f flusher) Write(line []byte) (int, error) {
	n, err := f.ResponseWriter.Write(line)
	if err == nil {
		err = http.NewResponseController(f.ResponseWriter).Flush()
	}
	return n, err
}
