.PHONY: help build fmt lint test interop ci audit guest package bench
RELEASE := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)/release/fuelcell
DEBUG := $(or $(CARGO_TARGET_DIR),$(CURDIR)/target)/debug/fuelcell
NOTICES := host/runtime/guest/NOTICES.txt

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 10

build: ## Build target/release/fuelcell
	cargo build --release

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

interop: ## Test the MCP server, the service example, the Python and Node hosts, and their pages
	cargo test --workspace --test service
	cargo run --bin fuelcell -- run examples/team.js --tools examples/tools.json
	tests/mcp/run $(DEBUG)
	.ci/with-node cargo test --test cli -- --ignored
	.ci/with-node examples/hosts/check $(DEBUG)

ci: lint test interop ## All that CI checks

audit: ## Check both lock files against RustSec's advisories, which it downloads
	cargo audit --version || cargo install --locked cargo-audit
	cargo audit --file Cargo.lock $(AUDIT_FLAGS)
	cargo audit --file guest/Cargo.lock $(AUDIT_FLAGS)

guest: ## Rebuild the embedded guest, installing its toolchain first
	guest/build.sh
	guest/notices.py >$(NOTICES)

package: ## Install and use the packaged crates outside the checkout
	cargo check -p fuelcell -p fuelcell-mcp --no-default-features
	tests/package/check

bench: build ## Run every benchmark
	tests/bench/run --fuelcell $(RELEASE)
	tests/bench/run --fuelcell $(RELEASE) --workloads tests/bench/tuned
	tests/bench/run --fuelcell $(RELEASE) --workloads tests/bench/unseen
	tests/bench/run startup $(RELEASE)
	tests/bench/run guard
	cargo bench --bench interfaces --bench resume --bench mcp
	examples/service/load
