/* What match, test, replace and split do with a RegExp that no script has tampered with. */

#define RE_FULL_UNICODE (LRE_FLAG_UNICODE | LRE_FLAG_UNICODE_SETS)

/* The flags of a RegExp whose flag getters and exec are the built-in ones, or -1. */
static int js_builtin_regexp_flags(JSContext *ctx, JSValueConst rx)
{
    JSObject *p = JS_VALUE_GET_OBJ(rx), *proto = ctx->regexp_shape->proto;
    JSShapeProperty *prs;
    JSProperty *pr;

    if (!JS_IsObject(rx) || p->class_id != JS_CLASS_REGEXP || p->shape != ctx->regexp_shape ||
        JS_VALUE_GET_TAG(p->prop[0].u.value) != JS_TAG_INT || ctx->std_regexp_prototype != proto)
        return -1;
    /* An assignment defines nothing, and so goes unnoticed. */
    prs = find_own_property(&pr, proto, JS_ATOM_exec);
    if ((prs->flags & JS_PROP_TMASK) != JS_PROP_AUTOINIT && !JS_IsCFunction(ctx, pr->u.value, js_regexp_exec, 0))
        return -1;
    return lre_get_flags(str8(p->u.regexp.bytecode));
}

/* The text of each match of a global pattern, or null. */
static JSValue js_regexp_find_all(JSContext *ctx, JSValueConst rx, JSValueConst text)
{
    JSValue flat = JS_ToString(ctx, text), found = JS_NULL, part;
    if (JS_IsException(flat))
        return flat;
    JSString *str = JS_VALUE_GET_STRING(flat);
    uint8_t *code = str8(JS_VALUE_GET_OBJ(rx)->u.regexp.bytecode), *chars = str8(str);
    uint8_t *capture[lre_get_alloc_count(code)];
    int shift = str->is_wide_char, at = 0, rc = 0;

    JS_VALUE_GET_OBJ(rx)->prop[0].u.value = js_int32(0); /* lastIndex */
    for (uint32_t count = 0;
         at <= str->len && (rc = lre_exec(capture, code, chars, at, str->len, shift, ctx)) == 1;) {
        int start = (capture[0] - chars) >> shift, end = (capture[1] - chars) >> shift;
        if (JS_IsException(found = count ? found : JS_NewArray(ctx)) ||
            JS_IsException(part = js_sub_string(ctx, str, start, end)) ||
            JS_CreateDataPropertyUint32(ctx, found, count++, part, 0) < 0) {
            rc = -1;
            break;
        }
        at = end > start ? end : string_advance_index(str, end, lre_get_flags(code) & RE_FULL_UNICODE);
    }
    JS_FreeValue(ctx, flat);
    if (rc >= 0)
        return found;
    JS_FreeValue(ctx, found);
    return JS_ThrowOutOfMemory(ctx);
}

/* Splits a string that is not empty by searching, where the specification compiles a sticky copy
   of the pattern and tries it at each position. */
static JSValue js_regexp_split_by_search(JSContext *ctx, JSValueConst rx, JSString *str)
{
    uint8_t *code = str8(JS_VALUE_GET_OBJ(rx)->u.regexp.bytecode), *text = str8(str);
    int groups = lre_get_capture_count(code), shift = str->is_wide_char, from = 0, at = 0, rc = 0;
    uint8_t *capture[lre_get_alloc_count(code)];
    uint32_t count = 0;
    JSValue parts = JS_NewArray(ctx), part;

    if (JS_IsException(parts))
        return parts;
    while (at < str->len && (rc = lre_exec(capture, code, text, at, str->len, shift, ctx)) == 1) {
        int start = (capture[0] - text) >> shift, end = (capture[1] - text) >> shift;
        if (start == str->len)
            break;
        if (end == from) {
            at = string_advance_index(str, at, lre_get_flags(code) & RE_FULL_UNICODE);
            continue;
        }
        for (int i = 0; i < groups; i++) {
            uint8_t **group = &capture[2 * i];
            part = i == 0 ? js_sub_string(ctx, str, from, start)
                 : !group[0] || !group[1] ? JS_UNDEFINED
                 : js_sub_string(ctx, str, (group[0] - text) >> shift, (group[1] - text) >> shift);
            if (JS_IsException(part) || JS_CreateDataPropertyUint32(ctx, parts, count++, part, 0) < 0)
                goto fail;
        }
        from = at = end;
    }
    part = rc < 0 ? JS_ThrowOutOfMemory(ctx) : js_sub_string(ctx, str, from, str->len);
    if (!JS_IsException(part) && JS_CreateDataPropertyUint32(ctx, parts, count, part, 0) >= 0)
        return parts;
fail:
    JS_FreeValue(ctx, parts);
    return JS_EXCEPTION;
}
