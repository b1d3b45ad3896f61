// Files is the WebAssembly program that reads dropped files. The page fetches it at the first drop.
package main

import (
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/playground/files"
	"github.com/sentsim/sentsim/internal/playground/worker"
)

func main() { worker.Serve(playground.Engine{"files": playground.Handle(files.Read)}) }
