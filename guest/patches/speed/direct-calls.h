/* The built-in methods that scripts call most, where they can neither throw nor run a script's code,
   and so need no frame. The result is borrowed, or JS_UNINITIALIZED for any other call. A missing `b` is JS_UNINITIALIZED. */
static ALWAYS_INLINE JSValue js_try_directly(JSObject *method, JSValueConst this_obj, JSValueConst a, JSValueConst b, bool may_write)
{
    JSContext *ctx = js_realm;
    JSCFunctionMagic *function = method->u.cfunc.c_function.generic_magic;
    int magic = method->u.cfunc.magic;
    double x, y;

    if (function == js_map_get || function == js_map_has || (may_write && function == js_map_set)) {
        if (magic > MAGIC_SET || JS_GetClassID(this_obj) != JS_CLASS_MAP + magic || JS_VALUE_GET_TAG(a) == JS_TAG_STRING_ROPE)
            return JS_UNINITIALIZED;
        JSMapState *map = OBJ(this_obj)->u.map_state;
        uint32_t hash = IS_FLAT(a) ? js_string_hash(ctx->rt, STR(a)) : map_hash_key(ctx, a = map_normalize_key(ctx, a));
        JSMapRecord *record;
        [[clang::always_inline]] record = map_find_record_hash(ctx, map, a, hash);
        if (function != js_map_set)
            return function == js_map_has ? js_bool(record) : record ? record->value : JS_UNDEFINED;
        if (!record)
            (record = map_add_record(ctx, map, a, hash))->value = JS_UNDEFINED;
        if (!magic)
            set_value(ctx, &record->value, JS_IsUninitialized(b) ? JS_UNDEFINED : js_dup(b));
        return this_obj;
    }
    if (may_write && function == js_array_push && !magic && JS_IsUninitialized(b) && IS_DENSE(this_obj) &&
        OBJ(this_obj)->extensible && ctx->std_array_prototype) {
        js_push(ctx, this_obj, js_dup(a));
        return OBJ(this_obj)->prop[0].u.value;
    }
    if (!js_arith_to_float64(a, &x))
        return JS_UNINITIALIZED;
    if (method->u.cfunc.cproto == JS_CFUNC_f_f)
        return js_number(method->u.cfunc.c_function.f_f(x));
    if (function == js_math_min_max && js_arith_to_float64(b, &y) && (x < y || x > y || a == b))
        return (x > y) == magic ? a : b;
    if (function == (void *)js_string_charCodeAt && IS_FLAT(this_obj) && x >= 0 && x < STR(this_obj)->len)
        return js_int32(string_get(STR(this_obj), x));
    return JS_UNINITIALIZED;
}

static JSValue js_read_directly(JSObject *method, JSValueConst this_obj, JSValueConst a, JSValueConst b)
{
    return js_try_directly(method, this_obj, a, b, false);
}

static JSValue js_call_directly(JSObject *method, JSValueConst this_obj, JSValueConst a, JSValueConst b)
{
    return js_try_directly(method, this_obj, a, b, true);
}
