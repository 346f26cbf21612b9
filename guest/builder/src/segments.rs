//! Joins the snapshot's data segments into one.
//!
//! Wizer writes a segment for each run of bytes that are not zero, and wasmtime visits every
//! segment each time it makes an instance, which would be a tenth of the time of an empty run.

use anyhow::{Result, bail};
use wasm_encoder::{ConstExpr, DataCountSection, DataSection, Module, RawSection};
use wasmparser::{Data, DataKind, Operator, Parser, Payload};

/// The linker puts the stack first, and what start-up left on it is of no use.
const STACK_BYTES: usize = 1 << 20;

pub fn join(snapshot: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    for payload in Parser::new(0).parse_all(snapshot) {
        match payload? {
            Payload::DataCountSection { .. } => {
                module.section(&DataCountSection { count: 1 });
            }
            Payload::DataSection(segments) => {
                let mut memory = vec![0; STACK_BYTES];
                for segment in segments {
                    write(&segment?, &mut memory)?;
                }
                let (start, image) = (STACK_BYTES as i32, memory.split_off(STACK_BYTES));
                module.section(DataSection::new().active(0, &ConstExpr::i32_const(start), image));
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    let data = &snapshot[range.start as usize..range.end as usize];
                    module.section(&RawSection { id, data });
                }
            }
        }
    }
    Ok(module.finish())
}

fn write(segment: &Data, memory: &mut Vec<u8>) -> Result<()> {
    if segment.data.is_empty() {
        return Ok(());
    }
    let DataKind::Active { offset_expr, .. } = &segment.kind else {
        bail!("the guest has a passive data segment");
    };
    let Operator::I32Const { value } = offset_expr.get_operators_reader().read()? else {
        bail!("a data segment has no fixed address");
    };
    let range = value as usize..value as usize + segment.data.len();
    memory.resize(memory.len().max(range.end), 0);
    memory[range].copy_from_slice(segment.data);
    Ok(())
}
