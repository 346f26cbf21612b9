//! Code inside Markdown.

use expect_test::expect;

use super::{body, check};

#[test]
fn wrappings_come_off() {
    for script in [
        "\u{feff}return 1",
        "```js\nreturn 1\n```",
        "\u{feff}```JavaScript title=\"a.js\"\r\nreturn 1\r\n```\r\n",
        "I'll read src/* and `a:\n\n```\nreturn 1\n```\nThat's `it`.",
        "1. Run:\n   ~~~ts\n   return 1\n   ~~~",
        "````js\nreturn 1\n`````",
        "```js\nreturn 1",
        "```js\nreturn 1```",
        "return 1\n```",
        "```json\n{}\n```\n```js\nreturn 1\n```\n```text\n1\n```",
        "```js\n#!/usr/bin/env node\nreturn 1\n```",
    ] {
        assert_eq!(body(script).trim(), "return 1", "{script:?}");
    }
}

#[test]
fn a_fence_in_a_string_or_comment_is_code() {
    for script in
        ["/*\n```js\nexample()\n```\n*/ return 1", "return `\n~~~\na\n~~~\n`", "return 'a\\\n```'"]
    {
        assert_eq!(body(script), script);
        assert_eq!(body(&format!("Here:\n```js\n{script}\n```")), script);
    }
}

#[test]
fn unclear_fences() {
    check(
        &[
            "```js\na\n```\nor\n```js\nb\n```",
            "```python\nprint(1)\n```",
            "  ```js\n  `a\n   b`\n  ```",
        ],
        expect![[r#"
            "```js\na\n```\nor\n```js\nb\n```"
              Error AMBIGUOUS_FENCES 5:1: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```python\nprint(1)\n```"
              Error NO_CODE_FENCE 1:1: no fenced block holds JavaScript or TypeScript (scripts are JavaScript, in a ```js block; to run a command, call a tool that does, as in `await tools.name(args)`)
            "  ```js\n  `a\n   b`\n  ```"
              return `a
               b`
        "#]],
    );
}

#[test]
fn untidy_fences_come_off() {
    for script in [
        "```js\nreturn 1\n``` Hope that helps!",
        "```js\nreturn 1```\nThat is it.",
        "Here it is: ```js\nreturn 1\n```",
        "Here's how: ```js\nreturn 1\n``` It's short.",
        "Sure! ```javascript\r\nreturn 1\r\n```",
        "- ```js\n  return 1\n  ```",
        "```js return 1 ```",
        "Run ```js return 1``` now.",
        "```return 1```",
        "```js return 1\n```",
        "```js\nreturn 1\n```\nOutput:\n```\n1\n```",
        "Given:\n```\na\n```\n```\nb\n```\n```ts\nreturn 1\n```",
        "```tool_code\nreturn 1\n```",
        "```{.javascript}\nreturn 1\n```",
        "```js showLineNumbers title=\"a b.js\"\nreturn 1\n```",
        "```js {1, 3}\nreturn 1\n```",
        "```js:src/a.js\nreturn 1\n```",
        "``` js\nreturn 1\n```",
        "Reads src/*.js and\n```js\nreturn 1\n```\nthen lib/**/*.ts",
        "I use a ```js block, not ```js f()```:\n```js\nreturn 1\n```",
        "It ends with ```\n```js\nreturn 1\n```",
        "Install:\n```bash\necho it's `x\n```\n```js\nreturn 1\n```",
        "return 1```",
    ] {
        assert_eq!(body(script).trim(), "return 1", "{script:?}");
    }
}

#[test]
fn backticks_in_a_script_are_no_fence() {
    for script in [
        "return '```js return 1 ```'",
        "return text.replace(/```js\\n|```/g, '')",
        "return 1 // ```js f() ```",
        "return `\\`\\`\\`js\n${a}\n\\`\\`\\``",
        "Math.a = b++ / 2 / '```js f()```'.length; return 1",
        "A in b /*\n```js\nf()\n```\n*/; return 1",
        "A\nb /*\n```js\nf()\n```\n*/; return 1",
    ] {
        assert_eq!(body(script), script);
    }
}

#[test]
fn fences_with_code_on_their_lines() {
    check(
        &[
            "```js const a = 1;\nreturn a;\n```",
            "```const a = 1\nreturn a\n```",
            "```js\nreturn '```'```\nDone.",
            "```js a``` or ```js b```",
            "```\na\n```\n```\nb\n```",
            "```code\na\n```\n```text\nb\n```",
            "const s = ```js\nf()\n```",
        ],
        expect![[r#"
            "```js const a = 1;\nreturn a;\n```"
               const a = 1;
              return a;
            "```const a = 1\nreturn a\n```"
              const a = 1
              return a
            "```js\nreturn '```'```\nDone."
              return '```'
            "```js a``` or ```js b```"
              Error AMBIGUOUS_FENCES 1:15: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```\na\n```\n```\nb\n```"
              Error AMBIGUOUS_FENCES 4:1: there are several code fences, so it is ambiguous which one to run (send one block of code)
            "```code\na\n```\n```text\nb\n```"
              Error NO_CODE_FENCE 1:1: no fenced block holds JavaScript or TypeScript (scripts are JavaScript, in a ```js block; to run a command, call a tool that does, as in `await tools.name(args)`)
            "const s = ```js\nf()\n```"
              const s = ```js
              f()
              ```
        "#]],
    );
}

#[test]
fn a_blockquote_is_no_part_of_the_code() {
    check(
        &[
            "> ```js\n> return 1\n> ```",
            "> It's here:\r\n>```js\r\n>return 1\r\n>```\r\nDone.",
            "> > ```js\n> > `a\n> >  b`\n> >   > c\n> > ```",
            "> Run: ```js\n> return 1\n> ```",
            "> ```js\n> a b\n> ```",
            "```js\nreturn `\n> ~~~\n`\n```",
        ],
        expect![[r#"
            "> ```js\n> return 1\n> ```"
              return 1
            "> It's here:\r\n>```js\r\n>return 1\r\n>```\r\nDone."
              return 1
            "> > ```js\n> > `a\n> >  b`\n> >   > c\n> > ```"
              return `a
               b`
                > c
            "> Run: ```js\n> return 1\n> ```"
              return 1
            "> ```js\n> a b\n> ```"
              Error SYNTAX_ERROR 2:4: Expected a semicolon or an implicit semicolon after a statement, but found none (Try inserting a semicolon here)
            "```js\nreturn `\n> ~~~\n`\n```"
              return `
              > ~~~
              `
        "#]],
    );
}
