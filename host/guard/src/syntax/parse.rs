//! Reads a script as JavaScript, or else as TypeScript.

use std::ops::Range;

use oxc::{
    allocator::Allocator,
    ast::ast::{Program, Statement},
    diagnostics::OxcDiagnostic,
    parser::{ParseOptions, Parser},
    semantic::{SemanticBuilder, Stats},
    span::{GetSpan, SourceType, Span},
};

use super::{Script, cost, errors, regex, typescript, unmask};
use crate::{
    Position, Refusal,
    source::{Nesting, Shapes, Source, too_deep},
};

/// The text that a script is parsed between, as it is in the engine, because oxc has no mode for
/// sloppy code with top-level `await`. Every span counts from the start of `OPENING`.
pub(crate) const OPENING: &str = "async function _() {\n";
pub(crate) const CLOSING: &str = "\n}";

/// The range of the script's own text that a span of the tree covers.
pub(super) fn in_source(span: Span) -> Range<usize> {
    span.start as usize - OPENING.len()..span.end as usize - OPENING.len()
}

/// The most errors that are kept. oxc finds them nearly in source order, so these include all that
/// are shown.
const MAX_ERRORS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    JavaScript,
    TypeScript,
}

/// Everything that reading one text needs.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub allocator: &'a Allocator,
    pub source: &'a Source<'a>,
    pub shapes: Shapes,
    pub nesting: &'a Nesting,
}

impl Language {
    /// The source type is CommonJS, whose top level may hold `return` and `using`, as a function
    /// may.
    fn source_type(self) -> SourceType {
        SourceType::cjs().with_typescript(self == Self::TypeScript)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read(self) -> Result<Script<'a>, Refusal> {
        let (text, nesting) = (self.safe_text(), self.nesting);
        let may_be_typescript = self.shapes == Shapes::Any && nesting.beyond_typescript.is_none();
        let as_javascript = match self.parse(text, Language::JavaScript) {
            Ok(program) => {
                let script = self.analyze(self.bounded(program)?, Language::JavaScript)?;
                if may_be_typescript
                    && nesting.may_have_type_arguments
                    && let Ok(typed) = self.parse(text, Language::TypeScript)
                    && let Ok(typed) = self.bounded(typed)
                    && typescript::has_type_arguments(&typed, &script)
                {
                    return self.strip_types(typed);
                }
                return Ok(script);
            }
            Err(errors) => errors,
        };
        if self.shapes == Shapes::Plain {
            return Err(errors::unparsable(self, Language::JavaScript, as_javascript));
        }
        if let Some(range) = nesting.beyond_typescript.clone() {
            return Err(too_deep(self.source.position(range)));
        }
        match self.parse(text, Language::TypeScript) {
            Ok(typed) => self.strip_types(self.bounded(typed)?),
            // The reading that got further is the one that the author meant.
            Err(errors) if errors::first_offset(&errors) > errors::first_offset(&as_javascript) => {
                Err(errors::unparsable(self, Language::TypeScript, errors))
            }
            Err(_) => Err(errors::unparsable(self, Language::JavaScript, as_javascript)),
        }
    }

    /// The tree in the first language that fits. It may be of any depth, and nothing is resolved
    /// or unmasked.
    pub(super) fn parse_only(self) -> Option<Program<'a>> {
        let parse = |language| self.parse(self.safe_text(), language).ok();
        let may_be_typescript = self.nesting.beyond_typescript.is_none();
        parse(Language::JavaScript)
            .or_else(|| may_be_typescript.then(|| parse(Language::TypeScript))?)
    }

    /// The text whose cost to the parser has been bounded.
    pub(super) fn safe_text(self) -> &'a str {
        self.nesting.masked_text.as_deref().unwrap_or(self.source.text())
    }

    /// Refuses a tree that is too costly for the later passes, and restores what was masked.
    fn bounded(self, mut program: Program<'a>) -> Result<Program<'a>, Refusal> {
        cost::check(&program, self)?;
        if !self.nesting.guesses.is_empty() {
            // Unmasking needs a tree of bounded depth, and brings patterns that have a cost.
            unmask::restore(&mut program, self);
            cost::check(&program, self)?;
        }
        Ok(program)
    }

    /// Parses a function body, and gives its statements as those of the program.
    fn parse(self, body: &str, language: Language) -> Result<Program<'a>, Vec<OxcDiagnostic>> {
        let text = self.allocator.alloc_concat_strs_array([OPENING, body, CLOSING]);
        let mut program = self.parse_as(text, language.source_type())?;
        let Some(Statement::FunctionDeclaration(function)) = program.body.first_mut() else {
            unreachable!("the text opens with a function declaration")
        };
        if function.span.end as usize != text.len() {
            let brace = Span::sized(function.span.end - 1, 1);
            return Err(vec![OxcDiagnostic::error("Unexpected `}`").with_label(brace)]);
        }
        let body = function.body.take().expect("the opening has a brace").unbox();
        // oxc takes `export default interface` in either language.
        if language == Language::JavaScript
            && let Some(typed) =
                body.statements.iter().find(|it| default_export(it) == Some(Language::TypeScript))
        {
            return Err(vec![OxcDiagnostic::error("Unexpected type").with_label(typed.span())]);
        }
        (program.directives, program.body) = (body.directives, body.statements);
        Ok(program)
    }

    pub(super) fn parse_as(
        self,
        text: &'a str,
        source_type: SourceType,
    ) -> Result<Program<'a>, Vec<OxcDiagnostic>> {
        let options =
            ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
        let parsed = Parser::new(self.allocator, text, source_type).with_options(options).parse();
        if parsed.diagnostics.is_empty() {
            Ok(parsed.program)
        } else {
            // The errors are kept while other readings are tried, so only the first few stay.
            let mut errors: Vec<_> = parsed.diagnostics.into_iter().collect();
            errors.sort_by_cached_key(|error| errors::span(error).start);
            errors.truncate(MAX_ERRORS);
            errors.shrink_to_fit();
            Err(errors)
        }
    }

    /// Resolves names, and reports the syntax errors that need them.
    fn analyze(self, mut program: Program<'a>, language: Language) -> Result<Script<'a>, Refusal> {
        let bad_patterns = regex::parse_all(&mut program, self);
        let program = &*self.allocator.alloc(program);
        let built = self.semantic_builder().with_check_syntax_error(true).build(program);
        self.refuse_errors(program, bad_patterns.into_iter().chain(built.diagnostics))?;
        Ok(Script::new(program, built.semantic, language, self))
    }

    fn strip_types(self, mut program: Program<'a>) -> Result<Script<'a>, Refusal> {
        typescript::strip(&mut program, self)?;
        program.source_type = Language::JavaScript.source_type();
        self.analyze(program, Language::TypeScript)
    }

    /// Reads code that the guard printed itself.
    pub fn read_printed(self, code: &str) -> Result<Script<'a>, Vec<OxcDiagnostic>> {
        let program = &*self.allocator.alloc(self.parse(code, Language::JavaScript)?);
        let semantic = self.semantic_builder().build(program).semantic;
        Ok(Script::new(program, semantic, Language::JavaScript, self))
    }

    pub(super) fn semantic_builder(self) -> SemanticBuilder<'a> {
        // Sizes guessed from the tokens save the builder a pass to count them. Nodes get more room
        // than they use, which costs nothing untouched and makes their block larger than all the
        // rest together. glibc keeps up to twice its largest freed block, so the next script does
        // not fault the pages in again.
        let tokens = self.nesting.tokens as u32 + 8;
        let stats = Stats::new(tokens * 4, tokens / 8, tokens / 8, tokens / 4);
        SemanticBuilder::new().with_build_nodes(true).with_stats(stats)
    }

    pub(super) fn refuse_errors(
        self,
        program: &Program,
        diagnostics: impl IntoIterator<Item = OxcDiagnostic>,
    ) -> Result<(), Refusal> {
        // Exports are for the transformer to remove, and imports for the validator to explain.
        let is_module_keyword = |error: &OxcDiagnostic| {
            let start = errors::span(error).start;
            let index = program.body.partition_point(|statement| statement.span().end <= start);
            program.body.get(index).is_some_and(|statement| {
                statement.span().start == start
                    && statement.is_module_declaration()
                    && (self.shapes == Shapes::Any || names_a_module(statement))
            })
        };
        let mut errors: Vec<_> =
            diagnostics.into_iter().filter(|e| !is_module_keyword(e)).take(MAX_ERRORS).collect();
        let mut defaults =
            program.body.iter().filter(|it| default_export(it) == Some(Language::JavaScript));
        if let Some(second) = defaults.nth(1) {
            errors.push(
                OxcDiagnostic::error("A script can have only one default export")
                    .with_label(second.span()),
            );
        }
        if errors.is_empty() { Ok(()) } else { Err(errors::refusal(self, errors, OPENING.len())) }
    }

    /// Where a span of the tree stood in the text as sent.
    pub fn position(self, span: Span) -> Position {
        self.position_after(OPENING.len(), span)
    }

    pub(super) fn position_after(self, opening: usize, span: Span) -> Position {
        let text = self.source.text();
        let offset = |offset: u32| (offset as usize).saturating_sub(opening).min(text.len());
        let end_of_code = text.trim_end().len();
        if offset(span.start) < end_of_code || end_of_code == 0 {
            return self.source.position(offset(span.start)..offset(span.end));
        }
        // Past the last token there may be only a fence or blank lines to point at.
        self.source.position(text.floor_char_boundary(end_of_code - 1)..end_of_code)
    }
}

/// Whether a statement is an import, or an export from another module.
fn names_a_module(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::ImportDeclaration(_)
            | Statement::ExportAllDeclaration(_)
            | Statement::ExportFromDeclaration(_)
    )
}

/// The language of a statement, if it is a default export.
fn default_export(statement: &Statement) -> Option<Language> {
    let Statement::ExportDefaultDeclaration(it) = statement else { return None };
    Some(if it.is_typescript_syntax() { Language::TypeScript } else { Language::JavaScript })
}
