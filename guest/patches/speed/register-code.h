/* Runs the instructions that guest/translator makes. Its code.rs explains these types. */

enum { OWNS_LEFT = 1, OWNS_RIGHT = 2, KEEPS = 4, REPLACES = 8, NEGATES = 16, JUMPS = 32, OWNS_FIRST = 64, OWNS_METHOD = 128 };
enum { CONSTANT = 1, NO_VARIABLE = 255 };

typedef struct { int slot, from; JSValue constant; } JSLoan;
typedef struct {
    uint8_t op, flags;
    uint16_t loan_count;
    int to, left, right;
    JSValue constant;
    uint8_t *pc;
    int top;
    JSLoan *loans;
    uint32_t hint;
} JSInstruction;
struct JSCode { JSInstruction *first; size_t len; uint32_t *entries; bool writes_arguments, has_effects; };
_Static_assert(sizeof(JSLoan) == 16 && sizeof(JSInstruction) == 40 && JS_TAG_INT == 0 && JS_TAG_UNDEFINED == 3,
               "as the translator has them");

uint32_t js_steps_before_translating(uint32_t len);
struct JSCode *js_translate(JSFunctionBytecode *b, uint8_t *bytecode, size_t len, int arguments,
                            int variables, bool (*constant_at)(JSFunctionBytecode *, size_t, JSValue *));
void js_free_code(struct JSCode *code);

/* The guest has one context. Taking it from here leaves Cranelift a register for better things. */
static JSContext *js_realm;

#define SHORT_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define AHEAD(in) ((JSInstruction *)((char *)(in) + (in)->to))
#define REG(offset) (*(JSValue *)(frame + (offset)))
#define LENT(loan) ((loan)->from == CONSTANT ? (loan)->constant : REG((loan)->from))
#define EACH_LOAN SHORT_LOOP for (JSLoan *loan = in->loans, *end = loan + in->loan_count; loan < end; loan++)
#define IS_INT(v) (JS_VALUE_GET_TAG(v) == JS_TAG_INT)
#define IS_FLAT(v) (JS_VALUE_GET_TAG(v) == JS_TAG_STRING)
#define IS_NAME(v) (STR(v)->atom_type == JS_ATOM_TYPE_STRING)
#define INT(v) JS_VALUE_GET_INT(v)
#define OBJ(v) JS_VALUE_GET_OBJ(v)
#define STR(v) JS_VALUE_GET_STRING(v)

/* Gives the constant that an opcode pushes, which its function holds for as long as it lives. */
static bool js_constant_at(JSFunctionBytecode *b, size_t offset, JSValue *v)
{
    uint8_t *pc = b->byte_code_buf + offset;
    JSAtom atom = JS_ATOM_empty_string;

    switch (*pc) {
    case OP_push_minus1 ... OP_push_7: *v = js_int32(*pc - OP_push_0); return true;
    case OP_push_i8: *v = js_int32(get_i8(pc + 1)); return true;
    case OP_push_i16: *v = js_int32(get_i16(pc + 1)); return true;
    case OP_push_i32: *v = js_int32(get_u32(pc + 1)); return true;
    case OP_push_const8: *v = b->cpool[pc[1]]; return true;
    case OP_push_const: *v = b->cpool[get_u32(pc + 1)]; return true;
    case OP_undefined: *v = JS_UNDEFINED; return true;
    case OP_null: *v = JS_NULL; return true;
    case OP_push_false: case OP_push_true: *v = js_bool(*pc == OP_push_true); return true;
    case OP_catch: *v = JS_NewCatchOffset(b->realm, offset + 1 + get_u32(pc + 1)); return true;
    case OP_push_atom_value: atom = get_u32(pc + 1);
    case OP_push_empty_string:
        if (__JS_AtomIsTaggedInt(atom) || b->realm->rt->atom_array[atom]->atom_type != JS_ATOM_TYPE_STRING)
            return false;
        *v = JS_MKPTR(JS_TAG_STRING, b->realm->rt->atom_array[atom]);
        return true;
    }
    return false;
}

/* An instruction that makes objects keeps one in `constant`. With no `mark_func`, this frees the code. */
static void js_visit_code(JSRuntime *rt, struct JSCode *code, JS_MarkFunc *mark_func)
{
    for (size_t i = 0; code && i < code->len; i++) {
        if (code->first[i].op == OP_object || code->first[i].op == OP_regexp || code->first[i].op == OP_fclosure)
            mark_func ? JS_MarkValue(rt, code->first[i].constant, mark_func) : JS_FreeValueRT(rt, code->first[i].constant);
    }
    if (!mark_func)
        js_free_code(code);
}

/* No script can see the object before its literal has set these fields. */
static no_inline JSValue js_new_literal(JSContext *ctx, JSInstruction *in)
{
    if (unlikely(IS_INT(in->constant))) {
        JSValue model = JS_NewObject(ctx);
        for (JSInstruction *field = in; field->to;) {
            field = AHEAD(field);
            field->hint = OBJ(model)->shape->prop_count;
            JS_DefinePropertyValue(ctx, model, field->right, JS_UNDEFINED, JS_PROP_C_W_E);
        }
        in->constant = model;
    }
    JSObject *p = OBJ(in->constant);
    if (!p->shape->is_hashed)
        return JS_NewObject(ctx);
    return JS_NewObjectFromShape(ctx, js_dup_shape(p->shape), JS_CLASS_OBJECT, p->prop);
}

/* Reads a data property, or gives JS_UNINITIALIZED. */
static no_inline JSValue js_find_field(JSContext *ctx, JSValueConst obj, JSAtom atom, uint32_t *hint)
{
    JSValue v;
    return js_peek_field_at(ctx, obj, atom, &v, __JS_AtomIsTaggedInt(atom) ? &(uint32_t){0} : hint) ? v : JS_UNINITIALIZED;
}

/* Borrows `obj[key]`, or gives JS_UNINITIALIZED. */
static no_inline JSValue js_find_item(JSContext *ctx, JSValueConst obj, JSValueConst key)
{
    JSValue v = JS_UNINITIALIZED;

    if (IS_INT(key) && IS_FLAT(obj) && (uint32_t)INT(key) < STR(obj)->len && string_get(STR(obj), INT(key)) < 0x100) {
        JS_FreeValue(ctx, v = js_new_string_char(ctx, string_get(STR(obj), INT(key))));
    } else if (IS_INT(key) && JS_IsObject(obj) && OBJ(obj)->fast_array) {
        if ((uint32_t)INT(key) >= OBJ(obj)->u.array.count)
            return OBJ(obj)->shape == ctx->array_shape && ctx->std_array_prototype && INT(key) >= 0 &&
                   ctx->array_shape->proto->u.array.count == 0 ? JS_UNDEFINED : v;
        if (js_get_fast_array_element(ctx, OBJ(obj), INT(key), &v) && JS_VALUE_HAS_REF_COUNT(v))
            set_value(ctx, &v, JS_UNINITIALIZED);
    } else if (JS_IsObject(obj) && (JS_IsString(key) || JS_IsNumber(key) || JS_IsSymbol(key))) {
        JSAtom atom = JS_ValueToAtom(ctx, key);
        if (!js_peek_field(ctx, obj, atom, &v))
            v = JS_UNINITIALIZED;
        JS_FreeAtom(ctx, atom);
    }
    return v;
}

/* Adds to a string, in place if nothing else refers to it. The sum must be of a valid length. */
static no_inline JSValue js_append(JSContext *ctx, JSValue left, JSValueConst right, bool may_grow_again)
{
    JSStringRope *rope = JS_VALUE_GET_TAG(left) == JS_TAG_STRING_ROPE ? JS_VALUE_GET_STRING_ROPE(left) : NULL;
    JSValue tail = rope && JS_REF_COUNT(rope) == 1 ? rope->right : left;
    JSString *p = STR(tail), *q = STR(right);

    if (!IS_FLAT(tail) || !IS_FLAT(right))
        return JS_ConcatString(ctx, left, js_dup(right));
    if (!rope && p->len == 0) {
        JS_FreeValue(ctx, left);
        return js_dup(right);
    }
    uint32_t len = p->len + q->len, wide = p->is_wide_char;
    if (JS_REF_COUNT(p) != 1 || p->atom_type || p->kind != JS_STRING_KIND_NORMAL ||
        q->is_wide_char > wide || len > JS_STRING_ROPE_SHORT2_LEN)
        return JS_ConcatString(ctx, left, js_dup(right));
    if (sizeof(*p) + (len << wide) >= js_malloc_usable_size(ctx, p))
        p = js_realloc(ctx, p, sizeof(*p) + ((len + may_grow_again * len / 2 + 8) << wide));
#ifdef ENABLE_DUMPS /* a build with assertions links its strings, and this one may have moved */
    p->link.prev->next = p->link.next->prev = &p->link;
#endif
    if (wide)
        copy_str16(str16(p) + p->len, q, 0, q->len);
    else if (q->len == 1)
        put_u16(str8(p) + p->len, str8(q)[0]);
    else
        ((char *)memcpy(str8(p) + p->len, str8(q), q->len))[q->len] = '\0';
    p->len = len;
    p->hash = 0;
    if (!rope)
        return JS_MKPTR(JS_TAG_STRING, p);
    rope->len += q->len;
    rope->right = JS_MKPTR(JS_TAG_STRING, p);
    return left;
}

/* A literal needs no new RegExp if nothing refers to its last one. */
static JSValue js_new_regexp(JSContext *ctx, JSInstruction *in, JSValue pattern, JSValue code)
{
    JSObject *p = OBJ(in->constant);

    if (IS_INT(in->constant) || JS_REF_COUNT(p) > 1 || p->shape != ctx->regexp_shape || !p->extensible ||
        p->first_weak_ref || p->u.regexp.bytecode != STR(code) || p->prop[0].u.value != js_int32(0))
        set_value(ctx, &in->constant, js_regexp_constructor_internal(ctx, JS_UNDEFINED, js_dup(pattern), js_dup(code)));
    return js_dup(in->constant);
}

/* An arrow function starts with the properties of a model. */
static JSValue js_new_closure(JSContext *ctx, JSInstruction *in, JSStackFrame *sf)
{
    JSObject *outer = OBJ(sf->cur_func);
    JSValue code = js_dup(outer->u.func.function_bytecode->cpool[in->right]);
    JSFunctionBytecode *b = JS_VALUE_GET_PTR(code);

    if (b->func_kind != JS_FUNC_NORMAL || b->has_prototype)
        return js_closure(ctx, code, outer->u.func.var_refs, sf);
    if (IS_INT(in->constant)) {
        in->constant = JS_NewObjectProto(ctx, ctx->function_proto);
        js_function_set_properties(ctx, in->constant, b->func_name ?: JS_ATOM_empty_string, b->defined_arg_count);
    }
    JSObject *model = OBJ(in->constant);
    js_dup(model->prop[1].u.value);
    JSValue function = JS_NewObjectFromShape(ctx, js_dup_shape(model->shape), JS_CLASS_BYTECODE_FUNCTION, model->prop);
    return js_closure2(ctx, function, b, outer->u.func.var_refs, sf);
}

/* Appends to a new array, or to one that is plain and has no holes. */
static ALWAYS_INLINE void js_push(JSContext *ctx, JSValueConst array, JSValue item)
{
    JSObject *p = OBJ(array);

    if (unlikely(p->u.array.count == p->u.array.u1.size))
        expand_fast_array(ctx, p, p->u.array.count + 1);
    p->u.array.u.values[p->u.array.count++] = item;
    p->prop[0].u.value = js_int32(p->u.array.count);
}

/* A loop over a plain array has a count of items in place of an iterator, and the array in place of
   `next`. To all but js_for_of_next the count is an iterator that needs no closing. So a
   `return` method that a script gives to all iterators during the loop is not called for it. */
#define FIRST_ITEM JS_MKVAL(JS_TAG_UNDEFINED, 1)
#define IS_DENSE(v) (js_is_plain_array(ctx, v) && OBJ(v)->prop[0].u.value == js_int32(OBJ(v)->u.array.count))

/* Cranelift passes four arguments in registers, and stalls on reading a narrow one from memory. */
static no_inline JSValue js_call_built_in(JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv)
{
    [[clang::always_inline]] return js_call_c_function(OBJ(func)->u.cfunc.realm, func, this_obj, argc, argv, 0);
}

static no_inline JSValue js_read_directly(JSObject *method, JSValueConst this_obj, JSValueConst a, JSValueConst b);
static no_inline JSValue js_call_directly(JSObject *method, JSValueConst this_obj, JSValueConst a, JSValueConst b);
static no_inline JSValue js_call_code(JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv);
static no_inline JSValue js_call_pure(JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv);

static ALWAYS_INLINE JSValue js_call(JSContext *ctx, JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv)
{
    struct JSCode *code;

    if (JS_IsObject(func) && OBJ(func)->class_id == JS_CLASS_BYTECODE_FUNCTION && (code = OBJ(func)->u.func.function_bytecode->code))
        return code->has_effects ? js_call_code(func, this_obj, argc, argv) : js_call_pure(func, this_obj, argc, argv);
    if (JS_GetClassID(func) == JS_CLASS_C_FUNCTION)
        return js_call_built_in(func, this_obj, argc, argv);
    if (JS_GetClassID(func) == JS_CLASS_ASYNC_FUNCTION) /* spares the stack a large frame */
        return ctx->rt->class_array[JS_CLASS_ASYNC_FUNCTION].call(ctx, func, this_obj, argc, argv, 0);
    return JS_CallInternal(ctx, func, this_obj, JS_UNDEFINED, argc, argv, JS_CALL_FLAG_COPY_ARGV);
}

#define ctx   js_realm
#define FRAME (ctx->rt->current_stack_frame)
#define HINTED(p) (in->hint < p->shape->prop_count && (prs = get_shape_prop(p->shape) + in->hint)->atom == in->right)

/* Stops at an instruction, for JS_CallInternal to run it or to handle its exception. */
static JSInstruction *js_stop(uint8_t *pc, JSValue *sp, JSValue why)
{
    FRAME->cur_pc = pc;
    FRAME->run_sp = sp;
    FRAME->result = why;
    return NULL;
}

static ALWAYS_INLINE JSInstruction *js_put_result(JSInstruction *in, char *frame, JSValue *sp, JSValue v)
{
    if (unlikely(JS_IsException(v)))
        return js_stop(in->pc + 1, sp, v);
    in->flags & REPLACES ? set_value(ctx, &REG(in->to), v) : (void)(*sp = v);
    return in + 1;
}

/* js_run_call and js_run_on_stack give the instruction to go on at, or NULL. */
static no_inline JSInstruction *js_run_call(JSInstruction *in, char *frame)
{
    int argc = in->op >= OP_call0 ? in->op - OP_call0 : in->right;
    JSValue *argv = &REG(in->top) - argc, *sp = argv - 1, v, this_obj = JS_UNDEFINED;

    FRAME->cur_pc = in->pc + 1;
    EACH_LOAN REG(loan->slot) = js_dup(LENT(loan));
    if (in->op != OP_call)
        this_obj = *--sp;
    v = js_call(ctx, argv[-1], this_obj, argc, argv);
    JS_FreeValue(ctx, sp[0]);
    SHORT_LOOP for (JSValue *used = sp + 1; used < &REG(in->top); used++)
        JS_FreeValue(ctx, *used);
    return js_put_result(in, frame, sp, v);
}

/* These instructions find their operands on the stack, as their opcodes do. */
static no_inline JSInstruction *js_run_on_stack(JSInstruction *in, char *frame)
{
    JSValue *sp = &REG(in->top), v;
    JSStackFrame *sf = FRAME;
    JSObject *p = OBJ(sf->cur_func);
    int n = in->right;
    bool has_failed = false;

    sf->cur_pc = in->pc + 1;
    switch (in->op) {
    case OP_object: return js_put_result(in, frame, sp, js_new_literal(ctx, in));
    case OP_array_from: return js_put_result(in, frame, sp - n, JS_NewArrayFrom(ctx, n, sp - n));
    case OP_regexp: return js_put_result(in, frame, sp, js_new_regexp(ctx, in, in->loans[0].constant, in->loans[1].constant));
    case OP_fclosure: return js_put_result(in, frame, sp, js_new_closure(ctx, in, sf));
    case OP_call_constructor:
        v = JS_CallConstructorInternal(ctx, sp[-n - 2], sp[-n - 1], n, vc(sp - n), 0);
        SHORT_LOOP for (n += 2; n > 0; n--)
            JS_FreeValue(ctx, *--sp);
        return js_put_result(in, frame, sp, v);
    case OP_close_loc: close_lexical_var(ctx, p->u.func.function_bytecode, sf, n); break;
    case OP_append: if (!(has_failed = js_append_enumerate(ctx, sp))) JS_FreeValue(ctx, sp[-1]); break;
    case OP_insert3: sp[0] = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[-3]; sp[-3] = js_dup(sp[0]); break;
    case OP_put_var_ref: case OP_put_var_ref_check:
        if (JS_IsUninitialized(*p->u.func.var_refs[n]->pvalue))
            goto decline;
        set_value(ctx, p->u.func.var_refs[n]->pvalue, sp[-1]);
        break;
    case OP_define_field: sp--; has_failed = JS_DefinePropertyValue(ctx, sp[-1], n, *sp, JS_PROP_C_W_E | JS_PROP_THROW) < 0; break;
    case OP_put_field:
        js_find_field(ctx, sp[-2], n, &in->hint);
        has_failed = JS_SetPropertyInternal(ctx, sp[-2], n, sp[-1], JS_PROP_THROW_STRICT) < 0;
        JS_FreeValue(ctx, *(sp -= 2));
        break;
    case OP_put_array_el:
        has_failed = JS_SetPropertyValue(ctx, sp[-3], sp[-2], sp[-1], JS_PROP_THROW_STRICT) < 0;
        JS_FreeValue(ctx, *(sp -= 3));
        break;
    case OP_for_of_start:
        if (in->flags)
            goto decline;
        if (js_is_plain_array(ctx, sp[-1]) && !(p->u.func.function_bytecode->func_kind & JS_FUNC_GENERATOR)) {
            sp[0] = sp[-1];
            sp[-1] = FIRST_ITEM;
        } else {
            has_failed = js_for_of_start(ctx, sp, false);
        }
        sp[1] = JS_NewCatchOffset(ctx, 0);
        break;
    case OP_for_of_next:
        [[clang::always_inline]] has_failed = js_for_of_next(ctx, sp, -3 - n);
        if (!has_failed && in->flags && !INT(sp[1]))
            return AHEAD(in);
        break;
    case OP_iterator_close:
        if (!JS_IsUndefined(sp[-3]) && !JS_IsUndefined(js_find_field(ctx, sp[-3], JS_ATOM_return, &in->hint)))
            goto decline;
        JS_FreeValue(ctx, sp[-2]);
        JS_FreeValue(ctx, sp[-3]);
        break;
    default:
    decline:
        EACH_LOAN REG(loan->slot) = js_dup(LENT(loan));
        return js_stop(in->pc, sp, JS_UNINITIALIZED);
    }
    return unlikely(has_failed) ? js_stop(in->pc + 1, sp, JS_EXCEPTION) : in + 1;
}

/* The number that a plain Date converts to, or else the value itself. */
static inline JSValue js_time_of(JSValueConst v)
{
    return JS_GetClassID(v) == JS_CLASS_DATE && OBJ(v)->shape == ctx->empty_shapes[JS_CLASS_DATE] &&
           OBJ(v)->shape->proto == OBJ(ctx->class_proto[JS_CLASS_DATE]) && !ctx->has_changed_built_ins ? OBJ(v)->u.object_data : v;
}

#define IS_LAST(v) (JS_VALUE_HAS_REF_COUNT(v) && unlikely(--JS_REF_COUNT(JS_VALUE_GET_PTR(v)) == 0))

/* Hands `result` back, so that the caller need not keep it across the call. */
static no_inline JSValue js_free_then(JSValue unused, JSValue result)
{
    js_free_value_rt(ctx->rt, unused);
    __asm__("" : "+r"(result));
    return result;
}

/* Gives the function's result, an exception, or JS_UNINITIALIZED where JS_CallInternal must go on. With
   a `pure` function there is no frame, every value is borrowed, and whatever has an effect gives up.
   No variable but `in` and `frame` lives across a call, so that Cranelift keeps them in registers. */
static ALWAYS_INLINE JSValue js_run_instructions(JSInstruction *in, char *frame, bool pure, JSObject *func)
{
    JSValue v, w, *sp;
    JSObject *p;
    JSShapeProperty *prs;
    double x, y;
    int64_t r;
    int n, cond;

#define LEFT      (v = REG(in->left))
#define RIGHT     (w = *(in->right == CONSTANT ? &in->constant : &REG(in->right)))
#define INTS      (LEFT, RIGHT, likely(JS_VALUE_IS_BOTH_INT(v, w)))
#define NUMBERS   (js_arith_to_float64(v, &x) && js_arith_to_float64(w, &y))
#define TIMES     (js_arith_to_float64(js_time_of(v), &x) && js_arith_to_float64(js_time_of(w), &y))
#define NEED(c)   if (unlikely(!(c))) goto decline
#define NEXT      { in++; continue; }
#define KEEP(v)   (pure ? (v) : js_dup(v))
#define DROP(v)   ({ JSValue old = v; if (!pure) JS_FreeValue(ctx, old); })
#define SET(to, v) ({ JSValue *slot = to, was = *slot; *slot = v; DROP(was); })
#define PUT(e)    { v = e; w = REG(in->to); REG(in->to) = v; if (unlikely(!pure & (in->flags >> 3) & JS_VALUE_HAS_REF_COUNT(w))) goto drop; NEXT }
#define RESULT(e) { v = e; if (!pure && in->flags) goto release; REG(in->to) = v; NEXT }
#define TEST(e)   { cond = e; if (!pure && unlikely(in->flags & (OWNS_LEFT | OWNS_RIGHT))) goto release_test; ANSWER(cond) }
/* The empty statement keeps this a branch, which the processor predicts, and not a select. */
#define JUMP_IF(c) { if (c) { __asm__ volatile(""); in = AHEAD(in); continue; } NEXT }
#define ANSWER(e) { cond = (e) ^ (in->flags >> 4 & 1); if (unlikely(!(in->flags & JUMPS))) goto boolean; JUMP_IF(cond) }
#define ARITHMETIC(op, exact) \
    if (INTS && (r = (int64_t)INT(v) op INT(w), likely(r == (int)r && (exact)))) PUT(js_int32(r)) \
    if (likely(NUMBERS)) PUT(js_float64(x op y))
#define BITS(e) \
    if (!INTS) { NEED(NUMBERS && fabs(x) < 0x1p63 && fabs(y) < 0x1p63); v = (int64_t)x; w = (int64_t)y; } \
    PUT(e)
#define COMPARE(op) \
    if (INTS) ANSWER(INT(v) op INT(w)) \
    if (NUMBERS) ANSWER(x op y) \
    if (IS_FLAT(v) && IS_FLAT(w)) TEST(js_string_compare(STR(v), STR(w)) op 0) \
    NEED(TIMES); TEST(x op y)

    for (;;) {
        switch (in->op) {
        case OP_dup: REG(in->to) = KEEP(RIGHT); NEXT
        case OP_put_loc: RIGHT; SET(&REG(in->to), in->flags ? w : KEEP(w)); NEXT
        case OP_drop: DROP(LEFT); NEXT
        case OP_nip: SET(&REG(in->top) - 2, (&REG(in->top))[-1]); NEXT
        case OP_goto: in = AHEAD(in); continue;
        case OP_get_loc_check: NEED(!JS_IsUninitialized(LEFT)); NEXT
        case OP_count_iteration: NEED(!pure && js_loop_counter.left > 0); js_loop_counter.left--; NEXT
        case OP_to_object: NEED(JS_IsObject(LEFT)); NEXT
        case OP_to_propkey: NEED(IS_INT(LEFT) || IS_FLAT(v)); NEXT
        case OP_to_propkey2: NEED(JS_IsObject(LEFT) && (IS_INT(RIGHT) || IS_FLAT(w))); NEXT
        case OP_return:
            if (!pure)
                FRAME->run_sp = &REG(in->top);
            RIGHT;
            return !pure && in->flags ? w : js_dup(w);
        case OP_set_loc_uninitialized:
            SET(&REG(in->right), JS_UNINITIALIZED);
            SHORT_LOOP for (n = in->left; n < in->right; n += sizeof(JSValue))
                SET(&REG(n), JS_UNINITIALIZED);
            NEXT

        case OP_push_this: NEED(!pure && JS_IsObject(FRAME->this_obj)); RESULT(FRAME->this_obj)
        case OP_get_arg: NEED(!pure); RESULT(FRAME->arg_buf[in->right])
        case OP_get_var_ref: v = *(pure ? func : OBJ(FRAME->cur_func))->u.func.var_refs[in->right]->pvalue; goto found;
        case OP_typeof: n = js_operator_typeof(ctx, LEFT); RESULT(JS_MKPTR(JS_TAG_STRING, ctx->rt->atom_array[n]))
        case OP_get_var:
            NEED(OBJ(ctx->global_var_obj)->shape->prop_count == 0 || !find_own_property1(OBJ(ctx->global_var_obj), in->right));
            p = OBJ(ctx->global_obj);
            if (HINTED(p))
                goto hinted;
            NEED(find_own_property1(p, in->right));
            v = js_find_field(ctx, ctx->global_obj, in->right, &in->hint);
            goto found;
        case OP_get_length:
            if (JS_IsArray(LEFT)) RESULT(OBJ(v)->prop[0].u.value)
            if (JS_IsString(v)) RESULT(js_int32(string_rope_get_len(v)))
            v = js_find_field(ctx, v, JS_ATOM_length, &in->hint);
            goto found;
        case OP_get_field:
            p = OBJ(LEFT);
            if (likely(JS_IsObject(v))) {
                if (likely(HINTED(p) && !(prs->flags & JS_PROP_TMASK))) RESULT(p->prop[in->hint].u.value)
                p = p->shape == ctx->array_shape || (p->shape->prop_count == 0 && !p->is_exotic) ? p->shape->proto : NULL;
            } else {
                p = JS_IsString(v) && in->right != JS_ATOM_length ? OBJ(ctx->class_proto[JS_CLASS_STRING]) : NULL;
            }
            if (p && HINTED(p)) {
            hinted:
                NEED(!(prs->flags & JS_PROP_TMASK));
                RESULT(p->prop[in->hint].u.value)
            }
            v = js_find_field(ctx, v, in->right, &in->hint);
            goto found;
        case OP_get_array_el:
            LEFT;
            if (IS_INT(RIGHT) && JS_IsArray(v) && (uint32_t)INT(w) < OBJ(v)->u.array.count)
                RESULT(OBJ(v)->u.array.u.values[INT(w)])
            if (IS_INT(w) && IS_FLAT(v) && (uint32_t)INT(w) < STR(v)->len &&
                (n = string_get(STR(v), INT(w))) < 0x100 && ctx->characters[n])
                RESULT(JS_MKPTR(JS_TAG_STRING, ctx->characters[n]))
            v = js_find_item(ctx, v, w);
        found:
            NEED(!JS_IsUninitialized(v));
            RESULT(v)

        case OP_add:
            ARITHMETIC(+, true)
#define IS_SHORT_TEXT(v) (JS_IsString(v) ? string_rope_get_len(v) < JS_STRING_LEN_MAX / 2 : JS_IsNumber(v))
            NEED(!pure && IS_SHORT_TEXT(v) && IS_SHORT_TEXT(w));
            if ((in->flags & REPLACES) && REG(in->to) == v && v != w && JS_IsString(v)) {
                REG(in->to) = JS_UNDEFINED; /* the variable gives up its reference first */
                JS_REF_COUNT(STR(v)) -= in->flags & OWNS_LEFT;
            } else if (!(in->flags & OWNS_LEFT)) {
                js_dup(v);
            }
            v = js_append(ctx, v, w, in->flags & REPLACES);
            goto release_right;
        case OP_sub: ARITHMETIC(-, true) NEED(in->right != CONSTANT && TIMES); RESULT(js_float64(x - y))
        case OP_mul: ARITHMETIC(*, r != 0 || (INT(v) | INT(w)) >= 0) goto decline;
        case OP_div: LEFT; RIGHT; NEED(NUMBERS); PUT(js_number(x / y))
        case OP_pow: LEFT; RIGHT; NEED(NUMBERS); PUT(js_number(y == 2 ? x * x : js_math_pow(x, y)))
        case OP_mod:
            if (INTS && INT(v) >= 0 && INT(w) > 0) PUT(js_int32((uint32_t)INT(v) % INT(w)))
            NEED(NUMBERS);
            PUT(IS_INT(w) && y > 0 && x > 0 && x < 0x1p63 && (r = x) == x ? js_int32(r % INT(w)) : js_number(fmod(x, y)))
        case OP_and: BITS(js_int32(INT(v) & INT(w)))
        case OP_or: BITS(js_int32(INT(v) | INT(w)))
        case OP_xor: BITS(js_int32(INT(v) ^ INT(w)))
        case OP_shl: BITS(js_int32((uint32_t)INT(v) << (INT(w) & 31)))
        case OP_sar: BITS(js_int32(INT(v) >> (INT(w) & 31)))
        case OP_shr: BITS(js_uint32((uint32_t)INT(v) >> (INT(w) & 31)))

        case OP_lt: COMPARE(<)
        case OP_lte: COMPARE(<=)
        case OP_gt: COMPARE(>)
        case OP_gte: COMPARE(>=)
        case OP_eq:
            LEFT;
            if (JS_IsNull(RIGHT) || JS_IsUndefined(w))
        case OP_is_undefined_or_null: TEST(JS_IsNull(LEFT) || JS_IsUndefined(v))
            NEED(JS_VALUE_GET_TAG(v) == JS_VALUE_GET_TAG(w) || NUMBERS);
        case OP_strict_eq:
            LEFT;
            if (IS_FLAT(RIGHT) & IS_FLAT(v))
                TEST(STR(v)->len != STR(w)->len || (IS_NAME(v) && IS_NAME(w)) ? v == w : js_string_eq(STR(v), STR(w)))
            TEST(JS_VALUE_IS_BOTH_INT(v, w) || JS_IsNull(v) || JS_IsObject(v) ? v == w : js_strict_eq(ctx, v, w))
        case OP_is_undefined: TEST(JS_IsUndefined(LEFT))
        case OP_is_null: TEST(JS_IsNull(LEFT))
        case OP_if_true:
            if ((uint32_t)JS_VALUE_GET_TAG(LEFT) <= JS_TAG_UNDEFINED) ANSWER(INT(v) != 0)
            TEST(JS_IsObject(v) || (IS_FLAT(v) ? STR(v)->len != 0 : JS_ToBoolFree(ctx, js_dup(v))))
        release_test:
            if ((in->flags & OWNS_LEFT) && IS_LAST(REG(in->left)))
                cond = js_free_then(REG(in->left), cond);
            if ((in->flags & OWNS_RIGHT) && IS_LAST(REG(in->right)))
                cond = js_free_then(REG(in->right), cond);
            ANSWER(cond)
        boolean:
            PUT(js_bool(cond))

        case OP_define_field:
        case OP_put_field:
            sp = &REG(in->top);
            p = OBJ(sp[-2]);
            NEED(!pure && JS_IsObject(sp[-2]) && HINTED(p) && prs->flags == JS_PROP_C_W_E);
            SET(&p->prop[in->hint].u.value, sp[-1]);
            if (in->op == OP_put_field)
                DROP(REG(in->top - 2 * sizeof(v)));
            NEXT
        case OP_put_array_el:
            sp = &REG(in->top);
            NEED(!pure && IS_INT(sp[-2]) && JS_IsArray(sp[-3]) && (uint32_t)INT(sp[-2]) < OBJ(sp[-3])->u.array.count);
            SET(&OBJ(sp[-3])->u.array.u.values[INT(sp[-2])], sp[-1]);
            DROP(REG(in->top - 3 * sizeof(v)));
            NEXT
        case OP_for_of_next:
            sp = &REG(in->top);
            NEED(!pure && in->flags && JS_IsUndefined(sp[-3]) && (n = INT(sp[-3])) && n <= OBJ(sp[-2])->u.array.count);
            *sp = js_dup(OBJ(sp[-2])->u.array.u.values[n - 1]);
            sp[-3]++;
            JUMP_IF(true)
        case OP_for_of_start:
            v = REG(in->top - sizeof(v));
            NEED(in->flags && IS_DENSE(v));
            SHORT_LOOP for (n = 0; n < in->right; n++) {
                p = OBJ(REG(in->top - sizeof(v)));
                if ((cond = (uint8_t)(in->constant >> 8 * n)) != NO_VARIABLE)
                    SET(&REG(cond * sizeof(v)), n < p->u.array.count ? KEEP(p->u.array.u.values[n]) : JS_UNDEFINED);
            }
            DROP(REG(in->top - sizeof(v)));
            NEXT
        case OP_call1:
        case OP_call2: /* a method with few arguments, which is called directly until that fails */
            n = in->top - (in->op - OP_call0 + 1) * sizeof(v);
            if (in->hint != CONSTANT && JS_IsObject(REG(n)) && OBJ(REG(n))->class_id == JS_CLASS_C_FUNCTION) {
                RIGHT;
                v = (pure ? js_read_directly : js_call_directly)(OBJ(REG(n)), REG(in->left), in->op == OP_call1 ? w : REG(in->hint),
                                                                 in->op == OP_call1 ? JS_UNINITIALIZED : w);
                if (likely(!JS_IsUninitialized(v))) {
                    if (pure) PUT(v)
                    js_dup(v);
                    if (unlikely(in->flags & OWNS_METHOD) && IS_LAST(REG(in->top - (in->op - OP_call0 + 1) * sizeof(v))))
                        v = js_free_then(REG(in->top - (in->op - OP_call0 + 1) * sizeof(v)), v);
                    if (unlikely(in->flags & OWNS_FIRST) && IS_LAST(REG(in->hint)))
                        v = js_free_then(REG(in->hint), v);
                    goto release;
                }
                if (!pure)
                    in->hint = CONSTANT;
            }
        case OP_call:
        case OP_call_method:
            NEED(!pure);
            if (unlikely(!(in = js_run_call(in, frame))))
                return FRAME->result;
            continue;
        default:
        decline:
            if (pure)
                return JS_UNINITIALIZED;
            if (unlikely(!(in = js_run_on_stack(in, frame))))
                return FRAME->result;
            continue;

        release:
            if (in->flags & KEEPS)
                js_dup(v);
            if (unlikely(in->flags & OWNS_LEFT) && IS_LAST(REG(in->left)))
                v = js_free_then(REG(in->left), v);
        release_right:
            if (unlikely(in->flags & OWNS_RIGHT) && IS_LAST(REG(in->right)))
                v = js_free_then(REG(in->right), v);
            PUT(v)
        drop:
            DROP(w);
            NEXT
        }
    }
#undef NEXT
}

static no_inline JSValue js_run_code(JSInstruction *in, char *frame)
{
    return js_run_instructions(in, frame, false, NULL);
}

/* Many callbacks only read and compute. At the first instruction that does more, the call has changed
   nothing, and so can start again with a frame. It cannot nest, as a call is such an instruction. */
static JSValue js_call_pure(JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv)
{
    static JSValue slots[32];
    JSFunctionBytecode *b = OBJ(func)->u.func.function_bytecode;
    JSValue v = JS_UNINITIALIZED;

    if (likely(argc >= b->arg_count && b->arg_count <= 2 && b->var_count + b->stack_size <= countof(slots) - 2)) {
        if (likely(b->arg_count > 0)) {
            slots[0] = argv[0];
            slots[1] = argv[b->arg_count - 1];
        }
        SHORT_LOOP for (int i = 0; i < b->var_count; i++)
            slots[2 + i] = JS_UNDEFINED;
        v = js_run_instructions(b->code->first, (char *)(slots + 2), true, OBJ(func));
    }
    if (likely(!JS_IsUninitialized(v)))
        return v;
    b->code->has_effects = true;
    return js_call_code(func, this_obj, argc, argv);
}

/* JS_CallInternal for a translated function. Arguments that cannot change are only borrowed. */
static JSValue js_call_code(JSValueConst func, JSValueConst this_obj, int argc, JSValueConst *argv)
{
    JSFunctionBytecode *b = OBJ(func)->u.func.function_bytecode;
    int slots = b->arg_count + b->var_count + b->stack_size, given = min_int(argc, b->arg_count);
    size_t size = sizeof(JSValue) * slots + sizeof(JSVarRef *) * b->var_ref_count;
    JSAsyncFunctionState state;
    JSStackFrame *sf = &state.frame;

    if (js_check_stack_overflow(ctx->rt, size))
        return JS_ThrowStackOverflow(ctx);
    JSValue *owned = sf->var_buf = (sf->arg_buf = alloca(size)) + b->arg_count, v;
    SHORT_LOOP for (int i = 0; i < b->arg_count + b->var_count; i++)
        sf->arg_buf[i] = i < given ? argv[i] : JS_UNDEFINED;
    if (unlikely((sf->var_ref_count = b->var_ref_count) || b->code->writes_arguments)) {
        sf->var_refs = memset(sf->arg_buf + slots, 0, sizeof(JSVarRef *) * b->var_ref_count);
        SHORT_LOOP while (owned > sf->arg_buf)
            js_dup(*--owned);
    }
    sf->is_strict_mode = b->is_strict_mode;
    sf->is_constructor = false;
    sf->arg_count = b->arg_count;
    sf->cur_func = func;
    sf->this_obj = this_obj;
    sf->cur_gc_obj = NULL;
    sf->cur_pc = b->byte_code_buf;
    sf->prev_frame = FRAME;
    FRAME = sf;
    v = js_run_code(b->code->first, (char *)sf->var_buf);
    FRAME = sf->prev_frame;
    if (unlikely(JS_IsUninitialized(v) || JS_IsException(v))) { /* the engine takes it up as it would a generator */
        while (owned > sf->arg_buf)
            js_dup(*--owned);
        sf->cur_sp = sf->run_sp;
        state.throw_flag = JS_IsException(v);
        return JS_CallInternal(ctx, JS_MKPTR(JS_TAG_INT, &state), this_obj, JS_UNDEFINED, argc, argv, JS_CALL_FLAG_GENERATOR);
    }
    if (unlikely(sf->var_ref_count))
        close_var_refs(ctx->rt, sf);
    SHORT_LOOP for (; owned < sf->run_sp; owned++)
        JS_FreeValue(ctx, *owned);
    return v;
}

/* Turns the interpreter's stack into the one that an instruction expects, if it can. */
static no_inline bool js_take_loans(JSInstruction *in, char *frame)
{
    EACH_LOAN {
        if (loan->from == loan->slot ? JS_VALUE_HAS_REF_COUNT(REG(loan->slot)) : REG(loan->slot) != LENT(loan))
            return false;
    }
    EACH_LOAN JS_FreeValue(ctx, REG(loan->slot));
    return true;
}

/* The engine's interpreter calls this after each step. It gives the instruction to go on at, if any. */
static ALWAYS_INLINE JSInstruction *js_find_entry(JSFunctionBytecode *b, uint8_t *pc)
{
    if (!b->code) {
        if (likely(++b->steps <= js_steps_before_translating(b->byte_code_len)))
            return NULL;
        js_realm = b->realm;
        b->code = js_translate(b, b->byte_code_buf, b->byte_code_len,
                               b->func_kind == JS_FUNC_NORMAL ? b->arg_count : -1, b->var_count, js_constant_at);
    }
    uint32_t entry = b->code->entries[pc - b->byte_code_buf];
    return entry ? b->code->first + entry - 1 : NULL;
}

#undef INT
#undef ctx
