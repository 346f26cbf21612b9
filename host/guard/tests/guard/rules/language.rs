//! The rules that narrow the language.

use expect_test::expect;
use fuelcell_guard::rules::*;

use super::check;

#[test]
fn user_functions() {
    let pass = [
        "const a = x => x, b = x => a(a(x)); rows.map(b)",
        "const f = f => f(1)",
        "const rows = list.map(x => rows.length)",
        "({ function: 1, run: () => 1 })",
    ];
    let fail = [
        "function f() {}",
        "rows.map(function () {})",
        "class A { m() {} }",
        "({ get a() {} })",
        "const f = n => f(n - 1)",
        "const even = n => odd(n), odd = n => even(n)",
        "let f; f = () => { const g = () => f(); g() }",
    ];
    check(
        NoUserFunctions::default(),
        &pass,
        &fail,
        expect![[r#"
        function f() {}
          Error NO_USER_FUNCTIONS 1:10: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        rows.map(function () {})
          Error NO_USER_FUNCTIONS 1:10: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        class A { m() {} }
          Error NO_USER_FUNCTIONS 1:7: user-defined classes are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        ({ get a() {} })
          Error NO_USER_FUNCTIONS 1:8: user-defined methods are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        const f = n => f(n - 1)
          Error NO_USER_FUNCTIONS 1:16: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const even = n => odd(n), odd = n => even(n)
          Error NO_USER_FUNCTIONS 1:38: `even` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        let f; f = () => { const g = () => f(); g() }
          Error NO_USER_FUNCTIONS 1:36: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
    "#]],
    );
}

#[test]
fn arrows_can_be_refused_too() {
    check(
        NoUserFunctions { allow_arrows: false },
        &["a >= b"],
        &["x => x"],
        expect![[r#"
        x => x
          Error NO_USER_FUNCTIONS 1:1: user-defined arrow functions are not allowed here (write the steps in line, with `for…of` for repetition)
    "#]],
    );
}

#[test]
fn generated_functions_and_indirect_recursion() {
    let pass = [
        "enum A { X } namespace N { export const a = 1 }",
        "const o = { a: 1, f: () => o.a }",
        "const o = { f: () => o.g(), g: () => 1 }",
        "const timer = every(() => stop(timer))",
    ];
    let fail = [
        "namespace N { export function f() {} }",
        "const f = memo(n => f(n - 1))",
        "const f = a ? n => f(n - 1) : null",
        "const o = { f: n => o.f(n - 1) }",
        "const o = { f: () => g() }, g = () => o.f()",
    ];
    check(
        NoUserFunctions::default(),
        &pass,
        &fail,
        expect![[r#"
        namespace N { export function f() {} }
          Error NO_USER_FUNCTIONS 1:31: user-defined functions are not allowed here (use plain objects and arrow functions, as in `const double = x => x * 2`)
        const f = memo(n => f(n - 1))
          Error NO_USER_FUNCTIONS 1:21: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const f = a ? n => f(n - 1) : null
          Error NO_USER_FUNCTIONS 1:20: `f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const o = { f: n => o.f(n - 1) }
          Error NO_USER_FUNCTIONS 1:21: `o.f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
        const o = { f: () => g() }, g = () => o.f()
          Error NO_USER_FUNCTIONS 1:39: `o.f` refers to itself, and recursion is not allowed here (keep the pending work in an array, and go through it with `for…of`)
    "#]],
    );
}

#[test]
fn forbidden_loops() {
    let rule = ForbiddenLoop::new([LoopKind::While, LoopKind::DoWhile, LoopKind::ForIn]);
    let pass = ["for (const a of b); for (let i = 0; i < 1; i++); task.while(1)"];
    check(
        rule,
        &pass,
        &["while (a);", "do; while (a)", "for (a in b);"],
        expect![[r#"
        while (a);
          Error FORBIDDEN_LOOP 1:1: `while` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
        do; while (a)
          Error FORBIDDEN_LOOP 1:1: `do…while` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
        for (a in b);
          Error FORBIDDEN_LOOP 1:1: `for…in` loops are not allowed here (use a loop with a bound, such as `for (let i = 0; i < 100 && more; i++)`)
    "#]],
    );
}

#[test]
fn unsupported_syntax() {
    let pass = ["/(?i:a)(?<y>b)|(?<y>[\\p{L}--a])/v", "class A { accessor = 1 }"];
    let fail = ["class A { accessor x = 1 }"];
    check(
        UnsupportedSyntax,
        &pass,
        &fail,
        expect![[r#"
        class A { accessor x = 1 }
          Error UNSUPPORTED_SYNTAX 1:11: `accessor` is not supported (use a plain field)
    "#]],
    );
}
