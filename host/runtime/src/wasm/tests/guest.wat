;; A guest that does as a test says. Every export returns the `progress` at address 0.
(module
  (import "$root" "call-tool" (func $call (param i32 i32 i32 i32 i32) (result i32)))
  (import "$root" "console" (func $console (param i32 i32 i32) (result i32)))
  (import "$root" "halt" (func $halt (param i32 i32 i32 i32 i64)))
  (memory (export "memory") 128)
  (data (i32.const 100) "{}")
  (data (i32.const 110) "\ff\fe")

  ;; From address 1000 on there are 4 MB of this byte.
  (func $fill (param i32) (memory.fill (i32.const 1000) (local.get 0) (i32.const 4000000)))
  ;; Takes the id, and the address and length of the arguments.
  (func $send (param i32 i32 i32)
    (drop (call $call (local.get 0) (i32.const 100) (i32.const 1) (local.get 1) (local.get 2))))
  (func $log (param i32 i32) (drop (call $console (i32.const 0) (local.get 0) (local.get 1))))
  (func $return (param i32 i32)
    (i32.store (i32.const 0) (i32.const 1))
    (i32.store (i32.const 8) (local.get 0))
    (i32.store (i32.const 12) (local.get 1)))
  ;; Takes the length of the message, a line and a column.
  (func $throw (param i32 i32 i32)
    (call $return (i32.const 1) (i32.const 0))
    (i32.store (i32.const 4) (i32.const 1))
    (i32.store (i32.const 24) (i32.const 1000))
    (i32.store (i32.const 28) (local.get 0))
    (i32.store (i32.const 32) (i32.const 1))
    (i32.store (i32.const 36) (local.get 1))
    (i32.store (i32.const 40) (local.get 2)))
  (func $timer (param $due i64)
    (i32.store (i32.const 48) (i32.const 1))
    (i64.store (i32.const 64) (local.get $due)))
  (func $recurse (call $recurse))

  (func (export "start") (param i32) (result i32) (local $n i32) (; steps ;) (i32.const 0))
  (func (export "settle") (param i32 i32 i32 i32 i64) (result i32) (i32.const 0))
  (func (export "fire-timer") (result i32) (i32.const 0))
  (func (export "finish") (result i32) (i32.const 0))
  (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 5000000)))
