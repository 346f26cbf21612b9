/* What the methods of strings do with a RegExp, where no script could tell that they skip its
   getters and `exec`. Each gives JS_UNINITIALIZED for a case that it leaves to the engine. */

#define RE_FULL_UNICODE (LRE_FLAG_UNICODE | LRE_FLAG_UNICODE_SETS)
#define LAST_INDEX(rx) (JS_VALUE_GET_OBJ(rx)->prop[0].u.value)

typedef struct {
    JSString *text;
    uint8_t *code, *chars, *capture[32];
    int flags, groups, at, start, end;
} JSSearch;

static ALWAYS_INLINE bool js_start_search(JSContext *ctx, JSSearch *s, JSValueConst rx, JSValueConst text)
{
    if (ctx->has_changed_built_ins || !IS_FLAT(text) || !JS_IsObject(rx) || OBJ(rx)->class_id != JS_CLASS_REGEXP ||
        OBJ(rx)->shape != ctx->regexp_shape || !IS_INT(LAST_INDEX(rx)) || JS_VALUE_GET_INT(LAST_INDEX(rx)) < 0)
        return false;
    s->chars = str8(s->text = STR(text));
    s->flags = lre_get_flags(s->code = str8(OBJ(rx)->u.regexp.bytecode));
    s->groups = lre_get_capture_count(s->code);
    s->at = 0;
    return !(s->flags & (LRE_FLAG_STICKY | LRE_FLAG_INDICES)) && lre_get_alloc_count(s->code) <= countof(s->capture);
}

/* Finds the next match, and moves on past it. The matcher fails only for want of memory, which ends the run. */
static ALWAYS_INLINE bool js_search(JSContext *ctx, JSSearch *s)
{
    int shift = s->text->is_wide_char;

    if (s->at > s->text->len || lre_exec(s->capture, s->code, s->chars, s->at, s->text->len, shift, ctx) != 1)
        return false;
    s->start = (s->capture[0] - s->chars) >> shift;
    s->end = (s->capture[1] - s->chars) >> shift;
    s->at = s->end > s->start ? s->end : string_advance_index(s->text, s->end, s->flags & RE_FULL_UNICODE);
    return true;
}

static JSValue js_group(JSContext *ctx, JSSearch *s, int i)
{
    uint8_t **group = &s->capture[2 * i];
    int shift = s->text->is_wide_char;

    return group[0] && group[1] ? js_sub_string(ctx, s->text, (group[0] - s->chars) >> shift, (group[1] - s->chars) >> shift) : JS_UNDEFINED;
}

/* With `is_test`, this gives only whether there is a match. */
static JSValue js_plain_exec(JSContext *ctx, JSValueConst rx, JSValueConst text, bool is_test)
{
    JSSearch s;

    if (!js_start_search(ctx, &s, rx, text) || (!is_test && (s.flags & LRE_FLAG_NAMED_GROUPS)))
        return JS_UNINITIALIZED;
    s.at = s.flags & LRE_FLAG_GLOBAL ? JS_VALUE_GET_INT(LAST_INDEX(rx)) : 0;
    bool is_found = js_search(ctx, &s);
    if (s.flags & LRE_FLAG_GLOBAL)
        LAST_INDEX(rx) = js_int32(is_found ? s.end : 0);
    if (is_test || !is_found)
        return is_test ? js_bool(is_found) : JS_NULL;
    JSProperty props[] = { { js_int32(0) }, { js_int32(s.start) }, { js_dup(text) }, { JS_UNDEFINED } };
    JSValue match = JS_NewObjectFromShape(ctx, js_dup_shape(ctx->regexp_result_shape), JS_CLASS_ARRAY, props);
    for (int i = 0; i < s.groups; i++)
        js_push(ctx, match, js_group(ctx, &s, i));
    return match;
}

static JSValue js_plain_match(JSContext *ctx, JSValueConst rx, JSValueConst text, JSAtom method)
{
    JSValue found = JS_NULL;
    JSSearch s;

    if (method == JS_ATOM_Symbol_search || !js_start_search(ctx, &s, rx, text))
        return JS_UNINITIALIZED;
    if (!(s.flags & LRE_FLAG_GLOBAL))
        return method == JS_ATOM_Symbol_match ? js_regexp_exec(ctx, rx, 1, &text) : JS_UNINITIALIZED;
    if (method == JS_ATOM_Symbol_matchAll) {
        JSRegExp *re = &OBJ(rx)->u.regexp;
        JSRegExpStringIteratorData *it = js_malloc(ctx, sizeof(*it));
        JSValue copy = js_regexp_constructor_internal(ctx, JS_UNDEFINED, js_dup(JS_MKPTR(JS_TAG_STRING, re->pattern)),
                                                      js_dup(JS_MKPTR(JS_TAG_STRING, re->bytecode)));
        LAST_INDEX(copy) = LAST_INDEX(rx);
        *it = (JSRegExpStringIteratorData){ copy, js_dup(text), .global = true, .unicode = !!(s.flags & RE_FULL_UNICODE) };
        JS_SetOpaqueInternal(found = JS_NewObjectClass(ctx, JS_CLASS_REGEXP_STRING_ITERATOR), it);
        return found;
    }
    LAST_INDEX(rx) = js_int32(0);
    while (js_search(ctx, &s))
        js_push(ctx, found = JS_IsNull(found) ? JS_NewArray(ctx) : found, js_group(ctx, &s, 0));
    return found;
}

/* The specification compiles a sticky copy of the pattern, and tries it at each position. */
static JSValue js_plain_split(JSContext *ctx, JSValueConst rx, JSValueConst text)
{
    JSSearch s;
    int from = 0;

    if (!js_start_search(ctx, &s, rx, text) || s.text->len == 0)
        return JS_UNINITIALIZED;
    JSValue parts = JS_NewArray(ctx);
    while (js_search(ctx, &s) && s.start < s.text->len) {
        for (int i = 0; i < s.groups && s.end > from; i++)
            js_push(ctx, parts, i ? js_group(ctx, &s, i) : js_sub_string(ctx, s.text, from, s.start));
        from = s.end;
    }
    js_push(ctx, parts, js_sub_string(ctx, s.text, from, s.text->len));
    return parts;
}

/* Appends what replaces the match. Of the patterns with `$`, js_plain_replace admits only $1 to $9. */
static int js_put_replacement(JSContext *ctx, StringBuffer *b, JSSearch *s, JSValueConst with)
{
    JSValue args[countof(s->capture) / 2 + 2], part;
    int from = 0, at;

    if (IS_FLAT(with)) {
        for (; (at = string_indexof_char(STR(with), '$', from)) >= 0; from = at + 2) {
            string_buffer_concat(b, STR(with), from, at);
            if (!JS_IsUndefined(part = js_group(ctx, s, string_get(STR(with), at + 1) - '0')))
                string_buffer_concat_value_free(b, part);
        }
        return string_buffer_concat(b, STR(with), from, STR(with)->len) | b->error_status;
    }
    for (at = 0; at < s->groups; at++)
        args[at] = js_group(ctx, s, at);
    args[at] = js_int32(s->start);
    args[at + 1] = JS_MKPTR(JS_TAG_STRING, s->text);
    part = JS_Call(ctx, with, JS_UNDEFINED, at + 2, args);
    while (at > 0)
        JS_FreeValue(ctx, args[--at]);
    return JS_IsException(part) ? -1 : string_buffer_concat_value_free(b, part);
}

static JSValue js_plain_replace(JSContext *ctx, JSValueConst rx, JSValueConst text, JSValueConst with, bool is_all)
{
    JSSearch s;
    StringBuffer b;
    int from = 0, failed = 0;

    if (!js_start_search(ctx, &s, rx, text) || (is_all && !(s.flags & LRE_FLAG_GLOBAL)) ||
        !(IS_FLAT(with) || (JS_IsFunction(ctx, with) && !(s.flags & LRE_FLAG_NAMED_GROUPS))))
        return JS_UNINITIALIZED;
    if (s.flags & LRE_FLAG_GLOBAL)
        LAST_INDEX(rx) = js_int32(0);
    if (!js_search(ctx, &s))
        return js_dup(text);
#define DIGIT(at) ((at) < STR(with)->len ? string_get(STR(with), at) - (unsigned)'0' : 10)
    for (int at = 0; IS_FLAT(with) && (at = string_indexof_char(STR(with), '$', at) + 1);) {
        if (DIGIT(at) == 0 || DIGIT(at) >= min_int(s.groups, 10) || DIGIT(at + 1) < 10)
            return JS_UNINITIALIZED;
    }
    JSValue code = js_dup(JS_MKPTR(JS_TAG_STRING, OBJ(rx)->u.regexp.bytecode)); /* a callback may compile another */
    string_buffer_init(ctx, &b, min_int(s.text->len + 8, 1024));
    do {
        failed = string_buffer_concat(&b, s.text, from, s.start) || js_put_replacement(ctx, &b, &s, with);
        from = s.end;
    } while (!failed && (s.flags & LRE_FLAG_GLOBAL) && js_search(ctx, &s));
    JS_FreeValue(ctx, code);
    if (!failed && !string_buffer_concat(&b, s.text, from, s.text->len))
        return string_buffer_end(&b);
    string_buffer_free(&b);
    return JS_EXCEPTION;
}
