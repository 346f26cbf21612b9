//! The rules on tools, in both spellings.

use expect_test::expect;
use fuelcell_guard::{Environment, Preset, Validator, rules::*};

use super::check;
use crate::render;

#[test]
fn known_tool_names() {
    let pass = [
        "callTool('users:list')",
        "callTool(name)",
        "names.map(callTool)",
        "(callTool => callTool('x'))(f)",
    ];
    let fail = [
        "callTool('user:list')",
        "callTool(`send`)",
        "callTool('Users.List')",
        "callTool('weather')",
    ];
    check(
        ToolNames::default(),
        &pass,
        &fail,
        expect![[r#"
        callTool('user:list')
          Error UNKNOWN_TOOL 1:10: there is no tool named "user:list" (did you mean `users:list`?)
        callTool(`send`)
          Error UNKNOWN_TOOL 1:10: there is no tool named "send" (did you mean `mail:send`?)
        callTool('Users.List')
          Error UNKNOWN_TOOL 1:10: there is no tool named "Users.List" (did you mean `users:list`?)
        callTool('weather')
          Error UNKNOWN_TOOL 1:10: there is no tool named "weather" (the tools are users:list, mail:send)
    "#]],
    );
}

#[test]
fn literal_tool_names_with_an_allow_list() {
    let rule = ToolNames { require_literal: true, allowed: Some(vec!["users:list".into()]) };
    let pass = ["callTool(`users:list`, { name })", "api.callTool(name)", "typeof callTool"];
    let fail =
        ["callTool(name)", "callTool(...all)", "const call = callTool", "callTool('mail:send')"];
    check(
        rule,
        &pass,
        &fail,
        expect![[r#"
        callTool(name)
          Error DYNAMIC_TOOL_NAME 1:10: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        callTool(...all)
          Error DYNAMIC_TOOL_NAME 1:10: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        const call = callTool
          Error DYNAMIC_TOOL_NAME 1:14: a tool's name must be a literal string here (write each call out, as in `callTool('users:list', args)`)
        callTool('mail:send')
          Error TOOL_NOT_ALLOWED 1:10: the tool "mail:send" is not allowed here (the tools are users:list)
    "#]],
    );
}

#[test]
fn members_of_tools() {
    let pass = [
        "tools.users.list(); tools['users:list'](); tools.users[`list`](); (tools?.mail).send()",
        "const { users: { list }, mail } = tools; [1].map(list); mail.send.call(null, {})",
        "Object.keys(tools.users); for (const key in tools) tools[key]; tools.users[name]()",
        "typeof tools.x; tools.y?.(); tools.z?.list(); const { w = f } = tools; tools.v ?? f",
        "if (a && tools.x) await tools.x(); if (typeof tools.users.y == 'function') tools.users.y()",
        "if ('x' in tools) tools.x(); if (Object.keys(tools.mail).includes('y')) tools.mail.y()",
        "const f = tools.x; if (f) f(); await tools; tools.hasOwnProperty('y') && tools.y()",
        "const tools = ['saw']; tools.map(String)",
        "tools = ['saw']; tools.map(String)",
    ];
    let fail = [
        "tools.users.lst()",
        "tools.user.list()",
        "tools.send()",
        "tools['users:lst']()",
        "tools.users()",
        "tools.users?.lst()",
        "const { lst } = tools.users; lst(); lst()",
        "const { mail } = tools, alias = mail; [1].map(alias.sned)",
        "Object.keys(tools.weather)",
        "export default async ({ tools }) => tools.users.lst<Row[]>()",
    ];
    check(
        ToolNames::default(),
        &pass,
        &fail,
        expect![[r#"
            tools.users.lst()
              Error UNKNOWN_TOOL 1:13: there is no tool `tools.users.lst` (did you mean `tools.users.list`?)
            tools.user.list()
              Error UNKNOWN_TOOL 1:7: there is no tool `tools.user.list` (did you mean `tools.users.list`?)
            tools.send()
              Error UNKNOWN_TOOL 1:7: there is no tool `tools.send` (did you mean `tools.mail.send`?)
            tools['users:lst']()
              Error UNKNOWN_TOOL 1:7: there is no tool `tools["users:lst"]` (did you mean `tools.users.list`?)
            tools.users()
              Error UNKNOWN_TOOL 1:7: there is no tool `tools.users` (the tools are tools.users.list, tools.mail.send)
            tools.users?.lst()
              Error UNKNOWN_TOOL 1:14: there is no tool `tools.users.lst` (did you mean `tools.users.list`?)
            const { lst } = tools.users; lst(); lst()
              Error UNKNOWN_TOOL 1:9: there is no tool `tools.users.lst` (did you mean `tools.users.list`?)
            const { mail } = tools, alias = mail; [1].map(alias.sned)
              Warning UNKNOWN_TOOL 1:53: there is no tool `tools.mail.sned` (did you mean `tools.mail.send`?)
            Object.keys(tools.weather)
              Error UNKNOWN_TOOL 1:19: there is no tool `tools.weather` (the tools are tools.users.list, tools.mail.send)
            export default async ({ tools }) => tools.users.lst<Row[]>()
              Error UNKNOWN_TOOL 1:49: there is no tool `tools.users.lst` (did you mean `tools.users.list`?)
        "#]],
    );
}

#[test]
fn tools_is_no_way_round_an_allow_list() {
    let rule = ToolNames { require_literal: true, allowed: Some(vec!["users:list".into()]) };
    let pass = [
        "tools.users.list(); [1].map(tools['users:list']); const { users } = tools; users.list()",
        "typeof tools.mail.send; 'mail' in tools; typeof tools[name]",
        "tools = ['saw']; tools[index]",
    ];
    let fail = [
        "tools.mail.send()",
        "tools.mail?.send?.()",
        "const { send } = tools.mail; [1].map(send)",
        "tools['mail:send'].call()",
        "tools[name]()",
        "const { users } = tools; users[name]()",
        "const { [name]: f } = tools; f()",
        "const { ...all } = tools",
        "var all = tools",
        "let all = tools; all = all",
        "Object.values(tools.mail)",
        "Object.keys(tools)",
        "tools.valueOf()",
        "(tools.mail ?? 0).send()",
        "with (tools) mail.send()",
        "tools.users.list = f",
        "const all = tools; tools = 1",
        "f(); tools = 1; function f() { tools.mail.send() }",
    ];
    check(
        rule,
        &pass,
        &fail,
        expect![[r#"
            tools.mail.send()
              Error TOOL_NOT_ALLOWED 1:12: the tool "mail:send" is not allowed here (the tools are tools.users.list)
            tools.mail?.send?.()
              Error TOOL_NOT_ALLOWED 1:13: the tool "mail:send" is not allowed here (the tools are tools.users.list)
            const { send } = tools.mail; [1].map(send)
              Error TOOL_NOT_ALLOWED 1:9: the tool "mail:send" is not allowed here (the tools are tools.users.list)
            tools['mail:send'].call()
              Error TOOL_NOT_ALLOWED 1:20: the tool "mail:send" is not allowed here (the tools are tools.users.list)
            tools[name]()
              Error DYNAMIC_TOOL_NAME 1:7: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            const { users } = tools; users[name]()
              Error DYNAMIC_TOOL_NAME 1:32: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            const { [name]: f } = tools; f()
              Error DYNAMIC_TOOL_NAME 1:10: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            const { ...all } = tools
              Error DYNAMIC_TOOL_NAME 1:7: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            var all = tools
              Error DYNAMIC_TOOL_NAME 1:5: a tool's name must be a literal string here (declare it with `const`)
            let all = tools; all = all
              Error DYNAMIC_TOOL_NAME 1:5: a tool's name must be a literal string here (declare it with `const`)
            Object.values(tools.mail)
              Error DYNAMIC_TOOL_NAME 1:15: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            Object.keys(tools)
              Error DYNAMIC_TOOL_NAME 1:13: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            tools.valueOf()
              Error DYNAMIC_TOOL_NAME 1:1: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            (tools.mail ?? 0).send()
              Error DYNAMIC_TOOL_NAME 1:2: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            with (tools) mail.send()
              Error DYNAMIC_TOOL_NAME 1:7: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            tools.users.list = f
              Error DYNAMIC_TOOL_NAME 1:1: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
            const all = tools; tools = 1
              Error DYNAMIC_TOOL_NAME 1:13: `tools` is both read and replaced (declare your own with `const` or `let`)
            f(); tools = 1; function f() { tools.mail.send() }
              Error DYNAMIC_TOOL_NAME 1:32: `tools` is both read and replaced (declare your own with `const` or `let`)
        "#]],
    );
}

#[test]
fn agentscript_lists_tools_unless_object_may_have_been_changed() {
    let validator = Validator::preset(Preset::AgentScript);
    assert!(validator.validate("Object.keys(tools.users); await tools.users.list()").valid);
    assert!(!validator.validate("Object.keys = it => it; Object.keys(tools)[name]()").valid);
    // Where the tools are not known, a key may be a namespace.
    assert!(!validator.validate("[tools.users].map(it => it[`${1}`]())").valid);
}

#[test]
fn the_embedders_own_tools_is_not_judged() {
    let globals = ["tools".to_owned()];
    let env = Environment { globals: &globals, tools: Some(&["a"]), ..Environment::default() };
    let script = "tools.map(String).length + tools[0]";
    assert_eq!(Validator::preset(Preset::AgentScript).validate_in(script, &env).issues, []);
}

#[test]
fn both_spellings_need_await_and_count_as_calls() {
    let fail = [
        "const users = tools.users.list(); users.length",
        "const { list } = tools.users; list().length; [1].filter(list)",
    ];
    let pass = ["tools.users.list.bind(null).name", "const tools = [1]; tools.map(f).length"];
    check(
        MissingAwait,
        &pass,
        &fail,
        expect![[r#"
        const users = tools.users.list(); users.length
          Warning MISSING_AWAIT 1:35: `users` is a promise, not its value (put `await` before the call that gives it)
        const { list } = tools.users; list().length; [1].filter(list)
          Warning MISSING_AWAIT 1:31: this call gives a promise, not its value (await it first, as in `(await tools.name(…)).items`)
        Warning MISSING_AWAIT 1:57: `filter` does not await its callback, so every item passes (get the answers first, as in `const keep = await Promise.all(items.map(test))`)
    "#]],
    );
    let rule = RequiredCall { max: Some(1), ..RequiredCall::new("callTool") };
    check(
        rule,
        &["tools.users.list()"],
        &["callTool('a'); tools.b()"],
        expect![[r#"
        callTool('a'); tools.b()
          Error TOO_MANY_CALLS 1:16: the script has 2 calls to `callTool`, and may have at most 1 (remove this call)
    "#]],
    );
}

#[test]
fn a_large_catalogue_gives_the_nearest_names() {
    let mut names: Vec<_> = (0..2000).map(|n| format!("app{}:action-{n}", n % 40)).collect();
    names.extend(["wiki:search-pages", "zoo:get-weather", "zoo:weather.map"].map(String::from));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let env = Environment { tools: Some(&names), ..Environment::default() };
    let script = "tools.wiki.serach_pages(); callTool('weather_forecast'); tools.zoo.weather.map()";
    let issues = Validator::preset(Preset::Full).validate_in(script, &env).issues;
    expect![[r#"
        Error UNKNOWN_TOOL 1:12: there is no tool `tools.wiki.serach_pages` (did you mean `tools.wiki.search_pages`?)
        Error UNKNOWN_TOOL 1:37: there is no tool named "weather_forecast" (the nearest of the 2003 tools are zoo:get-weather, zoo:weather.map, wiki:search-pages, app28:action-588, app4:action-644, app6:action-686, app8:action-688, app1:action-881, app6:action-886, app7:action-887)
        Error UNKNOWN_TOOL 1:68: there is no tool `tools.zoo.weather` (did you mean `tools.zoo.get_weather` or `tools.zoo.weather_map`?)
    "#]].assert_eq(&render(&issues));
}

#[test]
fn members_past_the_allowance_count_as_computed() {
    let names: Vec<_> = (0..2000).map(|n| format!("t{n}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let env = Environment { tools: Some(&names), ..Environment::default() };
    let codes = |count, preset| {
        let script: String = (0..count).map(|n| format!("tools.t{n}();")).collect();
        let issues = Validator::preset(preset).validate_in(&script, &env).issues;
        issues.into_iter().map(|issue| issue.code).collect::<Vec<_>>()
    };
    assert_eq!(codes(501, Preset::AgentScript), [""; 0]);
    assert_eq!(codes(502, Preset::AgentScript), ["DYNAMIC_TOOL_NAME"]);
    assert_eq!(codes(502, Preset::Full), [""; 0]);
}

#[test]
fn a_missing_member_is_refused_only_if_the_script_counts_on_it() {
    let fail = [
        "if (Boolean(tools.slack)) tools.slack.post()",
        "[tools.mail.nope, tools.mail.send].find(Boolean)()",
        "const has = ['nope'].every(n => n in tools.mail); if (has) tools.mail.nope()",
        "console.log(tools.mail.nope)",
        "console.log(tools); tools.mail.nope()",
        "for (const to of all) tools.mail.nope(to)",
        "const { post } = tools.slack",
        "tools.search_tools({})",
    ];
    check(
        ToolNames::default(),
        &["const { nope, send } = tools.mail; send()"],
        &fail,
        expect![[r#"
            if (Boolean(tools.slack)) tools.slack.post()
              Warning UNKNOWN_TOOL 1:19: there is no tool `tools.slack` (the tools are tools.users.list, tools.mail.send)
            Warning UNKNOWN_TOOL 1:33: there is no tool `tools.slack.post` (the tools are tools.users.list, tools.mail.send)
            [tools.mail.nope, tools.mail.send].find(Boolean)()
              Warning UNKNOWN_TOOL 1:13: there is no tool `tools.mail.nope` (the tools are tools.mail.send, tools.users.list)
            const has = ['nope'].every(n => n in tools.mail); if (has) tools.mail.nope()
              Warning UNKNOWN_TOOL 1:71: there is no tool `tools.mail.nope` (the tools are tools.mail.send, tools.users.list)
            console.log(tools.mail.nope)
              Warning UNKNOWN_TOOL 1:24: there is no tool `tools.mail.nope` (the tools are tools.mail.send, tools.users.list)
            console.log(tools); tools.mail.nope()
              Error UNKNOWN_TOOL 1:32: there is no tool `tools.mail.nope` (the tools are tools.mail.send, tools.users.list)
            for (const to of all) tools.mail.nope(to)
              Error UNKNOWN_TOOL 1:34: there is no tool `tools.mail.nope` (the tools are tools.mail.send, tools.users.list)
            const { post } = tools.slack
              Error UNKNOWN_TOOL 1:24: there is no tool `tools.slack.post` (the tools are tools.users.list, tools.mail.send)
            tools.search_tools({})
              Error UNKNOWN_TOOL 1:7: there is no tool `tools.search_tools` (it is your own tool, so call it outside the script; in a script, `Object.keys(tools)` lists the tools and their namespaces)
        "#]],
    );
}

#[test]
fn an_allow_list_lets_no_missing_member_be_passed_on() {
    let rule = ToolNames { require_literal: true, allowed: Some(vec![]) };
    let env = Environment { tools: Some(&["send"]), ..Environment::default() };
    assert!(!Validator::new([]).with_rule(rule).validate_in("f(tools.send.other)", &env).valid);
}

#[test]
fn a_namespace_that_cannot_be_followed_gets_the_help_that_fits() {
    let rule = ToolNames { require_literal: true, allowed: None };
    let pass = ["console.log(Object.keys(tools))", "const mail = tools.mail"];
    let fail = ["console.log(tools)", "var mail = tools.mail", "var send = tools.mail[name]"];
    check(
        rule,
        &pass,
        &fail,
        expect![[r#"
        console.log(tools)
          Error DYNAMIC_TOOL_NAME 1:13: a tool's name must be a literal string here (to see the names, use `Object.keys(tools)`, or the same on a namespace; write each call out, as in `tools.users.list(args)`)
        var mail = tools.mail
          Error DYNAMIC_TOOL_NAME 1:5: a tool's name must be a literal string here (declare it with `const`)
        var send = tools.mail[name]
          Error DYNAMIC_TOOL_NAME 1:23: a tool's name must be a literal string here (write each call out, as in `tools.users.list(args)`)
    "#]],
    );
}
