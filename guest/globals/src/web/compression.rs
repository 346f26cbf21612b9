//! Deflate in its three wrappings, for `CompressionStream` and `DecompressionStream`.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use rquickjs::function::MutFn;
use rquickjs::{ArrayBuffer, Ctx, Function, IntoJs, Result};

use super::{Bytes, Text};

/// Output comes in pieces, so that no buffer doubles on the way to a large result.
const CHUNK_BYTES: usize = 64 << 10;
const WINDOW_BITS: u8 = 15;

/// The pieces of output, or what is wrong with the input.
type Output = std::result::Result<Vec<Vec<u8>>, String>;

/// Gives the `Coder` of native.d.ts, or nothing for an unknown format.
pub(super) fn compressor<'js>(ctx: Ctx<'js>, format: Text) -> Result<Option<Function<'js>>> {
    let mut state = match format.0.as_str() {
        "gzip" => Compress::new_gzip(Compression::default(), WINDOW_BITS),
        "deflate" => Compress::new(Compression::default(), true),
        "deflate-raw" => Compress::new(Compression::default(), false),
        _ => return Ok(None),
    };
    coder(ctx, move |input, is_last| {
        let flush = if is_last { FlushCompress::Finish } else { FlushCompress::None };
        pump(input, |input, output| {
            let before = state.total_in();
            state.compress_vec(input, output, flush).map_err(|error| error.to_string())?;
            Ok((state.total_in() - before) as usize)
        })
    })
}

/// As [`compressor`], the other way.
pub(super) fn decompressor<'js>(ctx: Ctx<'js>, format: Text) -> Result<Option<Function<'js>>> {
    let fresh = match format.0.as_str() {
        "gzip" => || Decompress::new_gzip(WINDOW_BITS),
        "deflate" => || Decompress::new(true),
        "deflate-raw" => || Decompress::new(false),
        _ => return Ok(None),
    };
    let (mut state, mut has_ended) = (fresh(), false);
    coder(ctx, move |input, is_last| {
        let chunks = pump(input, |input, output| {
            match (has_ended, input) {
                (false, _) => {}
                (true, []) => return Ok(0),
                // As in Node, gzip files that were joined are read as one.
                (true, [0x1F, ..]) if format.0 == "gzip" => state = fresh(),
                (true, _) => return Err("there is more after its end".into()),
            }
            let before = state.total_in();
            let status = state.decompress_vec(input, output, FlushDecompress::None);
            has_ended = status.map_err(|error| error.to_string())? == Status::StreamEnd;
            Ok((state.total_in() - before) as usize)
        })?;
        if is_last && !has_ended { Err("it ends too soon".into()) } else { Ok(chunks) }
    })
}

/// Calls `step`, which gives the bytes that it has read, until it reads and writes nothing.
fn pump(
    mut input: &[u8],
    mut step: impl FnMut(&[u8], &mut Vec<u8>) -> std::result::Result<usize, String>,
) -> Output {
    let (mut chunks, mut chunk) = (Vec::new(), Vec::with_capacity(CHUNK_BYTES));
    loop {
        let read = step(input, &mut chunk)?;
        input = &input[read..];
        if !chunk.is_empty() {
            chunks.push(chunk.clone());
            chunk.clear();
        } else if read == 0 {
            return Ok(chunks);
        }
    }
}

fn coder<'js>(
    ctx: Ctx<'js>,
    mut feed: impl FnMut(&[u8], bool) -> Output + 'js,
) -> Result<Option<Function<'js>>> {
    let coder =
        move |ctx: Ctx<'js>, bytes: Bytes<'js>, is_last: bool| match feed(bytes.get(), is_last) {
            Ok(chunks) => {
                let buffers =
                    chunks.into_iter().map(|chunk| ArrayBuffer::new_copy(ctx.clone(), chunk));
                buffers.collect::<Result<Vec<_>>>()?.into_js(&ctx)
            }
            Err(problem) => problem.into_js(&ctx),
        };
    Function::new(ctx, MutFn::from(coder)).map(Some)
}
