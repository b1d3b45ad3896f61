GO ?= go
CHROMIUM ?= chromium
SERVE = ../../bin/sentsim serve ../cluster.yaml --

.PHONY: build site test test-browsers test-portable test-real test-examples lint mutants bench bench-playground profile picture golden dist

build: ## bin/sentsim, without the C library, as make dist builds it
	CGO_ENABLED=0 $(GO) build -o bin/ ./cmd/sentsim

site: ## the playground as static files, in bin/site; fails if it is too large
	$(GO) run ./internal/tools/site bin/site

test: ## needs only Go; tests that want Chromium or nats-server skip without them
	$(GO) test ./...

test-browsers: site ## the pages' slower tests too: phones, paper, the keyboard, WebAssembly, Firefox and dropped files
	SITE=$(CURDIR)/bin/site $(GO) test -tags browsers -count=1 ./reports/html

test-portable: ## the golden digests, with 32-bit integers, with newer instructions, and in WebAssembly, which needs Node
	GOARCH=386 $(GO) test ./sim -run Golden
	GOAMD64=v3 $(GO) test ./sim -run Golden
	GOOS=js GOARCH=wasm $(GO) test -exec "env -i PATH='$(PATH)' $$($(GO) env GOROOT)/lib/wasm/go_js_wasm_exec" ./sim -run Golden

test-real: ## against real servers: needs Linux, redis-server, redis-cli, haproxy and nats-server, and pip, npm and Maven for the libraries
	$(GO) test -tags real -count=1 -p 1 -timeout 20m ./internal/...
	$(GO) test -tags real -count=1 ./sim/gateway -run Real
	$(GO) test -tags real -count=1 -parallel 4 ./cmd/sentsim -run RealNATS

test-examples: build ## installs and runs examples/: needs Python, Maven and npm too
	cd examples/go && $(GO) test -count=1 ./...
	cd examples/python && python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt && $(SERVE) .venv/bin/pytest -q
	cd examples/java && $(SERVE) mvn -B -q test
	cd examples/node && npm ci --silent && $(SERVE) npm test

lint:
	golangci-lint run --build-tags real,browsers ./...
	cd examples/go && golangci-lint run ./...

mutants: ## plant bugs in the sentinel package, and see the fuzzer find them
	$(GO) run ./internal/tools/mutants

bench:
	$(GO) test -run '^$$' -bench . -cpu 1 -p 1 ./...

bench-playground: site ## from an edit to the redrawn page, on the server and on WebAssembly; needs Chromium
	SITE=$(CURDIR)/bin/site $(GO) test -tags browsers ./reports/html -run '^$$' -bench Edit -benchtime 50x

profile: ## the profile that guides the compiler; renew it after changing hot code
	GOGC=800 $(GO) test -trimpath ./sim -run '^$$' -bench 'Run/(standard|jitter|loss)$$' -benchtime 12s -cpu 1 -o bin/sim.test -cpuprofile cmd/sentsim/default.pgo

# The picture shows split brain while both masters take writes. Chromium does not start as root with its sandbox.
picture: build ## docs/playground.png and docs/report.png; needs Chromium
	$(GO) run ./internal/tools/picture docs/playground.png
	bin/sentsim run split-brain --html bin/report.html --force
	$(CHROMIUM) --headless $$([ $$(id -u) = 0 ] && echo --no-sandbox) --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' \
		--hide-scrollbars --window-size=1280,860 --force-device-scale-factor=1.5 --virtual-time-budget=5000 \
		--screenshot=docs/report.png 'file://$(CURDIR)/bin/report.html#at=24.5'

golden: ## rewrite transcripts, digests and the output shown in the docs
	UPDATE=1 $(GO) test ./...

dist: ## release archives, in dist/; PLATFORMS=linux/amd64 makes just that one
	$(GO) run ./internal/tools/dist $(PLATFORMS)
