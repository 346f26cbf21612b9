//! Takes the numbers, sizes and stack effects of the opcodes from the engine's own list.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

const LIST: &str = "../target/engine/quickjs/quickjs-opcode.h";

fn main() {
    println!("cargo::rerun-if-changed={LIST}");
    let list = fs::read_to_string(LIST).expect("toolchain.sh has unpacked the engine");
    let rows = list.lines().filter_map(|line| line.strip_prefix("DEF(")?.split(')').next());
    let (mut names, mut table) = (String::new(), String::new());
    for (number, row) in rows.enumerate() {
        let fields: Vec<&str> = row.split(',').map(str::trim).collect();
        let [name, size, pops, pushes, format] = fields[..] else { panic!("{row} is no opcode") };
        let pops_operand = format.starts_with("npop");
        _ = writeln!(names, "pub const {}: u8 = {number};", name.to_uppercase());
        _ = writeln!(table, "({size}, {pops}, {pushes}, {pops_operand}),");
    }
    let source = format!("{names}pub const TABLE: &[(u8, u8, u8, bool)] = &[{table}];");
    let out = env::var("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out).join("opcodes.rs"), source).expect("OUT_DIR is writable");
}
