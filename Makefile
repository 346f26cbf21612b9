.PHONY: help build fmt lint test interop chaos dates locales aarch64 ci audit guest wheel npm package bench differential sanitize test262
RELEASE := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)/release/fuelcell
DEBUG := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)/debug/fuelcell
ADDON := libfuelcell_node.$(if $(filter Darwin,$(shell uname)),dylib,so)
NOTICES := host/runtime/guest/NOTICES.txt
DIFFERENTIAL := node tests/differential/run.mjs
WITH_GUEST := .ci/with-node tests/differential/with-guest
TEST262 ?= target/test262
TEST262_COMMIT := be13516fb6441b950ba8a3df97eb34062c186972

help: ## List the targets
	@sed -n 's/^\([a-z0-9]*\):.*## /\1\t/p' Makefile | expand -t 14

build: ## Build target/release/fuelcell
	cargo build --release --bin fuelcell

fmt: ## Format the Rust
	git ls-files -z '*.rs' | xargs -0 rustfmt --edition 2024

lint: ## Check formatting, lints and types, in every language
	guest/toolchain.sh clippy --workspace --release -- -D warnings
	cargo clippy --workspace --all-targets -- -D warnings
	git ls-files -z '*.rs' | xargs -0 rustfmt --edition 2024 --check
	RUSTDOCFLAGS=-Dwarnings cargo doc --workspace --no-deps
	tests/fuzz/lint
	.ci/lint-scripts
	guest/notices.py | cmp -s - $(NOTICES) || { echo '$(NOTICES) is stale: run `make guest`'; false; }

test: ## Run the tests that need only Rust
	cargo test

interop: ## Test the Python package, the MCP server, the service, the Temporal example, the Python and Node hosts, their pages, and answers against Node
	cargo run --no-default-features --bin fuelcell -- run examples/team.js --tools examples/tools.json
	tests/service/without
	cargo build --bin fuelcell
	cargo build --workspace --lib
	host/python/check $(dir $(DEBUG))libfuelcell_python.so
	host/node/scripts/check $(dir $(DEBUG))$(ADDON)
	examples/temporal/check
	tests/mcp/run $(DEBUG)
	RUNS=300 tests/service/run $(DEBUG)
	.ci/with-node cargo test --workspace --test cli -- --ignored
	.ci/with-node examples/hosts/check $(DEBUG)
	.ci/with-node $(DIFFERENTIAL) $(DEBUG)
	.ci/with-node $(DIFFERENTIAL) $(DEBUG) --programs 1000 --rounds 30 --seed 5000
	.ci/with-node node tests/dates/compare.mjs $(DEBUG) 100000
	.ci/with-node node tests/locales/compare.mjs $(DEBUG) 1000

chaos: build ## Take 2,000 runs through three replicas that are killed, and a database that crashes
	tests/service/run $(RELEASE) --test-name-pattern 'no run is lost'

dates: build ## Compare the reading of dates with Node's, on five million spellings
	.ci/with-node node tests/dates/compare.mjs $(RELEASE) 5000000 $(SEED)

locales: build ## Compare Intl with Node's, on 1.7 million generated uses
	.ci/with-node node tests/locales/compare.mjs $(RELEASE) 100000 $(SEED)

aarch64: ## Compare reports, fuel and journals with those of a build for Linux aarch64, under qemu
	cargo build --bin fuelcell
	tests/aarch64/run $(DEBUG)

ci: lint test interop ## All that CI checks

audit: ## Check both lock files against RustSec's advisories, which it downloads
	cargo audit --version || cargo install --locked cargo-audit
	cargo audit --file Cargo.lock $(AUDIT_FLAGS)
	cargo audit --file guest/Cargo.lock $(AUDIT_FLAGS)

guest: ## Rebuild the embedded guest, installing its toolchain first
	guest/build.sh
	guest/notices.py >$(NOTICES)

wheel: ## Build the Python package's wheel and sdist in dist/
	host/python/build --release

npm: ## Build the Node package's tarballs in dist/
	cargo build --release -p fuelcell-node
	host/node/scripts/build $(dir $(RELEASE))$(ADDON)
	host/node/scripts/pack dist

package: wheel npm ## Install and use the packages outside the checkout
	tests/package/python dist/fuelcell_sandbox-*.whl
	CARGO_TARGET_DIR=$(dir $(RELEASE))../python-source MATURIN_PEP517_ARGS='--profile dev' tests/package/python git+file://$(CURDIR)
	cargo check -p fuelcell -p fuelcell-mcp --no-default-features
	tests/package/check
	tests/package/npm dist/*.tgz

differential: build ## Compare a million generated programs with Node, and fewer on two more builds of the guest
	.ci/with-node $(DIFFERENTIAL) $(RELEASE) --programs 500000
	TRANSLATE=soon $(WITH_GUEST) $(DIFFERENTIAL) target/debug/fuelcell --programs 500000 --seed 500000
	COLLECT=often TRANSLATE=soon $(WITH_GUEST) $(DIFFERENTIAL) target/debug/fuelcell --programs 50000
	SPEED=0 $(WITH_GUEST) $(DIFFERENTIAL) target/debug/fuelcell --programs 50000
	SPEED=0 $(WITH_GUEST) cargo test --workspace --test sandbox --test safety -- --skip fuel::
	SPEED=0 $(WITH_GUEST) cargo test --workspace --test cli corpus::

sanitize: ## Run generated programs on the engine's C under AddressSanitizer
	.ci/with-node tests/differential/with-sanitizer $(DIFFERENTIAL) --programs 50000

test262: build $(TEST262) ## Run test262, and fail on any change from tests/test262/failures.txt
	git -C $(TEST262) checkout --quiet $(TEST262_COMMIT)
	tests/test262/run $(TEST262) $(RELEASE) --jobs $$(nproc) $(if $(UPDATE_EXPECT),--update)

$(TEST262):
	git clone --filter=blob:none https://github.com/tc39/test262 $@

bench: build wheel npm ## Run every benchmark
	tests/bench/run --fuelcell $(RELEASE) --package host/node
	for set in unseen tuned/first tuned/second tuned/third; do \
		tests/bench/run --fuelcell $(RELEASE) --package host/node --workloads tests/bench/$$set || exit; \
	done
	tests/bench/run startup $(RELEASE)
	tests/bench/run guard
	tests/bench/python dist/fuelcell_sandbox-*.whl
	cargo build --release --workspace --lib --bin fuelcell --bin fuelcell-bench
	tests/bench/features/run $(RELEASE)
	cargo bench --bench interfaces --bench core --bench resume --bench mcp
	tests/service/run $(RELEASE) --bench
