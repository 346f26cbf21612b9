/* What the guest's Rust needs of the engine's private types. */

/* codec/src/raw.rs counts references itself, in the 4 bytes before a value. */
_Static_assert(offsetof(JSMallocBlockHeader, user_data) - offsetof(JSMallocBlockHeader, ref_count) == 4 &&
               sizeof(JS_REF_COUNT(NULL)) == 4, "as in Raw::references");
_Static_assert(sizeof(JSProperty) == sizeof(JSValue), "values are read as properties");

/* realm/src/engine.rs tells an index by its atom, and reads the state of an iterator. */
_Static_assert(JS_ATOM_TAG_INT == 1U << 31, "as INDEX_TAG");
_Static_assert(offsetof(JSMapIteratorData, obj) == 0 &&
               offsetof(JSMapIteratorData, kind) == sizeof(JSValue) && sizeof(JSIteratorKindEnum) == 4 &&
               offsetof(JSMapIteratorData, cur_record) == sizeof(JSValue) + sizeof(void *) &&
               JS_ITERATOR_KIND_VALUE == 1 && JS_ITERATOR_KIND_KEY_AND_VALUE == 2, "as State");

#ifdef __wasi__
/* src/engine.rs stands in for gettimeofday. */
_Static_assert(sizeof(struct timeval) == 16 && offsetof(struct timeval, tv_usec) == 8, "as two i64");
#endif

/* Whether the object is plain, with only ordinary data properties, named by strings that are no
   indices. Its slots are then its entries, in order. */
bool JS_IsRecord(JSContext *ctx, JSValueConst obj)
{
    JSShape *sh = JS_VALUE_GET_OBJ(obj)->shape;
    JSShapeProperty *prs = get_shape_prop(sh), *end = prs + sh->prop_count;

    if (JS_VALUE_GET_OBJ(obj)->class_id != JS_CLASS_OBJECT)
        return false;
    for (; prs < end; prs++) {
        if (prs->flags != JS_PROP_C_W_E || __JS_AtomIsTaggedInt(prs->atom))
            return false;
        JSString *name = ctx->rt->atom_array[prs->atom];
        /* A smaller index would be a tagged integer. */
        if (name->atom_type != JS_ATOM_TYPE_STRING || (name->len == 10 && is_num(string_get(name, 0))))
            return false;
    }
    return true;
}

/* Returns the shape of a plain object if it can be shared and has `count` properties. */
JSShape *JS_DupShape(JSValueConst obj, int count)
{
    JSShape *sh = JS_VALUE_GET_OBJ(obj)->shape;
    return sh->is_hashed && sh->prop_count == count ? js_dup_shape(sh) : NULL;
}

void JS_FreeShape(JSContext *ctx, JSShape *sh)
{
    js_free_shape(ctx->rt, sh);
}

/* Takes ownership of one value for each property of the shape. */
JSValue JS_NewObjectWithShape(JSContext *ctx, JSShape *sh, JSValue *values)
{
    return JS_NewObjectFromShape(ctx, js_dup_shape(sh), JS_CLASS_OBJECT, (JSProperty *)values);
}

/* Borrows an object's shape, and the values of its properties. */
JSShape *JS_GetSlots(JSValueConst obj, const JSValue **values)
{
    *values = &JS_VALUE_GET_OBJ(obj)->prop->u.value;
    return JS_VALUE_GET_OBJ(obj)->shape;
}

JSValue JS_NewStringLatin1(JSContext *ctx, const char *buf, int len)
{
    return js_new_string8_len(ctx, buf, len);
}

/* Borrows the characters of a string that is not a rope. */
const void *JS_GetStringData(JSValueConst str, uint32_t *len, bool *is_wide)
{
    JSString *p = JS_VALUE_GET_STRING(str);
    *len = p->len;
    *is_wide = p->is_wide_char;
    return strv(p);
}

/* Finds the innermost running line of the file `filename`, without building a stack trace. */
bool JS_GetPosition(JSContext *ctx, JSAtom filename, int *line, int *col)
{
    for (JSStackFrame *sf = ctx->rt->current_stack_frame; sf; sf = sf->prev_frame) {
        JSFunctionBytecode *b = JS_GetFunctionBytecode(sf->cur_func);
        if (b && b->filename == filename && sf->cur_pc) {
            *line = find_line_num(ctx, b, sf->cur_pc - b->byte_code_buf - 1, col);
            return true;
        }
    }
    return false;
}
