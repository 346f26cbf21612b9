//! Deflate in its three wrappings, for `CompressionStream` and `DecompressionStream`.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};
use rquickjs::convert::List;
use rquickjs::function::MutFn;
use rquickjs::{ArrayBuffer, Ctx, Function, IntoJs, Result};

use super::{Bytes, Text};

/// Output comes a piece at a time, so that a stream can be larger than the memory.
const CHUNK_BYTES: usize = 64 << 10;
const WINDOW_BITS: u8 = 15;

/// How many bytes were read, or what is wrong with the input.
type Step = std::result::Result<u64, String>;

/// Gives the `Coder` of native.d.ts, or nothing for an unknown format.
pub(super) fn compressor<'js>(ctx: Ctx<'js>, format: Text) -> Result<Option<Function<'js>>> {
    let mut state = match format.0.as_str() {
        "gzip" => Compress::new_gzip(Compression::default(), WINDOW_BITS),
        "deflate" => Compress::new(Compression::default(), true),
        "deflate-raw" => Compress::new(Compression::default(), false),
        _ => return Ok(None),
    };
    coder(ctx, move |input, output, is_last| {
        let flush = if is_last { FlushCompress::Finish } else { FlushCompress::None };
        let before = state.total_in();
        state.compress_vec(input, output, flush).map_err(|error| error.to_string())?;
        Ok(state.total_in() - before)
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
    coder(ctx, move |input, output, is_last| {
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
        if is_last && !has_ended && output.is_empty() {
            return Err("it ends too soon".into());
        }
        Ok(state.total_in() - before)
    })
}

fn coder<'js>(
    ctx: Ctx<'js>,
    mut step: impl FnMut(&[u8], &mut Vec<u8>, bool) -> Step + 'js,
) -> Result<Option<Function<'js>>> {
    let mut output = Vec::with_capacity(CHUNK_BYTES);
    let coder = move |ctx: Ctx<'js>, bytes: Bytes<'js>, is_last: bool| {
        output.clear();
        match step(bytes.get(), &mut output, is_last) {
            Ok(read) => List((read, ArrayBuffer::new_copy(ctx.clone(), &output)?)).into_js(&ctx),
            Err(problem) => problem.into_js(&ctx),
        }
    };
    Function::new(ctx, MutFn::from(coder)).map(Some)
}
