//! The last expression or object gives the value.

use expect_test::expect;

use super::{body, check};

#[test]
fn the_last_expression_is_the_value() {
    check(
        &[
            "17;\na, b;;",
            "f(); function f() {}",
            "'text'",
            "'use strict'",
            "'use strict'; a // note",
            "a; let b",
            "// nothing",
        ],
        expect![[r#"
            "17;\na, b;;"
              17;
              return a, b;;
            "f(); function f() {}"
              return f(); function f() {}
            "'text'"
              return 'text'
            "'use strict'"
              'use strict'
            "'use strict'; a // note"
              'use strict'; return a // note
            "a; let b"
              a; let b
            "// nothing"
              // nothing
        "#]],
    );
}

#[test]
fn a_final_object_is_the_value() {
    check(
        &[
            "const u = f()\n{ count: u.length }",
            "{ u, n }",
            "{ a: 1, b: `${c}`, ...d }; // note",
            "const a: number = 1;\n{ a, b: { a } }",
            "if (a)\n{ a: 1, b: 2 }",
            "{ a: 1, b: }",
        ],
        expect![[r#"
            "const u = f()\n{ count: u.length }"
              const u = f()
              return { count: u.length }
            "{ u, n }"
              return { u, n }
            "{ a: 1, b: `${c}`, ...d }; // note"
              return { a: 1, b: `${c}`, ...d }; // note
            "const a: number = 1;\n{ a, b: { a } }"
              const a = 1;
              return {
                a,
                b: { a }
              };
            "if (a)\n{ a: 1, b: 2 }"
              Error SYNTAX_ERROR 2:10: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
            "{ a: 1, b: }"
              Error SYNTAX_ERROR 1:10: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
        "#]],
    );
}

#[test]
fn a_final_block_stays_a_block() {
    for script in [
        "{}",
        "{ f() }",
        "{ a = 1 }",
        "{ a; }",
        "{ if (a) {} }",
        "{ a: { break a } }",
        "if (a) { b }",
        "{ a } let b",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn declarations_may_follow_the_value() {
    check(
        &[
            "{ a: f() }\nfunction f() {}",
            "{ a, b: f() }\nasync function f()\n{}\nexport function g() {}",
            "{ a: 1, b }\nfunction f(): { a: 1 } {}\ninterface A {}\ntype B = { a: 1 }",
            "f()\nexport function f() {}",
            "{ a: 1, b: 2 }\nreturn 3",
        ],
        expect![[r#"
            "{ a: f() }\nfunction f() {}"
              return { a: f() }
              function f() {}
            "{ a, b: f() }\nasync function f()\n{}\nexport function g() {}"
              return { a, b: f() }
              async function f()
              {}
              function g() {}
            "{ a: 1, b }\nfunction f(): { a: 1 } {}\ninterface A {}\ntype B = { a: 1 }"
              return {
                a: 1,
                b
              };
              function f() {}
            "f()\nexport function f() {}"
              return f()
              function f() {}
            "{ a: 1, b: 2 }\nreturn 3"
              Error SYNTAX_ERROR 1:10: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
        "#]],
    );
}

#[test]
fn a_timer_is_no_value() {
    for script in [
        "setTimeout(f, 5)",
        "await setImmediate(f)",
        "id = setInterval(f, 5)",
        "globalThis.setTimeout(f, 5).unref()",
    ] {
        assert_eq!(body(script), script);
    }
    assert_eq!(body("let setTimeout = f; setTimeout()"), "let setTimeout = f; return setTimeout()");
}
