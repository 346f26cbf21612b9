/* Makes an array fast again if it has every item, all ordinary, and no other property. */
static no_inline void js_make_array_fast(JSContext *ctx, JSObject *p)
{
    JSShape *sh = p->shape;
    JSShapeProperty *prs = get_shape_prop(sh);
    uint32_t len = sh->prop_count - sh->deleted_prop_count - 1;
    JSValue *values;

    if (!p->extensible || sh->proto != ctx->array_shape->proto || !(prs->flags & JS_PROP_WRITABLE) ||
        JS_VALUE_GET_TAG(p->prop[0].u.value) != JS_TAG_INT || JS_VALUE_GET_INT(p->prop[0].u.value) != len)
        return;
    for (int i = 1; i < sh->prop_count; i++) {
        if (prs[i].atom != JS_ATOM_NULL && (prs[i].flags != JS_PROP_C_W_E || !__JS_AtomIsTaggedInt(prs[i].atom)))
            return;
    }
    if (!(values = js_malloc_rt(ctx->rt, sizeof(*values) * (len + 1))))
        return;
    for (int i = 1; i < sh->prop_count; i++) {
        if (prs[i].atom != JS_ATOM_NULL)
            values[__JS_AtomToUInt32(prs[i].atom)] = p->prop[i].u.value;
    }
    p->shape = js_dup_shape(ctx->array_shape);
    p->prop = js_realloc_rt(ctx->rt, p->prop, sizeof(*p->prop) * p->shape->prop_size) ?: p->prop;
    p->u.array.u.values = values;
    p->u.array.count = p->u.array.u1.size = len;
    p->fast_array = true;
    js_free_shape(ctx->rt, sh);
}
