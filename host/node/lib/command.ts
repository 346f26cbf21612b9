#!/usr/bin/env node
// The `fuelcell` command. It never touches `process.stdin` or `process.stdout`, as Node would then
// make them non-blocking under Rust.
import { native } from './native.js';

// Rust passes a signal on to the handler before its own, and Node's would end the process at once.
// Taking the last listener away restores the system's default.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {}).removeAllListeners(signal);

process.exit(native.command(['fuelcell', ...process.argv.slice(2)]));
