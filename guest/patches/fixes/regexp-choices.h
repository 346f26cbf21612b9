/* Works out, for each split of a compiled pattern, which characters each branch can start with.
   The matcher then keeps a way back only where both can. */

/* How much of its stack the matcher searches for an earlier save. Each takes two elements. */
#define RE_RECENT_SAVES 64

/* Exact for ASCII. `has_others` is false only if no other character is in it. */
typedef struct __attribute__((packed)) {
    uint64_t ascii[2];
    bool has_others;
    bool has_end; /* the end of the text */
} RECharSet;

/* The operand of REOP_choice leads to one of these, after the pattern's code. */
typedef struct __attribute__((packed)) {
    int32_t offsets[2]; /* of the branches, in the order that they are tried, from the operand */
    RECharSet starts[2];
    int8_t loop;      /* the branch that takes one character and comes back, or -1 */
    RECharSet forced; /* what that loop can take with no way back */
} REChoice;

static inline bool re_has_ascii(const RECharSet *set, uint32_t c)
{
    return set->ascii[c >> 6] >> (c & 63) & 1;
}

static inline __attribute__((always_inline))
bool re_can_start(const RECharSet *set, const uint8_t *cptr, const uint8_t *end, int cbuf_type)
{
    if (cptr == end)
        return set->has_end;
    uint32_t c = cbuf_type ? get_u16(cptr) : *cptr;
    return c < 128 ? re_has_ascii(set, c) : set->has_others;
}

/* Skips the ASCII characters that are in the set. */
static inline __attribute__((always_inline))
const uint8_t *re_skip(const RECharSet *set, const uint8_t *cptr, const uint8_t *end, int cbuf_type)
{
    if (cbuf_type == 0) {
        while (cptr < end && *cptr < 128 && re_has_ascii(set, *cptr))
            cptr++;
    } else {
        while (cptr < end && get_u16(cptr) < 128 && re_has_ascii(set, get_u16(cptr)))
            cptr += 2;
    }
    return cptr;
}

static int re_op_len(const uint8_t *pc)
{
    int len = reopcode_info[*pc].size;

    if (*pc >= REOP_range && *pc <= REOP_range32_i)
        return len + get_u16(pc + 1) * (*pc >= REOP_range32 ? 8 : 4);
    return *pc >= REOP_back_reference && *pc <= REOP_backward_back_reference_i ? len + pc[1] : len;
}

/* Where an instruction that ends with an offset jumps to. */
static const uint8_t *re_target(const uint8_t *pc)
{
    pc += reopcode_info[*pc].size;
    return pc + get_i32(pc - 4);
}

static bool re_takes_char(int op)
{
    return (op >= REOP_char && op <= REOP_not_space) || (op >= REOP_range && op <= REOP_range32_i);
}

static void re_add_chars(RECharSet *set, uint32_t low, uint32_t high)
{
    for (uint32_t from = 0; from < 128; from += 64) {
        if (low < from + 64 && high >= from)
            set->ascii[from / 64] |= ~0ull << (max_uint32(low, from) - from) &
                                     ~0ull >> (from + 63 - min_uint32(high, from + 63));
    }
    set->has_others |= high >= 128;
}

/* The characters that an instruction takes. */
static RECharSet re_chars_of(const REParseState *s, const uint8_t *pc)
{
    const uint64_t spaces = 0x1f << '\t' | 1ull << ' ', capitals = 0x7fffffe;
    RECharSet set = {};

    switch (*pc) {
    case REOP_any: return (RECharSet){ { ~0ull, ~0ull }, true };
    case REOP_dot: return (RECharSet){ { ~(1ull << '\n' | 1ull << '\r'), ~0ull }, true };
    case REOP_space: return (RECharSet){ { spaces }, true };
    case REOP_not_space: return (RECharSet){ { ~spaces, ~0ull }, true };
    case REOP_char: case REOP_char_i: re_add_chars(&set, get_u16(pc + 1), get_u16(pc + 1)); break;
    case REOP_char32: case REOP_char32_i: re_add_chars(&set, get_u32(pc + 1), get_u32(pc + 1)); break;
    default:
        for (int i = 0; i < get_u16(pc + 1) && !set.has_others; i++) {
            if (*pc >= REOP_range32)
                re_add_chars(&set, get_u32(pc + 3 + 8 * i), get_u32(pc + 7 + 8 * i));
            else
                re_add_chars(&set, get_u16(pc + 3 + 4 * i), get_u16(pc + 5 + 4 * i));
        }
    }
    if (*pc == REOP_char_i || *pc == REOP_char32_i || *pc == REOP_range_i || *pc == REOP_range32_i) {
        /* The pattern holds letters in one case. With `u`, two other characters fold to ASCII. */
        uint64_t letters = set.ascii[1] >> (s->is_unicode ? 32 : 0) & capitals;
        set.ascii[1] = (set.ascii[1] & ~(capitals | capitals << 32)) | letters | letters << 32;
        set.has_others |= s->is_unicode;
    }
    return set;
}

/* Adds the characters at which the code at `pc` may match. */
static void re_add_starts(const REParseState *s, const uint8_t *pc, RECharSet *set, int *steps_left)
{
    RECharSet own = { { ~0ull, ~0ull }, true, true };

    while (--*steps_left > 0) {
        switch (*pc) {
        case REOP_split_goto_first: case REOP_split_next_first:
        case REOP_loop ... REOP_loop_check_adv_split_next_first:
            re_add_starts(s, re_target(pc), set, steps_left);
            /* fall through */
        case REOP_save_start ... REOP_save_reset: case REOP_line_start: case REOP_line_start_m:
        case REOP_set_i32 ... REOP_not_word_boundary_i: case REOP_set_char_pos: case REOP_check_advance:
            pc += reopcode_info[*pc].size;
            continue;
        case REOP_goto: case REOP_lookahead: case REOP_negative_lookahead:
            pc = re_target(pc);
            continue;
        case REOP_line_end: own = (RECharSet){ .has_end = true }; break;
        case REOP_line_end_m: own = (RECharSet){ { 1 << '\n' | 1 << '\r' }, true, true }; break;
        default:
            if (re_takes_char(*pc))
                own = re_chars_of(s, pc);
        }
        break;
    }
    *set = (RECharSet){ { set->ascii[0] | own.ascii[0], set->ascii[1] | own.ascii[1] },
                        set->has_others || own.has_others, set->has_end || own.has_end };
}

static REChoice re_study_split(const REParseState *s, const uint8_t *pc)
{
    const uint8_t *branches[2];
    REChoice choice = { .loop = -1 };

    branches[*pc == REOP_split_next_first] = re_target(pc);
    branches[*pc == REOP_split_goto_first] = pc + 5;
    for (int i = 0; i < 2; i++) {
        const uint8_t *next = branches[i] + re_op_len(branches[i]);
        int steps_left = 256;
        choice.offsets[i] = branches[i] - (pc + 1);
        re_add_starts(s, branches[i], &choice.starts[i], &steps_left);
        if (re_takes_char(*branches[i]) && (*next == REOP_goto ? re_target(next) : next) == pc)
            choice.loop = i;
    }
    while (*branches[1] == REOP_save_end)
        branches[1] += 2;
    for (int i = 0; i < 2 && choice.loop >= 0; i++) {
        /* A greedy loop that ends the pattern never gives a character back. */
        uint64_t contested = *branches[1] == REOP_match ? 0 : choice.starts[!choice.loop].ascii[i];
        choice.forced.ascii[i] = choice.starts[choice.loop].ascii[i] & ~contested;
    }
    return choice;
}

/* Turns each split into a choice. All are studied first, as the study reads the other splits. */
static int re_study(REParseState *s)
{
    DynBuf *code = &s->byte_code;
    size_t end = code->size, record = end;

    for (size_t at = RE_HEADER_LEN; at < end; at += re_op_len(code->buf + at)) {
        if (code->buf[at] == REOP_split_goto_first || code->buf[at] == REOP_split_next_first) {
            REChoice choice = re_study_split(s, code->buf + at);
            if (dbuf_put(code, &choice, sizeof(choice)))
                return re_parse_out_of_memory(s);
        }
    }
    for (size_t at = RE_HEADER_LEN; at < end; at += re_op_len(code->buf + at)) {
        if (code->buf[at] == REOP_split_goto_first || code->buf[at] == REOP_split_next_first) {
            code->buf[at] = REOP_choice;
            put_u32(code->buf + at + 1, record - (at + 1));
            record += sizeof(REChoice);
        }
    }
    return 0;
}
