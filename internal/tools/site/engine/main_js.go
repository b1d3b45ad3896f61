// Engine is the WebAssembly program behind the static playground.
package main

import (
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/worker"
)

func main() { worker.Serve(playground.New("", "")) }
