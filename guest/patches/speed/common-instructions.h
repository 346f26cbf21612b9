/* A small interpreter for the usual cases of the common instructions. */

typedef enum {
    RUN_ALL,
    RUN_NUMERIC, /* leaves whatever concerns objects or needs a call */
    RUN_PURE,    /* leaves whatever has an effect, and so can borrow every value */
} JSRunMode;

static no_inline int js_define_field(JSContext *ctx, JSValueConst obj, JSAtom atom, JSValue val)
{
    [[clang::always_inline]] return JS_DefinePropertyValue(ctx, obj, atom, val, JS_PROP_C_W_E | JS_PROP_THROW);
}

static no_inline void js_run_numeric(JSStackFrame *sf);
static no_inline JSValue js_run_pure(JSContext *ctx, JSValueConst func, JSValueConst *argv);

static inline JSValue js_try_pure(JSContext *ctx, JSValueConst func, int argc, JSValueConst *argv)
{
    JSObject *p = JS_VALUE_GET_OBJ(func);

    return JS_IsObject(func) && p->class_id == JS_CLASS_BYTECODE_FUNCTION &&
           !p->u.func.function_bytecode->needs_frame && argc >= p->u.func.function_bytecode->arg_count
        ? js_run_pure(ctx, func, argv) : JS_UNINITIALIZED;
}

/* Runs the usual cases of the common instructions, from sf->cur_pc and sf->run_sp. It gives the
   function's result, an exception, or JS_UNINITIALIZED at an instruction that it leaves to
   js_run_any. Some instructions look ahead and do the work of the next ones too. */
static inline __attribute__((always_inline))
JSValue js_run_instructions(JSContext *ctx, JSStackFrame *sf, JSRunMode mode)
{
    bool is_numeric = mode == RUN_NUMERIC, is_pure = mode == RUN_PURE;
    uint8_t *pc = sf->cur_pc;
    JSValue *sp = sf->run_sp, *slot, v, w;
    JSObject *p;
    JSProperty *pr;
    JSShapeProperty *prs;
    double x, y;
    int64_t r;
    int n, cond;

#define FUNC         (JS_VALUE_GET_OBJ(sf->cur_func)->u.func)
#define LOC(i)       (sf->var_buf + (i))
#define ARG(i)       (sf->arg_buf + (i))
#define REF(i)       (FUNC.var_refs[i]->pvalue)
#define U16          get_u16(pc + 1)
#define U32          get_u32(pc + 1)
#define INT(v)       JS_VALUE_GET_INT(v)
#define IS_INT(v)    (JS_VALUE_GET_TAG(v) == JS_TAG_INT)
#define INTS         (v = sp[-2], w = sp[-1], likely(JS_VALUE_IS_BOTH_INT(v, w)))
#define NUMBERS      (js_arith_to_float64(v, &x) && js_arith_to_float64(w, &y))
#define NEED(c)      if (unlikely(!(c))) goto decline
#define GENERAL      NEED(mode == RUN_ALL);
#define READS        NEED(!is_numeric);
#define KEEP(v)      (is_pure ? (v) : js_dup(v))
#define DROP(v)      ({ w = v; if (mode == RUN_ALL) JS_FreeValue(ctx, w); })
#define TRUTH(v)     JS_ToBoolFree(ctx, is_pure ? js_dup(v) : (v))
#define PLAIN(v)     NEED(!is_numeric || !JS_VALUE_HAS_REF_COUNT(v));
#define NEXT(size)   { pc += size; continue; }
#define PUSH(e, size) { v = e; *sp++ = v; NEXT(size) }
#define RESULT(e)    { sp[-2] = e; sp--; NEXT(1) }
#define GET(s, size) { v = *(s); PLAIN(v) pc += size; goto get; }
#define PUT(s, size) { NEED(!is_pure); slot = s; w = *slot; PLAIN(w) *slot = *--sp; pc += size; goto free_old; }
#define SET(s, size) { NEED(!is_pure); slot = s; w = *slot; PLAIN(w) *slot = js_dup(sp[-1]); pc += size; goto free_old; }
#define SHORT(op, DO, AT) case op##0: DO(AT(0), 1) case op##1: DO(AT(1), 1) \
                          case op##2: DO(AT(2), 1) case op##3: DO(AT(3), 1)
#define ARITHMETIC(op, exact) \
    if (INTS) { \
        r = (int64_t)INT(v) op INT(w); \
        if (likely(r == (int)r && (exact))) RESULT(js_int32(r)) \
    } \
    NEED(NUMBERS); RESULT(js_float64(x op y))
#define COMPARE(op) \
    if (INTS) cond = INT(v) op INT(w); else { NEED(NUMBERS); cond = x op y; } \
    sp -= 2; goto test;

    for (;;) {
        switch (*pc) {
        case OP_push_minus1 ... OP_push_7: PUSH(js_int32(*pc - OP_push_0), 1)
        case OP_push_i8: PUSH(js_int32(get_i8(pc + 1)), 2)
        case OP_push_i16: PUSH(js_int32(get_i16(pc + 1)), 3)
        case OP_push_i32: PUSH(js_int32(U32), 5)
        case OP_push_const8: PLAIN(FUNC.function_bytecode->cpool[pc[1]])
            PUSH(KEEP(FUNC.function_bytecode->cpool[pc[1]]), 2)
        case OP_push_empty_string: READS
            PUSH(KEEP(JS_MKPTR(JS_TAG_STRING, ctx->rt->atom_array[JS_ATOM_empty_string])), 1)
        case OP_undefined: PUSH(JS_UNDEFINED, 1)
        case OP_null: PUSH(JS_NULL, 1)
        case OP_push_false: PUSH(JS_FALSE, 1)
        case OP_push_true: PUSH(JS_TRUE, 1)
        case OP_push_atom_value: READS
            NEED(!__JS_AtomIsTaggedInt(U32) &&
                 ctx->rt->atom_array[U32]->atom_type == JS_ATOM_TYPE_STRING);
            PUSH(KEEP(JS_MKPTR(JS_TAG_STRING, ctx->rt->atom_array[U32])), 5)

        case OP_drop: w = sp[-1]; PLAIN(w) sp--; pc++; goto free_old;
        case OP_nip: GENERAL v = sp[-2]; sp[-2] = sp[-1]; sp--; JS_FreeValue(ctx, v); NEXT(1)
        case OP_swap: GENERAL v = sp[-2]; sp[-2] = sp[-1]; sp[-1] = v; NEXT(1)
        case OP_dup2: GENERAL sp[0] = js_dup(sp[-2]); sp[1] = js_dup(sp[-1]); sp += 2; NEXT(1)
        case OP_insert3: GENERAL
            if (pc[1] == OP_put_array_el && pc[2] == OP_drop) {
                sf->cur_pc = pc + 2;
                n = JS_SetPropertyValue(ctx, sp[-3], sp[-2], sp[-1], JS_PROP_THROW_STRICT);
                pc += 3;
                goto stored;
            }
            v = sp[-1]; sp[-1] = sp[-2]; sp[-2] = sp[-3]; sp[-3] = v;
            PUSH(js_dup(v), 1)
        case OP_dup:
            if (pc[1] == OP_put_loc_check && pc[4] == OP_drop &&
                !JS_IsUninitialized(*LOC(get_u16(pc + 2))))
                PUT(LOC(get_u16(pc + 2)), 5)
            if (JS_VALUE_GET_TAG(sp[-1]) == JS_TAG_BOOL) {
                cond = INT(sp[-1]);
                goto test;
            }
            if (pc[1] == OP_is_undefined_or_null) {
                cond = JS_IsUndefined(sp[-1]) || JS_IsNull(sp[-1]);
                pc++;
                goto test;
            }
            PUSH(KEEP(sp[-1]), 1)

        SHORT(OP_get_loc, GET, LOC) SHORT(OP_put_loc, PUT, LOC) SHORT(OP_set_loc, SET, LOC)
        SHORT(OP_get_arg, GET, ARG) SHORT(OP_get_var_ref, GET, REF)
        case OP_get_loc8: GET(LOC(pc[1]), 2)
        case OP_put_loc8: PUT(LOC(pc[1]), 2)
        case OP_set_loc8: SET(LOC(pc[1]), 2)
        case OP_get_arg: GET(ARG(U16), 3)
        case OP_get_var_ref: GET(REF(U16), 3)
        case OP_get_loc0_loc1: GENERAL *sp++ = js_dup(*LOC(0)); GET(LOC(1), 1)
        case OP_get_loc_check: NEED(!JS_IsUninitialized(*LOC(U16))); GET(LOC(U16), 3)
        case OP_put_loc_check: NEED(!JS_IsUninitialized(*LOC(U16))); PUT(LOC(U16), 3)
        case OP_get_var_ref_check: NEED(!JS_IsUninitialized(*REF(U16))); GET(REF(U16), 3)
        case OP_put_var_ref_check: NEED(!JS_IsUninitialized(*REF(U16))); PUT(REF(U16), 3)
        case OP_set_loc_uninitialized:
            w = *LOC(U16);
            PLAIN(w)
            *LOC(U16) = JS_UNINITIALIZED;
            pc += 3;
        free_old:
            DROP(w);
            continue;
        get:
            if (is_numeric || !JS_VALUE_HAS_REF_COUNT(v))
                PUSH(v, 0)
            if (*pc == OP_get_field && JS_IsObject(v) &&
                (prs = find_own_property(&pr, JS_VALUE_GET_OBJ(v), U32)) &&
                !(prs->flags & JS_PROP_TMASK))
                PUSH(KEEP(pr->u.value), 5)
            PUSH(KEEP(v), 0)

        case OP_get_var: READS
            NEED(!find_own_property1(JS_VALUE_GET_OBJ(ctx->global_var_obj), U32) &&
                 (prs = find_own_property(&pr, JS_VALUE_GET_OBJ(ctx->global_obj), U32)) &&
                 !(prs->flags & JS_PROP_TMASK));
            v = pr->u.value;
            pc += 5;
            goto get;
        case OP_get_length: READS
            if (JS_VALUE_GET_TAG(sp[-1]) == JS_TAG_STRING)
                v = js_int32(JS_VALUE_GET_STRING(sp[-1])->len);
            else
                NEED(js_peek_field(ctx, sp[-1], JS_ATOM_length, &v));
            pc += 1;
            goto replace_top;
        case OP_get_field: READS
            NEED(js_peek_field(ctx, sp[-1], U32, &v));
            pc += 5;
        replace_top:
            w = sp[-1];
            sp[-1] = KEEP(v);
            DROP(w);
            continue;
        case OP_get_field2: READS
            NEED(js_peek_field(ctx, sp[-1], U32, &v));
            PUSH(KEEP(v), 5)
        case OP_put_field: GENERAL
            NEED(JS_IsObject(sp[-2]) && (prs = find_own_property(&pr, JS_VALUE_GET_OBJ(sp[-2]), U32)) &&
                 (prs->flags & (JS_PROP_TMASK | JS_PROP_WRITABLE | JS_PROP_LENGTH)) == JS_PROP_WRITABLE);
            sp -= 2;
            set_value(ctx, &pr->u.value, sp[1]);
            JS_FreeValue(ctx, sp[0]);
            NEXT(5)
        case OP_define_field: GENERAL
            sf->cur_pc = pc + 5;
            sp--;
            if (js_define_field(ctx, sp[-1], U32, sp[0]) < 0)
                goto exception;
            NEXT(5)
        case OP_get_array_el: READS
            p = JS_VALUE_GET_OBJ(sp[-2]);
            if (IS_INT(sp[-1]) && JS_IsObject(sp[-2]) && p->class_id == JS_CLASS_ARRAY &&
                (uint32_t)INT(sp[-1]) < p->u.array.count) {
                v = p->u.array.u.values[INT(sp[-1])];
            } else if (JS_VALUE_GET_TAG(sp[-1]) == JS_TAG_STRING && JS_IsObject(sp[-2]) &&
                       JS_VALUE_GET_STRING(sp[-1])->atom_type == JS_ATOM_TYPE_STRING &&
                       js_peek_field(ctx, sp[-2], js_get_atom_index(ctx->rt, JS_VALUE_GET_STRING(sp[-1])), &v)) {
                DROP(sp[-1]);
            } else {
                GENERAL
                sf->cur_pc = pc + 1;
                sp--;
                set_value(ctx, sp - 1, JS_GetPropertyValue(ctx, sp[-1], sp[0]));
                if (unlikely(JS_IsException(sp[-1])))
                    goto exception;
                NEXT(1)
            }
            sp--;
            pc++;
            goto replace_top;
        case OP_put_array_el: GENERAL
            sf->cur_pc = ++pc;
            n = JS_SetPropertyValue(ctx, sp[-3], sp[-2], sp[-1], JS_PROP_THROW_STRICT);
        stored:
            sp -= 3;
            JS_FreeValue(ctx, sp[0]);
            if (unlikely(n < 0))
                goto exception;
            continue;
        case OP_to_propkey2: GENERAL
            NEED(JS_IsObject(sp[-2]));
        case OP_to_propkey: GENERAL
            /* A template follows this with an addition, which converts a number alike. */
            NEED(IS_INT(sp[-1]) || JS_VALUE_GET_TAG(sp[-1]) == JS_TAG_STRING ||
                 (pc[1] == OP_add && JS_IsNumber(sp[-1])));
            NEXT(1)
        case OP_to_object: GENERAL NEED(JS_IsObject(sp[-1])); NEXT(1)
        case OP_object: GENERAL
            sf->cur_pc = pc + 1;
            v = JS_NewObject(ctx);
            goto push_or_throw;
        case OP_array_from: GENERAL
            sf->cur_pc = pc + 3;
            sp -= U16;
            v = JS_NewArrayFrom(ctx, U16, sp);
            goto push_or_throw;

        case OP_call0 ... OP_call3: GENERAL
            n = *pc - OP_call0;
            sf->cur_pc = pc + 1;
            slot = sp - n - 1;
            w = JS_UNDEFINED;
            goto call;
        case OP_call:
        case OP_tail_call: GENERAL
            n = U16;
            sf->cur_pc = pc + 3;
            slot = sp - n - 1;
            w = JS_UNDEFINED;
            goto call;
        case OP_call_method:
        case OP_tail_call_method: READS
            n = U16;
            p = JS_VALUE_GET_OBJ(sp[-2]);
            if (n == 1 && js_arith_to_float64(sp[-1], &x) && JS_IsObject(sp[-2]) &&
                p->class_id == JS_CLASS_C_FUNCTION && p->u.cfunc.cproto == JS_CFUNC_f_f) {
                v = js_number(p->u.cfunc.c_function.f_f(x)); /* such as Math.round */
                sp -= 3;
                DROP(sp[0]);
                DROP(sp[1]);
                if (*pc == OP_tail_call_method)
                    goto leave;
                PUSH(v, 3)
            }
            GENERAL
            sf->cur_pc = pc + 3;
            slot = sp - n - 2;
            w = *slot;
        call:
            v = sp[-n - 1];
            if (JS_IsObject(v) && JS_VALUE_GET_OBJ(v)->class_id == JS_CLASS_C_FUNCTION)
                v = js_call_built_in(v, w, n, vc(sp - n));
            else if (JS_IsUninitialized(v = js_try_pure(ctx, v, n, vc(sp - n))))
                v = JS_CallInternal(ctx, sp[-n - 1], w, JS_UNDEFINED, n, vc(sp - n), 0);
            if (unlikely(JS_IsException(v)))
                goto exception;
            if (*pc == OP_tail_call || *pc == OP_tail_call_method)
                goto leave;
            for (JSValue *used = slot; used < sp; used++)
                JS_FreeValue(ctx, *used);
            sp = slot;
        push_or_throw:
            if (unlikely(JS_IsException(v)))
                goto exception;
            pc = sf->cur_pc;
            PUSH(v, 0)
        case OP_return: READS v = *--sp; goto leave;
        case OP_return_undef: GENERAL v = JS_UNDEFINED; goto leave;

        case OP_fclosure8: GENERAL
            sf->cur_pc = pc + 2;
            v = js_closure(ctx, js_dup(FUNC.function_bytecode->cpool[pc[1]]), FUNC.var_refs, sf);
            goto push_or_throw;
        case OP_regexp: GENERAL
            sf->cur_pc = pc + 1;
            sp -= 2;
            v = js_regexp_constructor_internal(ctx, JS_UNDEFINED, sp[0], sp[1]);
            goto push_or_throw;
        case OP_close_loc: GENERAL close_lexical_var(ctx, FUNC.function_bytecode, sf, U16); NEXT(3)

        case OP_add:
            if (mode == RUN_ALL && unlikely(JS_IsString(sp[-2])) && !JS_IsObject(sp[-1])) {
                sf->cur_pc = pc + 1;
                sp -= 2;
                v = JS_ConcatString(ctx, sp[0], sp[1]);
                goto push_or_throw;
            }
            ARITHMETIC(+, true)
        case OP_sub: ARITHMETIC(-, true)
        case OP_mul: ARITHMETIC(*, r != 0 || (INT(v) | INT(w)) >= 0)
        case OP_div: v = sp[-2], w = sp[-1]; NEED(NUMBERS); RESULT(js_number(x / y))
        case OP_pow: v = sp[-2], w = sp[-1]; NEED(NUMBERS && y == 2); RESULT(js_number(x * x))
        case OP_mod: NEED(INTS && INT(v) >= 0 && INT(w) > 0); RESULT(js_int32((uint32_t)INT(v) % INT(w)))
        case OP_and: NEED(INTS); RESULT(js_int32(INT(v) & INT(w)))
        case OP_or: NEED(INTS); RESULT(js_int32(INT(v) | INT(w)))
        case OP_xor: NEED(INTS); RESULT(js_int32(INT(v) ^ INT(w)))
        case OP_shl: NEED(INTS); RESULT(js_int32((uint32_t)INT(v) << (INT(w) & 31)))
        case OP_sar: NEED(INTS); RESULT(js_int32(INT(v) >> (INT(w) & 31)))
        case OP_shr: NEED(INTS); RESULT(js_uint32((uint32_t)INT(v) >> (INT(w) & 31)))
        case OP_inc: NEED(IS_INT(sp[-1]) && INT(sp[-1]) < INT32_MAX); sp[-1] = js_int32(INT(sp[-1]) + 1); NEXT(1)
        case OP_inc_loc:
            slot = LOC(pc[1]);
            NEED(IS_INT(*slot) && INT(*slot) < INT32_MAX);
            *slot = js_int32(INT(*slot) + 1);
            NEXT(2)
        case OP_post_inc:
        case OP_post_dec:
            r = (int64_t)INT(sp[-1]) + (*pc == OP_post_inc ? 1 : -1);
            NEED(IS_INT(sp[-1]) && r == (int)r);
            if (pc[1] == OP_put_loc_check && pc[4] == OP_drop && IS_INT(*LOC(get_u16(pc + 2)))) {
                *LOC(get_u16(pc + 2)) = js_int32(r);
                sp--;
                NEXT(5)
            }
            PUSH(js_int32(r), 1)

        case OP_lt: COMPARE(<)
        case OP_lte: COMPARE(<=)
        case OP_gt: COMPARE(>)
        case OP_gte: COMPARE(>=)
        case OP_strict_eq:
        case OP_strict_neq:
            if (INTS) {
                cond = (INT(v) == INT(w)) ^ (*pc == OP_strict_neq);
                sp -= 2;
                goto test;
            }
            READS
            if (JS_VALUE_GET_TAG(v) == JS_TAG_STRING && JS_VALUE_GET_TAG(w) == JS_TAG_STRING)
                cond = js_string_eq(JS_VALUE_GET_STRING(v), JS_VALUE_GET_STRING(w));
            else
                cond = js_strict_eq(ctx, v, w);
            cond ^= *pc == OP_strict_neq;
            DROP(*--sp);
            goto drop_and_test;
        case OP_lnot: READS sp--; cond = !TRUTH(*sp); goto test;
        case OP_is_undefined: READS cond = JS_IsUndefined(sp[-1]); goto drop_and_test;
        case OP_is_null: READS cond = JS_IsNull(sp[-1]); goto drop_and_test;
        case OP_for_of_next: GENERAL
            slot = sp - 3 - pc[1];
            if (likely(js_take_array_item(ctx, slot[0], slot[1], sp))) {
                cond = false;
            } else {
                sf->cur_pc = pc + 2;
                if (js_for_of_next(ctx, sp, slot - sp))
                    goto exception;
                cond = INT(sp[1]);
            }
            sp++;
            pc++;
            if (pc[1] == OP_drop) /* a destructuring pattern does not ask whether it is done */
                NEXT(2)
            goto test;
        case OP_for_of_start: GENERAL
            sf->cur_pc = pc + 1;
            if (js_for_of_start(ctx, sp, false))
                goto exception;
            sp++;
            PUSH(JS_NewCatchOffset(ctx, 0), 1)
        case OP_iterator_close: GENERAL
            NEED(JS_IsUndefined(sp[-3]) ||
                 (js_peek_field(ctx, sp[-3], JS_ATOM_return, &v) && JS_IsUndefined(v)));
            sp -= 3;
            JS_FreeValue(ctx, sp[1]);
            JS_FreeValue(ctx, sp[0]);
            NEXT(1)
        drop_and_test:
            DROP(*--sp);
        test:
            pc++;
            if (*pc == OP_if_false8) goto if_false8;
            if (*pc == OP_if_true8) goto if_true8;
            if (*pc == OP_if_false) goto if_false;
            if (*pc == OP_if_true) goto if_true;
            PUSH(js_bool(cond), 0)

#define POP_CONDITION \
    v = sp[-1]; \
    if ((uint32_t)JS_VALUE_GET_TAG(v) <= JS_TAG_UNDEFINED) cond = INT(v); \
    else { READS cond = TRUTH(v); } \
    sp--
/* The empty statement keeps this a branch, which the processor predicts, and not a select. */
#define JUMP_IF(c, offset, size) if (c) { __asm__ volatile(""); NEXT(1 + offset) } NEXT(size)
        case OP_if_false8: POP_CONDITION; if_false8: JUMP_IF(!cond, get_i8(pc + 1), 2)
        case OP_if_true8: POP_CONDITION; if_true8: JUMP_IF(cond, get_i8(pc + 1), 2)
        case OP_if_false: POP_CONDITION; if_false: JUMP_IF(!cond, get_i32(pc + 1), 5)
        case OP_if_true: POP_CONDITION; if_true: JUMP_IF(cond, get_i32(pc + 1), 5)
        case OP_goto8: n = get_i8(pc + 1); goto jump;
        case OP_goto16: n = get_i16(pc + 1);
        jump:
            pc += 1 + n;
            if (mode == RUN_ALL && n < 0 && *pc != OP_for_of_next) {
                sf->cur_pc = pc;
                sf->run_sp = sp;
                js_run_numeric(sf);
                pc = sf->cur_pc;
                sp = sf->run_sp;
            }
            continue;
        case OP_count_iteration: NEED(!is_pure && js_loop_counter.left > 0); js_loop_counter.left--; NEXT(1)
        default: goto decline;
        }
    }
exception:
    v = JS_EXCEPTION;
    goto leave;
decline:
    sf->cur_pc = pc;
    v = JS_UNINITIALIZED;
leave:
    sf->run_sp = sp;
    return v;
#undef FUNC
#undef INT
#undef NEXT
}

/* Takes over at the top of a loop. With no call in it, its state stays in registers. */
static void js_run_numeric(JSStackFrame *sf)
{
    js_run_instructions(NULL, sf, RUN_NUMERIC);
}

static no_inline JSValue js_run_common(JSContext *ctx, JSStackFrame *sf)
{
    return js_run_instructions(ctx, sf, RUN_ALL);
}

/* Tries a function with no frame, as many only read and compute. At the first instruction that
   does more it gives JS_UNINITIALIZED, having changed nothing, and is not tried again. */
static JSValue js_run_pure(JSContext *ctx, JSValueConst func, JSValueConst *argv)
{
    JSFunctionBytecode *b = JS_VALUE_GET_OBJ(func)->u.func.function_bytecode;
    JSValue stack[8], v = JS_UNINITIALIZED;
    JSStackFrame sf = { .cur_func = unsafe_unconst(func), .arg_buf = (JSValue *)argv,
                        .cur_pc = b->byte_code_buf, .run_sp = stack };

    if (b->var_count == 0 && b->stack_size <= countof(stack))
        v = js_run_instructions(ctx, &sf, RUN_PURE);
    if (unlikely(JS_IsUninitialized(v)))
        b->needs_frame = true;
    return js_dup(v);
}

static no_inline JSValue js_run_any(JSContext *caller_ctx, JSValueConst func_obj,
                                    JSValueConst this_obj, JSValueConst new_target,
                                    int argc, JSValueConst *argv, JSStackFrame *sf,
                                    JSValue *local_buf, JSValue ret_val);

#define SHORT_LOOP _Pragma("clang loop unroll(disable) vectorize(disable)")
