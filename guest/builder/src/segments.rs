//! Joins the snapshot's data segments, and adds the locale data as a passive one.
//!
//! Wizer writes a segment for each run of bytes that are not zero, and wasmtime visits every
//! segment each time it makes an instance, which would be a tenth of the time of an empty run.

use anyhow::{Result, bail};
use wasm_encoder::{ConstExpr, DataCountSection, DataSection, Module, RawSection};
use wasmparser::{Data, DataKind, Operator, Parser, Payload};

/// What `locale-data.wat` holds in place of the data. Its code names the segment by this index.
const STAND_IN: (usize, &[u8]) = (2, b"locale data");

pub fn join(snapshot: &[u8], locale_data: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    let mut stack_top = 0;
    for payload in Parser::new(0).parse_all(snapshot) {
        let payload = payload?;
        // The linker puts the stack first in memory, and its pointer first among the globals.
        if let Payload::GlobalSection(globals) = &payload
            && let Some(stack_pointer) = globals.clone().into_iter().next()
        {
            stack_top = address(&stack_pointer?.init_expr)?;
        }
        match payload {
            Payload::DataCountSection { .. } => {
                module.section(&DataCountSection { count: 3 });
            }
            Payload::DataSection(segments) => {
                let mut memory = vec![0; stack_top];
                for (index, segment) in segments.into_iter().enumerate() {
                    let segment = segment?;
                    if (index, segment.data) != STAND_IN {
                        write(&segment, &mut memory)?;
                    }
                }
                // What start-up left on the stack is of no use.
                let (start, image) = (stack_top as i32, memory.split_off(stack_top));
                let mut data = DataSection::new();
                // With a byte at the very bottom, wasmtime maps the stack and the rest as one.
                // Linux allows a process only so many mappings, and each waiting run holds its own.
                data.active(0, &ConstExpr::i32_const(1), [1]);
                data.active(0, &ConstExpr::i32_const(start), image);
                module.section(data.passive(locale_data.iter().copied()));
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
        bail!("the guest has a passive data segment other than the stand-in at its index");
    };
    let start = address(offset_expr)?;
    let range = start..start + segment.data.len();
    memory.resize(memory.len().max(range.end), 0);
    memory[range].copy_from_slice(segment.data);
    Ok(())
}

fn address(expression: &wasmparser::ConstExpr) -> Result<usize> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as usize),
        other => bail!("{other:?} is no fixed address"),
    }
}
