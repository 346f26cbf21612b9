//! ICU4X's data. What is compiled in takes up every script's memory, so the large tables that few
//! scripts need come from the archive.

use std::cell::Cell;

use icu_collator::provider as collation;
use icu_locale::provider as locale;
use icu_locale_fallback::provider as fallback;
use icu_normalizer::provider as normalization;
use icu_provider::prelude::*;

use super::archive;

type Loaded<M> = Result<DataResponse<M>, DataError>;

#[derive(Default)]
pub(crate) struct Provider {
    /// Whether a language's own sort order was loaded.
    pub(crate) is_tailored: Cell<bool>,
}

macro_rules! compiled_in {
    ($($module:ident::$marker:ident,)*) => {$(
        impl DataProvider<$module::$marker> for Provider {
            fn load(&self, request: DataRequest<'_>) -> Loaded<$module::$marker> {
                $module::Baked.load(request)
            }
        }
    )*};
}

compiled_in! {
    collation::CollationDiacriticsV1,
    collation::CollationJamoV1,
    collation::CollationMetadataV1,
    collation::CollationReorderingV1,
    collation::CollationRootV1,
    collation::CollationSpecialPrimariesV1,
    fallback::LocaleLikelySubtagsLanguageV1,
    locale::LocaleLikelySubtagsScriptRegionV1,
    normalization::NormalizerNfdDataV1,
    normalization::NormalizerNfdTablesV1,
}

impl DataProvider<collation::CollationTailoringV1> for Provider {
    fn load(&self, request: DataRequest<'_>) -> Loaded<collation::CollationTailoringV1> {
        // A tailoring is filed under the same locale as its metadata.
        let found: DataResponse<collation::CollationMetadataV1> = self.load(request)?;
        let locale = found.metadata.locale.unwrap_or(*request.id.locale);
        self.is_tailored.set(true);
        let file = format!("order/{locale}/{}", request.id.marker_attributes.as_str());
        respond(postcard::from_bytes(archive::file(file)))
    }
}

impl DataProvider<locale::LocaleLikelySubtagsExtendedV1> for Provider {
    fn load(&self, _: DataRequest<'_>) -> Loaded<locale::LocaleLikelySubtagsExtendedV1> {
        respond(postcard::from_bytes(archive::file("subtags/root".into())))
    }
}

fn respond<M: DataMarker>(data: postcard::Result<M::DataStruct>) -> Loaded<M> {
    let data = data.map_err(|_| DataErrorKind::IdentifierNotFound.into_error())?;
    Ok(DataResponse { metadata: Default::default(), payload: DataPayload::from_owned(data) })
}
