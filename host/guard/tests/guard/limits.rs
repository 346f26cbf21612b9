//! Length and nesting. A stack overflow here aborts the whole test binary.

use fuelcell_guard::{DEFAULT_MAX_CODE_LENGTH, Environment, Guard, RefusalKind};

use crate::nestings;

/// The outcome on a thread with far less stack than any real one.
fn refusal(script: &str, max_code_length: usize) -> Option<RefusalKind> {
    let guard = Guard { validator: None, ..Guard::default() };
    let env = Environment { max_code_length, ..Environment::default() };
    let prepare = || guard.prepare(script, &env).err().map(|refusal| refusal.kind);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(64 * 1024);
        thread.spawn_scoped(scope, prepare).unwrap().join().unwrap()
    })
}

#[test]
fn length_just_under_and_over() {
    assert_eq!(refusal("'é'", 4), None);
    assert_eq!(refusal("'é' ", 4), Some(RefusalKind::SourceLimit));
}

#[test]
fn depth_just_under_and_over() {
    for (opening, closing) in [("[", "]"), ("!", ""), ("", "+1"), ("a=>", ""), ("({a:", "})")] {
        let levels = opening.matches(['(', '{']).count().max(1);
        let nested = |depth| opening.repeat(depth / levels) + "a" + &closing.repeat(depth / levels);
        assert_eq!(refusal(&nested(998), 9999), None, "{opening}{closing}");
        assert_eq!(
            refusal(&nested(1000), 9999),
            Some(RefusalKind::SourceLimit),
            "{opening}{closing}"
        );
    }
}

#[test]
fn every_nesting_is_refused_at_the_size_cap() {
    for (name, nesting) in nestings::all() {
        let script = nesting.script(nesting.depth_in(DEFAULT_MAX_CODE_LENGTH));
        let kind = refusal(&script, DEFAULT_MAX_CODE_LENGTH);
        assert!(
            matches!(kind, Some(RefusalKind::SourceLimit | RefusalKind::Syntax)),
            "{name}: {kind:?}"
        );
    }
}

#[test]
fn the_stack_holds_at_every_depth() {
    for (name, nesting) in nestings::all() {
        assert_ne!(refusal(&nesting.script(3), 999), Some(RefusalKind::SourceLimit), "{name}");
        for depth in [30, 240, 495, 990] {
            refusal(&nesting.script(depth), DEFAULT_MAX_CODE_LENGTH);
        }
    }
}

#[test]
fn floods_that_are_quadratic_in_oxc_are_refused() {
    for script in [
        format!("function f({}) {{}}", "a,".repeat(9000)),
        format!("{}{}{}", "{".repeat(900), "var a;".repeat(900), "}".repeat(900)),
        format!("/{}/", "(?<a>)|".repeat(9000)),
        "'\\u';(a);".repeat(9000),
        "1_;(a);".repeat(9000),
        format!("/a/{}", "z".repeat(30_000)),
        format!("class A {{ #{0}a; b = this.#{0}b }}", "a".repeat(9000)),
        format!("{0}a: break {0}b", "a".repeat(9000)),
        format!("class A {{ {} #b; c = [{}] }}", "a;".repeat(9000), "a.#b,".repeat(9000)),
        format!("{}[{}]{}", "function f(a = ".repeat(99), "b,".repeat(9000), ") {}".repeat(99)),
        (1000..3900).map(|n| format!("aaaaa{n}{};", "a".repeat(24))).collect(),
        format!("0x{}n", "f".repeat(25_000)),
        format!("{}\n<<<<<<<{}{}", "(a = ".repeat(99), ")".repeat(99), "a;".repeat(9000)),
        format!("let a: 1 = {}{}1{}", "(a = ".repeat(9), " ".repeat(90_000), ")".repeat(9)),
        "{}/a/zz;(a)\n".repeat(8000),
    ] {
        assert_eq!(refusal(&script, DEFAULT_MAX_CODE_LENGTH), Some(RefusalKind::SourceLimit));
    }
}

#[test]
fn a_flat_script_is_not_told_that_it_is_deep() {
    let message = |script: String| {
        let refusal = Guard::default().prepare(&script, &Environment::default()).err().unwrap();
        refusal.issues[0].message.clone()
    };
    let members: String = (1000..4000).map(|n| format!("ERROR_CODE_{n}_MESSAGE,")).collect();
    assert_eq!(
        message(format!("enum E {{ {members} }}")),
        "the script would take too long to check"
    );
    assert_eq!(message(format!("a{}", ".a".repeat(1000))), "the script is nested too deeply");
}

#[test]
fn growth_just_under_and_over() {
    let members = |count| (0..count).map(|n| format!("m{n},")).collect::<String>();
    let refusal = |script: String| refusal(&script, DEFAULT_MAX_CODE_LENGTH);
    assert_eq!(refusal(format!("enum E {{ {} }}", members(6397))), None);
    assert_eq!(refusal(format!("enum E {{ {} }}", members(6398))), Some(RefusalKind::SourceLimit));

    let namespace =
        |name: &str| format!("namespace {name} {{ export const [{}] = a }}", members(999));
    assert_eq!(refusal(namespace(&"N".repeat(170))), None);
    assert_eq!(refusal(namespace(&"N".repeat(175))), Some(RefusalKind::SourceLimit));
}

#[test]
fn a_raised_cap_admits_long_scripts_and_no_deeper_ones() {
    const CAP: usize = 1 << 20;
    assert_eq!(refusal(&format!("[{}]", "1,".repeat(CAP / 3)), CAP), None);
    assert_eq!(refusal(&"a = 1\n".repeat(CAP / 6), CAP), None);
    for script in [
        "[".repeat(CAP),
        "!\n".repeat(CAP / 3) + "a",
        "a=".repeat(CAP / 2),
        format!("a{}", ".a".repeat(CAP / 3)),
    ] {
        assert_eq!(refusal(&script, CAP), Some(RefusalKind::SourceLimit));
    }
}

#[test]
fn long_ordinary_scripts_are_not_mistaken_for_deep_ones() {
    for line in [
        "rows = rows.map((row, i = 0) => ({ ...row, [key]: row.a < 5 ? (row.b) : '(((' }))\n",
        "if (a < b) { total += (a + b) / 2 / c } // (unbalanced\n",
        "mean = total\n  / count // per row\n",
        "if (!/[('\"`]/.test(s)) s = `${s.replace(/\\(/g, '[')}`;\n",
        "seen = new Map<string, Array<{ a: number }>>(); f = (a: number): number => a < 1 ? (a) : 0;\n",
        "small = (size as number) < 5\n",
        "f(1e-5, 1.5E+3, 1_000, 0xfe, '\\u00e9\\x41\\u{1F600}', /a/gi);",
        "a++\n",
        "{ class A { #n = 0; get n(): number { return this.#n } } a: for (;;) break a }\n",
    ] {
        let script = line.repeat(DEFAULT_MAX_CODE_LENGTH / line.len());
        assert_eq!(refusal(&script, DEFAULT_MAX_CODE_LENGTH), None, "{line}");
    }
}

/// Too many brackets for a lexer that stays uncertain, as when a backtick follows the slash.
fn long_tail() -> String {
    "\nf([1], (a) < 2);".repeat(1100)
}

#[test]
fn a_slash_in_doubt_leaves_a_long_script_as_it_is() {
    let guard = Guard { validator: None, ..Guard::default() };
    let body = |script: String| guard.prepare(&script, &Environment::default()).unwrap().body;
    for line in [
        "x = n++ / f(a) % 2 + /[(`]/.test(s);",
        "x = ++/`(?<é>a)/u.lastIndex;",
        "function* g() { yield /`\\(/g; yield / +`/; yield /=`/ }",
        "x = `${unique / total}, ${yield / 2}, ${await /}/.test(s)}`;",
        "for (x of /`/.exec(s)) out /= a / 2; // `",
        "if (a) {} /`/.test(s);",
        "x = total\n  / count /* ` */ / 2;",
        "x = 1..toFixed() / 2 / 3; if (a) /`/.test(s);",
        "x = m.get(k)! / 2 / (a as A<B> / 2) + `a`;",
    ] {
        // A type makes the guard print its tree, where it otherwise edits the text.
        for start in ["", "let t: 1;"] {
            let short = body(format!("{start}{line}\nend();"));
            let long = body(format!("{start}{line}\nend();{}", long_tail()));
            let head = |body: &str| body[..body.find("end()").unwrap()].replace("return ", "");
            assert_eq!(head(&long), head(&short));
        }
    }
}

#[test]
fn a_wrong_guess_at_a_slash_is_explained_and_hides_nothing() {
    let deep = "!".repeat(40_000);
    for (line, column) in [
        (format!("yield/{deep}/1"), 6),
        (format!("x = {{}}/{deep}/1"), 7),
        (format!("let x\n/'/; {deep}'"), 1),
        (format!("function* g() {{ yield / a`/; {deep}` }}"), 23),
    ] {
        let script = format!("{line} // `{}", long_tail());
        assert_eq!(refusal(&script, DEFAULT_MAX_CODE_LENGTH), Some(RefusalKind::Syntax));
        let refusal = Guard::default().prepare(&script, &Environment::default()).unwrap_err();
        let issue = &refusal.issues[0];
        assert_eq!(issue.message, "cannot tell whether this `/` divides or opens a regex");
        assert_eq!(issue.position.as_ref().unwrap().column, column);
    }
    // Tried as an arrow function's parameters, this has a regex and no comment.
    let call = format!("function g() {{ async (a = await / a /* {deep} */) }}{}", long_tail());
    assert_eq!(refusal(&call, DEFAULT_MAX_CODE_LENGTH), None);
}

#[test]
fn a_guessed_regex_is_checked_like_any_other() {
    let refusal = |pattern: &str| {
        refusal(&format!("{{}} /`{pattern}/;{}", long_tail()), DEFAULT_MAX_CODE_LENGTH)
    };
    assert_eq!(refusal("(a)"), None);
    assert_eq!(refusal("(a"), Some(RefusalKind::Syntax));
    assert_eq!(refusal(&"(".repeat(9000)), Some(RefusalKind::SourceLimit));
    assert_eq!(refusal(&"(?<a>)|".repeat(9000)), Some(RefusalKind::SourceLimit));
}

#[test]
fn random_token_soup_never_panics() {
    const PIECES: &str = "( ) [ ] { } ` ${ ' \" / /* */ // \\ \\u{ \n \r \u{2028} é 😀 \u{feff} < > => = ? : ; , . 1 a \
        ``` ~~~ #! <!-- export default async function main console exports module for while of enum class @ await return";
    let pieces: Vec<&str> = PIECES.split(' ').chain([" "; 6]).collect();
    let (guard, env, mut rng) =
        (Guard::default(), Environment::default(), fastrand::Rng::with_seed(1));
    let plain = Guard { validator: None, transformer: None, text_rules: None };
    for _ in 0..20_000 {
        let script: String =
            (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        for issue in guard.prepare(&script, &env).map_or_else(|it| it.issues, |it| it.warnings) {
            assert!(issue.position.is_none_or(|it| script.get(it.span).is_some()), "{script:?}");
        }
        guard.locate(&script, &env, 2, rng.u32(..9));
        plain.locate(&script, &env, 1, rng.u32(..9));
    }
}
