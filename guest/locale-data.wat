;; Lets `intl/src/data/archive.rs` read the locale data, which Rust has no instruction for.
(module
  (import "guest" "memory" (memory 0))
  ;; The builder puts the archive in place of this text.
  (data $archive "locale data")
  (func (export "read_archive") (param $to i32) (param $start i32) (param $length i32)
    (memory.init $archive (local.get $to) (local.get $start) (local.get $length))))
