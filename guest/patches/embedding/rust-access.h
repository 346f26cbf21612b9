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

/* The shared shape with these properties, but for the flags in `without`. */
static JSShape *js_find_shape(JSContext *ctx, JSObject *proto, const JSShapeProperty *props, int count, int without)
{
    JSRuntime *rt = ctx->rt;
    uint32_t hash = shape_initial_hash(proto);
    JSShape *sh;
    int i;

    for (i = 0; i < count; i++)
        hash = shape_hash(rt, hash, props[i].atom, props[i].flags & ~without);
    for (sh = rt->shape_hash[get_shape_hash(hash, rt->shape_hash_bits)]; sh; sh = sh->shape_hash_next) {
        if (sh->hash != hash || sh->proto != proto || sh->prop_count != count)
            continue;
        JSShapeProperty *own = get_shape_prop(sh);
        for (i = 0; i < count && own[i].atom == props[i].atom && own[i].flags == (props[i].flags & ~without);)
            i++;
        if (i == count)
            return js_dup_shape(sh);
    }
    int size = max_int(count | 1, JS_PROP_INITIAL_SIZE);
    sh = js_new_shape_nohash(ctx, proto, 1 << (32 - clz32(size)), size);
    for (i = 0; i < count; i++)
        add_shape_property(ctx, &sh, NULL, props[i].atom, props[i].flags & ~without);
    sh->hash = hash;
    sh->is_hashed = true;
    js_shape_hash_link(rt, sh);
    return sh;
}

/* The shape of a plain object with these keys, which all differ. */
JSShape *JS_GetShape(JSContext *ctx, const struct { JSAtom atom; bool is_deferred; } *keys, int count)
{
    JSShapeProperty props[count + 1];

    for (int i = 0; i < count; i++)
        props[i] = (JSShapeProperty){ 0, JS_PROP_C_W_E | (keys[i].is_deferred ? JS_PROP_AUTOINIT : 0), keys[i].atom };
    return js_find_shape(ctx, JS_VALUE_GET_OBJ(ctx->class_proto[JS_CLASS_OBJECT]), props, count, 0);
}

/* Replaces each deferred member with its value, or throws and leaves none to free. */
bool (*js_read_members)(JSValue *members, int count);

/* Reads all of an object's deferred members, so that it shares its shape with others like it. */
static int js_read_deferred(JSContext *ctx, JSObject *p)
{
    JSValue members[128]; /* MAX_KEYS in codec/src/shapes.rs */
    JSShape *sh = p->shape;
    JSShapeProperty *props = get_shape_prop(sh);
    int count = 0, others = 0;

    for (int i = 0; i < sh->prop_count; i++) {
        if ((props[i].flags & JS_PROP_TMASK) == JS_PROP_AUTOINIT)
            members[count++] = p->prop[i].u.value;
        else
            others |= props[i].flags & JS_PROP_TMASK;
    }
    if (!js_read_members(members, count))
        return -1;
    bool is_shared = sh->is_hashed && !others;
    if (is_shared) {
        p->shape = js_find_shape(ctx, sh->proto, props, sh->prop_count, JS_PROP_TMASK);
        p->prop = js_realloc(ctx, p->prop, sizeof(*p->prop) * p->shape->prop_size);
    } else {
        js_shape_prepare_update(ctx, p, &props);
    }
    for (int i = 0, taken = 0; taken < count; i++) {
        if ((props[i].flags & JS_PROP_TMASK) == JS_PROP_AUTOINIT) {
            p->prop[i].u.value = members[taken++];
            if (!is_shared)
                props[i].flags &= ~JS_PROP_TMASK;
        }
    }
    if (is_shared)
        js_free_shape(ctx->rt, sh);
    return 0;
}

/* Whether the object is plain, with only ordinary data properties, named by strings that are no
   indices. Its slots are then its entries, in order. */
bool JS_IsRecord(JSContext *ctx, JSValueConst obj)
{
    JSShape *sh = JS_VALUE_GET_OBJ(obj)->shape;
    JSShapeProperty *prs = get_shape_prop(sh), *end = prs + sh->prop_count;

    if (JS_VALUE_GET_OBJ(obj)->class_id != JS_CLASS_OBJECT)
        return false;
    for (JSProperty *pr = JS_VALUE_GET_OBJ(obj)->prop; prs < end; prs++, pr++) {
        if (prs->flags == (JS_PROP_C_W_E | JS_PROP_AUTOINIT) && js_is_deferred(pr)) {
            if (js_read_deferred(ctx, JS_VALUE_GET_OBJ(obj)) == 0)
                return JS_IsRecord(ctx, obj);
            JS_FreeValue(ctx, JS_GetException(ctx)); /* the member's own reading throws it again */
        }
        if (prs->flags != JS_PROP_C_W_E || __JS_AtomIsTaggedInt(prs->atom))
            return false;
        JSString *name = ctx->rt->atom_array[prs->atom];
        /* A smaller index would be a tagged integer. */
        if (name->atom_type != JS_ATOM_TYPE_STRING || (name->len == 10 && is_num(string_get(name, 0))))
            return false;
    }
    return true;
}

/* Whether `obj` is a record or a list with no holes, and has no toJSON. Asking reads its deferred members. */
bool JS_IsPlainData(JSContext *ctx, JSValueConst obj)
{
    JSObject *p = JS_VALUE_GET_OBJ(obj);
    bool is_list = p->shape == ctx->array_shape && p->fast_array && JS_VALUE_GET_INT(p->prop[0].u.value) == p->u.array.count;

    for (JSObject *holder = p; holder; holder = holder->shape->proto) {
        if (holder->class_id == JS_CLASS_PROXY || find_own_property1(holder, JS_ATOM_toJSON))
            return false;
    }
    return is_list || JS_IsRecord(ctx, obj);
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

/* Makes a string whose characters are left for the caller to write. */
JSValue JS_NewStringLatin1(JSContext *ctx, int len, uint8_t **bytes)
{
    JSString *p = js_alloc_string(ctx, len, 0);
    (*bytes = str8(p))[len] = '\0';
    return JS_MKPTR(JS_TAG_STRING, p);
}

/* JS_SubString and JS_FindString take strings that are not ropes. */
JSValue JS_SubString(JSContext *ctx, JSValueConst str, int start, int end)
{
    return js_sub_string(ctx, JS_VALUE_GET_STRING(str), start, end);
}

int JS_FindString(JSValueConst str, JSValueConst part, int from)
{
    return string_indexof(JS_VALUE_GET_STRING(str), JS_VALUE_GET_STRING(part), from);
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
