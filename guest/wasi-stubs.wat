;; libc and Rust's standard library refer to a few WASI functions, for such things as printing a
;; panic. Linking these stand-ins leaves the component with no WASI import at all.
(module
  (func $unsupported (result i32) i32.const 52) ;; ENOSYS
  (func (export "clock_time_get") (param i32 i64 i32) (result i32) call $unsupported)
  (func (export "environ_get") (param i32 i32) (result i32) call $unsupported)
  (func (export "environ_sizes_get") (param i32 i32) (result i32) call $unsupported)
  (func (export "fd_close") (param i32) (result i32) call $unsupported)
  (func (export "fd_fdstat_get") (param i32 i32) (result i32) call $unsupported)
  (func (export "fd_seek") (param i32 i64 i32 i32) (result i32) call $unsupported)
  (func (export "fd_write") (param i32 i32 i32 i32) (result i32) call $unsupported)
  (func (export "proc_exit") (param i32) unreachable)
  ;; Only seeds hash tables, which need no secret where fuel bounds the work.
  (func (export "random_get") (param i32 i32) (result i32) i32.const 0))
