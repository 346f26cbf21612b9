//! Types are told from comparisons, and stripped.

use expect_test::expect;

use super::check;

#[test]
fn typescript_is_stripped() {
    check(
        &[
            "interface A { a: 1 }\nconst a = <T,>(x: T) => x as any; a!(1) satisfies number",
            "enum Level { Low, High = Low + 2 } Level.High",
            "class A { b?: string; declare c: 1; constructor(private a: number) {} }",
            "namespace N { export const a = 1 } N.a",
            "import type { A } from 'a'; import { B } from 'b'; export type C = A | B; 1",
            "export async function main(): Promise<void> {}",
            "export default interface A {} 1",
            "function f(a: 1): 1; function f(a: any) { return a } for await (const x of f(1)) {}",
        ],
        expect![[r#"
            "interface A { a: 1 }\nconst a = <T,>(x: T) => x as any; a!(1) satisfies number"
              const a = (x) => x;
              return a(1);
            "enum Level { Low, High = Low + 2 } Level.High"
              const Level = function(_) {
                var Low = _['Low'];
                _[_['Low'] = Low = 0] = 'Low';
                typeof (_['High'] = Low + 2) === 'string' || (_[_['High']] = 'High');
                return _;
              }({});
              return Level.High;
            "class A { b?: string; declare c: 1; constructor(private a: number) {} }"
              class A {
                a;
                b;
                constructor(a) {
                  this.a = a;
                }
              }
            "namespace N { export const a = 1 } N.a"
              let N;
              (function(_N) {
                const a = _N.a = 1;
              })(N || (N = {}));
              return N.a;
            "import type { A } from 'a'; import { B } from 'b'; export type C = A | B; 1"
              return 1;
            "export async function main(): Promise<void> {}"
              async function main() {}
              return main();
            "export default interface A {} 1"
              return 1;
            "function f(a: 1): 1; function f(a: any) { return a } for await (const x of f(1)) {}"
              function f(a) {
                return a;
              }
              for await (const x of f(1)) { __safe_tick();}
        "#]],
    );
}

#[test]
fn type_arguments_or_comparisons() {
    check(
        &[
            "await callTool<any>('x')",
            "class Row {} callTool<Row>('x')",
            "const Row = 1; await tools.a.b<Row>(1)",
            "new Set<Date>(dates)",
            "get<Array<string>>('x')",
            "g(f<A, B>(x))",
            "const b = 1; a<b>(c)",
            "b = 1; a < b > (c)",
            "a < Math.PI > (c)",
        ],
        expect![[r#"
            "await callTool<any>('x')"
              return await callTool('x');
            "class Row {} callTool<Row>('x')"
              class Row {}
              return callTool('x');
            "const Row = 1; await tools.a.b<Row>(1)"
              const Row = 1;
              return await tools.a.b(1);
            "new Set<Date>(dates)"
              return new Set(dates);
            "get<Array<string>>('x')"
              return get('x');
            "g(f<A, B>(x))"
              return g(f(x));
            "const b = 1; a<b>(c)"
              const b = 1; return a<b>(c)
            "b = 1; a < b > (c)"
              b = 1; return a < b > (c)
            "a < Math.PI > (c)"
              return a < Math.PI > (c)
        "#]],
    );
}

#[test]
fn a_class_or_function_is_a_type_argument() {
    check(
        &[
            "class User {} new Set<User>([new User()])",
            "function Row() {} Promise.all<Row>([a])",
            "new Promise<Error>(f); g<Uint8Array>(a)",
            "class A {} a < A.max > (c)",
        ],
        expect![[r#"
            "class User {} new Set<User>([new User()])"
              class User {}
              return new Set([new User()]);
            "function Row() {} Promise.all<Row>([a])"
              function Row() {}
              return Promise.all([a]);
            "new Promise<Error>(f); g<Uint8Array>(a)"
              new Promise(f);
              return g(a);
            "class A {} a < A.max > (c)"
              class A {} return a < A.max > (c)
        "#]],
    );
}
